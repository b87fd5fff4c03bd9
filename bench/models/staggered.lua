-- The flock, with steering apart from moving so that steering can be staggered.
local sk = require "skein"
local vec2 = sk.vec2

local p = sk.params { birds = 100000, every = 1, sight = 1, personal = 0.7, cohere = 0.02, match = 0.1, speed = 0.1 }

local side = math.sqrt(p.birds * math.pi / 20)
local sky = sk.space { size = { side, side }, edges = "wrap" }
local Bird = sk.kind("bird", { pos = sky, vel = "vec2" })

sk.setup(function()
  Bird:spawn(p.birds, function(me) me.pos, me.vel = sky:random_point(), sky:random_direction() end)
end)

sk.module "steer" {
  each = Bird, every = p.every, stagger = p.every > 1,
  run = function(me)
    local seen, toward, away, heading = 0, vec2(0, 0), vec2(0, 0), vec2(0, 0)
    for other, offset, distance2 in Bird:near(me, p.sight) do
      seen, toward, heading = seen + 1, toward + offset, heading + other.vel
      if distance2 < p.personal ^ 2 then away = away - offset end
    end
    me.vel = (me.vel + (toward * p.cohere + away + heading * p.match) / math.max(seen, 1)):normalized()
  end,
}

sk.module "move" { each = Bird, run = function(me) me.pos = me.pos + me.vel * p.speed end }

sk.metric("polarisation", function() return Bird:mean("vel"):length() end)
