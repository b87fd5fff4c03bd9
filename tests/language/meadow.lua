-- A busy world with every kind of change: effects, claims, births, deaths, refs, turns and passes.
local sk = require "skein"
local space = sk.space { size = { 40, 30 }, edges = { "wrap", "clamp" } }
local Patch = sk.cells("patch", space, { grass = 1, eater = sk.ref "hare" })
local Hare = sk.kind("hare", { pos = space, energy = 3, mother = sk.ref "hare", mood = sk.enum { "graze", "flee" } })
local Fox = sk.kind("fox", { pos = space, meals = "i32" })
local Kills = sk.log("kills", { hare = sk.ref "hare" })
local g = sk.globals { eaten = 0 }

sk.setup(function()
  Hare:spawn(1200, function(me) me.pos = space:random_point() end)
  Fox:spawn(20, function(me) me.pos = space:random_point() end)
end)

sk.module "grow" { each = Patch, passes = 2, run = function(me)
  local around = 0
  for other in Patch:around(me, 1) do around = around + other.grass end
  me.grass, me.eater = 0.9 * me.grass + 0.02 * around, nil
end }

sk.module "look" { each = Hare, every = 2, stagger = true, run = function(me)
  me.mood = Fox:nearest(me, 2) and "flee" or "graze"
end }

sk.module "hop" { each = Hare, run = function(me)
  local step = space:random_direction() * (me.mood == "flee" and 2 or 0.5)
  for _, offset, distance2 in Hare:near(me, 1) do step = step - offset * math.exp(-distance2) end
  me.pos = me.pos + (me.mother and step + space:offset(me, me.mother) / 4 or step)
  sk.claim(Patch:at(me.pos), "eater")
end }

sk.module "graze" { each = Hare, run = function(me)
  local patch = Patch:at(me.pos)
  me.energy = me.energy - 0.5
  if patch.eater == me then
    sk.add(me.mother or me, "energy", patch.grass)
    sk.add(patch, "grass", -patch.grass / 2)
    sk.add(g, "eaten", patch.grass)
  end
  if me.energy < 0 then return me:die() end
  if math.random() < 0.1 then Hare:spawn { pos = me.pos, mother = me } end
end }

sk.module "hunt" { each = Fox, turns = "random", run = function(me)
  for hare in Hare:k_nearest(me, 2, 3) do
    me.pos, me.meals = hare.pos, me.meals + 1
    Kills:add { hare = hare }
    hare:die()
  end
end }

sk.metric("energy", function() return Hare:mean("energy") end)
