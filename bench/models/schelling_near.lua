-- Schelling with lots that hold nothing: neighbours come from `near`, and a lot is empty if nobody is on it.
local sk = require "skein"

local p = sk.params { side = 40, people = 1000, reach = 1, needs = 3 }
local town = sk.space { size = { p.side, p.side } }
local Lot = sk.cells("lot", town, {})
local Person = sk.kind("person", { pos = town, group = sk.enum { "red", "blue" } })

local function is_empty(lot)
  local people = 0
  for _ in Person:on(lot) do people = people + 1 end
  return people == 0
end

-- Up to a reach of 2, this circle holds just the square block.
local function around(me)
  local alike, all = 0, 0
  for other in Person:near(me, p.reach * 1.45) do alike, all = alike + (other.group == me.group and 1 or 0), all + 1 end
  return sk.vec2(alike, all)
end

sk.setup(function()
  for i = 1, p.people do Person:spawn { pos = Lot:random(is_empty).pos, group = i % 2 == 0 and "red" or "blue" } end
end)

sk.module "move" {
  each = Person, turns = "random",
  run = function(me)
    if around(me).x < p.needs then me.pos = Lot:random(is_empty).pos end
  end,
}

sk.metric("alike", function()
  if sk.tick() < 20 then return nil end
  local counts = Person:sum(around)
  return counts.x / counts.y
end)
