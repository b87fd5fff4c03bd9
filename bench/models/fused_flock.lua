-- The reference flock, by way of steer.flock and with a field of view.
local sk = require "skein"
local steer = require "skein.steer"

local p = sk.params { birds = 100000, sight = 1, personal = 0.7, view = 270, speed = 0.1 }

local side = math.sqrt(p.birds * math.pi / 20)
local sky = sk.space { size = { side, side }, edges = "wrap" }
local Bird = sk.kind("bird", { pos = sky, vel = "vec2", seen = "i32" })

sk.setup(function()
  Bird:spawn(p.birds, function(me) me.pos, me.vel = sky:random_point(), sky:random_direction() end)
end)

sk.module "fly" {
  each = Bird,
  run = function(me)
    local force, seen = steer.flock(me, Bird, {
      sight = p.sight, personal = p.personal, view = math.rad(p.view), separate = 0.3, align = 0.1, cohere = 0.02,
    })
    me.vel = (me.vel + force):normalized()
    me.pos = me.pos + me.vel * p.speed
    me.seen = seen
  end,
}

sk.metric("polarisation", function() return Bird:mean("vel"):length() end)
sk.metric("neighbours", function() return Bird:mean("seen") end)
