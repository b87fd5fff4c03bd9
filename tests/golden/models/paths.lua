-- Paths and flow fields on a map whose walls change, walked by a crowd of several sizes that may not overlap.
local sk = require "skein"
local steer = require "skein.steer"

local Ground = sk.map("ground", "yard.map", { trodden = "i32" })
local Ant = sk.kind("ant", { pos = Ground.space, vel = "vec2", want = "vec2", goal = "vec2", size = 0 })
local GOALS = { sk.vec2(17.5, 5.5), sk.vec2(1.2, 14.7), sk.vec2(3.5, 11.5), sk.vec2(6, 5) } -- The third is walled in.

sk.setup(function()
  Ant:spawn(260, function(me, i)
    me.pos, me.goal, me.size = Ground.space:random_point(), GOALS[i % #GOALS + 1], 0.15 + math.random() * 0.2
  end)
  Ant:get(2).pos = Ant:get(1).pos
end)

sk.module "landslide" { compiled = true, run = function()
  Ground:at(sk.vec2(16, 5)).blocked = sk.tick() % 20 >= 10
end }

sk.module "head for the goal" { each = Ant, compiled = true, run = function(me)
  local way = Ground:toward(me, me.goal) or sk.vec2(0, 0)
  me.want = way * math.min(0.4, Ground.space:distance(me.pos, me.goal))
  sk.add(Ground:at(me), "trodden", 1)
end }

steer.avoid(Ant, { radius = "size", max_radius = 0.35, max_speed = 0.3, map = Ground })

sk.metric("path", function()
  local points, distance = Ground:path(Ant:get(4), sk.vec2(22.5, 9.5))
  if not points then return nil end
  for _, point in ipairs(points) do distance = distance * 0.9 + point.x + 3 * point.y end
  return distance
end)
