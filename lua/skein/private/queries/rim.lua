-- Where a radius ends, once numbers are rounded. Searches compare squared distances, and these make that agree with
-- what a model means by "no further than".
local spaces = require "skein.private.values.space"

local M = {}
local abs, floor, sqrt = math.abs, math.floor, math.sqrt

-- The most by which rounding changes a number, as a part of it.
local ROUNDING = math.ldexp(1, -53)
-- As parts of a space's size: how far a side that divides it on paper may miss, and how far the distance between two
-- centres may then be out.
local FIT = 4 * ROUNDING
local BLUR = 16 * ROUNDING

---The greatest squared distance whose root is no more than `radius`, as space::squared_limit gives it.
---That is the radius squared or the very next number, to which the division steps.
---@param radius number
---@return number
function M.squared_limit(radius)
  local square = radius * radius
  local next_up = square / (1 - ROUNDING)
  return sqrt(next_up) <= radius and next_up or square
end

-- Only for a power of two is the sum half way to the next number, from where it rounds back.
local function is_power_of_two(number) return number + number * ROUNDING == number end

local function is_centre(cells, axis, at)
  local edge = cells.space[axis]
  local square = floor(spaces.from_origin(edge, at) / cells.side)
  return spaces.position(edge, (square + 0.5) * cells.side) == at
end

-- Whether centres are whole sides apart along an axis, even across its seam.
local function is_regular(cells, axis)
  local edge = cells.space[axis]
  return not edge.wraps or abs(cells.squares[axis] * cells.side - edge.size) <= edge.size * FIT
end

---The radius with which to measure cells from a point.
---With a side such as 0.05 each centre is rounded in its own way, and a radius of whole sides would cut through the
---ring of cells at that distance. So from a centre, the radius moves to midway between that ring and the next.
---@param cells Kind
---@param radius number
---@return number
function M.among_cells(cells, x, y, z, radius)
  local side, space = cells.side, cells.space
  local remoteness = abs(space[1].origin) + abs(space[2].origin) + abs(space[3].origin)
  if is_power_of_two(side) and remoteness == 0 then return radius end
  local solid = space.dimensions == 3
  local at_centre = is_centre(cells, 1, x) and is_centre(cells, 2, y) and (not solid or is_centre(cells, 3, z))
  if not at_centre then return radius end

  local extent = side + space[1].size + space[2].size + (solid and space[3].size or 0) + remoteness
  local generous = radius + extent * BLUR
  if not (is_regular(cells, 1) and is_regular(cells, 2) and is_regular(cells, 3)) then return generous end
  local sides = generous / side
  return sqrt(floor(sides * sides) + 0.5) * side
end

return M
