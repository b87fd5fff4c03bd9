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

---@class Axis
---@field size number
---@field last number  the greatest position
---@field wraps boolean

---@class Space
---@field dimensions integer
---@field [integer] Axis  always three; in two dimensions the third is clamped, and holds only 0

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
  local size = axis.size
  if not axis.wraps then
    if at < 0 then
      at = 0
    elseif at >= size then
      at = axis.last
    else
      at = at + 0
    end
    return at
  end

  if rarely(at < 0 or at >= size) then
    at = at % size
    -- Rounding can leave the remainder on or beyond an edge.
    if at < 0 or at >= size then at = 0 end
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

---@param space Space
---@return Vector
function M.random_point(space)
  local x = M.inside(space[1], unit() * space[1].size)
  local y = M.inside(space[2], unit() * space[2].size)
  local z = space.dimensions == 3 and M.inside(space[3], unit() * space[3].size)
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

-- The greatest double below `size`. Below a power of two, doubles lie twice as close.
local function just_below(size)
  local fraction, exponent = math.frexp(size)
  local bits = fraction == 0.5 and DOUBLE_BITS + 1 or DOUBLE_BITS
  return size - math.ldexp(1, exponent - bits)
end

---@param options { size: number[]|Vector, edges: string|string[]? }
---@return table
function M.declare(options)
  model.must_be_loading("sk.space")
  messages.check_options("sk.space", options, { size = "table", edges = "string|table" })
  local sizes = options.size or {}
  local edges = options.edges or "clamp"
  if #sizes ~= 2 and #sizes ~= 3 then fail("a space needs size = { width, height } or { width, height, depth }") end
  if type(edges) == "table" and #edges ~= #sizes then fail("a list of edges needs one for each axis") end
  messages.check_list("'size' of sk.space", sizes)
  messages.check_list("'edges' of sk.space", edges)

  local space = { dimensions = #sizes, is_space = true, [3] = { size = 1, last = 0, wraps = false } }
  for axis = 1, #sizes do
    local size = sizes[axis]
    local edge = type(edges) == "table" and edges[axis] or edges
    if type(size) ~= "number" or not (size >= SMALLEST and size <= LARGEST) then
      fail("the size of a space must be above 0 and at most 1e15, not " .. describe(size))
    end
    if edge ~= "wrap" and edge ~= "clamp" then fail("edges must be \"wrap\" or \"clamp\", not " .. describe(edge)) end
    space[axis] = { size = size, last = just_below(size), wraps = edge == "wrap" }
  end

  space.index = native.add_space(space)
  local size = vector.make(space.dimensions, space[1].size, space[2].size, space[3].size)
  return model.publish(space, "a space", { size = size }, "Space")
end

return M
