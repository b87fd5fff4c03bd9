-- Spaces: where positions live, and how far apart they are.
local intrinsics = require "skein.private.core.intrinsics"
local maths = require "skein.private.values.maths"
local messages = require "skein.private.core.messages"
local model = require "skein.private.core.model"
local native = require "skein.native"
local vector = require "skein.private.values.vector"

local M = {}
local fail, rarely, portable = intrinsics.fail, intrinsics.rarely, intrinsics.portable
local sqrt, PI = math.sqrt, math.pi
local describe = messages.describe
local unit = maths.unit

local LARGEST, SMALLEST = 1e15, 1e-15
local DOUBLE_BITS = 53
-- The least size, as a part of the origin, that leaves room for a million positions.
local LEAST_PART = math.ldexp(1, -32)

---@class Axis
---@field size number
---@field origin number  the least position
---@field stop number    origin + size, which no position reaches
---@field last number    where a position that is too great is put
---@field wraps boolean

---@class Space
---@field dimensions integer
---@field is_place boolean  whether it was given an origin or a projection
---@field crs string?
---@field [integer] Axis  always three; in two dimensions the third is clamped, and holds only 0

-- Positions are held as the model sees them. These two cost a kernel nothing where the origin is 0.

---How far along the axis a position is.
---@param axis Axis
---@param at number
---@return number
function M.from_origin(axis, at)
  if axis.origin == 0 then return at end
  return at - axis.origin
end

---The position that is so far along the axis.
---@param axis Axis
---@param along number
---@return number
function M.position(axis, along)
  if axis.origin == 0 then return along end
  return axis.origin + along
end

---The same offset, or the one across a wrapped edge if that is shorter.
---@param axis Axis
---@param offset number  a difference of two positions
---@return number
function M.shorter(axis, offset)
  if not axis.wraps then return offset end
  local size = axis.size
  local shorter = offset
  if offset > size / 2 then
    shorter = offset - size
  elseif offset < -size / 2 then
    shorter = offset + size
  end
  return shorter
end

---Brings a number inside the axis. It stays NaN, and infinity becomes NaN where the axis wraps. Adding 0 turns -0 to 0.
---@param axis Axis
---@param at number
---@return number
function M.inside(axis, at)
  local origin, stop = axis.origin, axis.stop
  if not axis.wraps then
    if at < origin then
      at = origin
    elseif at >= stop then
      at = axis.last
    else
      at = at + 0
    end
    return at
  end

  if rarely(at < origin or at >= stop) then
    at = M.position(axis, M.from_origin(axis, at) % axis.size)
    -- Rounding can leave the remainder on or beyond an edge.
    if at < origin or at >= stop then at = origin end
  end
  return at + 0
end

---The coordinates of a point, or of an agent that has a position. In two dimensions the third is 0.
---@param space Space
---@param place Vector|Agent
---@return number x, number y, number z
function M.coordinates(space, place)
  local meta = intrinsics.meta_of(place)
  if meta and meta.position_of then
    place = meta.position_of(place)
    meta = intrinsics.meta_of(place)
  end
  if not meta or meta.dimensions ~= space.dimensions then
    fail("a place in this space is a vec" .. (space.dimensions == 2 and "2" or "3") .. " or an agent, not "
      .. describe(place))
  end
  return place[1], place[2], space.dimensions == 3 and place[3] or 0
end

---Coordinates that must be finite, brought inside each axis that wraps.
---@param space Space
---@param place Vector|Agent
---@return number x, number y, number z
function M.locate(space, place)
  local x, y, z = M.coordinates(space, place)
  local meta = intrinsics.meta_of(place)
  if meta.kind and meta.kind.space == space and not meta.newborn then return x, y, z end

  local finite = (x - x) + (y - y) + (z - z) == 0
  if not finite then fail("this position is NaN or infinite, or was never given") end
  if space[1].wraps then x = M.inside(space[1], x) end
  if space[2].wraps then y = M.inside(space[2], y) end
  if space[3].wraps then z = M.inside(space[3], z) end
  return x, y, z
end

---@param space Space
---@param from Vector|Agent
---@param to Vector|Agent
---@return Vector
function M.offset(space, from, to)
  local ax, ay, az = M.coordinates(space, from)
  local bx, by, bz = M.coordinates(space, to)
  local dx = M.shorter(space[1], bx - ax)
  local dy = M.shorter(space[2], by - ay)
  local dz = M.shorter(space[3], bz - az)
  return vector.make(space.dimensions, dx, dy, dz)
end

---@param space Space
---@param from Vector|Agent
---@param to Vector|Agent
---@return number
function M.distance(space, from, to) return vector.methods.length(M.offset(space, from, to)) end

local function random_along(axis) return M.inside(axis, M.position(axis, unit() * axis.size)) end

---@param space Space
---@return Vector
function M.random_point(space)
  local x = random_along(space[1])
  local y = random_along(space[2])
  local z = space.dimensions == 3 and random_along(space[3])
  return vector.make(space.dimensions, x, y, z)
end

---On a sphere, equal bands of height have equal areas, so the height is drawn evenly.
---@param space Space
---@return Vector
function M.random_direction(space)
  local angle = unit() * (2 * PI)
  if space.dimensions == 2 then return vector.direction(angle) end
  local z = unit() * 2 - 1
  local across = sqrt(1 - z * z)
  return vector.make(3, across * portable.cos(angle), across * portable.sin(angle), z)
end

-- The greatest double below a number that is not 0. Below a power of two, doubles lie twice as close.
local function just_below(number)
  local fraction, exponent = math.frexp(number)
  local bits = fraction == 0.5 and DOUBLE_BITS + 1 or DOUBLE_BITS
  return number - math.ldexp(1, exponent - bits)
end

---@return Axis
local function make_axis(origin, size, edge)
  if type(size) ~= "number" or not (size >= SMALLEST and size <= LARGEST) then
    fail("the size of a space must be above 0 and at most 1e15, not " .. describe(size))
  end
  if edge ~= "wrap" and edge ~= "clamp" then fail("edges must be \"wrap\" or \"clamp\", not " .. describe(edge)) end
  if type(origin) ~= "number" or not (origin >= -LARGEST and origin <= LARGEST) then
    fail("the origin of a space holds numbers from -1e15 to 1e15, not " .. describe(origin))
  end
  if size < math.abs(origin) * LEAST_PART then
    fail(("a size of %s is too small for an origin of %s: its positions could not be told apart"):format(size, origin))
  end

  local stop = origin + size
  local last = origin + just_below(size)
  if last >= stop then last = just_below(stop) end
  return { size = size, origin = origin + 0, stop = stop, last = last, wraps = edge == "wrap" }
end

local OPTIONS = { size = "table", edges = "string|table", origin = "table", crs = "string" }

---@param options { size: number[]|Vector, edges: string|string[]?, origin: number[]|Vector?, crs: string? }
---@return table
function M.declare(options)
  model.must_be_loading("sk.space")
  messages.check_options("sk.space", options, OPTIONS)
  local sizes = options.size or {}
  local edges = options.edges or "clamp"
  if #sizes ~= 2 and #sizes ~= 3 then fail("a space needs size = { width, height } or { width, height, depth }") end
  if type(edges) == "table" and #edges ~= #sizes then fail("a list of edges needs one for each axis") end
  local origin = options.origin or { 0, 0, 0 }
  if options.origin and #origin ~= #sizes then fail("the origin of a space needs a number for each axis") end
  if options.crs and not options.crs:find("^[^%z]+$") then
    fail("'crs' of sk.space names a projection, such as \"EPSG:32632\", not " .. describe(options.crs))
  end
  messages.check_list("'origin' of sk.space", origin)
  messages.check_list("'size' of sk.space", sizes)
  messages.check_list("'edges' of sk.space", edges)

  local space = { dimensions = #sizes, is_space = true, crs = options.crs }
  space.is_place = options.origin ~= nil or options.crs ~= nil
  space[3] = { size = 1, origin = 0, stop = 1, last = 0, wraps = false }
  for axis = 1, #sizes do
    space[axis] = make_axis(origin[axis], sizes[axis], type(edges) == "table" and edges[axis] or edges)
  end

  space.index = native.add_space(space)
  if space.is_place then table.insert(model.places, space) end
  return model.publish(space, "a space", {
    size = vector.make(space.dimensions, space[1].size, space[2].size, space[3].size),
    origin = vector.make(space.dimensions, space[1].origin, space[2].origin, space[3].origin),
    crs = options.crs or false,
  }, "Space")
end

return M
