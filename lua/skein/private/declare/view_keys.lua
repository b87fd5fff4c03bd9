-- Checks each key of a layer of sk.view against its kind, and puts it in the one form that the page reads:
-- `Look` in viewer/src/protocol.ts.
local colors = require "skein.private.declare.view_colors"
local messages = require "skein.private.core.messages"
local types = require "skein.private.world.types"

local describe, unknown = messages.describe, messages.unknown

---@alias Blame fun(message: string)

---@type table<string, fun(given: any, kind: Kind, blame: Blame): any>
local M = {}

local SHAPES = {
  circle = "circle", sphere = "circle", dot = "circle", point = "circle", square = "square", cube = "square",
  box = "square", arrow = "arrow", triangle = "triangle", cone = "triangle", diamond = "diamond", ring = "ring",
}
-- The fewest components of a vector that has each part.
local PARTS = { x = 2, y = 2, z = 3, angle = 2 }

local function is_finite(value) return type(value) == "number" and math.abs(value) < math.huge end
local function is_number(field) return types.NUMBERS[field.element] and not field.length end
local function is_vector(field) return field.components > 1 and not field.length end
local function is_ref(field) return field.element == "ref" and not field.length end

---@param suits fun(field: Field): any
---@param wanted string  what suits, in words
---@return Field
local function field_of(name, kind, blame, suits, wanted)
  if type(name) ~= "string" then blame(("it needs the name of %s, not %s"):format(wanted, describe(name))) end
  local field = kind.fields[name] or blame(unknown(kind.name, "field", name, kind.fields))
  if not suits(field) then blame(("it needs %s, and '%s' is %s"):format(wanted, name, types.text(field))) end
  return field
end

local function pair_of(given, name, blame)
  if given == nil then return nil end
  if type(given) ~= "table" or #given ~= 2 or not is_finite(given[1]) or not is_finite(given[2]) then
    blame(("'%s' must be two numbers, such as { 0, 100 }"):format(name))
  end
  if name == "range" and given[1] == given[2] then blame("the ends of 'range' must differ") end
  return { given[1], given[2] }
end

---Reads "vel", "vel.x" or { field = "vel.x", ... }, whose other keys may be `options`.
---@return table rule, Field field, table given
local function by_field(given, options, kind, blame, suits, wanted)
  if type(given) == "string" then given = { field = given } end
  for _, key in ipairs(messages.sorted_keys(given)) do
    if not options[key] then blame(unknown("it", "key", key, options)) end
  end
  local name, part = given.field, nil
  if type(name) == "string" and name:find(".", 1, true) then name, part = name:match("^(.-)%.(.*)$") end
  local field = field_of(name, kind, blame, suits, wanted)
  if part and not PARTS[part] then blame(unknown("a vector", "part", part, PARTS)) end
  if part and PARTS[part] > field.components then
    blame(("'%s' is %s, which has no %s"):format(name, types.text(field), part))
  end
  return { field = name, part = part, range = pair_of(given.range, "range", blame) }, field, given
end

local function color_of(given, blame)
  local css = colors.css(given)
  if css then return css end
  local complaint = describe(given) .. " is not a colour"
  if type(given) == "string" then complaint = unknown("CSS", "colour", given, {}, colors.names) end
  blame(complaint .. '\nUse a name, "#rrggbb", or { r, g, b } from 0 to 1.')
end

local function palette_of(given, field, blame)
  if given == nil or colors.palettes[given] then return given end
  if type(given) == "string" then blame(unknown("Skein", "palette", given, colors.palettes)) end
  if type(given) ~= "table" or next(given) == nil then blame("'palette' must be a name, or a table of colours") end
  local names = field.codes or (field.element == "bool" and { ["false"] = true, ["true"] = true })
  local palette = {}
  for _, key in ipairs(messages.sorted_keys(given)) do
    if #given > 0 then
      if type(key) ~= "number" or key < 1 or key > #given then blame("'palette' is a list, or is by name, not both") end
      palette[key] = color_of(given[key], blame)
    else
      local name = tostring(key)
      if names and not names[name] then blame(unknown(field.label, "value", name, names)) end
      if not names and field.element ~= "string" then blame(("'%s' needs a list of colours"):format(field.name)) end
      palette[name] = color_of(given[key], blame)
    end
  end
  return palette
end

function M.color(given, kind, blame)
  if type(given) == "string" and not kind.fields[given:match("^[^.]*")] then
    if colors.css(given) or given:find("^#") then return color_of(given, blame) end
    blame(unknown(kind.name, "field", given, kind.fields, colors.names) .. "\nA colour's name will do too.")
  end
  if type(given) == "function" then blame("it cannot be a function\nStore the value in a field, and name that.") end
  if type(given) ~= "string" and (type(given) ~= "table" or #given > 0) then return color_of(given, blame) end
  local rule, field, options = by_field(given, { field = true, range = true, palette = true }, kind, blame,
    function(field) return not field.length end, "a field that is not an array")
  rule.palette = palette_of(options.palette, field, blame)
  return rule
end

function M.size(given, kind, blame)
  if is_finite(given) and given > 0 then return given end
  if type(given) ~= "string" and type(given) ~= "table" then
    blame("it must be a number above 0, or a field, not " .. describe(given))
  end
  local rule, _, options = by_field(given, { field = true, scale = true, range = true, to = true }, kind, blame,
    is_number, "a number field")
  rule.scale = options.scale
  rule.to = pair_of(options.to, "to", blame)
  if rule.scale ~= nil and not (is_finite(rule.scale) and rule.scale > 0) then blame("'scale' must be above 0") end
  if rule.to and rule.scale then blame("give 'scale' or 'to', not both") end
  if rule.range and not rule.to then blame("'range' needs 'to', the sizes at its two ends") end
  return rule
end

function M.shape(given, _, blame)
  if SHAPES[given] then return SHAPES[given] end
  local ending = type(given) == "string" and given:match("%.(%w+)$")
  if ending ~= "obj" and ending ~= "gltf" and ending ~= "glb" then
    blame(unknown("Skein", "shape", given, SHAPES) .. "\nA file that ends in .obj, .gltf or .glb will do too.")
  end
  if given:find("^/") or ("/" .. given):find("/../", 1, true) then blame("the file must be in the model's folder") end
  return given
end

function M.heading(given, kind, blame)
  return field_of(given, kind, blame, is_number, "a vector or number field").name
end

function M.position(given, kind, blame)
  if kind.role ~= "cells" then return field_of(given, kind, blame, is_vector, "a vector field").name end
  if given ~= "pos" then blame("cells are drawn where they are") end
end

function M.triangles(given, kind, blame)
  local function is_corners(field) return field.element == "ref" and field.length == 3 end
  return field_of(given, kind, blame, is_corners, "an array of 3 refs").name
end

function M.links(given, kind, blame)
  local names = {}
  for i, name in ipairs(type(given) == "table" and given or { given }) do
    names[i] = field_of(name, kind, blame, is_ref, "a ref field").name
  end
  if #names < 1 or #names > 2 then blame('it needs one ref field or two, such as { "from", "to" }') end
  return names
end

function M.opacity(given, _, blame)
  if is_finite(given) and given >= 0 and given <= 1 then return given end
  blame("it must be from 0 to 1, not " .. describe(given))
end

---The Lua type of the values of a field that is neither a vector, an array nor a ref.
local function lua_type_of(field)
  if is_number(field) then return "number" end
  return field.element == "bool" and "boolean" or "string"
end

function M.where(given, kind, blame)
  if type(given) ~= "table" then blame('it needs a table such as { class = "tank" }, not ' .. describe(given)) end
  local function is_single(field) return field.components == 1 and not field.length and field.element ~= "ref" end
  local where = {}
  for _, name in ipairs(messages.sorted_keys(given)) do
    local field = field_of(name, kind, blame, is_single, "a number, boolean, enum or string field")
    local value = given[name]
    if field.codes and not field.codes[value] then blame(unknown(field.label, "value", value, field.codes)) end
    if type(value) ~= lua_type_of(field) then
      blame(("'%s' is %s, so it is never %s"):format(name, types.text(field), describe(value)))
    end
    where[name] = value
  end
  return next(where) and where
end

return M
