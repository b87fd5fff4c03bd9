-- Runs a world of scenes.py: everyone goes to a first goal, is sent to a second, and must get there in good time.
local sk = require "skein"
local steer = require "skein.steer"
local vec2 = sk.vec2

local p = sk.params { radius = 0.5, speed = 0.2, told = false }
local FIRST_LEG, SECOND_LEG = 100, 1000 -- The squares that the fastest could walk in the time allowed.
local MILLING = 300 -- After these, a crowd that was not told its goal need not be at rest.

local Ground = sk.map("ground", "world.map")
local g = sk.globals { overlap = 0, in_wall = 0 }
local Unit = sk.kind("unit", {
  pos = Ground.space, vel = "vec2", want = "vec2", goal = "vec2", second = "vec2",
  radius = 0, speed = 0, slack = 0, leaves = false,
})
local rows = sk.read_csv("units.csv")

sk.setup(function()
  for _, row in ipairs(rows) do
    Unit:spawn {
      pos = vec2(row.x, row.y), goal = vec2(row.x1, row.y1), second = vec2(row.x2, row.y2),
      radius = row.radius, speed = row.speed, slack = row.slack, leaves = row.leaves == 1,
    }
  end
end)

local function left(me) return (me.goal - me.pos):length() end
local function is_short(me) return left(me) > me.slack end

sk.module "walk" { each = Unit, run = function(me)
  if sk.tick() * p.speed > FIRST_LEG then me.goal = me.second end
  me.want = Ground:toward(me.pos, me.goal) * math.min(me.speed, left(me))
  if me.leaves and left(me) < 1 then me:die() end
end }

steer.avoid(Unit, {
  radius = "radius", max_radius = p.radius, max_speed = p.speed, map = Ground, goal = p.told and "goal" or nil,
})

sk.module "check" { each = Unit, run = function(me)
  for other, _, distance2 in Unit:near(me, 2 * p.radius) do
    local depth = me.radius + other.radius - math.sqrt(distance2)
    if depth > 0 then sk.keep_max(g, "overlap", depth) end
  end
  for square in Ground:around(me) do
    local offset = square.pos - me.pos
    local gap = vec2(math.max(math.abs(offset.x) - 0.5, 0), math.max(math.abs(offset.y) - 0.5, 0)):length()
    if square.blocked and gap < me.radius then sk.keep_max(g, "in_wall", me.radius - gap) end
  end
end }

local function is_moving(me) return me.vel ~= vec2(0, 0) end

sk.module "finish" { every = 20, run = function()
  local walked = sk.tick() * p.speed - FIRST_LEG
  local may_mill = walked > MILLING and not p.told
  local is_over = Unit:count(is_short) == 0 and (may_mill or Unit:count(is_moving) == 0)
  if walked > SECOND_LEG or (walked > 1 and is_over) then sk.stop() end
end }

sk.metric("short", function() return Unit:count(is_short) end, { every = 1000 })
sk.metric("moving", function() return Unit:count(is_moving) end, { every = 1000 })
sk.metric("overlap", function() return g.overlap end)
sk.metric("in_wall", function() return g.in_wall end)
