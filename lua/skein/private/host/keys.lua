-- Everything by key: "params/sight", "globals/eaten", "metrics/x", "bird/17/vel".
local effects = require "skein.private.world.effects"
local fields = require "skein.private.world.fields"
local intrinsics = require "skein.private.core.intrinsics"
local loops = require "skein.private.queries.loops"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local native = require "skein.native"
local rows = require "skein.private.world.rows"
local rules = require "skein.private.declare.rules"

local M = {}
local fail, meta_of = intrinsics.fail, intrinsics.meta_of

---Stands for nil in a table of values.
M.null = native.null

local function or_null(value)
  if value == nil then return M.null end
  return value
end

-- An array is copied, so that what is returned does not change later.
local function plain(value)
  local meta = meta_of(value)
  if not (meta and meta.length) then return value end
  local list = {}
  for i = 1, meta.length do list[i] = or_null(meta.__index(value, i)) end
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
function M.values(agent)
  intrinsics.interpret("it calls values")
  local values = {}
  for name in pairs(effects.meta_of_agent(agent, "values").kind.keys) do values[name] = or_null(plain(agent[name])) end
  return values
end

---Splits a key into its parts, and finds the agent or the globals that it starts with.
---@param key string
---@return string[] rest
---@return Agent? agent  nil for params, metrics and a bare kind
function M.split(key)
  if type(key) ~= "string" then fail("a key is a string, not " .. messages.describe(key)) end
  local parts = {}
  for part in (key .. "/"):gmatch("(.-)/") do parts[#parts + 1] = part end
  if parts[1] == "params" or parts[1] == "metrics" then return parts end
  local kind = model.kind_named[parts[1]]
  if not kind or kind.role == "log" then
    fail(messages.unknown("the model", "kind", parts[1], model.kind_named, { params = true, metrics = true }))
  end
  if kind.role == "globals" then return { unpack(parts, 2) }, rows.agent(kind, 0) end
  if #parts == 1 then return parts end
  local agent = parts[2]:find("^%d+$") and loops.get(kind, tonumber(parts[2]))
  if not agent then fail(("there is no living %s with id %s"):format(kind.name, parts[2])) end
  return { unpack(parts, 3) }, agent
end

local function named_value(group, name)
  local known = group == "params" and model.params or rules.metric_names
  if not known[name] then fail(messages.unknown("the model", group:sub(1, -2), name, known)) end
  if group == "metrics" then return native.metric(name) end
  if model.loading then known[name].read_at = known[name].read_at or native.place() end
  return model.param_values[name]
end

local function step_into(value, part, key)
  local meta = meta_of(value)
  if meta and meta.kind then
    if not meta.kind.keys[part] then fields.named(meta.kind, part) end
    return value[part]
  end
  if meta and meta.length then return meta.__index(value, tonumber(part) or part) end
  if not (meta and meta.components[part]) then fail(("key '%s' has nothing at '%s'"):format(key, part)) end
  return value[part]
end

---@param key string
---@return any
function M.get(key)
  intrinsics.interpret("it calls sk.get")
  local parts, value = M.split(key)
  if value == nil then
    local group = table.remove(parts, 1)
    if model.kind_named[group] then return M.keys(model.kind_named[group]) end
    if #parts > 0 then return named_value(group, table.concat(parts, "/")) end
    local all = {}
    for name in pairs(group == "params" and model.params or rules.metric_names) do
      all[name] = or_null(named_value(group, name))
    end
    return all
  end
  if #parts == 0 then return M.values(value) end
  for _, part in ipairs(parts) do value = step_into(value, part, key) end
  return plain(value)
end

return M
