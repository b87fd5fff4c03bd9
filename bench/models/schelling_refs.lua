-- Schelling with people who have a position and a group, and lots that know their owner.
local sk = require "skein"

local p = sk.params { side = 40, people = 1000, reach = 1, needs = 3 }
local town = sk.space { size = { p.side, p.side } }
local Lot = sk.cells("lot", town, { owner = sk.ref "person" })
local Person = sk.kind("person", { pos = town, group = "u8" })

local function settle(me)
  local lot = Lot:random(function(lot) return not lot.owner end)
  lot.owner, me.pos = me, lot.pos
end

local function around(me)
  local alike, all = 0, 0
  for lot in Lot:around(Lot:at(me.pos), p.reach) do
    if lot.owner then alike, all = alike + (lot.owner.group == me.group and 1 or 0), all + 1 end
  end
  return sk.vec2(alike, all)
end

sk.setup(function()
  Person:spawn(p.people, function(me, i)
    me.group = i % 2
    settle(me)
  end)
end)

sk.module "move" {
  each = Person, turns = "random",
  run = function(me)
    if around(me).x >= p.needs then return end
    local home = Lot:at(me.pos)
    settle(me)
    home.owner = nil
  end,
}

sk.metric("alike", function()
  if sk.tick() < 20 then return nil end
  local counts = Person:sum(around)
  return counts.x / counts.y
end)
