-- Where a radius ends, once numbers are rounded. Searches compare squared distances, and these make that agree with
-- what a model means by "no further than".
local M = {}
local sqrt = math.sqrt

-- The most by which rounding changes a number, as a part of it.
local ROUNDING = math.ldexp(1, -53)

---The greatest squared distance whose root is no more than `radius`, as space::squared_limit gives it.
---That is the radius squared or the very next number, to which the division steps.
---@param radius number
---@return number
function M.squared_limit(radius)
  local square = radius * radius
  local next_up = square / (1 - ROUNDING)
  return sqrt(next_up) <= radius and next_up or square
end

return M
