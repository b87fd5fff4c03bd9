-- Minds: every wait, priorities, interruptions, full queues, deferred calls, deaths and a chain of command.
local sk = require "skein"

local field = sk.space { size = { 30, 30 } }
local Unit = sk.kind("unit", { pos = field, goal = "vec2", arrived = true, leader = sk.leader "squad" })
local Squad = sk.kind("squad", { leader = sk.leader "master" })
local Master = sk.kind("master")
local g = sk.globals { story = 0, alarm = false }

-- Folds an event into a number that depends on the order of all events.
local function note(me, event) g.story = (g.story * 31 + me.id * 7 + event) % 1000003 end
local STATUS = { queued = 1, running = 2, done = 3, failed = 4, cancelled = 5 }

Unit:mind {
  max_orders = 3,
  idle = function(me)
    sk.defer(function() note(me, 1) end)
    note(me, sk.wait_until(g, "alarm", math.random(4)) and 2 or 3)
  end,
  orders = {
    move = function(me, to)
      me.goal, me.arrived = to, false
      sk.defer(function() me.arrived = true end)
      sk.defer(function() note(me, 4) end)
      return sk.wait_until(me, "arrived", 6)
    end,
    rest = function(me, options)
      pcall(sk.wait, options.ticks)
      note(me, 5 + me.queued)
    end,
    mourn = function(me, other) note(me, sk.wait_while_alive(other, 3) and 10 or 11) end,
    perish = function(me) me:die() end,
  },
}

Squad:mind { orders = { scatter = function(me)
  local tickets = {}
  for unit in me:members() do tickets[#tickets + 1] = unit:order("move", field:random_point()) end
  if #tickets > 0 and math.random() < 0.5 then tickets[1]:cancel() end
  note(me, sk.await(tickets, 8) and 12 or 13)
  for _, ticket in ipairs(tickets) do note(me, STATUS[ticket.status]) end
end } }

Master:mind { idle = function(me)
  for squad in me:members() do squad:order("scatter", nil, { replace = math.random() < 0.3 }) end
  Unit:random():order("perish", nil, { priority = "fate" })
  Unit:spawn { pos = field:random_point(), leader = Squad:random() }
  sk.wait(2.5)
end }

sk.setup(function()
  local master = Master:spawn()
  Squad:spawn(6, function(me) me.leader = master end)
  Unit:spawn(300, function(me, i) me.pos, me.leader = field:random_point(), i % 5 > 0 and Squad:random() or nil end)
end)

sk.module "walk" { each = Unit, compiled = true, run = function(me)
  local luck = math.random()
  if luck < 0.05 then Unit:random():order("rest", { ticks = luck * 60 }, { priority = 15 }) end
  if luck > 0.98 then me:order("mourn", Unit:nearest(me), { priority = "player", replace = true }) end
  if me.doing == "mourn" and luck < 0.2 then Unit:nearest(me):die() end
  if me.arrived then return end
  me.pos = me.pos + (me.goal - me.pos):limit(3)
  me.arrived = field:distance(me.pos, me.goal) < 0.01
end }

sk.module "meddle" { compiled = true, run = function()
  g.alarm = sk.tick() % 5 == 0
  Unit:random():order("move", field:random_point())
  Unit:random().leader = Squad:random()
  if sk.tick() == 11 then Squad:get(2):die() end
end }

sk.metric("story", function() return g.story end)
sk.metric("queued", function() return Unit:sum("queued") end)
