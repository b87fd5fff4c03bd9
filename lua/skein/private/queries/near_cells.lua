-- Which cells have their centres near a point. They stand in rows, so this is arithmetic and needs no index.
-- They come along x, then y, then z, from the low corner of the block around the circle.
local intrinsics = require "skein.private.core.intrinsics"
local loops = require "skein.private.queries.loops"
local maths = require "skein.private.values.maths"
local rim = require "skein.private.queries.rim"
local spaces = require "skein.private.values.space"

local M = {}
local int = intrinsics.int
local floor, ceil = math.floor, math.ceil

-- Covers rounding, in squares.
local SLACK = 1e-6
-- After this many blind draws, `guess` gives up.
local TRIES = 6

---The first square along an axis that may be within reach, and how many; in a wrapped axis they may run past its end.
local function span(cells, axis, at, radius)
  if axis > cells.space.dimensions then return 0, 1 end
  local count, edge = cells.squares[axis], cells.space[axis]
  local scale = 1 / cells.side
  at = spaces.from_origin(edge, at)
  -- Where the last square is cut short, the squares across the seam are that much nearer.
  local slack = edge.wraps and count - edge.size * scale > SLACK and 1 or SLACK
  local first = ceil((at - radius) * scale - (0.5 + slack))
  local last = floor((at + radius) * scale - (0.5 - slack))
  if edge.wraps then
    if last - first >= count then return 0, count end
    return first < 0 and first + count or first, last - first + 1
  end

  first = first > 0 and first or 0
  last = last < count - 1 and last or count - 1
  if last < first then return 0, 0 end
  return first, last - first + 1
end

---@return number square
---@return number offset  of its centre
local function along(cells, axis, square, from)
  if axis > cells.space.dimensions then return 0, 0 end
  local count, edge = cells.squares[axis], cells.space[axis]
  if edge.wraps and square >= count then square = square - count end
  return square, spaces.shorter(edge, spaces.position(edge, (square + 0.5) * cells.side) - from)
end

---@return integer row
---@return number dx, number dy, number dz, number distance2
local function seen_from(cells, x, y, z, i, j, k)
  local column, dx = along(cells, 1, i, x)
  local line, dy = along(cells, 2, j, y)
  if cells.space.dimensions == 2 then return int(line * cells.squares[1] + column), dx, dy, 0, dx * dx + dy * dy end
  local layer, dz = along(cells, 3, k, z)
  local row = int((layer * cells.squares[2] + line) * cells.squares[1] + column)
  return row, dx, dy, dz, dx * dx + dy * dy + dz * dz
end

---A generator for loops.over.
---@param emit function
---@param cells Kind
---@param radius number
---@param except integer
function M.emit(emit, cells, x, y, z, radius, except)
  local i0, wide = span(cells, 1, x, radius)
  local j0, high = span(cells, 2, y, radius)
  local k0, deep = span(cells, 3, z, radius)
  local limit = rim.squared_limit(rim.among_cells(cells, x, y, z, radius))
  for k = 0, deep - 1 do
    for j = 0, high - 1 do
      for i = 0, wide - 1 do
        local row, dx, dy, dz, distance2 = seen_from(cells, x, y, z, i0 + i, j0 + j, k0 + k)
        if distance2 <= limit and row ~= except then emit(row, dx, dy, dz, distance2) end
      end
    end
  end
end

---Draws a few squares of the block around the circle, and gives the first that will do. Every square is as likely
---as any other, so the choice is as fair as one from a list of them all.
---@param cells Kind
---@param radius number
---@param except integer
---@param test function?
---@return integer? row  nil if it had no luck
function M.guess(cells, x, y, z, radius, except, test)
  local i0, wide = span(cells, 1, x, radius)
  local j0, high = span(cells, 2, y, radius)
  local k0, deep = span(cells, 3, z, radius)
  if wide * high * deep == 0 then return nil end
  local limit = rim.squared_limit(rim.among_cells(cells, x, y, z, radius))
  for _ = 1, TRIES do
    -- What is left of a draw after one axis serves the next.
    local across = maths.unit() * wide
    local up = (across - floor(across)) * high
    local i = i0 + floor(across)
    local j = j0 + floor(up)
    local k = k0 + floor((up - floor(up)) * deep)
    local row, _, _, _, distance2 = seen_from(cells, x, y, z, i, j, k)
    if distance2 <= limit and row ~= except and loops.passes(cells, row, test) then return row end
  end
  return nil
end

return M
