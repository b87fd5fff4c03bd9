-- Gradient noise that depends only on the seed and its arguments.
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local native = require "skein.native"
local vector = require "skein.private.values.vector"

local draw, floor, abs = intrinsics.draw, math.floor, math.abs

local seeded = model.seeded
local KEYS, FARTHEST, GAIN = 2 ^ 52, 2 ^ 50, 1.4
-- Gradient noise is zero at the corners of its lattice, so those are kept off the whole numbers.
local SHIFT_X, SHIFT_Y, SHIFT_Z = 0.3183098861837907, 0.6180339887498949, 0.4142135623730951

local function split(value)
  if abs(value) >= FARTHEST or value ~= value then intrinsics.fail("sk.noise cannot take " .. value) end
  local whole = floor(value)
  return whole, value - whole
end

local function blend(a, b, t) return a + (b - a) * (t * t * t * (t * (t * 6 - 15) + 10)) end

-- Three slopes from one draw, sixteen bits each.
local function corner(key, i, j, x, y, z)
  local first = draw(key, j, i)
  local second = first * 65536 % 1
  return (first * 2 - 1) * x + (second * 2 - 1) * y + (second * 65536 % 1 * 2 - 1) * z
end

local function layer(key, i, j, x, y, z)
  local near = blend(corner(key, i, j, x, y, z), corner(key, i + 1, j, x - 1, y, z), x)
  return blend(near, blend(corner(key, i, j + 1, x, y - 1, z), corner(key, i + 1, j + 1, x - 1, y - 1, z), x), y)
end

local function number_of(text) return native.hash_text(text) end

local function salt_as_number(salt)
  if type(salt) == "string" then return intrinsics.at_compile_time(number_of, salt) end
  return messages.number(salt or 0, "the salt of sk.noise")
end

---@param point Vector|number
---@param salt number|string?
---@return number
return function(point, salt)
  if model.loading then model.loaded_by_chance = true end
  if type(point) == "number" then point = vector.make(2, point, 0) end
  local dimensions = vector.dimensions_of(point)
  if not dimensions then intrinsics.fail("sk.noise needs a point, not " .. messages.describe(point)) end
  local whole, fraction = split(salt_as_number(salt))
  local key = floor(draw(intrinsics.captured(seeded, "key"), whole, floor(fraction * KEYS)) * KEYS)
  local i, x = split(point[1] + SHIFT_X)
  local j, y = split(point[2] + SHIFT_Y)
  local value
  if dimensions == 2 then
    value = layer(key, i, j, x, y, 0)
  else
    local k, z = split(point[3] + SHIFT_Z)
    local below, above = floor(draw(key, k, 0) * KEYS), floor(draw(key, k + 1, 0) * KEYS)
    value = blend(layer(below, i, j, x, y, z), layer(above, i, j, x, y, z - 1), z)
  end
  value = value * GAIN
  return value > 1 and 1 or value < -1 and -1 or value
end
