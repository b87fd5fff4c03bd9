-- Births, deaths, claims and refs to the dead, both all at once and in turns; stagger, passes and a stop.
local sk = require "skein"

local space = sk.space { size = { 40, 30 }, edges = { "wrap", "clamp" } }
local Patch = sk.cells("patch", space, { grass = 1, eater = sk.ref "hare" })
local Hare = sk.kind("hare", { pos = space, energy = 3, mother = sk.ref "hare", line = "i32", wary = false })
local Fox = sk.kind("fox", { pos = space, meals = "i32" })
local Kills = sk.log("kills", { hare = sk.ref "hare", energy = 0 })
local g = sk.globals { eaten = 0 }

sk.setup(function()
  Hare:spawn(1200, function(me, i) me.pos, me.line = space:random_point(), i end)
  Fox:spawn(30, function(me) me.pos = space:random_point() end)
end)

sk.module "grow" { each = Patch, passes = 2, run = function(me)
  me.grass, me.eater = 0.9 * me.grass + 0.2 * math.random(), nil
end }

sk.module "look" { each = Hare, every = 3, stagger = true, run = function(me)
  me.wary = Fox:nearest(me, 2) ~= nil
end }

sk.module "hop" { each = Hare, run = function(me)
  me.pos = me.pos + space:random_direction() * (me.wary and 2 or 0.5)
  sk.claim(Patch:at(me), "eater")
end }

sk.module "graze" { each = Hare, run = function(me)
  local patch = Patch:at(me)
  me.energy = me.energy - 0.7
  if patch.eater == me then
    sk.add(me.mother or me, "energy", patch.grass)
    sk.add(patch, "grass", -patch.grass / 2)
    sk.add(g, "eaten", patch.grass)
  elseif patch.eater and math.random() < 0.05 then
    patch.eater:die()
  end
  if me.energy < 0 then return me:die() end
  local luck = math.random()
  if luck < 0.1 then Hare:spawn { pos = me.pos, mother = me, line = -me.id } end
  if luck > 0.97 then
    Hare:spawn(2, function(child, i) child.pos, child.mother, child.energy = space:random_point(), me, i end)
  end
end }

sk.module "hunt" { each = Fox, turns = "random", every = 2, run = function(me)
  for hare in Hare:k_nearest(me, 2, 3) do
    me.pos, me.meals = hare.pos, me.meals + 1
    hare:die()
    Kills:add { hare = hare, energy = hare.energy }
  end
  local rival = Fox:random_near(me, 3)
  if rival then rival:die() end
  if me.meals > 3 then
    me.meals = 0
    local cub = Fox:spawn { pos = me.pos + space:random_direction() * 4 }
    cub.meals = cub.id % 3
  end
end }

sk.module "inherit" { each = Hare, passes = "until_stable", run = function(me)
  if me.mother then me.line = me.mother.line end
end }

sk.module "end" { run = function()
  if sk.tick() == 8 then sk.stop() end
end }

sk.metric("energy", function() return Hare:mean("energy") end)
sk.metric("children", function()
  local children = 0
  for hare in Hare:all() do
    for child in Hare:with("mother", hare) do children = children * 0.99 + child.id end
  end
  return children
end)
