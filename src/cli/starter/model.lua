-- A rumour spreads through a wandering crowd. Change anything: this model is yours.
local sk = require "skein"
sk.edition(2)

-- The knobs: sliders in the viewer, and `--set chance=0.5` on the command line.
local p = sk.params {
  people = 2000,
  earshot = { 1.5, min = 0, max = 5, doc = "how far a rumour carries" },
  chance = { 0.1, min = 0, max = 1, doc = "of hearing it from someone in earshot, each tick" },
}

-- The state: a space, and a kind of agent with its fields.
local town = sk.space { size = { 100, 100 }, edges = "wrap" }
local Person = sk.kind("person", { pos = town, vel = "vec2", knows = false })

sk.setup(function()
  Person:spawn(p.people, function(me, i)
    me.pos = town:random_point()
    me.vel = town:random_direction() * 0.2
    me.knows = i == 1
  end)
end)

-- The rules. Each runs for every person, every tick.
sk.module "wander" {
  each = Person,
  run = function(me)
    me.vel = me.vel:rotated(sk.normal(0, 0.2))
    me.pos = me.pos + me.vel
  end,
}

sk.module "listen" {
  each = Person,
  run = function(me)
    for other in Person:near(me, p.earshot) do
      if other.knows and math.random() < p.chance then me.knows = true end
    end
  end,
}

-- What to watch.
sk.metric("knowing", function() return Person:sum("knows") end)

sk.view { person = { color = "knows" } }
