-- A flock whose sky may lie far from 0.
local sk = require "skein"

local p = sk.params { east = 0, north = 0 }
local sky = sk.space { origin = { p.east, p.north }, size = { 180, 180 }, edges = "wrap" }
local Bird = sk.kind("bird", { pos = sky, vel = "vec2" })

sk.setup(function()
  Bird:spawn(100000, function(me) me.pos, me.vel = sky:random_point(), sky:random_direction() end)
end)

sk.module "fly" {
  each = Bird,
  run = function(me)
    for other in Bird:near(me, 1) do me.vel = me.vel + other.vel * 0.1 end
    me.vel = me.vel:normalized()
    me.pos = me.pos + me.vel * 0.1
  end,
}
