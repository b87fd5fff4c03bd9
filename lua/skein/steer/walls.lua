-- The walls that a unit could touch within one step.
local sk = require "skein"
local geometry = require "skein.steer.geometry"
local placement = require "skein.private.host.placement"

local vec2 = sk.vec2
local clamp = geometry.clamp
local floor, min, max = math.floor, math.min, math.max

local ZERO = vec2(0, 0)
local KEPT = 3 -- of the nearest walls; the step is shortened to keep clear of any others
local ESCAPE_SQUARES = 2
local AT_CORNER = 0.1 -- the gap, in squares, within which a unit is up against a corner
local CLEAR = 0.01 -- the gap that it needs to the next wall, to slide past
local HEAD_ON = 0.7 -- the cosine of the angle between its course and the corner

local walls = {}

local function is_wall(Ground, x, y)
  local cell = Ground:at(vec2(x, y))
  return cell ~= nil and cell.blocked
end

local function offset_to_square(from, x, y) return vec2(clamp(from.x, x, x + 1), clamp(from.y, y, y + 1)) - from end

-- A square behind another wall adds nothing, and its corner would snag a unit that slides along the face.
local function is_exposed(Ground, from, x, y)
  local across = clamp(floor(from.x) - x, -1, 1)
  local down = clamp(floor(from.y) - y, -1, 1)
  local hidden = (across ~= 0 and is_wall(Ground, x + across, y)) or (down ~= 0 and is_wall(Ground, x, y + down))
  return not hidden
end

---@class Walls
---@field normals Vector[] toward the nearest walls, or zero
---@field gaps number[] the room before each; negative if it is already too close
---@field speed number the longest step that can touch no other wall

---The edges of a clamped space count as walls to the unit's centre.
---@param me Agent
---@param Ground table?
---@param radius number
---@param step number
---@return Walls
function walls.around(me, Ground, radius, step)
  local from = placement.position_of(me)
  local near = { normals = { ZERO, ZERO, ZERO }, gaps = { step, step, step }, speed = step }

  -- Keeps the lists sorted by gap. Squares are seen in a fixed order, so equal gaps always fall the same way.
  local function add(normal, gap)
    for i = 1, KEPT do
      if gap < near.gaps[i] then
        near.normals[i], normal = normal, near.normals[i]
        near.gaps[i], gap = gap, near.gaps[i]
      end
    end
    near.speed = min(near.speed, max(gap, 0))
  end
  local function add_edge(axis, position, size, origin)
    local at = position - origin
    if size and min(at, size - at) < step then add(at < size - at and -axis or axis, min(at, size - at)) end
  end

  add_edge(vec2(1, 0), from.x, placement.edge(me, 1))
  add_edge(vec2(0, 1), from.y, placement.edge(me, 2))
  if not Ground or is_wall(Ground, from.x, from.y) then return near end

  local reach = radius + step
  for y = floor(from.y - reach), floor(from.y + reach) do
    for x = floor(from.x - reach), floor(from.x + reach) do
      if is_wall(Ground, x, y) and is_exposed(Ground, from, x, y) then
        local offset = offset_to_square(from, x, y)
        -- On a wall's very edge the offset is zero, and the squares say which way it lies.
        local normal = offset == ZERO and vec2(x - floor(from.x), y - floor(from.y)) or offset
        add(normal:normalized(), offset:length() - radius)
      end
    end
  end
  return near
end

---A path is a point's, so it leads a unit wider than a square straight at each corner. That unit slides on round.
---@param near Walls
---@param course Vector a direction
---@param velocity Vector
---@return Vector
function walls.round_corner(near, course, velocity)
  local normal = near.normals[1]
  local at_corner = normal.x ~= 0 and normal.y ~= 0 and near.gaps[1] < AT_CORNER and near.gaps[2] > CLEAR
  if not at_corner or course:dot(normal) < HEAD_ON then return course end
  local along = vec2(normal.y, -normal.x)
  return velocity:dot(along) < 0 and -along or along
end

---For a unit whose centre is inside a wall, the direction of the nearest open square, or zero if none is close.
---@param Ground table?
---@param from Vector
---@return Vector? nil on open ground
function walls.way_out(Ground, from)
  if not Ground or not is_wall(Ground, from.x, from.y) then return nil end
  local best, least = ZERO, math.huge
  for y = floor(from.y) - ESCAPE_SQUARES, floor(from.y) + ESCAPE_SQUARES do
    for x = floor(from.x) - ESCAPE_SQUARES, floor(from.x) + ESCAPE_SQUARES do
      local cell = Ground:at(vec2(x, y))
      local offset = vec2(x + 0.5, y + 0.5) - from
      if cell and not cell.blocked and offset:length2() < least then best, least = offset, offset:length2() end
    end
  end
  return best:normalized()
end

return walls
