-- An agent's fields as plain Lua values, for tools and generic code: `agent:values()` and `Kind:keys()`.
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local native = require "skein.native"
local rows = require "skein.private.world.rows"
local tables = require "skein.private.values.tables"

local M = {}

---Stands for nil in a table of values.
M.null = native.null

---@param value any
---@return any
function M.or_null(value)
  if value == nil then return M.null end
  return value
end

---A field's value that will not change later: an array is a window on its field, so it is copied.
---@param value any
---@return any
function M.detached(value)
  local meta = intrinsics.meta_of(value)
  if not (meta and meta.length) then return value end
  local list = {}
  for i = 1, tables.length(value) do list[i] = M.or_null(M.detached(meta.__index(value, i))) end
  return list
end

---The keys that each agent of a kind has, in order.
---@param kind Kind
---@return string[]
function M.keys(kind)
  intrinsics.interpret("it calls keys")
  return messages.sorted_keys(kind.keys)
end

---@param agent Agent
---@return table<string, any>
function M.of(agent)
  intrinsics.interpret("it calls values")
  local kind = rows.meta_of_agent(agent, "values").kind
  local values = {}
  for name in pairs(kind.keys) do values[name] = M.or_null(M.detached(agent[name])) end
  return values
end

return M
