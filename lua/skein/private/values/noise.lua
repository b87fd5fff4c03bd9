-- Gradient noise that depends only on the seed and its arguments.
--
-- Each corner of a lattice of unit cubes has a slope, drawn from the corner's coordinates and so the same whoever asks.
-- The noise at a point blends the heights that the slopes of the corners around it would give there.
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local native = require "skein.native"
local vector = require "skein.private.values.vector"

local draw = intrinsics.draw
local floor, abs = math.floor, math.abs
local seeded = model.seeded

local KEYS = 2 ^ 52 -- Makes a draw into the key of further draws.
local FARTHEST = 2 ^ 50 -- Beyond this a double has too little left for the place within a cube.
local GAIN = 1.4 -- Stretches the usual values to about -1 to 1.
local SIXTEEN_BITS = 65536
-- Gradient noise is zero at the corners of its lattice, so those are kept off the whole numbers.
local SHIFT_X, SHIFT_Y, SHIFT_Z = 0.3183098861837907, 0.6180339887498949, 0.4142135623730951

local function split(value)
  if abs(value) >= FARTHEST or value ~= value then intrinsics.fail("sk.noise cannot take " .. value) end
  local whole = floor(value)
  return whole, value - whole
end

-- Perlin's quintic, whose first and second derivatives are 0 at both ends, so that no cube's faces show.
local function blend(a, b, t) return a + (b - a) * (t * t * t * (t * (t * 6 - 15) + 10)) end

-- Three slopes from one draw, sixteen bits each.
local function corner(key, i, j, x, y, z)
  local first = draw(key, j, i)
  local second = first * SIXTEEN_BITS % 1
  return (first * 2 - 1) * x + (second * 2 - 1) * y + (second * SIXTEEN_BITS % 1 * 2 - 1) * z
end

local function layer(key, i, j, x, y, z)
  local near = blend(corner(key, i, j, x, y, z), corner(key, i + 1, j, x - 1, y, z), x)
  local far = blend(corner(key, i, j + 1, x, y - 1, z), corner(key, i + 1, j + 1, x - 1, y - 1, z), x)
  return blend(near, far, y)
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
  if value > 1 then
    value = 1
  elseif value < -1 then
    value = -1
  end
  return value
end
