-- One force from several, no stronger than a budget.
local combine = {}

local WEIGHT, FORCE = 1, 2

---@param budget number
---@param weighted { [1]: number, [2]: Vector }[] a weight and a force each
---@return Vector
function combine.by_weight(budget, weighted)
  local total = weighted[1][FORCE] * weighted[1][WEIGHT]
  for i = 2, #weighted do total = total + weighted[i][FORCE] * weighted[i][WEIGHT] end
  return total:limit(budget)
end

---@param budget number
---@param forces Vector[] the most urgent first; each spends what those before it have left
---@return Vector
function combine.by_priority(budget, forces)
  local total = forces[1]:limit(budget)
  local left = budget - forces[1]:length()
  for i = 2, #forces do
    if left > 0 then total = total + forces[i]:limit(left) end
    left = left - forces[i]:length()
  end
  return total
end

return combine
