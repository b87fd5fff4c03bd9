-- Field types, as a model declares them. fitting.lua says how each is stored.
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local vector = require "skein.private.values.vector"

local M = {}
local fail = intrinsics.fail
local describe = messages.describe

local MOST_ITEMS = 2 ^ 20
local DEEPEST_ARRAY = 8

---@class Type
---@field element string
---@field components integer
---@field length integer?   of an array: how many items it has in all
---@field sides integer[]?  its own length, then that of the arrays in it, and so on
---@field varies boolean?   whether it is a list, whose `length` is then its most
---@field drops_oldest boolean?
---@field names string[]?
---@field target_name string?
---@field space Space?
---@field default any
---@field meaning string?
---@field leads boolean?  whether it is an sk.leader

local NUMBERS = { f64 = true, f32 = true, i32 = true, u8 = true, q16 = true }
M.NUMBERS = NUMBERS

-- The components of each type that a model can name with a string.
local NAMED = { f64 = 1, f32 = 1, i32 = 1, u8 = 1, q16 = 1, bool = 1, string = 1, vec2 = 2, vec3 = 3 }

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
  if described.varies then return ("list(%s, %d)"):format(text, described.length) end
  local sides = described.sides or {}
  for level = #sides, 1, -1 do text = ("array(%s, %d)"):format(text, sides[level]) end
  return text
end

---@param described Type
---@return table
function M.publish(described) return model.publish(described, "a type", {}) end

---@param names string[]
---@return table
function M.enum(names)
  model.must_be_loading("sk.enum")
  if type(names) ~= "table" or #names == 0 then fail("sk.enum needs a list of names") end
  messages.check_list("sk.enum", names)
  local copy, codes = {}, {}
  for i = 1, #names do
    local name = names[i]
    if type(name) ~= "string" then fail("the names of an enum are strings, not " .. describe(name)) end
    if codes[name] then fail(("this enum has \"%s\" twice"):format(name)) end
    copy[i] = name
    codes[name] = i - 1
  end
  local choices = "one of \"" .. table.concat(copy, "\", \"") .. "\""
  return M.publish { element = "enum", components = 1, names = copy, codes = codes, choices = choices }
end

---@param kind string|table
---@return table
function M.ref(kind)
  model.must_be_loading("sk.ref")
  local name = model.inner[kind] and model.inner[kind].name or kind
  model.check_name("a ref's kind", name)
  return M.publish { element = "ref", components = 1, target_name = name }
end

---@param item any
---@param length integer
---@return table
function M.array(item, length)
  model.must_be_loading("sk.array")
  local described = M.parse(item, "sk.array")
  if described.space then fail("an array cannot hold positions\nUse \"vec" .. described.components .. "\".") end
  if described.varies then fail("an array cannot hold lists") end
  if not intrinsics.is_whole(length) or length < 1 then
    fail("the length of an array is a whole number from 1, not " .. describe(length))
  end
  described.length = length * (described.length or 1)
  described.sides = { length, unpack(described.sides or {}) }
  if described.length > MOST_ITEMS then
    fail(("an array holds at most %d items in all, not %s"):format(MOST_ITEMS, described.length))
  end
  if #described.sides > DEEPEST_ARRAY then fail(("arrays nest at most %d deep"):format(DEEPEST_ARRAY)) end
  return M.publish(described)
end

---@param item any
---@param most integer
---@param options { full: "drop oldest"? }?
---@return table
function M.list(item, most, options)
  model.must_be_loading("sk.list")
  local described = M.parse(item, "sk.list")
  if described.space then fail("a list cannot hold positions\nUse \"vec" .. described.components .. "\".") end
  if described.length then fail("a list cannot hold arrays or lists") end
  if not intrinsics.is_whole(most) or most < 1 or most > MOST_ITEMS then
    fail(("the most items of a list is a whole number from 1 to %d, not %s"):format(MOST_ITEMS, describe(most)))
  end
  if options ~= nil then messages.check_options("sk.list", options, { full = "string" }) end
  local full = options and options.full
  if full and full ~= "drop oldest" then fail("'full' can only be \"drop oldest\", not " .. describe(full)) end
  described.length, described.sides = most, { most }
  described.varies, described.drops_oldest = true, full ~= nil
  return M.publish(described)
end

---@param options { [1]: any, of: string?, default: any, meaning: string? }
---@return table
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
