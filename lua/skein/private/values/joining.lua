-- Joins lines into a network: finds which of their points are one junction, and where they cross.
local intrinsics = require "skein.private.core.intrinsics"

local M = {}
local floor, sqrt, min, max = math.floor, math.sqrt, math.min, math.max
local poll = intrinsics.poll

-- Squares of a grid share a key only if they are a multiple of this apart, which costs time and changes no result.
local PERIOD = math.ldexp(1, 26)
-- The side of the grid of junctions, in reaches. Most searches then look at one or two squares.
local REACHES_A_SQUARE = 4

local function key_of(column, row) return column % PERIOD * PERIOD + row % PERIOD end

---@class Junctions  Numbered from 1, in the order that they were added.
---@field reach number  points that are no further apart are one
---@field xs number[]
---@field ys number[]
---@field latest table<number, integer>  in each square of a grid
---@field earlier (integer|false)[]      the one before each in its square

---@alias Route integer[]  The junctions along a line.

---@param reach number  above 0
---@return Junctions
function M.junctions(reach) return { reach = reach, xs = {}, ys = {}, latest = {}, earlier = {} } end

---@param junctions Junctions
---@param x number
---@param y number
---@return integer
function M.add(junctions, x, y)
  local side = junctions.reach * REACHES_A_SQUARE
  local key = key_of(floor(x / side), floor(y / side))
  local added = #junctions.xs + 1
  junctions.xs[added], junctions.ys[added] = x, y
  junctions.earlier[added] = junctions.latest[key] or false
  junctions.latest[key] = added
  return added
end

---The nearest junction within reach of a point, or else a new one there.
---@param junctions Junctions
---@param x number
---@param y number
---@return integer
function M.junction_at(junctions, x, y)
  local reach = junctions.reach
  local side = reach * REACHES_A_SQUARE
  local best, least = nil, reach * reach
  for column = floor((x - reach) / side), floor((x + reach) / side) do
    for row = floor((y - reach) / side), floor((y + reach) / side) do
      local other = junctions.latest[key_of(column, row)]
      while other do
        local dx, dy = junctions.xs[other] - x, junctions.ys[other] - y
        local distance2 = dx * dx + dy * dy
        if distance2 <= least then best, least = other, distance2 end
        other = junctions.earlier[other]
      end
    end
  end
  return best or M.add(junctions, x, y)
end

---@param junctions Junctions
---@param a integer
---@param b integer
---@return number
function M.distance(junctions, a, b)
  local dx, dy = junctions.xs[b] - junctions.xs[a], junctions.ys[b] - junctions.ys[a]
  return sqrt(dx * dx + dy * dy)
end

---@class Segment  One step of a route.
---@field from integer
---@field to integer
---@field length number
---@field cuts integer[]?   the junctions that lie on it
---@field met_by Segment?  the latest that has been compared with it

---How far a junction is along a segment, and how far to its left.
---@return number along, number aside
local function beside(junctions, segment, junction)
  local xs, ys = junctions.xs, junctions.ys
  local dx, dy = xs[segment.to] - xs[segment.from], ys[segment.to] - ys[segment.from]
  local x, y = xs[junction] - xs[segment.from], ys[junction] - ys[segment.from]
  return (dx * x + dy * y) / segment.length, (dx * y - dy * x) / segment.length
end

local function cut(segment, junction)
  if junction == segment.from or junction == segment.to then return end
  segment.cuts = segment.cuts or {}
  table.insert(segment.cuts, junction)
end

---Cuts a segment at a junction that touches it, and says whether that does, or is one of its ends.
---@return boolean touches, number aside
local function cut_if_touched(junctions, segment, junction)
  local along, aside = beside(junctions, segment, junction)
  local touches = along > 0 and along < segment.length and math.abs(aside) <= junctions.reach
  if touches then cut(segment, junction) end
  return touches or junction == segment.from or junction == segment.to, aside
end

-- Two that touch have met already. Otherwise they cross if each has its ends on either side of the other.
local function cut_pair(junctions, a, b)
  local touch1, a_from = cut_if_touched(junctions, b, a.from)
  local touch2, a_to = cut_if_touched(junctions, b, a.to)
  local touch3, b_from = cut_if_touched(junctions, a, b.from)
  local touch4, b_to = cut_if_touched(junctions, a, b.to)
  if touch1 or touch2 or touch3 or touch4 then return end
  local is_in_line = max(math.abs(a_from), math.abs(a_to)) <= junctions.reach
  if is_in_line or a_from * a_to >= 0 or b_from * b_to >= 0 then return end

  local xs, ys = junctions.xs, junctions.ys
  local part = a_from / (a_from - a_to)
  local crossing = M.junction_at(junctions, xs[a.from] + (xs[a.to] - xs[a.from]) * part,
    ys[a.from] + (ys[a.to] - ys[a.from]) * part)
  cut(a, crossing)
  cut(b, crossing)
end

-- Compares a segment with those that are in one square of a grid, and then joins them there.
local function meet_in_square(junctions, square, segment)
  if square[#square] == segment then return end
  for _, other in ipairs(square) do
    if other.met_by ~= segment then
      other.met_by = segment
      cut_pair(junctions, segment, other)
    end
  end
  table.insert(square, segment)
end

-- The segment is taken in pieces no longer than a square, so a long slanting one visits only the squares near it.
local function walk_grid(junctions, grid, side, segment)
  local reach = junctions.reach
  local pieces = math.ceil(segment.length / side)
  local x, y = junctions.xs[segment.from], junctions.ys[segment.from]
  local dx, dy = (junctions.xs[segment.to] - x) / pieces, (junctions.ys[segment.to] - y) / pieces
  for piece = 1, pieces do
    poll()
    local x0, x1 = x + dx * (piece - 1), x + dx * piece
    local y0, y1 = y + dy * (piece - 1), y + dy * piece
    for column = floor((min(x0, x1) - reach) / side), floor((max(x0, x1) + reach) / side) do
      for row = floor((min(y0, y1) - reach) / side), floor((max(y0, y1) + reach) / side) do
        local key = key_of(column, row)
        grid[key] = grid[key] or {}
        meet_in_square(junctions, grid[key], segment)
      end
    end
  end
end

-- Adds a segment's cuts in their order along it, and then its end.
local function extend(junctions, route, segment)
  local cuts = segment.cuts or {}
  local along = {}
  for _, junction in ipairs(cuts) do along[junction] = beside(junctions, segment, junction) end
  table.sort(cuts, function(a, b) return along[a] < along[b] or (along[a] == along[b] and a < b) end)
  for _, junction in ipairs(cuts) do
    if junction ~= route[#route] then table.insert(route, junction) end
  end
  table.insert(route, segment.to)
end

---The same routes, with a junction wherever two cross, or a point of one is within reach of another.
---Only segments that share a square of a grid are compared. Its side is their mean length.
---@param junctions Junctions
---@param routes Route[]  each of two junctions or more, with no junction twice running
---@return Route[]
function M.with_crossings(junctions, routes)
  local segments, total = {}, 0
  for _, route in ipairs(routes) do
    for i = 2, #route do
      local length = M.distance(junctions, route[i - 1], route[i])
      table.insert(segments, { from = route[i - 1], to = route[i], length = length })
      total = total + length
    end
  end
  local grid, side = {}, max(total / #segments, junctions.reach)
  for _, segment in ipairs(segments) do walk_grid(junctions, grid, side, segment) end

  local joined, done = {}, 0
  for number, route in ipairs(routes) do
    poll()
    joined[number] = { route[1] }
    for i = 1, #route - 1 do extend(junctions, joined[number], segments[done + i]) end
    done = done + #route - 1
  end
  return joined
end

return M
