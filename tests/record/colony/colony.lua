-- Every kind of state that a recording must hold: births, deaths, cells, globals, refs, strings, a log and params.
local sk = require "skein"
local diet = require "diet"

local p = sk.params { hunger = 0.2, breeds = true, motto = "onward" }
local g = sk.globals { born = 0, saying = "string" }
local yard = sk.space { size = { 4, 3 }, edges = "wrap" }
local Soil = sk.cells("soil", yard, { food = 1 })
local Ant = sk.kind("ant", {
  pos = yard,
  name = "string",
  energy = "f32",
  mood = sk.enum { "calm", "hungry" },
  friend = sk.ref "ant",
  trail = sk.array("q16", 2),
  old = false,
})
local Deaths = sk.log("deaths", { who = "i32", at = "vec2", mood = sk.enum { "calm", "hungry" } })

sk.setup(function()
  for _, row in ipairs(sk.read_csv("ants.csv")) do
    Ant:spawn { pos = yard:random_point(), name = row.name, energy = row.energy }
  end
end)

sk.module "live" {
  each = Ant,
  run = function(me)
    me.pos = me.pos + yard:random_direction()
    me.trail[2], me.trail[1] = me.trail[1], me.pos.x
    me.friend = Ant:random_near(me, 2)
    me.energy = me.energy - p.hunger + diet.meal(Soil:at(me.pos).food)
    me.mood = me.energy < 1.5 and "hungry" or "calm"
    me.old = sk.tick() > 8
    sk.add(Soil:at(me.pos), "food", -0.01)
    if me.id > 3 and math.random() < 0.15 then
      Deaths:add { who = me.id, at = me.pos, mood = me.mood }
      me:die()
    elseif me.id <= 3 and p.breeds and math.random() < 0.3 then
      Ant:spawn { pos = me.pos, energy = 1 }
      sk.add(g, "born", 1)
    end
  end,
}

sk.metric("ants", function() return Ant:count() end)
sk.metric("energy", function() return sk.tick() > 0 and Ant:mean("energy") or nil end)
