-- Wolf and sheep with no positions: an animal refers to its patch, and picks from loops over `around` and `with`.
local sk = require "skein"

local p = sk.params { side = 25, sheep = 60, wolves = 40, sheep_breed = 0.2, wolves_breed = 0.1, regrowth = 20 }
local Patch = sk.cells("patch", sk.space { size = { p.side, p.side } }, { grown_at = 0 })
local Sheep = sk.kind("sheep", { patch = sk.ref "patch", energy = 0 })
local Wolf = sk.kind("wolf", { patch = sk.ref "patch", energy = 0 })

sk.setup(function()
  Sheep:spawn(p.sheep, function(me) me.patch, me.energy = Patch:random(), math.random(10) end)
  Wolf:spawn(p.wolves, function(me) me.patch, me.energy = Patch:random(), math.random(26) end)
  for patch in Patch:all() do patch.grown_at = math.random() < 0.5 and 0 or 1 + math.random(p.regrowth) end
end)

local function wander(me)
  local count = 0
  for _ in Patch:around(me.patch, 1) do count = count + 1 end
  local left = math.random(count)
  for patch in Patch:around(me.patch, 1) do
    left = left - 1
    if left == 0 then me.patch, me.energy = patch, me.energy - 1 end
  end
end

local function starve_or_breed(me, kind, least, chance)
  if me.energy < least then return me:die() end
  if math.random() >= chance then return end
  me.energy = me.energy / 2
  kind:spawn { patch = me.patch, energy = me.energy }
end

sk.module "graze" {
  each = Sheep, turns = "random",
  run = function(me)
    wander(me)
    if me.patch.grown_at <= sk.tick() then me.energy, me.patch.grown_at = me.energy + 5, sk.tick() + p.regrowth end
    starve_or_breed(me, Sheep, 1, p.sheep_breed)
  end,
}

sk.module "hunt" {
  each = Wolf, turns = "random",
  run = function(me)
    wander(me)
    local prey, seen = nil, 0
    for sheep in Sheep:with("patch", me.patch) do
      seen = seen + 1
      if math.random(seen) == 1 then prey = sheep end
    end
    if prey then
      prey:die()
      me.energy = me.energy + 13
    end
    starve_or_breed(me, Wolf, 0, p.wolves_breed)
  end,
}

sk.metric("sheep", function() return Sheep:count() end)
sk.metric("wolves", function() return Wolf:count() end)
