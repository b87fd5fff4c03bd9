-- All that src/script/mirror.h needs of the library, to read Lua's state and to write it back. Most runs never load it.
local changes = require "skein.private.core.changes"
local coroutines = require "skein.private.minds.coroutines"
local messages = require "skein.private.core.messages"
local minds = require "skein.private.state.minds"
local model = require "skein.private.core.model"
local names = require "skein.private.core.names"
local root = require "skein.private.state.root"
local seals = require "skein.private.values.seals"
local stacks = require "skein.private.state.stacks"
local tables = require "skein.private.values.tables"
local things = require "skein.private.state.things"
local values = require "skein.private.state.values"
local vector = require "skein.private.values.vector"
local walks = require "skein.private.values.walks"

values.define_for_model()

local M = {
  changes = changes.state,
  root = root.object,
  globals = names.objects._G,
  names = names.of,
  open = names.open,
  frames = stacks.sorts,
  walks = walks.of_tables,
  vectors = vector.metas,
  key = tables.key,
  never_seal = seals.never_seal,
  ---By a kind's index, the metatable of its agents.
  agents = {},
  ---By metatable: a kind's index for an agent, or else one of these words.
  ---@type table<table, integer|"vector"|"parts"|"thing"|"unseen">
  sorts = { [things.Parts] = "parts", [walks.Watched] = "unseen" },
}

for _, meta in pairs(vector.metas) do M.sorts[meta] = "vector" end
for meta in pairs(things.by_metatable) do M.sorts[meta] = "thing" end
for _, kind in ipairs(model.kinds) do
  M.agents[kind.index] = kind.metas.held
  for _, meta in pairs(kind.metas) do M.sorts[meta] = meta.unborn and "thing" or kind.index end
  for _, field in ipairs(kind.field_list) do
    if field.array_metas then M.sorts[field.array_metas[kind.metas.unborn]] = "thing" end
  end
end

---Makes sure that `changes` has all that has changed, and will go on hearing.
function M.catch_up()
  seals.note_unsealable()
  seals.state.in_use = true
end

---@param object table|function|thread|userdata  of the engine's, with no name
---@return string? sort
---@return table|string  its parts; or, without a sort, what it is
---@return table?  the place to blame for that
function M.describe(object)
  if type(object) == "thread" then
    if stacks.is_of_minds(object) then
      return nil, "the coroutine that a mind runs in, from coroutine.running", coroutines.asked_at[object]
    end
    return "coroutine", things.sorts.coroutine.save(object)
  end
  local inside = type(object) == "function" and things.inside_of(object) or object
  local sort = things.by_metatable[getmetatable(inside)]
  if sort then return sort.name, sort.save(object, inside) end
  if type(object) == "function" then return nil, "a function from inside Skein" end
  return nil, type(object) == "table" and "an agent that is yet to be born" or messages.describe(object)
end

---@param name string
---@return any
function M.named(name) return names.objects[name] or error("it has no " .. name, 0) end

---@param name string
---@return table
function M.open_named(name) return names.open[M.named(name)] and M.named(name) or error("it has no " .. name, 0) end

---@param sort string
---@return any
function M.make(sort) return (things.sorts[sort] or error("it has no " .. sort, 0)).make() end

---@param sort string
---@param object any
---@param parts table
function M.fill(sort, object, parts) things.sorts[sort].fill(object, parts) end

---@return function  a closure whose one upvalue is a variable of its own
function M.new_variable()
  local value
  value = nil -- Or LuaJIT would take it for a constant.
  return function() return value end
end

---@param table table  one for which `walks` has an entry
---@return table?  parts
function M.save_walk(table)
  local given, keys, is_first = walks.progress(table)
  if given == nil then return nil end
  -- After only one key, which keys that have gone are still listed depends on how often the walk has started.
  return things.parts { given = given, [is_first and "(hint)" or "keys"] = things.parts(keys) }
end

---Call this just before a table is written over.
---@param table table
---@param walk table?  from `save_walk`
function M.prepare_table(table, walk)
  local keys = walk and { tables.key(walk.given) }
  for i, key in ipairs(walk and (walk.keys or walk["(hint)"]) or {}) do keys[i + 1] = tables.key(key) end
  walks.set_progress(table, keys, walk and walk["(hint)"] ~= nil)
  seals.unseal(table)
end

---Ends a restore.
---@return boolean  whether a rule has got another function
function M.finish()
  if root.thawed then minds.enrol(root.thawed) end
  if root.is_out_of_date then changes.note(root.object) end
  root.thawed, root.is_out_of_date = nil, false
  local replaced = root.rules_replaced
  root.rules_replaced = false
  return replaced
end

return M
