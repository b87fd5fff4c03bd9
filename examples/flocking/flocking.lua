-- Flocking, the classic: birds take turns to steer by those in sight.
-- The large case: --set birds=400 --set side=150 --set sight=15
local sk = require "skein"

local p = sk.params {
  birds = 200, side = 100,
  sight = { 5, min = 0, max = 50 },
  personal = { 1, min = 0, max = 10, doc = "birds closer than this are avoided" },
  cohere = 0.03, separate = 0.015, match = 0.05,
}

local sky = sk.space { size = { p.side, p.side }, edges = "wrap" }
local Bird = sk.kind("bird", { pos = sky, vel = "vec2", seen = "i32" })

sk.setup(function()
  Bird:spawn(p.birds, function(me)
    me.pos = sky:random_point()
    me.vel = sk.vec2(math.random() * 2 - 1, math.random() * 2 - 1)
  end)
end)

sk.module "fly" {
  each = Bird, turns = "random",
  run = function(me)
    local seen, pull = 0, sk.vec2(0, 0)
    for other, offset, distance2 in Bird:near(me, p.sight) do
      seen = seen + 1
      pull = pull + offset * p.cohere + other.vel * p.match
      if distance2 < p.personal ^ 2 then pull = pull - offset * p.separate end
    end
    me.vel = (me.vel + pull / math.max(seen, 1)):normalized()
    me.pos = me.pos + me.vel
    me.seen = seen
  end,
}

sk.metric("neighbours", function() return Bird:mean("seen") end)

sk.view { bird = { shape = "arrow", size = 2, color = { field = "vel.angle", palette = "wheel" } } }
