-- What only LuaJIT runs: files, strings, lists, sorted tables, keys and state in Lua variables. Commands change it too.
local sk = require "skein"

local p = sk.params { growth = 1.01, motto = "onward" }
local land = sk.space { size = { 10, 10 } }
local Town = sk.kind("town", { pos = land, name = "string", people = 0, coastal = false, twin = sk.ref "town" })
local g = sk.globals { report = "string", keys = "string" }
local News = sk.log("news", { text = "string" })
local visits, rates = {}, { small = 1, large = 1 }

sk.setup(function()
  for _, row in ipairs(sk.read_csv("towns.csv")) do
    Town:spawn { pos = land:random_point(), name = row.name, people = row.people / row.area, coastal = row.on_coast }
  end
  g.report = sk.read_text("towns.csv")
end)

sk.module "visit" { each = Town, turns = "random", compiled = false, run = function(me)
  local others = {}
  for other in Town:near(me, 8) do others[#others + 1] = other end
  table.sort(others, function(a, b) return a.name < b.name end)
  me.twin = #others > 0 and others[math.random(#others)] or nil
  if me.twin then visits[me.twin] = (visits[me.twin] or 0) + 1 end
  rates.small = 1 + math.random() / 10
end }

sk.module "grow" { each = Town, compiled = true, run = function(me)
  me.people = me.people * p.growth * rates[me.people < 2000 and "small" or "large"]
end }

sk.module "report" { compiled = false, run = function()
  local words = { p.motto, tostring(sk.get "town/2/pos/x"), tostring(Town:get(1).pos) }
  for town, count in pairs(visits) do words[#words + 1] = ("%s %s=%d"):format(tostring(town), town.name, count) end
  for key, value in pairs(Town:get(3):values()) do words[#words + 1] = key .. "=" .. tostring(value) end
  local mixed = { [true] = 1, [2.5] = 2, b = 3, a = 4, 5, [-1] = 6 }
  for key in next, mixed do words[#words + 1] = tostring(key) end
  g.report, g.keys = table.concat(words, " "), table.concat(Town:keys(), ",")
  News:add { text = g.report:sub(1, 20):upper() }
end }

sk.metric("people", function() return Town:sum("people") end)
sk.metric("letters", function() return #g.report end)
