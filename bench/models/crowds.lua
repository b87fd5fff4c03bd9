-- One steering rule in worlds that might defeat an index. Each bird sees about 20 others, except in "clumped".
local sk = require "skein"

local p = sk.params {
  birds = 100000,
  world = { choices = { "even", "clumped", "sparse", "solid", "own_radius" } },
  hawks = 0,
}

local solid, own_radius = p.world == "solid", p.world == "own_radius"
local FLOCK, TIGHT = 1000, 10 -- Where there are flocks: the birds in each, and how much denser a clump is.
local even_side = solid and (p.birds * math.pi / 15) ^ (1 / 3) or math.sqrt(p.birds * math.pi / 20)
local side = p.world == "sparse" and 1e6 or even_side
local sky = sk.space { size = solid and { side, side, side } or { side, side }, edges = "wrap" }
local ZERO = sky.size * 0
local Bird = sk.kind("bird", { pos = sky, vel = ZERO, sight = 1, seen = "i32" })
local Hawk = sk.kind("hawk", { pos = sky, seen = "i32" })

local function launch(me, pos)
  me.pos, me.vel = pos, sky:random_direction()
  if own_radius then me.sight = 0.25 + math.random() ^ 4 * 2.5 end
end

sk.setup(function()
  Hawk:spawn(p.hawks, function(me) me.pos = sky:random_point() end)
  if p.world ~= "clumped" and p.world ~= "sparse" then
    return Bird:spawn(p.birds, function(me) launch(me, sky:random_point()) end)
  end
  local radius = math.sqrt(FLOCK / 20 / (p.world == "clumped" and TIGHT or 1))
  for _ = 1, p.birds / FLOCK do
    local centre = sky:random_point()
    Bird:spawn(FLOCK, function(me) launch(me, centre + sky:random_direction() * radius * math.sqrt(math.random())) end)
  end
end)

sk.module "fly" {
  each = Bird,
  run = function(me)
    local seen, pull = 0, ZERO
    for other, offset in Bird:near(me, own_radius and me.sight or 1) do
      seen, pull = seen + 1, pull + offset * 0.02 + other.vel * 0.1
    end
    me.vel = (me.vel + pull / math.max(seen, 1)):normalized()
    me.pos, me.seen = me.pos + me.vel * 0.02, seen
  end,
}

if p.hawks > 0 then
  sk.module "flee" {
    each = Bird,
    run = function(me)
      for _, offset in Hawk:near(me, 5) do me.vel = (me.vel - offset:normalized()):normalized() end
    end,
  }

  sk.module "hunt" {
    each = Hawk,
    run = function(me)
      local seen = 0
      for _ in Bird:near(me, 5) do seen = seen + 1 end
      local _, offset = Bird:nearest(me, math.huge)
      me.pos, me.seen = me.pos + offset:limit(0.1), seen
    end,
  }
end

sk.metric("neighbours", function() return Bird:mean("seen") end)
