-- Whether a point is in a polygon.
--
-- A ray goes from the point towards greater x, and the point is inside if that crosses an odd number of edges. An edge
-- counts its lower end and not its upper, and is measured from the lower whichever way its ring runs. So polygons that
-- share an edge agree on which side of it a point is, and a point on their border is in just one of them.
local halting = require "skein.private.core.halting"
local intrinsics = require "skein.private.core.intrinsics"
local messages = require "skein.private.core.messages"
local tables = require "skein.private.values.tables"
local vector = require "skein.private.values.vector"

local M = {}
local captured, fail, describe = intrinsics.captured, intrinsics.fail, messages.describe

local NEEDS_AREA = "sk.inside needs a point, and then a feature or a list of corners"

local function corner_of(value)
  if vector.dimensions_of(value) ~= 2 then fail("the corners of a polygon are vec2s, not " .. describe(value)) end
  return value[1], value[2]
end

local function crosses(x, y, ax, ay, bx, by)
  if (ay > y) == (by > y) then return false end
  if ay > by then return (x - bx) * (ay - by) < (ax - bx) * (y - by) end
  return (x - ax) * (by - ay) < (bx - ax) * (y - ay)
end

-- The ring need not end where it starts.
local function in_ring(x, y, ring)
  halting.poll_if_long(tables.length(ring))
  local inside = false
  local first_x, first_y, last_x, last_y = 0, 0, 0, 0
  for i, corner in tables.ipairs(ring) do
    local next_x, next_y = corner_of(corner)
    if i == 1 then
      first_x, first_y = next_x, next_y
    elseif crosses(x, y, last_x, last_y, next_x, next_y) then
      inside = not inside
    end
    last_x, last_y = next_x, next_y
  end
  return inside ~= crosses(x, y, last_x, last_y, first_x, first_y)
end

local function in_polygon(x, y, rings)
  local inside = false
  for _, ring in tables.ipairs(rings) do inside = inside ~= in_ring(x, y, ring) end
  return inside
end

local function in_feature(x, y, feature, polygons)
  local low, high = captured(feature, "low"), captured(feature, "high")
  if low and high and not (x >= low[1] and x <= high[1] and y >= low[2] and y <= high[2]) then return false end
  local inside = false
  for _, rings in tables.ipairs(polygons) do
    intrinsics.poll()
    inside = inside or in_polygon(x, y, rings)
  end
  return inside
end

local function coordinates(place)
  local meta = intrinsics.meta_of(place)
  if meta and meta.position_of then place = meta.position_of(place) end
  if not vector.dimensions_of(place) then fail("sk.inside needs a point or an agent first, not " .. describe(place)) end
  return place[1], place[2]
end

---@param place Vector|Agent
---@param area Feature|Vector[]
---@return boolean
function M.inside(place, area)
  local x, y = coordinates(place)
  local meta = intrinsics.meta_of(area)
  if type(area) ~= "table" or (meta and not meta.length) then fail(NEEDS_AREA .. ", not " .. describe(area)) end
  local polygons = not meta and captured(area, "polygons")
  if polygons then return in_feature(x, y, area, polygons) end
  if not meta and tables.length(area) == 0 then fail(NEEDS_AREA .. ", but this table is neither") end
  return in_ring(x, y, area)
end

return M
