-- Everything by key: "params/sight", "globals/eaten", "metrics/x", "bird/17/vel".
local fields = require "skein.private.world.fields"
local intrinsics = require "skein.private.core.intrinsics"
local loops = require "skein.private.queries.loops"
local messages = require "skein.private.core.messages"
local mind_reports = require "skein.private.host.mind_reports"
local model = require "skein.private.core.model"
local native = require "skein.native"
local rows = require "skein.private.world.rows"
local rules = require "skein.private.declare.rules"
local values = require "skein.private.queries.values"

local M = {}
local fail, meta_of = intrinsics.fail, intrinsics.meta_of

---Splits a key into its parts, and finds the agent or the globals that it starts with.
---@param key string
---@return string[] rest
---@return Agent? agent  nil for params, metrics and a bare kind
function M.split(key)
  if type(key) ~= "string" then fail("a key is a string, not " .. messages.describe(key)) end
  local parts = {}
  for part in (key .. "/"):gmatch("(.-)/") do parts[#parts + 1] = part end
  if parts[1] == "params" or parts[1] == "metrics" then return parts end

  local name, id = parts[1], parts[2]
  local kind = model.kind_named[name]
  if not kind or kind.role == "log" then
    local others = { params = true, metrics = true, globals = model.kind_named.globals }
    fail(messages.unknown("the model", "kind", name, model.kinds_of_agents(), others))
  end
  if kind.role == "globals" then return { unpack(parts, 2) }, rows.agent(kind, 0) end
  if not id then return parts end
  local agent = id:find("^%d+$") and loops.get(kind, tonumber(id))
  if not agent then fail(("there is no living %s with id %s"):format(kind.name, id)) end
  return { unpack(parts, 3) }, agent
end

---@param group "params"|"metrics"
local function names_in(group) return group == "params" and model.params or rules.metric_names end

local function named_value(group, name)
  local known = names_in(group)
  local noun = group == "params" and "param" or "metric"
  if not known[name] then fail(messages.unknown("the model", noun, name, known)) end
  if group == "metrics" then return native.metric(name) end
  if model.loading then known[name].read_at = known[name].read_at or native.place() end
  return model.param_values[name]
end

local function step_into(value, part, key)
  local meta = meta_of(value)
  if meta and meta.kind then
    if part == "mind" and meta.kind.brain and not meta.kind.keys.mind then return (mind_reports.of(value)) end
    if not meta.kind.keys[part] then fields.named(meta.kind, part) end
    return value[part]
  end
  if meta and meta.length then return meta.__index(value, tonumber(part) or part) end
  local found
  if meta then found = meta.components[part] and value[part] end
  if not meta and type(value) == "table" then found = value[tonumber(part) or part] end
  if found == nil then fail(("key '%s' has nothing at '%s'"):format(key, part)) end
  return found
end

-- For a key that names no agent.
local function get_of_group(parts)
  local group = table.remove(parts, 1)
  if model.kind_named[group] then return values.keys(model.kind_named[group]) end
  if #parts > 0 then return named_value(group, table.concat(parts, "/")) end
  local all = {}
  for name in pairs(names_in(group)) do all[name] = values.or_null(named_value(group, name)) end
  return all
end

---@param key string
---@return any
function M.get(key)
  intrinsics.interpret("it calls sk.get")
  local parts, agent = M.split(key)
  if agent == nil then return get_of_group(parts) end
  if #parts == 0 then return values.of(agent) end
  local value = agent
  for _, part in ipairs(parts) do value = step_into(value, part, key) end
  return values.detached(value)
end

return M
