-- State of every sort: fields, Lua's variables and tables, queues, tickets, deferred functions, and minds that are
-- paused in nested calls, in pcall and in a library.
local sk = require "skein"
local group = require "skein.group"
local rounds = require "rounds"

local p = sk.params { guards = 3, pace = { 0.5, min = 0, max = 5 }, fail_at = -1 }
local guards = p.guards
local g = sk.globals { laps = 0, alarms = 0 }
local field = sk.space { size = { 40, 40 }, edges = "clamp" }
local Unit = sk.kind("unit", {
  pos = field, goal = "vec2", arrived = true, speed = 0.5, name = "string", leader = sk.leader "squad",
})
local Squad = sk.kind("squad")
local Reports = sk.log("reports", { unit = sk.ref "unit", what = "string" })
local posts = sk.read_csv "posts.csv"
local visits, moves = {}, 0

local function move(me, to)
  me.goal, me.arrived = to, false
  sk.defer(function() moves = moves + 1 end)
  sk.wait_until(me, "arrived")
end

Unit:mind { orders = {
  move = move,
  rest = function(me, ticks)
    sk.defer(function() Reports:add { what = me.name .. " gets up" } end)
    sk.wait(ticks)
  end,
  guard = function(me)
    while true do
      local ok, alarm = pcall(rounds.walk, me, posts, move, visits)
      if ok then g.laps = g.laps + 1 else g.alarms = g.alarms + 1 end
      Reports:add { unit = me, what = ok and "all is well" or alarm.what }
    end
  end,
} }

Squad:mind { idle = function(me) group.march(me, field:random_point(), { shape = "wedge" }) end }

sk.module "walk" {
  each = Unit,
  run = function(me)
    if me.arrived then return end
    me.pos = me.pos + (me.goal - me.pos):limit(p.pace)
    me.arrived = field:distance(me.pos, me.goal) < 0.01
  end,
}

sk.module "check" { compiled = false, run = function() assert(sk.tick() ~= p.fail_at, "the watch is over") end }

sk.setup(function()
  for i = 1, guards do Unit:spawn { pos = sk.vec2(i, 1), name = "guard " .. i }:order "guard" end
  local units = {}
  for i = 1, 6 do units[i] = Unit:spawn { pos = sk.vec2(20, 15 + i), name = "private " .. i } end
  group.form(Squad, units)
end)

sk.metric("moves", function() return moves end, { compiled = false })
sk.metric("at the gate", function() return visits.gate or 0 end, { compiled = false })
