-- Flocking as it is written for Agents.jl: each bird carries its own settings, and asks the space for offsets.
local sk = require "skein"
local vec2 = sk.vec2

local p = sk.params { birds = 200, side = 100, sight = 5 }
local sky = sk.space { size = { p.side, p.side }, edges = "wrap" }
local Bird = sk.kind("bird", {
  pos = sky, vel = "vec2", seen = "i32",
  speed = 1, sight = p.sight, personal = 1, cohere = 0.03, separate = 0.015, match = 0.05,
})

sk.setup(function()
  Bird:spawn(p.birds, function(me)
    me.pos, me.vel = sky:random_point(), vec2(math.random(), math.random()) * 2 - vec2(1, 1)
  end)
end)

sk.module "fly" {
  each = Bird, turns = "random",
  run = function(me)
    local toward, away, heading = vec2(0, 0), vec2(0, 0), vec2(0, 0)
    me.seen = 0
    for other in Bird:near(me, me.sight) do
      local offset = sky:offset(me.pos, other.pos)
      me.seen, toward, heading = me.seen + 1, toward + offset, heading + other.vel
      if offset:length() < me.personal then away = away - offset end
    end
    local pull = toward * me.cohere + away * me.separate + heading * me.match
    me.vel = (me.vel + pull / math.max(me.seen, 1)):normalized()
    me.pos = me.pos + me.vel * me.speed
  end,
}

sk.metric("neighbours", function() return Bird:mean("seen") end)
