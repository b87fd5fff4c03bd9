-- Schelling's segregation: a mild wish for neighbours of one's own group splits a town.
-- The large case: --set side=100 --set people=8000 --set reach=2 --set needs=8
local sk = require "skein"

local p = sk.params { side = 40, people = 1000, reach = { 1, min = 1, step = 1 }, needs = { 3, min = 0, step = 1 } }

local town = sk.space { size = { p.side, p.side } }
local Lot = sk.cells("lot", town, { group = sk.enum { "empty", "red", "blue" } })
local Person = sk.kind("person", { home = sk.ref "lot", alike = "i32", others = "i32" })

local function settle(me, group)
  me.home = assert(Lot:random(function(lot) return lot.group == "empty" end), "the town has no empty lot")
  me.home.group = group
end

sk.setup(function() Person:spawn(p.people, function(me, i) settle(me, i % 2 == 0 and "red" or "blue") end) end)

sk.module "move" { each = Person, turns = "random", run = function(me)
  local home, group, alike, all = me.home, me.home.group, 0, 0
  for lot in Lot:around(home, p.reach) do
    if lot.group == group then alike = alike + 1 end
    if lot.group ~= "empty" then all = all + 1 end
  end
  me.alike, me.others = alike, all - alike
  if alike >= p.needs then return end
  settle(me, group)
  home.group = "empty"
end }

sk.metric("alike", function() return Person:sum("alike") / math.max(Person:sum("alike") + Person:sum("others"), 1) end)

sk.view { lot = { color = { field = "group", palette = { "#1b1f27", "#ff6b5e", "#5eb1ff" } } }, person = false }
