-- Finds an agent's row, and the agent of a row. This file alone knows how the two forms of an agent differ.
--
-- An agent is a record. LuaJIT's holds a SLOT and an ID, so it can be kept while rows move; compiled code's holds a
-- ROW. Its metatable gives its kind and its role:
--   held     any agent, in LuaJIT, captured from it, or in a mind, whose rows may move at any pause
--   seen     the same, as a test is given it where minds act all at once: it never sees its own writes
--   row      any agent, in other compiled code
--   own      `me` while agents act all at once: it alone sees its own writes
--   self     `me` while they act one at a time
--   newborn  the agent that an initialiser is given
--   unborn   the same where births are put off; it holds its place in the effect log, STAGED_AT
local abi = require "skein.private.core.abi"
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local records = require "skein.private.core.records"

local M = {}
local load, int, real, touch = intrinsics.load, intrinsics.int, intrinsics.real, intrinsics.touch
local compiling, current, record, fail = intrinsics.compiling, intrinsics.current, intrinsics.record, intrinsics.fail
local READ, BY_SLOT = abi.touch.READ, abi.touch.BY_SLOT
local COUNT, DYING = abi.state.COUNT, abi.state.DYING
local IN_ID_ORDER, ROWS_ARE_SLOTS = abi.state.IN_ID_ORDER, abi.state.ROWS_ARE_SLOTS
local ALIVE, UNREADABLE = abi.life.ALIVE, abi.life.UNREADABLE
local SLOT, ID, ROW, STAGED_AT = records.SLOT, records.ID, records.ROW, records.STAGED_AT

---@class Agent
---@field id integer

---In place of a row.
local NOBODY = -1
M.NOBODY = NOBODY

---Rows, with those that died in this rule.
---@param kind Kind
---@return integer
function M.count(kind)
  touch(kind, READ)
  return kind.fixed_count and int(kind.fixed_count) or load(kind.state, COUNT)
end

---@param kind Kind
---@return integer
function M.living(kind)
  if kind.fixed_count then return int(kind.fixed_count) end
  return M.count(kind) - load(kind.state, DYING)
end

---@param kind Kind
---@param row integer
---@return boolean
function M.is_alive(kind, row) return kind.fixed_count ~= nil or current().frozen or load(kind.dead, row) == ALIVE end

---@param kind Kind
---@param row integer
---@return number
function M.id(kind, row) return kind.fixed_count and real(row + 1) or load(kind.ids, row) end

---@param kind Kind
---@param row integer
---@return integer
function M.slot(kind, row)
  touch(kind, READ)
  return kind.fixed_count and row or load(kind.slots, row)
end

---@param kind Kind
---@param slot integer
---@return integer
function M.of_slot(kind, slot)
  if kind.fixed_count then return slot end
  touch(kind, BY_SLOT)
  -- This spares a kernel a gather. For LuaJIT the test would cost as much as the load.
  if compiling() and load(kind.state, ROWS_ARE_SLOTS) ~= 0 then return slot end
  return load(kind.row_of_slot, slot)
end

---The row of the agent with the `rank`th lowest id, from 0.
---@param kind Kind
---@param rank integer
---@return integer
function M.by_id(kind, rank)
  if kind.fixed_count then return rank end
  touch(kind, BY_SLOT)
  if load(kind.state, IN_ID_ORDER) ~= 0 then return rank end
  return load(kind.row_of_slot, load(kind.order, rank))
end

---@param kind Kind
---@param row integer
---@param role string?
---@return Agent
function M.agent(kind, row, role)
  if compiling() and (role or not current().mind) then return record(kind.metas[role or "row"], row) end
  return record(kind.metas[role or "held"], load(kind.slots, row), load(kind.ids, row))
end

---What a test or a reduced function is given for an agent.
---@param agent Agent
---@return Agent
function M.as_it_stood(agent)
  if not current().is_apart then return agent end
  return record(intrinsics.meta_of(agent).kind.metas.seen, agent[SLOT], agent[ID])
end

---Whether it is the agent of a mind that is acting at once with others, and so sees its own writes.
---@param meta table
---@param agent Agent
---@return boolean?
function M.is_apart(meta, agent)
  local now = current()
  return now.is_apart and meta.kind == now.kind and meta.held and not meta.is_seen and agent[SLOT] == now.slot
end

---Ends a role: an agent that the model kept is from now on like any other.
---@param kind Kind
---@param agent Agent
function M.release(kind, agent)
  if not compiling() then setmetatable(agent, kind.metas.held) end
end

---The metatable of what a model gave to `call`, which must be an agent.
---@param agent any
---@param call string
---@return table
function M.meta_of_agent(agent, call)
  local meta = intrinsics.meta_of(agent)
  if not (meta and meta.kind) then fail(call .. " needs an agent, not " .. messages.describe(agent)) end
  return meta
end

---@param meta table
---@param agent Agent
---@return integer  NOBODY if it is gone, as only one that is held can be
function M.find(meta, agent)
  local kind = meta.kind
  if meta.unborn then
    fail("this " .. kind.name .. " is not born until the module ends, so it has only its fields")
  end
  if kind.role == "globals" then return int(0) end
  if compiling() and not meta.held then return agent[ROW] end
  if kind.fixed_count then return int(agent[SLOT]) end

  -- The slot may have gone to another agent since.
  touch(kind, BY_SLOT)
  local row = load(kind.row_of_slot, agent[SLOT])
  return load(kind.ids, row) == agent[ID] and load(kind.dead, row) ~= UNREADABLE and row or NOBODY
end

---@param agent Agent  that has been born
---@return boolean
function M.lives(agent)
  local meta = intrinsics.meta_of(agent)
  local row = M.find(meta, agent)
  return (not meta.held or row >= 0) and M.is_alive(meta.kind, row)
end

---The row of an agent that must not be gone.
---@param meta table
---@param agent Agent
---@return integer
function M.of(meta, agent)
  local row = M.find(meta, agent)
  if meta.held and row < 0 then
    fail(meta.kind.name .. "/" .. agent[ID] .. " is dead"
      .. "\nAsk agent:alive() first, or keep it in a ref field, which becomes nil.")
  end
  return row
end

---@param meta table
---@param agent Agent
---@return number
function M.id_of(meta, agent)
  if not meta.unborn and (meta.held or not compiling()) then return agent[ID] end
  return M.id(meta.kind, M.find(meta, agent))
end

---What names an agent once rows have moved. The agent has been born, and may be gone.
---@param meta table
---@param agent Agent
---@return integer slot
---@return number id
function M.slot_and_id(meta, agent)
  if meta.held or not compiling() then return agent[SLOT], agent[ID] end
  local row = M.find(meta, agent)
  return M.slot(meta.kind, row), M.id(meta.kind, row)
end

---The `==` of agents.
---@param a Agent
---@param b Agent
---@return boolean
function M.equal(a, b)
  local first, second = intrinsics.meta_of(a), intrinsics.meta_of(b)
  if first.kind ~= second.kind or first.unborn ~= second.unborn then return false end
  if first.unborn then return a[STAGED_AT] == b[STAGED_AT] end
  if not compiling() then return a[SLOT] == b[SLOT] and a[ID] == b[ID] end
  if first.held or second.held then return M.id_of(first, a) == M.id_of(second, b) end
  return a[ROW] == b[ROW]
end

---An array of an agent's. Compiled, it is the agent's record under the array's metatable. In LuaJIT a record's parts
---would hide items 1 and 2, so the array holds its agent instead, as `__agent`, where the compiler looks for it too.
---@param meta table  of the array
---@param agent Agent
---@return table
function M.array_of(meta, agent)
  if not compiling() then return setmetatable({ __agent = agent }, meta) end
  if meta.held then return record(meta, agent[SLOT], agent[ID]) end
  return record(meta, agent[meta.unborn and STAGED_AT or ROW])
end

---An array inside another. What stands for its agent has one part more.
---@param meta table  of the inner array
---@param agent Agent
---@param first_element integer
---@return table
function M.inner_array_of(meta, agent, first_element)
  local has_id = meta.held or not (meta.unborn or compiling())
  local place, id = agent[1], has_id and agent[ID] or 0 -- The first is its SLOT, ROW or STAGED_AT.
  if compiling() then return record(meta, place, id, first_element) end
  return setmetatable({ __agent = { place, id, first_element } }, meta)
end

---@param array table  from `array_of` or `inner_array_of`
---@return Agent
function M.owner_of(array)
  if compiling() then return array end
  return array.__agent
end

return M
