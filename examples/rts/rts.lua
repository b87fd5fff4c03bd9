-- A small strategy game. Workers mine gold and put up buildings, while squads of soldiers and tanks patrol and
-- fight. A wall between them has a narrow gap and a wide one, and tanks fit only the second. Right-click to order.
--   skein view rts.lua
--   skein run rts.lua --ticks 1000 --set units=10000 --set side=512
local sk = require "skein"
local group = require "skein.group"
local steer = require "skein.steer"
local vec2 = sk.vec2

local p = sk.params {
  units = 1000,
  side = { 128, min = 64, step = 64, doc = "of the map, which has a base in each 64 by 64 squares" },
  build = true,
  reinforce = true,
  march = { false, doc = "squads keep formation, and do not patrol" },
}
local TILE, SQUAD, ZERO = 64, 16, vec2(0, 0)
local g = sk.globals { gold = 0, deaths = 0, built = 0 }

local Ground = sk.map("ground", { width = p.side, height = p.side })
local land = Ground.space
local Team = sk.enum { "red", "blue" }
local Base = sk.kind("base", { pos = land, gold = 0, corner = "vec2", sites = "i32" })
local Mine = sk.kind("mine", { pos = land, left = 1e6 })
local Site = sk.kind("site", { pos = land, work = 0 })
local Squad = sk.kind("squad", { team = Team, camp = "vec2", front = "vec2" })

local function walker(fields)
  fields.pos, fields.vel, fields.want, fields.goal = land, "vec2", "vec2", "vec2"
  fields.reach, fields.arrived = 1, true
  return fields
end
local Worker = sk.kind("worker", walker { radius = 0.3, speed = 0.2, home = sk.ref "base" })
local Fighter = sk.kind("fighter", walker {
  radius = 0.4, speed = 0.25, hp = 100, damage = 4, team = Team, leader = sk.leader "squad",
  seen = sk.ref "fighter", target = sk.ref "fighter",
})

local Died = sk.log("died", { fighter = sk.ref "fighter", at = "vec2" })
local Sound = sk.log("sound", { what = sk.enum { "shot", "chop", "built" }, at = "vec2" })

local function open_spot(corner, size)
  while true do
    local spot = corner + size * vec2(math.random(), math.random())
    if not Ground:at(spot).blocked then return spot end
  end
end

local function recruit(squad, number)
  local me = Fighter:spawn { pos = open_spot(squad.camp - vec2(6, 4), vec2(12, 8)), team = squad.team, leader = squad }
  if number == SQUAD then me.radius, me.speed, me.hp, me.damage = 0.9, 0.15, 300, 12 end -- A tank.
end

local function settle(corner, units)
  for y = 8, 59 do Ground:at(corner + vec2(32, y)).blocked = y ~= 32 and not (y >= 50 and y < 56) end
  local base = Base:spawn { pos = corner + vec2(16.5, 12.5), corner = corner }
  Mine:spawn { pos = corner + vec2(48.5, 12.5) }
  Mine:spawn { pos = corner + vec2(6.5, 26.5) }
  Worker:spawn(math.ceil(units / 2), function(me)
    me.pos, me.home = open_spot(corner + vec2(2, 2), vec2(28, 26)), base
  end)

  local squad
  for i = 0, math.floor(units / 2) - 1 do
    if i % SQUAD == 0 then
      local y = 38.5 + i / SQUAD % 5 * 5
      local west, east = corner + vec2(8.5, y), corner + vec2(56.5, y)
      squad = Squad:spawn { team = "red", camp = west, front = east }
      if i / SQUAD % 2 == 1 then squad.team, squad.camp, squad.front = "blue", east, west end
    end
    recruit(squad, i % SQUAD + 1)
  end
end

sk.setup(function()
  local tiles = math.floor(p.side / TILE)
  for y = 0, tiles - 1 do
    for x = 0, tiles - 1 do settle(vec2(x, y) * TILE, math.floor(p.units / (tiles * tiles))) end
  end
end)

-- Minds say where to go, and whom to shoot.

local function head_for(me, goal, reach) me.goal, me.reach, me.arrived = goal, reach, false end

local function go(me, goal, reach, timeout)
  head_for(me, goal, reach)
  return sk.wait_until(me, "arrived", timeout or 600)
end

local function move(me, to)
  sk.defer(function() me.arrived = true end)
  return go(me, to, 1)
end

Worker:mind {
  idle = function(me)
    sk.defer(function() me.arrived = true end)
    local home = me.home
    local mine = Mine:random_near(home, 34, function(each) return each.left > 0 end)
    if not mine or not go(me, mine.pos, 5) then return sk.wait(10) end
    Sound:add { what = "chop", at = me.pos }
    sk.wait(30)
    mine.left = mine.left - 5
    if not go(me, home.pos, 5) then return end
    home.gold, g.gold = home.gold + 5, g.gold + 5
    if p.build and home.gold >= 600 and home.sites < 8 then
      home.gold, home.sites = home.gold - 600, home.sites + 1
      me:order("build", home.corner + vec2(18.5 + home.sites % 3 * 4, 17.5 + math.floor(home.sites / 3) * 4))
    end
  end,
  orders = {
    move = move,
    build = function(me, at)
      sk.defer(function() me.arrived = true end)
      if not go(me, at, 4) then return false end
      local site = Site:spawn { pos = at + vec2(0.5, 0.5) }
      for square in Ground:near(site, 1) do square.blocked = true end
      while site.work < 100 do
        site.work = site.work + 10
        sk.wait(10)
      end
      g.built = g.built + 1
      Sound:add { what = "built", at = at }
    end,
  },
}

local function stand_down_after(me) sk.defer(function() me.arrived, me.target = true, nil end) end

local function fight(me, foe)
  me.target = foe
  while foe:alive() and me.hp > 25 and land:distance(me, foe) < 12 do
    head_for(me, foe.pos, 4)
    sk.wait_while_alive(foe, 15)
  end
  me.target, me.seen = nil, nil
  if me.hp <= 25 then me:order("flee", nil, { priority = "fate" }) end
end

Fighter:mind {
  idle = function(me)
    stand_down_after(me)
    sk.wait_until(me, "seen")
    fight(me, me.seen)
  end,
  orders = {
    move = move,
    attack = function(me, foe)
      stand_down_after(me)
      while foe:alive() and land:distance(me, foe) >= 12 do go(me, foe.pos, 11, 60) end
      if foe:alive() then fight(me, foe) end
    end,
    patrol = function(me, route)
      stand_down_after(me)
      for _, point in ipairs(route) do
        head_for(me, point, 4)
        while sk.wait_any({ { me, "arrived" }, { me, "seen" } }, 400) == 2 do
          fight(me, me.seen)
          head_for(me, point, 4)
        end
      end
    end,
    flee = function(me)
      stand_down_after(me)
      local away = ZERO
      for other, offset in Fighter:near(me, 6) do
        if other.team ~= me.team then away = away - offset end
      end
      go(me, me.pos + away:normalized() * 8, 2, 60)
      sk.wait(40)
      me.hp = me.hp + 15
    end,
  },
}

Squad:mind {
  idle = function(me)
    if p.reinforce then
      for number = #sk.collect(me:members()) + 1, SQUAD do recruit(me, number) end
    end
    if p.march then
      local ranks = { map = Ground, spacing = 1.5, radius = "radius" }
      group.march(me, me.front, ranks)
      group.march(me, me.camp, ranks)
      return
    end
    local route, tickets = { me.front, me.camp }, {}
    for unit in me:members() do tickets[#tickets + 1] = unit:order("patrol", route, { replace = true }) end
    sk.await(tickets, 300 + me.id % 200)
  end,
}

-- Modules do the seeing, the walking and the shooting.

sk.module "look" {
  each = Fighter, every = 8, stagger = true,
  run = function(me)
    me.seen = Fighter:nearest(me, 7, function(other) return other.team ~= me.team and Ground:sees(me, other) end)
  end,
}

for _, Unit in ipairs { Worker, Fighter } do
  sk.module("lead " .. Unit.name) {
    each = Unit,
    run = function(me)
      if land:distance(me, me.goal) <= me.reach then me.arrived = true end
      local way = not me.arrived and Ground:toward(me, me.goal, { radius = me.radius, nearest = true })
      me.want = way and way * me.speed or ZERO
    end,
  }
end

steer.avoid({ Worker, Fighter }, { radius = "radius", max_radius = 0.9, max_speed = 0.25, map = Ground })

sk.module "shoot" {
  each = Fighter, every = 10, stagger = true,
  run = function(me)
    local foe = me.target
    if foe and land:distance(me, foe) < 5 and Ground:sees(me, foe) then
      sk.add(foe, "hp", -me.damage)
      Sound:add { what = "shot", at = me.pos }
    end
  end,
}

sk.module "die" {
  each = Fighter,
  run = function(me)
    if me.hp > 0 then return end
    Died:add { fighter = me, at = me.pos }
    sk.add(g, "deaths", 1)
    me:die()
  end,
}

sk.metric("gold", function() return g.gold end)
sk.metric("deaths", function() return g.deaths end)
sk.metric("built", function() return g.built end)

local WIDTH = { field = "radius", scale = 2 }
sk.view {
  ground = { color = { field = "blocked", palette = { "#1d2a1f", "#8a93a5" } } },
  base = { shape = "diamond", size = 3, color = "white" },
  mine = { shape = "diamond", size = 2, color = "gold" },
  site = { shape = "square", size = 2, color = { field = "work", range = { 0, 100 }, palette = { "#555555", "tan" } } },
  worker = { shape = "circle", size = WIDTH, color = "khaki", orders = { point = "move" } },
  fighter = {
    shape = "circle", size = WIDTH, color = { field = "team", palette = { red = "#ff6b5e", blue = "#5eb1ff" } },
    orders = { point = "move", fighter = "attack" },
  },
  squad = false,
}
