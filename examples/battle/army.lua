-- The rules of the battle. A mind says where a unit is to go and whom it is to attack; these modules do the rest.
local sk = require "skein"
local group = require "skein.group"

local M = {}

-- Lengths are in squares at scale 1. Each class is the bane of another. Those with a blast fire shells.
local CLASSES = {
  infantry = { hp = 30, speed = 0.08, range = 5, reload = 10 },
  tank = { hp = 120, speed = 0.12, range = 7, reload = 20, blast = 0.5 },
  siege = { hp = 60, speed = 0.06, range = 11, reload = 50, blast = 1 },
}
CLASSES.infantry.damage = { infantry = 2, tank = 1, siege = 8 }
CLASSES.tank.damage = { infantry = 15, tank = 6, siege = 6 }
CLASSES.siege.damage = { infantry = 4, tank = 60, siege = 9 }
local Class = sk.enum { "infantry", "tank", "siege" }
local SIGHT, ELBOW_ROOM, SHELL_SPEED, SQUAD = 12, 0.8, 1, 20

-- The two orders that every unit knows.

function M.move(me, to)
  me.goal, me.arrived = to, false
  sk.defer(function() me.arrived = true end)
  return sk.wait_until(me, "arrived", 2000)
end

function M.attack(me, target)
  me.target = target
  sk.defer(function() me.target = nil end)
  sk.wait_while_alive(target)
end

local function declare_kinds(name, enemy, Ground, scale)
  return {
    name = name, Ground = Ground, scale = scale, classes = CLASSES, sight = SIGHT * scale,
    Unit = sk.kind(name, {
      pos = Ground.space, class = Class, hp = 0, speed = 0, reloading = "i32", leader = sk.leader(name .. "_squad"),
      goal = "vec2", arrived = true, target = sk.ref(enemy), -- for its mind to set
      nearest = sk.ref(enemy), alert = false,                -- whom it sees, and whether anyone
    }),
    Squad = sk.kind(name .. "_squad", {
      pos = Ground.space, hp = 0, alert = false, leader = sk.leader(name .. "_master"),
    }),
    Master = sk.kind(name .. "_master"),
    Shell = sk.kind(name .. "_shell", { pos = Ground.space, aim = "vec2", class = Class }),
  }
end

---Squads stand in files, from a front line back towards their own edge of the map.
local function declare_muster(side, backwards, strength)
  local Ground, scale, size = side.Ground, side.scale, side.Ground.space.size
  local squads = math.ceil(strength / SQUAD)
  local files = math.min(squads, math.floor(size.y / (9 * scale)))

  local function muster(number)
    local back = (22 + math.floor(number / files) * 6 + math.random() * 4) * scale
    local centre = sk.vec2(size.x / 2 + backwards * back, (number % files + 0.5) * size.y / files)
    local units = {}
    for i = 1, SQUAD do
      local class, spread = i <= 2 and "siege" or i <= 6 and "tank" or "infantry", 3 * scale
      local stats, pos = CLASSES[class]
      repeat
        pos, spread = centre + Ground.space:random_direction() * spread * math.sqrt(math.random()), spread * 1.2
      until Ground:at(pos) and not Ground:at(pos).blocked
      units[i] = side.Unit:spawn { pos = pos, class = class, hp = stats.hp, speed = stats.speed * scale }
    end
    group.form(side.Squad, units, { pos = centre, leader = side.Master:get(1) })
  end

  sk.setup(function()
    side.Master:spawn()
    for number = 0, squads - 1 do muster(number) end
  end)

  function side.reinforce()
    for _ = 1, math.floor((strength - side.Unit:count()) / SQUAD) do muster(math.random(squads) - 1) end
  end
end

local function declare_senses(side)
  sk.module(side.name .. " looks") {
    each = side.Unit, every = 8, stagger = true,
    run = function(me)
      me.nearest = side.enemy.Unit:nearest(me, side.sight)
      me.alert = me.nearest ~= nil
    end,
  }
  sk.module(side.name .. " reports") {
    each = side.Squad, every = 4, stagger = true,
    run = function(me)
      local sum, count, hp, alert = sk.vec2(0, 0), 0, 0, false
      for unit in me:members() do
        sum, count, hp, alert = sum + unit.pos, count + 1, hp + unit.hp, alert or unit.alert
      end
      if count == 0 then me:die() else me.pos, me.hp, me.alert = sum / count, hp, alert end
    end,
  }
end

local function declare_moves(side)
  local Ground, scale = side.Ground, side.scale
  sk.module(side.name .. " moves") {
    each = side.Unit,
    run = function(me)
      local target, step, room = me.target, sk.vec2(0, 0), ELBOW_ROOM * scale
      local goal = target and target.pos or me.goal
      local left = goal - me.pos
      if left:length() <= (target and CLASSES[me.class].range * 0.9 or 0.2) * scale then
        me.arrived = me.arrived or not target
      elseif target or not me.arrived then
        step = Ground:at(me.pos).rough and Ground:toward(me.pos, goal) or left:normalized()
      end
      for _, offset, distance2 in side.Unit:near(me, room) do
        step = step - offset:normalized() * (1 - distance2 / (room * room))
      end
      local to = me.pos + step:limit(1) * me.speed
      local square = Ground:at(to)
      if square and not square.blocked then me.pos = to end
    end,
  }
end

local function declare_weapons(side)
  local scale = side.scale
  local function in_range(me, other)
    return other and (other.pos - me.pos):length() <= CLASSES[me.class].range * scale and other or nil
  end
  sk.module(side.name .. " fires") {
    each = side.Unit,
    run = function(me)
      me.reloading = math.max(me.reloading - 1, 0)
      local class, victim = CLASSES[me.class], in_range(me, me.target) or in_range(me, me.nearest)
      if me.reloading > 0 or not victim then return end
      me.reloading = class.reload + math.random(0, 2)
      if class.blast then
        side.Shell:spawn { pos = me.pos, aim = victim.pos, class = me.class }
      else
        sk.add(victim, "hp", -class.damage[victim.class])
      end
    end,
  }
  sk.module(side.name .. " shells fly") {
    each = side.Shell,
    run = function(me)
      local left, class = me.aim - me.pos, CLASSES[me.class]
      me.pos = me.pos + left:limit(SHELL_SPEED * scale)
      if left:length() > SHELL_SPEED * scale then return end
      for victim in side.enemy.Unit:near(me.aim, (class.blast or 0) * scale) do
        sk.add(victim, "hp", -class.damage[victim.class])
      end
      me:die()
    end,
  }
end

local function declare_losses(side)
  sk.module(side.name .. " falls") { each = side.Unit, run = function(me) if me.hp <= 0 then me:die() end end }
end

---Declares both sides, each of `strength` units, and returns them.
function M.declare(Ground, scale, strength)
  local red, blue = declare_kinds("red", "blue", Ground, scale), declare_kinds("blue", "red", Ground, scale)
  red.enemy, blue.enemy = blue, red
  declare_muster(red, -1, strength)
  declare_muster(blue, 1, strength)
  -- Both fire before either falls.
  for _, declare in ipairs { declare_senses, declare_moves, declare_weapons, declare_losses } do
    declare(red)
    declare(blue)
  end
  return red, blue
end

return M
