-- Values as JSON has them, to and from values as a model has them.
-- Whatever finds agents takes `missing`, a list to which it adds the key of any that is not alive.
local fitting = require "skein.private.world.fitting"
local intrinsics = require "skein.private.core.intrinsics"
local loops = require "skein.private.queries.loops"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local values = require "skein.private.queries.values"
local vector = require "skein.private.values.vector"

local M = {}
local fail = intrinsics.fail

---A vector becomes a list, and an agent { agent = "bird/17" }.
---@param value any
---@return any
function M.from_lua(value)
  if type(value) ~= "table" then return value end
  local meta = intrinsics.meta_of(value)
  if meta and meta.kind then return { agent = tostring(value) } end
  local copy = {}
  for key, item in pairs(value) do copy[key] = M.from_lua(item) end
  return copy
end

---@param name string
---@return Kind  of agents or cells
function M.to_kind(name)
  local known = model.kinds_of_agents()
  return known[name] or fail(messages.unknown("the model", "kind", name, known))
end

---@param key any  such as "bird/17"
---@param missing string[]
---@return Agent?
---@return Kind
function M.to_agent(key, missing)
  local name, id = tostring(key):match("^([^/]*)/?(.*)$")
  local kind = type(key) == "string" and M.to_kind(name)
  if not (kind and id:find("^%d+$")) then
    fail("an agent is named by its kind and id, as in \"bird/17\", not " .. messages.describe(key))
  end
  local agent = loops.get(kind, tonumber(id))
  if not agent then missing[#missing + 1] = key end
  return agent, kind
end

local function is_list(value) return type(value) == "table" and (value[1] ~= nil or next(value) == nil) end

local function to_vector(list, dimensions)
  if not is_list(list) or #list ~= dimensions then return nil end
  for i = 1, dimensions do
    if type(list[i]) ~= "number" then return nil end
  end
  return vector.make(dimensions, list[1], list[2], list[3])
end

---The one key of an object that has just one.
local function tag_of(value)
  local key = type(value) == "table" and next(value)
  return key and next(value, key) == nil and key
end

---For a value of no declared type: { agent = ... }, { vec2 = ... } and { vec3 = ... } become those, at any depth.
---@param value any
---@param missing string[]
---@return any
function M.to_lua(value, missing)
  if value == values.null then return nil end
  if type(value) ~= "table" then return value end
  local tag = tag_of(value)
  if tag == "agent" then return (M.to_agent(value.agent, missing)) end
  if tag == "vec2" or tag == "vec3" then
    local dimensions = tag == "vec2" and 2 or 3
    return to_vector(value[tag], dimensions) or fail(("a %s is a list of %d numbers"):format(tag, dimensions))
  end
  local copy = {}
  for _, key in ipairs(messages.sorted_keys(value)) do copy[key] = M.to_lua(value[key], missing) end
  return copy
end

---For a field, or one item of a field that is an array. Fails unless the value fits.
---@param field Field
---@param given any
---@param missing string[]
---@return any
local function to_item(field, given, missing)
  if field.element == "ref" and tag_of(given) == "agent" then
    local agent, kind = M.to_agent(given.agent, missing)
    if kind == field.target then return agent end
    fitting.misfit(field, given.agent, "an agent of kind '" .. field.target_name .. "'")
  end
  if field.element == "ref" and given ~= values.null then
    fitting.misfit(field, given, ("null or an agent, such as {\"agent\": \"%s/1\"}"):format(field.target_name))
  end
  local value = M.to_lua(given, missing)
  if field.components > 1 and is_list(given) then
    value = to_vector(given, field.components) or fail(field.label .. " needs " .. field.components .. " numbers")
  end
  -- Encoding a string would add it to the world.
  if field.element ~= "string" or type(value) ~= "string" then fitting.encode(field, value) end
  return value
end

---For the whole of a field, or for what some indexes into it lead to. An array of vectors may come as one flat list of
---numbers.
---@param field Field
---@param given any
---@param missing string[]
---@param depth integer?  how many indexes; none unless given
---@return any
function M.to_field(field, given, missing, depth)
  local level = (depth or 0) + 1
  local length = field.sides and field.sides[level]
  if not length then return to_item(field, given, missing) end
  local flat = is_list(given) and field.components > 1 and level == #field.sides and type(given[1]) == "number"
  local size = flat and field.components or 1
  if field.varies then
    local fits = is_list(given) and #given % size == 0 and (#given <= length * size or field.drops_oldest)
    if not fits then fail(("%s needs a list of at most %d"):format(field.label, length)) end
    length = #given / size
  elseif not is_list(given) or #given ~= length * size then
    fail(("%s needs %s of %d"):format(field.label, level == 1 and "a list" or "lists", length))
  end

  local list = {}
  for i = 1, length do
    local item = flat and { unpack(given, (i - 1) * size + 1, i * size) } or given[i]
    list[i] = M.to_field(field, item, missing, level)
  end
  return list
end

return M
