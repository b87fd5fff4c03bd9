-- Shares out targets among units.
local placement = require "skein.private.host.placement"

---Each unit in turn takes the target that it likes best among those with room left. Ties go to the earlier target.
---This is greedy, and not the best sharing overall. It goes by the order of the two lists and by nothing else.
---@param units Agent[]
---@param targets any[]
---@param liking fun(unit: Agent, target: any, taken: integer): number?  nil rules the target out
---@param room (integer|fun(target: any): number)?  how many units a target takes; any number, if nil
---@return table<Agent, any>
return function(units, targets, liking, room)
  if type(units) ~= "table" or type(targets) ~= "table" or type(liking) ~= "function" then
    placement.fail("group.assign needs a list of units, a list of targets and a function of one of each")
  end

  local taken, most = {}, {}
  for i, target in ipairs(targets) do
    taken[i] = 0
    most[i] = room or math.huge
    if type(room) == "function" then most[i] = room(target) or room end
    if type(most[i]) ~= "number" then placement.fail("a target's room is a number, not a " .. type(most[i])) end
  end

  local chosen = {}
  for _, unit in ipairs(units) do
    local best, best_liking = nil, -math.huge
    for i = 1, #taken do
      local liked = taken[i] < most[i] and liking(unit, targets[i], taken[i])
      if liked and liked > best_liking then best, best_liking = i, liked end
    end
    if best then
      chosen[unit] = targets[best]
      taken[best] = taken[best] + 1
    end
  end
  return chosen
end
