-- Flocking as Reynolds tells it: three rules, each a function with a loop of its own.
local sk = require "skein"
local vec2 = sk.vec2

local p = sk.params { birds = 200, side = 100, sight = 5 }
local sky = sk.space { size = { p.side, p.side }, edges = "wrap" }
local Bird = sk.kind("bird", { pos = sky, vel = "vec2", seen = "i32" })

sk.setup(function()
  for _ = 1, p.birds do
    Bird:spawn { pos = sky:random_point(), vel = vec2(math.random() * 2 - 1, math.random() * 2 - 1) }
  end
end)

local function cohesion(me)
  local sum, seen = vec2(0, 0), 0
  for _, offset in Bird:near(me, p.sight) do sum, seen = sum + offset, seen + 1 end
  return sum, seen
end

local function separation(me)
  local sum = vec2(0, 0)
  for _, offset in Bird:near(me, 1) do sum = sum - offset end
  return sum
end

local function alignment(me)
  local sum = vec2(0, 0)
  for other in Bird:near(me, p.sight) do sum = sum + other.vel end
  return sum
end

sk.module "fly" {
  each = Bird, turns = "random",
  run = function(me)
    local toward, seen = cohesion(me)
    me.vel = (me.vel + (toward * 0.03 + separation(me) * 0.015 + alignment(me) * 0.05) / math.max(seen, 1)):normalized()
    me.pos, me.seen = me.pos + me.vel, seen
  end,
}

sk.metric("neighbours", function() return Bird:mean("seen") end)
