-- A little of all that a pack must hold: data, a library, params that change a rule's shape, strings and minds.
local sk = require "skein"
local ages = require "ages"

local P = sk.params {
  folk = 40, late = 1000, walled = false, windy = false, mood = { "calm", choices = { "calm", "wild" } },
}
local land = sk.space { size = { 30, 30 }, edges = P.walled and "clamp" or "wrap" }
local Folk = sk.kind("folk", { pos = land, age = "f64", name = "string", chores = "i32" })

sk.setup(function()
  Folk:spawn(P.folk, function(me)
    me.pos, me.age = land:random_point(), ages.first + math.random(5)
  end)
  for me in Folk:all() do me.name = "no. " .. math.random(9) end
end)

local stride = 0.5 -- and for one tick a vector

sk.module "walk" { each = Folk, run = function(me)
  local step = sk.vec2(1, math.random())
  step = type(stride) == "number" and step * stride or step + stride
  if P.windy then step = step + sk.vec2(math.sin(me.age), 0) end
  if P.mood == "wild" then step = step * 3 end
  me.pos = me.pos + step
  for _ in Folk:near(me, 2) do me.age = me.age + 1 end
end }

sk.module "seasons" { compiled = false, run = function()
  stride = sk.tick() == P.late and sk.vec2(1, 1) or 0.5
end }

Folk:mind {
  orders = {
    rest = function(me, ticks)
      sk.wait(ticks)
      me.name = "rested"
    end,
    call = function(me, place)
      me.pos = place
      me.chores = me.chores + 1
    end,
  },
}

sk.metric("rested", function() return Folk:count(function(me) return me.name == "rested" end) end)
sk.metric("age", function() return Folk:mean("age") end)
