-- The walls that a unit could touch within one step, or stands close by.
local sk = require "skein"
local geometry = require "skein.steer.geometry"
local placement = require "skein.private.host.placement"

local vec2 = sk.vec2
local clamp = geometry.clamp
local abs, floor, min, max = math.abs, math.floor, math.min, math.max

local ZERO = vec2(0, 0)
local SKIN = 1e-8 -- of a radius, added so that rounding never puts a unit in a wall
local KEPT = 3 -- of the nearest walls; the step is shortened to keep clear of any others
local ESCAPE_SQUARES, HALF_SQUARE = 2, 0.5
local AT_CORNER = 0.1 -- the gap, in squares, within which a unit is up against a corner
local CLEAR = 0.01 -- the gap that it needs to the next wall, to slide past
local HEAD_ON = 0.7 -- the cosine of the angle between its course and the corner
local TOUCHING = 1e-4 -- the gap within which a wall turns a unit that is pushed
local GRAZING = 1e-6 -- the cosine below which a course runs along a wall
local SLIDING = 0.05 -- the sine above which it slides along one
local BACKWARD = -0.5 -- the cosine of the furthest that a unit will turn back toward its pusher
local ENTERING = 0.5 -- the cosine within which it was going into a recess
local STEADFAST = 0.7 -- the weight of the way that it went before

local walls = {}

local function is_wall(Ground, x, y)
  local cell = Ground:at(vec2(x, y))
  return cell ~= nil and cell.blocked
end

---@param Ground table
---@param point Vector
---@return boolean
function walls.is_at(Ground, point) return is_wall(Ground, point.x, point.y) end

---@param radius number
---@return number
function walls.with_skin(radius) return radius * (1 + SKIN) end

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
---@field range number? the gap within which walls were looked for

---The edges of a clamped space count as walls to the unit's centre.
---@param me Agent
---@param Ground table?
---@param radius number
---@param step number
---@return Walls
function walls.around(me, Ground, radius, step)
  local from = placement.position_of(me)
  local range = max(step, min(radius, HALF_SQUARE))
  local near = { normals = { ZERO, ZERO, ZERO }, gaps = { range, range, range }, speed = step, range = range }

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

  local reach = walls.with_skin(radius) + range
  for y = floor(from.y - reach), floor(from.y + reach) do
    for x = floor(from.x - reach), floor(from.x + reach) do
      if is_wall(Ground, x, y) and is_exposed(Ground, from, x, y) then
        local offset = offset_to_square(from, x, y)
        -- On a wall's very edge the offset is zero, and the squares say which way it lies.
        local normal = offset == ZERO and vec2(x - floor(from.x), y - floor(from.y)) or offset
        add(normal:normalized(), offset:length() - walls.with_skin(radius))
      end
    end
  end
  return near
end

---@param near Walls
---@param limit fun(normal: Vector, room: number)
function walls.each_limit(near, limit)
  for i = 1, KEPT do limit(near.normals[i], max(near.gaps[i], 0)) end
end

---Whether a wall stands between a unit and some open ground.
---@param Ground table?
---@param me Agent
---@param offset Vector
---@return boolean
function walls.hide(Ground, me, offset)
  if not Ground then return false end
  local from = placement.position_of(me)
  local square = Ground:at(from + offset)
  return square ~= nil and not square.blocked and not Ground:sees(from, from + offset)
end

---Whether there are walls on both sides.
---@param near Walls
---@return boolean
function walls.is_passage(near) return near.normals[1]:dot(near.normals[2]) < 0 end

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

---The direction in which a course takes a unit that is up against a wall.
---@param near Walls
---@param course Vector a direction
---@return Vector
function walls.deflect(near, course)
  local normal = near.normals[1]
  if near.gaps[1] > CLEAR or course:dot(normal) <= 0 then return course end
  local along = course - normal * course:dot(normal)
  return along:length() > SLIDING and along:normalized() or course
end

local function is_free(near, course)
  local free = true
  for i = 1, KEPT do free = free and not (near.gaps[i] < TOUCHING and course:dot(near.normals[i]) > GRAZING) end
  return free
end

local function nearest_axis(v)
  return abs(v.x) > abs(v.y) and vec2(v.x > 0 and 1 or -1, 0) or vec2(0, v.y > 0 and 1 or -1)
end

---Whether a unit has walls on three sides, and can leave only toward its pusher.
---@param Ground table?
---@param me Agent
---@param radius number
---@param away Vector the direction from its pusher
---@return boolean
function walls.is_dead_end(Ground, me, radius, away)
  if not Ground then return false end
  local from, reach = placement.position_of(me), max(radius + HALF_SQUARE, 1)
  local way_out, ways = vec2(1, 0), 0
  for _ = 1, 4 do
    local square = Ground:at(from + way_out * reach)
    if square and not square.blocked then ways = ways + (way_out:dot(away) < 0 and 1 or 2) end
    way_out = vec2(way_out.y, -way_out.x)
  end
  return ways <= 1
end

---A unit that is being pushed toward a wall heads for an open square to one side, as a path would, and so gets round a
---bend. It keeps to the side that it took before.
---@param Ground table?
---@param from Vector
---@param course Vector a direction
---@param away Vector the direction from its pusher
---@param before Vector
---@return Vector
function walls.round_bend(Ground, from, course, away, before)
  local ahead = nearest_axis(away)
  if not Ground or not walls.is_at(Ground, from + ahead) then return course end

  local side = vec2(ahead.y, -ahead.x)
  if side:dot(course + before * STEADFAST) < 0 then side = -side end
  local to_middle = vec2(floor(from.x) + 0.5, floor(from.y) + 0.5) - from
  if walls.is_at(Ground, from + side) then
    local is_entering_recess = before:dot(side) > ENTERING and to_middle:dot(side) > CLEAR
    if is_entering_recess then return course end
    side = -side
  end
  local way = (to_middle + side):normalized()
  return way:dot(away) > BACKWARD and not walls.is_at(Ground, from + side) and way or course
end

---The best direction for a unit that is being pushed: `course`, or else along a wall that it touches.
---@param near Walls
---@param course Vector a direction
---@param away Vector the direction from its pusher
---@param before Vector
---@return Vector zero in a dead end
function walls.along(near, course, away, before)
  if is_free(near, course) then return course end
  local best, best_score = ZERO, -math.huge
  local function consider(along)
    local score = along:dot(course) + STEADFAST * along:dot(before)
    local is_open = along:dot(away) > BACKWARD and is_free(near, along)
    if is_open and score > best_score then best, best_score = along, score end
  end
  for i = 1, 2 do
    if near.gaps[i] < TOUCHING then
      local along = vec2(near.normals[i].y, -near.normals[i].x)
      consider(along)
      consider(-along)
    end
  end
  return best
end

---For a unit whose centre is inside a wall, the step toward the nearest open square, or zero if none is close.
---@param Ground table?
---@param from Vector
---@param step number the longest
---@return Vector? nil on open ground
function walls.way_out(Ground, from, step)
  if not Ground or not is_wall(Ground, from.x, from.y) then return nil end
  local best, least = ZERO, math.huge
  for y = floor(from.y) - ESCAPE_SQUARES, floor(from.y) + ESCAPE_SQUARES do
    for x = floor(from.x) - ESCAPE_SQUARES, floor(from.x) + ESCAPE_SQUARES do
      local cell = Ground:at(vec2(x, y))
      local offset = vec2(x + 0.5, y + 0.5) - from
      if cell and not cell.blocked and offset:length2() < least then best, least = offset, offset:length2() end
    end
  end
  return best:normalized() * min(step, HALF_SQUARE)
end

return walls
