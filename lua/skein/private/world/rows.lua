-- Finds an agent's row, and the agent of a row.
--
-- An agent is a record. LuaJIT's holds a slot and an id, so it can be kept while rows move; compiled code's holds a
-- row. Its metatable gives its kind and its role:
--   held     any agent, in LuaJIT or captured from it
--   row      any agent, in compiled code
--   own      `me` while agents act all at once: it alone sees its own writes
--   self     `me` while they act one at a time
--   newborn  the agent that an initialiser is given
--   unborn   the same where births are put off; it holds its place in the effect log
local intrinsics = require "skein.private.core.intrinsics"

local M = {}
local load, int, real, touch = intrinsics.load, intrinsics.int, intrinsics.real, intrinsics.touch
local compiling, current, record, fail = intrinsics.compiling, intrinsics.current, intrinsics.record, intrinsics.fail
local READ, BY_SLOT = intrinsics.READ, intrinsics.BY_SLOT

---@class Agent
---@field id integer

-- The members of world::Kind::State.
M.COUNT, M.DYING, M.FOLLOWED, M.IN_ID_ORDER, M.ROWS_ARE_SLOTS = 0, 1, 2, 3, 4
local UNREADABLE = 2

---Rows, with those that died in this rule.
---@param kind Kind
---@return integer
function M.count(kind)
  touch(kind, READ)
  return kind.fixed_count and int(kind.fixed_count) or load(kind.state, M.COUNT)
end

---@param kind Kind
---@return integer
function M.living(kind)
  if kind.fixed_count then return int(kind.fixed_count) end
  return M.count(kind) - load(kind.state, M.DYING)
end

---@param kind Kind
---@param row integer
---@return boolean
function M.is_alive(kind, row) return kind.fixed_count ~= nil or current().frozen or load(kind.dead, row) == 0 end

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
  if compiling() and load(kind.state, M.ROWS_ARE_SLOTS) ~= 0 then return slot end
  return load(kind.row_of_slot, slot)
end

---The row of the agent with the `rank`th lowest id, from 0.
---@param kind Kind
---@param rank integer
---@return integer
function M.by_id(kind, rank)
  if kind.fixed_count then return rank end
  touch(kind, BY_SLOT)
  if load(kind.state, M.IN_ID_ORDER) ~= 0 then return rank end
  return load(kind.row_of_slot, load(kind.order, rank))
end

---@param kind Kind
---@param row integer
---@param role string?
---@return Agent
function M.agent(kind, row, role)
  if compiling() then return record(kind.metas[role or "row"], row) end
  return record(kind.metas[role or "held"], load(kind.slots, row), load(kind.ids, row))
end

---Ends a role: an agent that the model kept is from now on like any other.
---@param kind Kind
---@param agent Agent
function M.release(kind, agent)
  if not compiling() then setmetatable(agent, kind.metas.held) end
end

---@param meta table
---@param agent Agent
---@return integer  -1 if it is gone
function M.find(meta, agent)
  local kind = meta.kind
  if meta.unborn then
    fail("this " .. kind.name .. " is not born until the module ends, so it has only its fields")
  end
  if kind.role == "globals" then return int(0) end
  if compiling() and not meta.held then return agent[1] end
  if kind.fixed_count then return int(agent[1]) end
  touch(kind, BY_SLOT)
  local row = load(kind.row_of_slot, agent[1])
  return load(kind.ids, row) == agent[2] and load(kind.dead, row) ~= UNREADABLE and row or -1
end

---@param meta table
---@param agent Agent
---@return integer
function M.of(meta, agent)
  local row = M.find(meta, agent)
  if meta.held and row < 0 then
    fail(meta.kind.name .. "/" .. agent[2] .. " is dead"
      .. "\nAsk agent:alive() first, or keep it in a ref field, which becomes nil.")
  end
  return row
end

---@param meta table
---@param agent Agent
---@return number
function M.id_of(meta, agent)
  if not meta.unborn and (meta.held or not compiling()) then return agent[2] end
  return M.id(meta.kind, M.find(meta, agent))
end

return M
