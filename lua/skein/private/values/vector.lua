-- Immutable vectors of two and three numbers. Here a vector's parts go by the number of their axis: x is `v[1]`.
local calls = require "skein.private.core.calls"
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"

local M = {}
local record, meta_of, fail, refuse = intrinsics.record, intrinsics.meta_of, intrinsics.fail, intrinsics.refuse
local describe, number = messages.describe, messages.number
local portable, sqrt = intrinsics.portable, math.sqrt
local type = type

---@class Vector
---@field x number
---@field y number
---@field z number?

local Vec2 = { __parts = 2, dimensions = 2, description = "a vec2", components = { x = 1, y = 2 } }
local Vec3 = { __parts = 3, dimensions = 3, description = "a vec3", components = { x = 1, y = 2, z = 3 } }
local methods = {}
M.metas = { [2] = Vec2, [3] = Vec3 }

---@param dimensions integer
---@param x number
---@param y number
---@param z number?  ignored in two dimensions
---@return Vector
local function make(dimensions, x, y, z)
  if dimensions == 2 then return record(Vec2, x, y) end
  return record(Vec3, x, y, z)
end
M.make = make

---@param value any
---@return integer?  nil for anything but a vector
local function dimensions_of(value)
  local meta = meta_of(value)
  return meta and meta.dimensions
end
M.dimensions_of = dimensions_of

---@param x number
---@param y number
---@return Vector
function M.vec2(x, y) return record(Vec2, number(x, "the x of a vector"), number(y, "the y of a vector")) end

---@param x number
---@param y number
---@param z number
---@return Vector
function M.vec3(x, y, z)
  return record(Vec3, number(x, "the x of a vector"), number(y, "the y of a vector"), number(z, "the z of a vector"))
end

---@param angle number
---@return Vector
function M.direction(angle) return record(Vec2, portable.cos(number(angle, "an angle")), portable.sin(angle)) end

local function mismatch(a, verb, b) fail("cannot " .. verb .. " " .. describe(a) .. " and " .. describe(b)) end

---The dimensions of two vectors that must have the same.
local function alike(a, verb, b)
  local dimensions = dimensions_of(a)
  if not dimensions or meta_of(a) ~= meta_of(b) then mismatch(a, verb, b) end
  return dimensions
end

local function add(a, b)
  if alike(a, "add", b) == 2 then return record(Vec2, a[1] + b[1], a[2] + b[2]) end
  return record(Vec3, a[1] + b[1], a[2] + b[2], a[3] + b[3])
end

local function subtract(a, b)
  if alike(a, "subtract", b) == 2 then return record(Vec2, a[1] - b[1], a[2] - b[2]) end
  return record(Vec3, a[1] - b[1], a[2] - b[2], a[3] - b[3])
end

-- A number stands for a vector with that number in every part.
local function parts(value)
  if type(value) == "number" then return value, value, value end
  return value[1], value[2], dimensions_of(value) == 3 and value[3] or 1
end

local function scaled_dimensions(a, verb, b)
  if type(a) == "number" then return dimensions_of(b) end
  return type(b) == "number" and dimensions_of(a) or alike(a, verb, b)
end

local function multiply(a, b)
  local dimensions = scaled_dimensions(a, "multiply", b)
  local ax, ay, az = parts(a)
  local bx, by, bz = parts(b)
  return make(dimensions, ax * bx, ay * by, az * bz)
end

local function divide(a, b)
  local dimensions = scaled_dimensions(a, "divide", b)
  local ax, ay, az = parts(a)
  local bx, by, bz = parts(b)
  return make(dimensions, ax / bx, ay / by, az / bz)
end

local function checked(v)
  if not dimensions_of(v) then fail("a vector's method is called with a colon, as in v:length()") end
  return v
end

---@param a Vector
---@param b Vector
---@return number
function methods.dot(a, b)
  if alike(checked(a), "take the dot product of", b) == 2 then return a[1] * b[1] + a[2] * b[2] end
  return a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
end

---@param a Vector
---@param b Vector
---@return Vector|number  a number in two dimensions
function methods.cross(a, b)
  if alike(checked(a), "take the cross product of", b) == 2 then return a[1] * b[2] - a[2] * b[1] end
  return record(Vec3, a[2] * b[3] - a[3] * b[2], a[3] * b[1] - a[1] * b[3], a[1] * b[2] - a[2] * b[1])
end

local dot = methods.dot

---@param v Vector
---@return number
function methods.length2(v) return dot(v, v) end

---@param v Vector
---@return number
function methods.length(v) return sqrt(dot(v, v)) end

---@param v Vector
---@return number
function methods.angle(v) return portable.atan2(checked(v)[2], v[1]) end

---@param v Vector
---@return Vector
function methods.normalized(v)
  local length = sqrt(dot(v, v))
  return divide(v, length == 0 and 1 or length)
end

---@param v Vector
---@param most number
---@return Vector
function methods.limit(v, most)
  local length = sqrt(dot(v, v))
  local scale = length > number(most, "a limit") and length > 0 and most / length or 1
  return multiply(v, scale)
end

---In three dimensions, about the z axis.
---@param v Vector
---@param angle number
---@return Vector
function methods.rotated(v, angle)
  local x, y, z = parts(checked(v))
  local cos, sin = portable.cos(number(angle, "an angle")), portable.sin(angle)
  return make(dimensions_of(v), x * cos - y * sin, x * sin + y * cos, z)
end

-- Lua holds any table equal to itself without asking, so here NaN must equal NaN.
local function same(x, y) return x == y or (x ~= x and y ~= y) end

local function equal(a, b)
  if meta_of(a) ~= meta_of(b) then return false end
  return same(a[1], b[1]) and same(a[2], b[2]) and (dimensions_of(a) == 2 or same(a[3], b[3]))
end

local offered = calls.of("Vector")
for _, meta in pairs(M.metas) do
  meta.__add = add
  meta.__sub = subtract
  meta.__mul = multiply
  meta.__div = divide
  meta.__eq = equal
  function meta.__unm(v) return multiply(v, -1) end
  function meta.__newindex() refuse("a vector cannot be changed\nMake a new one, as in sk.vec2(v.x + 1, v.y).") end
  function meta.__tostring(v) return ("vec%d(%s)"):format(meta.dimensions, table.concat(v, ", ")) end
  function meta.__index(v, key)
    local part = meta.components[key]
    if part then return v[part] end
    return offered[key]
      or refuse(intrinsics.at_compile_time(messages.unknown, meta.description, "field", key, meta.components, offered))
  end
end

M.methods = methods
return M
