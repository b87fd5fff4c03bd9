-- Gaps that a unit fits with nothing to spare. Only a step exactly along the middle line gets through, which the
-- limits of walls.lua can approach but never reach. So the unit first steps onto that line, and then has walls of its
-- own.
local sk = require "skein"
local walls = require "skein.steer.walls"

local vec2 = sk.vec2
local abs, floor, min = math.abs, math.floor, math.min

local SNUG = 0.02 -- the most play, in squares, that calls for this
local ON_LINE = 1e-7 -- of a radius: more than the skin of a wall, and less than that of a unit

local slots = {}

---@class Slot
---@field along Vector    the way through
---@field across Vector
---@field off number      how far the middle line is, that way
---@field on_line boolean
---@field room number     before a wall across the way

---The slot that `course` leads into within a step, if any.
---@param Ground table?
---@param from Vector
---@param radius number
---@param course Vector
---@param step number
---@return Slot?
function slots.ahead(Ground, from, radius, course, step)
  local width = floor(2 * radius + 0.5)
  if not Ground or width < 2 * radius or width - 2 * radius > SNUG or course == vec2(0, 0) then return nil end

  local is_level = abs(course.x) >= abs(course.y)
  local axis, across = vec2(is_level and 1 or 0, is_level and 0 or 1), vec2(is_level and 0 or 1, is_level and 1 or 0)
  local along = course:dot(axis) > 0 and axis or -axis
  local low = floor(from:dot(across) - width / 2 + 0.5)
  local first = axis * (floor(from:dot(axis)) + 0.5) + across * (low + 0.5)
  local to_face = (first - from):dot(along) - 0.5

  local low_wall, high_wall, room = false, false, step
  for row = 0, floor(radius + step - to_face) do
    local square = first + along * row
    local is_shut = false
    for i = 0, width - 1 do is_shut = is_shut or walls.is_at(Ground, square + across * i) end
    if is_shut then
      room = min(room, to_face + row - walls.with_skin(radius))
      break
    end
    low_wall = low_wall or walls.is_at(Ground, square - across)
    high_wall = high_wall or walls.is_at(Ground, square + across * width)
  end
  if not (low_wall and high_wall and room > 0) then return nil end

  local off = low + width / 2 - from:dot(across)
  return { along = along, across = across, off = off, on_line = abs(off) < ON_LINE * radius, room = room }
end

---The walls for one who is on a slot's middle line, and is yet to be moved by `off` onto it exactly.
---@param slot Slot
---@return Walls
function slots.walls_of(slot)
  local room = slot.room - abs(slot.off)
  return { normals = { slot.across, -slot.across, slot.along }, gaps = { 0, 0, room }, speed = math.max(room, 0) }
end

return slots
