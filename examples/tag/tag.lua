-- Predators chase prey round a field. A host steers them by writing `push`; left alone, they stand still.
local sk = require "skein"

local p = sk.params {
  predators = 4, prey = 16,
  sight = { 6, min = 0, max = 10, doc = "how far anyone sees" },
  reach = { 0.6, min = 0, max = 2, doc = "how near a predator must come" },
  chase = { 0.5, min = 0, max = 1, doc = "a predator's top speed" },
  flee = { 0.2, min = 0, max = 1, doc = "the speed of prey" },
}

local field = sk.space { size = { 20, 20 }, edges = "wrap" }
local Predator = sk.kind("predator", { pos = field, push = "vec2", sees = "vec2", reward = 0 })
local Prey = sk.kind("prey", { pos = field })

sk.setup(function()
  Predator:spawn(p.predators, function(me) me.pos = field:random_point() end)
  Prey:spawn(p.prey, function(me) me.pos = field:random_point() end)
end)

sk.module "chase" {
  each = Predator,
  run = function(me)
    me.pos = me.pos + me.push:limit(1) * p.chase
    me.reward = 0
  end,
}

-- Prey that is caught starts again somewhere else, so the numbers never change.
sk.module "flee" {
  each = Prey,
  run = function(me)
    local predator, offset, distance2 = Predator:nearest(me, p.sight)
    if not predator then return end
    if distance2 <= p.reach * p.reach then
      sk.add(predator, "reward", 1)
      me.pos = field:random_point()
    else
      me.pos = me.pos - offset:normalized() * p.flee
    end
  end,
}

-- The direction of the nearest prey, or zero if none is in sight.
local function look(me)
  local prey, offset = Prey:nearest(me, p.sight)
  me.sees = prey and offset:normalized() or sk.vec2(0, 0)
end

sk.module "first look" { when = "setup", each = Predator, run = look }
sk.module "look" { each = Predator, run = look }

sk.metric("catches", function() return Predator:sum "reward" end)

sk.view {
  predator = { size = 0.8, color = "#ff6b5e" },
  prey = { size = 0.5, color = "#7ee08a" },
}
