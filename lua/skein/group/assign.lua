-- Shares out targets among units.
local placement = require "skein.private.host.placement"

---@param value any
---@return string
local function type_in_words(value) return value == nil and "nil" or "a " .. type(value) end

---@param target any
---@param place integer  in the list of targets
---@param room any
---@return number
local function room_of(target, place, room)
  if not room then return math.huge end
  if type(room) == "number" then return room end
  if type(room) ~= "function" then
    placement.fail("a target's room is a number, or a function that gives one, not " .. type_in_words(room))
  end

  local most = room(target)
  if type(most) ~= "number" then
    local message = "a target's room is a number, but the function gave %s for target %d\n"
      .. "Give 0 for no room, or math.huge for no limit."
    placement.fail(message:format(type_in_words(most), place))
  end
  return most
end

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
    most[i] = room_of(target, i, room)
  end

  local chosen = {}
  for _, unit in ipairs(units) do
    local best, best_liking = nil, -math.huge
    for i = 1, #taken do
      local liked = taken[i] < most[i] and liking(unit, targets[i], taken[i])
      if liked and type(liked) ~= "number" then
        placement.fail("a liking is a number or nil, but the function gave " .. type_in_words(liked))
      end
      if liked and liked > best_liking then best, best_liking = i, liked end
    end
    if best then
      chosen[unit] = targets[best]
      taken[best] = taken[best] + 1
    end
  end
  return chosen
end
