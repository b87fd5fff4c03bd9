-- Field types: how they are declared, and how values become the numbers that columns hold.
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local native = require "skein.native"
local rows = require "skein.private.world.rows"
local vector = require "skein.private.values.vector"

local M = {}
local fail, int, real, meta_of = intrinsics.fail, intrinsics.int, intrinsics.real, intrinsics.meta_of
local describe, floor, abs, type, HUGE = messages.describe, math.floor, math.abs, type, math.huge

local MAX_ARRAY, ONE, I32_LEAST, I32_MOST = 4096, 65536, -2147483648, 2147483647

---@class Type
---@field element string
---@field components integer
---@field length integer?
---@field names string[]?
---@field target_name string?
---@field space Space?
---@field default any
---@field meaning string?

---@class Field: Type
---@field name string
---@field label string  "field 'vel' of bird"
---@field kind Kind
---@field target Kind?

---@param field Field
---@param value any
---@param holds string
local function misfit(field, value, holds)
  fail(describe(value) .. " does not fit in " .. field.label .. ", which holds " .. holds)
end
M.misfit = misfit

local function whole(field, value, least, most, holds)
  if type(value) ~= "number" then misfit(field, value, holds) end
  if not (value == floor(value) and value >= least and value <= most) then misfit(field, value, holds) end
  return int(value)
end

---@type table<string, fun(field: Field, value: any): number>
M.encoders = {
  f64 = function(field, value)
    if type(value) ~= "number" then misfit(field, value, "a number") end
    return value
  end,
  f32 = function(field, value)
    if type(value) ~= "number" then misfit(field, value, "a number") end
    local rounded = intrinsics.to_f32(value)
    if abs(rounded) == HUGE and abs(value) ~= HUGE then misfit(field, value, "an f32, up to about 3.4e38") end
    return rounded
  end,
  i32 = function(field, value)
    return whole(field, value, I32_LEAST, I32_MOST, "an i32: a whole number from -2147483648 to 2147483647")
  end,
  u8 = function(field, value) return whole(field, value, 0, 255, "a u8: a whole number from 0 to 255") end,
  q16 = function(field, value)
    local holds = "a q16: a number from -32768 up to 32768"
    if type(value) ~= "number" then misfit(field, value, holds) end
    local raw = floor(value * ONE + 0.5)
    if not (raw >= I32_LEAST and raw <= I32_MOST) then misfit(field, value, holds) end
    return int(raw)
  end,
  bool = function(field, value)
    if type(value) ~= "boolean" then misfit(field, value, "true or false") end
    return value and int(1) or int(0)
  end,
  string = function(field, value)
    intrinsics.interpret("it stores a free string; an sk.enum can be compiled")
    if type(value) ~= "string" then misfit(field, value, "a string") end
    return native.intern(value)
  end,
  enum = function(field, value)
    local code = type(value) == "string" and field.codes[value]
    if not code then misfit(field, value, field.choices) end
    return int(code)
  end,
  ref = function(field, value)
    if value == nil then return int(field.holds_ids and 0 or -1) end
    local meta = meta_of(value)
    if not meta or meta.kind ~= field.target then
      misfit(field, value, "an agent of kind '" .. field.target_name .. "', or nil")
    end
    if field.holds_ids then return rows.id_of(meta, value) end
    local row = rows.find(meta, value)
    if meta.held and row < 0 then return int(-1) end
    return rows.slot(field.target, row)
  end,
}

local function as_number(_, raw) return real(raw) end

---@type table<string, fun(field: Field, raw: number): any>
M.decoders = {
  f64 = as_number, f32 = as_number, i32 = as_number, u8 = as_number,
  q16 = function(_, raw) return real(raw) * (1 / ONE) end,
  bool = function(_, raw) return raw ~= 0 end,
  string = function(_, raw)
    intrinsics.interpret("it reads a free string; an sk.enum can be compiled")
    return native.text(raw)
  end,
  enum = function(field, raw) return intrinsics.pick(field.names, raw) end,
  ref = function(field, raw)
    if raw < 0 then return nil end
    local row = rows.of_slot(field.target, int(raw))
    if not rows.is_alive(field.target, row) then return nil end
    return rows.agent(field.target, row)
  end,
}

local NUMBERS = { f64 = true, f32 = true, i32 = true, u8 = true, q16 = true }
local NAMED = { f64 = 1, f32 = 1, i32 = 1, u8 = 1, q16 = 1, bool = 1, string = 1, vec2 = 2, vec3 = 3 }
M.NUMBERS = NUMBERS

---A fresh description of whatever a model gave as a type.
---@param given any
---@param owner string
---@return Type
function M.parse(given, owner)
  local inner = type(given) == "table" and model.inner[given]
  if inner and inner.is_space then return { element = "f64", components = inner.dimensions, space = inner } end
  if inner and inner.element then
    local copy = {}
    for key, value in pairs(inner) do copy[key] = value end
    return copy
  end
  if type(given) == "number" then return { element = "f64", components = 1, default = given } end
  if type(given) == "boolean" then return { element = "bool", components = 1, default = given } end
  if vector.dimensions_of(given) then return { element = "f64", components = #given, default = given } end
  if type(given) ~= "string" then
    fail(("%s needs a type or a default value, not %s"):format(owner, describe(given)))
  end
  if not NAMED[given] then fail(owner .. ": " .. messages.unknown("Skein", "type", given, NAMED)) end
  return { element = NAMED[given] == 1 and given or "f64", components = NAMED[given] }
end

---As a model would write it; two types are the same if this is.
---@param described Type
---@return string
function M.text(described)
  local text = described.element
  if described.components > 1 then text = "vec" .. described.components .. (text == "f64" and "" or " of " .. text) end
  if described.names then text = "enum{" .. table.concat(described.names, ", ") .. "}" end
  if described.target_name then text = "ref " .. described.target_name end
  return described.length and ("array(%s, %d)"):format(text, described.length) or text
end

---@param described Type
---@return table
function M.publish(described) return model.publish(described, "a type", {}, {}) end

---@param names string[]
function M.enum(names)
  model.must_be_loading("sk.enum")
  if type(names) ~= "table" or #names == 0 then fail("sk.enum needs a list of names") end
  local copy, codes = {}, {}
  for i = 1, #names do
    local name = names[i]
    if type(name) ~= "string" then fail("the names of an enum are strings, not " .. describe(name)) end
    if codes[name] then fail(("this enum has \"%s\" twice"):format(name)) end
    copy[i], codes[name] = name, i - 1
  end
  local choices = "one of \"" .. table.concat(copy, "\", \"") .. "\""
  return M.publish { element = "enum", components = 1, names = copy, codes = codes, choices = choices }
end

---@param kind string|table
function M.ref(kind)
  model.must_be_loading("sk.ref")
  local name = model.inner[kind] and model.inner[kind].name or kind
  model.check_name("a ref's kind", name)
  return M.publish { element = "ref", components = 1, target_name = name }
end

---@param item any
---@param length integer
function M.array(item, length)
  model.must_be_loading("sk.array")
  local described = M.parse(item, "sk.array")
  if described.length or described.space then fail("an array cannot hold arrays or positions") end
  if not intrinsics.is_whole(length) or length < 1 or length > MAX_ARRAY then
    fail(("the length of an array is from 1 to %d, not %s"):format(MAX_ARRAY, describe(length)))
  end
  described.length = length
  return M.publish(described)
end

---@param options { [1]: any, of: string?, default: any, meaning: string? }
function M.field(options)
  model.must_be_loading("sk.field")
  messages.check_options("sk.field", options, { "any", of = "string", default = "any", meaning = "string" })
  local described = M.parse(options[1], "sk.field")
  if options.of then
    if described.components == 1 or described.space then fail("'of' is for a vec2 or a vec3") end
    if not NUMBERS[options.of] then fail(messages.unknown("a vector", "type", options.of, NUMBERS)) end
    described.element = options.of
  end
  if options.default ~= nil then described.default = options.default end
  described.meaning = options.meaning or described.meaning
  return M.publish(described)
end

return M
