-- One of everything that can be seen from outside a run, for the tests of the command line and the libraries.
local sk = require "skein"

local p = sk.params {
  animals = 3,
  pace = { 1, min = 0, max = 10 },
  open = true,
  weather = { "dry", choices = { "dry", "wet" } },
  fail_at = -1,
  stop_at = -1,
}
local animals = p.animals
local g = sk.globals { visitors = 0 }
local park = sk.space { size = { 100, 50 }, edges = "wrap" }
local Animal = sk.kind("animal", {
  pos = park,
  age = "i32",
  mood = sk.enum { "calm", "cross" },
  name = "string",
  friend = sk.ref "animal",
  tame = false,
  meals = sk.array("f64", 2),
  luck = 0.5,
})
sk.cells("plot", park, { grass = true }, { side = 25 })
local Births = sk.log("births", { name = "string", at = "vec2" })

sk.setup(function()
  for i = 1, animals do
    local me = Animal:spawn { pos = sk.vec2(i % 100, 0.1), name = "a" .. i, luck = math.random() }
    me.meals[2] = i / 3
    me.friend = Animal:get(i - 1)
    Births:add { name = me.name, at = me.pos }
  end
end)

sk.module "walk" {
  each = Animal,
  run = function(me)
    me.pos = me.pos + sk.vec2(p.pace, 0)
    me.age = me.age + 1
    if me.mood == "cross" and not me.tame then me:die() end
  end,
}

sk.module "keep" {
  compiled = false,
  run = function()
    if p.open then g.visitors = g.visitors + 1 end
    if sk.tick() == 2 then Births:add { name = "late, and \"loud\"", at = sk.vec2(0, 0) } end
    if sk.tick() == p.stop_at then sk.stop() end
    if sk.tick() == p.fail_at then error("the keeper fell") end
  end,
}

sk.metric("animals", function() return Animal:count() end)
sk.metric("third", function() return sk.tick() > 0 and sk.tick() / 3 or nil end)
