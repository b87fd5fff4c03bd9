-- Births, deaths, claims and cells, all at once.
local sk = require "skein"
local p = sk.params { n = 1000000 }
local side = math.floor(math.sqrt(p.n * 2))
local land = sk.space { size = { side, side }, edges = "wrap" }
local Patch = sk.cells("patch", land, { grass = 1, eater = sk.ref "grazer" })
local Grazer = sk.kind("grazer", { pos = land, energy = 3 })
sk.setup(function()
  Grazer:spawn(p.n, function(me) me.pos, me.energy = land:random_point(), 1 + 5 * math.random() end)
end)
sk.module "roam" { each = Grazer, run = function(me)
  me.pos = me.pos + land:random_direction()
  me.energy = me.energy - 0.3
  sk.claim(Patch:at(me), "eater")
end }
sk.module "feed" { each = Patch, run = function(me)
  if me.eater then sk.add(me.eater, "energy", me.grass); me.grass, me.eater = 0, nil end
  me.grass = math.min(me.grass + 0.2, 2)
end }
sk.module "live" { each = Grazer, run = function(me)
  if me.energy < 0 or math.random() < 0.02 then me:die()
  elseif me.energy > 4 then me.energy = me.energy / 2; Grazer:spawn { pos = me.pos, energy = me.energy } end
end }
sk.metric("energy", function() return Grazer:mean("energy") end)
