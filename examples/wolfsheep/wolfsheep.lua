-- Wolves eat sheep, sheep eat grass, and the grass grows back.
-- The large case: --set side=100 --set sheep=1000 --set wolves=500
--                 --set sheep_breed=0.4 --set wolves_breed=0.2 --set regrowth=10
local sk = require "skein"

local p = sk.params {
  side = 25, sheep = 60, wolves = 40,
  sheep_breed = { 0.2, min = 0, max = 1 },
  wolves_breed = { 0.1, min = 0, max = 1 },
  grass_gain = { 5, min = 1, doc = "energy in a patch of grass" },
  sheep_gain = { 13, min = 1, doc = "energy in a sheep" },
  regrowth = { 20, min = 1, step = 1, doc = "ticks that grass takes to grow" },
}

local land = sk.space { size = { p.side, p.side } }
local Patch = sk.cells("patch", land, { bare_for = "i32" })
local Sheep = sk.kind("sheep", { pos = land, energy = 0 })
local Wolf = sk.kind("wolf", { pos = land, energy = 0 })

local function scatter(kind, count, gain)
  kind:spawn(count, function(me) me.pos, me.energy = Patch:random().pos, math.random(2 * gain) end)
end

sk.setup(function()
  scatter(Sheep, p.sheep, p.grass_gain)
  scatter(Wolf, p.wolves, p.sheep_gain)
  for patch in Patch:all() do
    if math.random() < 0.5 then patch.bare_for = math.random(p.regrowth) end
  end
end)

-- Moves to one of the eight patches around, and returns it.
local function wander(me)
  local patch = Patch:random_near(Patch:at(me), 1.5)
  me.pos, me.energy = patch.pos, me.energy - 1
  return patch
end

local function breed(me, kind, chance)
  if math.random() < chance then
    me.energy = me.energy / 2
    kind:spawn { pos = me.pos, energy = me.energy }
  end
end

sk.module "graze" {
  each = Sheep, turns = "random",
  run = function(me)
    local patch = wander(me)
    if patch.bare_for == 0 then me.energy, patch.bare_for = me.energy + p.grass_gain, p.regrowth end
    if me.energy < 1 then me:die() else breed(me, Sheep, p.sheep_breed) end
  end,
}

sk.module "hunt" {
  each = Wolf, turns = "random",
  run = function(me)
    local prey = Sheep:random_on(wander(me))
    if prey then
      prey:die()
      me.energy = me.energy + p.sheep_gain
    end
    if me.energy < 0 then me:die() else breed(me, Wolf, p.wolves_breed) end
  end,
}

sk.module "grow" { each = Patch, run = function(me) me.bare_for = math.max(me.bare_for - 1, 0) end }

sk.metric("sheep", function() return Sheep:count() end)
sk.metric("wolves", function() return Wolf:count() end, { color = "#ff6b5e" })

sk.view {
  patch = { color = { field = "bare_for", range = { 0, 2 }, palette = { "#3f8442", "#4a3b2b" } } },
  sheep = { shape = "circle", size = 0.7, color = "white" },
  wolf = { shape = "diamond", size = 0.7, color = "#ff6b5e" },
}
