-- How a value becomes the raw numbers that a field's columns hold, and back. Every store is held to the rules here:
-- accessors.lua builds its shortcuts from RANGES, and leaves whatever needs rounding or wrapping to `encode`.
--
-- Only the sum of effects that were put off is fitted elsewhere, since the engine applies those with no Lua running.
-- tests/language/test_fitting.py holds the two to the same results.
local abi = require "skein.private.core.abi"
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local rows = require "skein.private.world.rows"
local spaces = require "skein.private.values.space"
local vector = require "skein.private.values.vector"

local M = {}
local fail, int, real, meta_of = intrinsics.fail, intrinsics.int, intrinsics.real, intrinsics.meta_of
local floor, abs, HUGE = math.floor, math.abs, math.huge
local describe = messages.describe
local type = type
local Q16_ONE, NO_SLOT = abi.field.Q16_ONE, abi.field.NO_SLOT

local I32_LEAST, I32_MOST = -2147483648, 2147483647
local U8_LEAST, U8_MOST = 0, 255
local NO_ID = 0 -- A nil ref in a log.

---Of the elements that hold a whole number as it is.
---@type table<string, { least: integer, most: integer }>
M.RANGES = {
  i32 = { least = I32_LEAST, most = I32_MOST },
  u8 = { least = U8_LEAST, most = U8_MOST },
}

---What a field of so many components holds, in words.
M.SHAPES = { "a number", "a vec2", "a vec3" }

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

---By element, for one component.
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
  u8 = function(field, value) return whole(field, value, U8_LEAST, U8_MOST, "a u8: a whole number from 0 to 255") end,
  q16 = function(field, value)
    local holds = "a q16: a number from -32768 up to 32768"
    if type(value) ~= "number" then misfit(field, value, holds) end
    local raw = floor(value * Q16_ONE + 0.5)
    if not (raw >= I32_LEAST and raw <= I32_MOST) then misfit(field, value, holds) end
    return int(raw)
  end,
  bool = function(field, value)
    if type(value) ~= "boolean" then misfit(field, value, "true or false") end
    return value and int(1) or int(0)
  end,
  string = function(field, value)
    if type(value) ~= "string" then misfit(field, value, "a string") end
    return intrinsics.string_number(value)
  end,
  enum = function(field, value)
    local code = type(value) == "string" and field.codes[value]
    if not code then misfit(field, value, field.choices) end
    return int(code)
  end,
  ref = function(field, value)
    if value == nil then return int(field.holds_ids and NO_ID or NO_SLOT) end
    local meta = meta_of(value)
    if not meta or meta.kind ~= field.target then
      misfit(field, value, "an agent of kind '" .. field.target_name .. "', or nil")
    end
    if field.holds_ids then return rows.id_of(meta, value) end
    local row = rows.find(meta, value)
    if meta.held and row < 0 then return int(NO_SLOT) end
    return rows.slot(field.target, row)
  end,
}

local function as_number(_, raw) return real(raw) end

---@type table<string, fun(field: Field, raw: number): any>
M.decoders = {
  f64 = as_number,
  f32 = as_number,
  i32 = as_number,
  u8 = as_number,
  q16 = function(_, raw) return real(raw) * (1 / Q16_ONE) end,
  bool = function(_, raw) return raw ~= 0 end,
  string = function(_, raw) return intrinsics.string_of(raw) end,
  enum = function(field, raw) return intrinsics.pick(field.names, raw) end,
  ref = function(field, raw)
    if raw < 0 then return nil end
    local row = rows.of_slot(field.target, int(raw))
    if not rows.is_alive(field.target, row) then return nil end
    return rows.agent(field.target, row)
  end,
}

local function position_along(field, axis, value)
  local inside = spaces.inside(field.space[axis], value[axis])
  if inside ~= inside then
    local given = value[axis] ~= value[axis] and "NaN" or "infinite"
    fail(field.label .. " is a position, which cannot be " .. given)
  end
  return inside
end

---@param field Field
function M.must_not_be_read_only(field)
  if field.read_only then intrinsics.refuse(field.label .. " follows its orders, and cannot be assigned to") end
end

---The raw numbers of a value, one for each component. Fails unless it fits.
---@param field Field
---@param value any
---@return number x, number? y, number|false? z
function M.encode(field, value)
  M.must_not_be_read_only(field)
  local components, encode = field.components, field.encode
  if components == 1 then return encode(field, value) end
  if vector.dimensions_of(value) ~= components then misfit(field, value, M.SHAPES[components]) end

  if field.space then
    local x, y = position_along(field, 1, value), position_along(field, 2, value)
    return x, y, components == 3 and position_along(field, 3, value)
  end
  local x, y = encode(field, value[1]), encode(field, value[2])
  return x, y, components == 3 and encode(field, value[3])
end

---The raw number of a field that has no default. A position is NaN until it is given.
---@param field Field
---@return number
function M.blank(field)
  if field.space then return 0 / 0 end
  if field.element == "ref" then return field.holds_ids and NO_ID or NO_SLOT end
  return 0
end

return M
