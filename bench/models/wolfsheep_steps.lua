-- Wolf and sheep with one rule for both species, a table of their traits, and steps drawn until one is allowed.
local sk = require "skein"
local vec2 = sk.vec2

local p = sk.params { side = 25, sheep = 60, wolves = 40, sheep_breed = 0.2, wolves_breed = 0.1, regrowth = 20 }
local land = sk.space { size = { p.side, p.side } }
local Patch = sk.cells("patch", land, { grown = true, countdown = "i32" })
local Sheep = sk.kind("sheep", { pos = land, energy = 0 })
local Wolf = sk.kind("wolf", { pos = land, energy = 0 })

local function graze(patch)
  if not patch.grown then return false end
  patch.grown, patch.countdown = false, p.regrowth
  return true
end

local function hunt(patch)
  local prey = Sheep:random_on(patch)
  if prey then prey:die() end
  return prey ~= nil
end

local SPECIES = {
  { kind = Sheep, count = p.sheep, gain = 5, breeds = p.sheep_breed, starves = 1, eats = graze },
  { kind = Wolf, count = p.wolves, gain = 13, breeds = p.wolves_breed, starves = 0, eats = hunt },
}

for _, species in ipairs(SPECIES) do
  sk.setup(function()
    for _ = 1, species.count do
      species.kind:spawn { pos = Patch:random().pos, energy = math.random(2 * species.gain) }
    end
  end)

  sk.module(species.kind.name) {
    each = species.kind, turns = "random",
    run = function(me)
      local to
      repeat to = me.pos + vec2(math.random(-1, 1), math.random(-1, 1)) until to ~= me.pos and Patch:at(to)
      me.pos = to
      me.energy = me.energy - 1 + (species.eats(Patch:at(to)) and species.gain or 0)
      if me.energy < species.starves then
        me:die()
      elseif math.random() < species.breeds then
        me.energy = me.energy / 2
        species.kind:spawn { pos = me.pos, energy = me.energy }
      end
    end,
  }
end

sk.module "sow" {
  when = "setup", each = Patch,
  run = function(me)
    if math.random() < 0.5 then me.grown, me.countdown = false, math.random(p.regrowth) end
  end,
}

sk.module "grow" {
  each = Patch,
  run = function(me)
    if me.grown then return end
    me.countdown = me.countdown - 1
    me.grown = me.countdown == 0
  end,
}

sk.metric("sheep", function() return Sheep:count() end)
sk.metric("wolves", function() return Wolf:count() end)
