-- The master sends each squad against an enemy squad. A squad marches there in formation, and then sets each of its
-- units on a target that suits it, with no more on one target than it takes. Remnants join a neighbour.
local sk = require "skein"
local group = require "skein.group"

local REPLACE = { replace = true }
local MASTER_ROUND, SQUAD_ROUND, TARGETS, FEW = 60, 20, 12, 7

return function(side)
  local enemy, scale = side.enemy, side.scale

  local function choose_prey(squad)
    local best, least = nil, math.huge
    for other, offset in enemy.Squad:k_nearest(squad, 3) do
      local cost = offset:length() / scale + other.hp / 100
      if cost < least then best, least = other, cost end
    end
    return best
  end

  -- A few squads each tick, so that no tick is long.
  local function direct(me)
    local share, seen = math.ceil(side.Squad:count() / MASTER_ROUND), 0
    for squad in me:members() do
      local prey = not squad.doing and choose_prey(squad)
      if prey then squad:order("engage", prey) end
      seen = seen + 1
      if seen % share == 0 then sk.wait(1) end
    end
  end

  -- Harm done for the harm that the target can still take; much less if the unit must walk first.
  local function liking(unit, target)
    local dx, dy = target.x - unit.x, target.y - unit.y
    local beyond = math.sqrt(dx * dx + dy * dy) / scale - unit.stats.range
    return unit.stats.damage[target.class] / target.hp / (beyond > 0 and 4 + beyond * 4 or 1)
  end

  local function room(target) return 1 + target.hp / 8 end

  -- Fields are read once, and not for each pair.
  local function sketch(agent)
    local pos, class = agent.pos, agent.class
    return { agent = agent, x = pos.x, y = pos.y, hp = agent.hp, class = class, stats = side.classes[class] }
  end

  local function pick_targets(squad)
    local units, targets = group.at_hand(squad), {}
    for i, unit in ipairs(units) do units[i] = sketch(unit) end
    for other in enemy.Unit:k_nearest(squad, TARGETS, 2 * side.sight) do targets[#targets + 1] = sketch(other) end
    local chosen = group.assign(units, targets, liking, room)
    for _, unit in ipairs(units) do
      local target = chosen[unit] and chosen[unit].agent
      if target and target ~= unit.agent.target then unit.agent:order("attack", target, REPLACE) end
    end
  end

  local function merge_if_few(squad)
    local other = #group.at_hand(squad) < FEW and side.Squad:nearest(squad, side.sight)
    if not other then return false end
    for _, unit in ipairs(group.disband(squad)) do unit.leader = other end
    return true
  end

  local function engage(me, prey)
    if not me.alert and prey:alive() then
      group.march(me, prey.pos, {
        shape = "line", width = 7, spacing = scale, every = SQUAD_ROUND, map = side.Ground,
        halt = function() return me.alert or not prey:alive() end,
      })
    end
    while me.alert and not merge_if_few(me) do
      pick_targets(me)
      sk.wait(SQUAD_ROUND)
    end
  end

  return { master = { idle = direct }, squad = { orders = { engage = engage } } }
end
