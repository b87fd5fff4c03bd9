"""Random models whose minds can be compiled. They wait in every sort of place, give orders, are interrupted and die.

A few handlers need LuaJIT, and what the others have captured changes its shape now and then, so the two take turns.
"""

import re

import random_minds

ORDERS = 30  # The last few are the squads'.
ORDERS_OF_UNITS = 26
HANDLERS = ORDERS + 2

WORLD = """local sk = require "skein"
local g = sk.globals { sum = 0, born = 0, COUNTERS }
local field = sk.space { size = { 8, 8 }, edges = "wrap" }
local Unit = sk.kind("unit", { pos = field, sum = 0, hurt = 0, flag = false, foe = sk.ref "unit",
  boss = sk.leader "squad", trail = sk.list("f64", 4, { full = "drop oldest" }),
  grid = sk.array(sk.array("f64", 2), 2), word = "string", role = sk.enum { "low", "high" } })
local Squad = sk.kind("squad", { pos = field, sum = 0, hurt = 0, flag = false, foe = sk.ref "unit",
  boss = sk.leader "squad", trail = sk.list("f64", 4, { full = "drop oldest" }),
  grid = sk.array(sk.array("f64", 2), 2), word = "string", role = sk.enum { "low", "high" } })
local count, mood = 0, false
local STATS, ROUTE = { low = { pace = 1 }, high = { pace = 3 } }, { 4, 5, 6 }
local function number(value)
  if type(value) == "number" then return value % 1009 == value % 1009 and value % 1009 or 7 end
  return value and 3 or value == false and 2 or 1
end
local function note(me, first, second)
  me.sum = (me.sum * 31 + number(first) + 5 * number(second)) % 1000003
  return me.sum % 13
end
local function nap(value) sk.wait(1); return value end
local function naps(...) sk.wait(math.random(2)); return ... end
local function hop(value) return nap(value) end
local function rounds(n, sum) if n <= 0 then return sum end; return rounds(n - 1, sum + nap(n)) end
local function total(list)
  local sum = 0
  for key, value in pairs(list) do sum = sum + number(key) * number(value) end
  return sum
end
local Box = {}
Box.__index = Box
function Box:add(n) self.n = nap(self.n % 50) + number(n); return self end
local function boxed(n) return setmetatable({ n = n }, Box) end
local function slowly(n)
  local i = 0
  return function() i = i + 1; if nap(i) <= n then return i, i * 2 end end
end
local function anyone() return Unit:random() end
sk.setup(function()
  local top = Squad:spawn { pos = sk.vec2(1, 1) }
  local squads = { top, Squad:spawn { pos = sk.vec2(5, 5), boss = top } }
  Unit:spawn(CROWD, function(me, i) me.pos, me.boss = field:random_point(), squads[i % 3] end)
  Unit:get(1):order("route", ROUTE)
  for i = 1, ORDERS do
    local taker = i > ORDERS_OF_UNITS and squads[i % 2 + 1] or Unit:get(i % CROWD + 1)
    taker:order("o" .. i, i)
  end
end)
sk.module "drift" { each = Unit, run = function(me)
  me.pos, me.flag = me.pos + field:random_direction(), math.random() < 0.3
  me.foe = math.random() < 0.3 and Unit:nearest(me) or nil
  me.role, me.word = math.random() < 0.5 and "low" or "high", math.random() < 0.5 and "low" or "a word that is long"
  if math.random() < 0.03 then me:order("o1", me.pos.x, { priority = 12 }) end
  if math.random() < 0.01 then me:die() end
end }
sk.module "weather" { compiled = false, run = function()
  count = sk.tick() % 7
  if sk.tick() == 9 then mood = true end
  if sk.tick() % 5 == 0 then anyone():order("route", { 1, count }) end
  while Unit:count() < 4 do Unit:spawn { pos = field:random_point() } end
  for unit in Unit:all() do g.born = math.max(g.born, unit.id) end
end }
sk.metric("minds", function() return g.born + 2 end)
sk.metric("started", function() return STARTED end)
"""

NUMBERS = [
    "{n} + {n}", "{n} - {n}", "({n} * {n}) % 17", "({n} % 5) ^ ({n} % 3)", "-({n})", "(1 and {v}) + {n}", "{v} + {n}",
    "({t} and {n} or {n})", "#{l}", "total({l})", "number(ROUTE[{n} % 3 + 1])", "nap({n})", "nap({n})", "hop({n})",
    "(naps({n}, {n}))", "note(me, {n}, {n})", "note(me, naps({n}, {n}))", "math.max({n}, {n})", "math.random(9)",
    "boxed({n}):add({n}):add({n}).n", "rounds(2, {n})", "(function(...) return note(me, nap({n}), ...) end)({n})",
    "(sk.vec2(1, 2) * {n}).y", "number(sk.wait_until(anyone(), 'flag', 2))", "number(sk.wait_until(me, 'foe', 3))",
    "number(sk.wait_while_alive(anyone(), 1))", "STATS[me.role].pace + {n}", "me.queued", "me.hurt", "sk.tick()",
    "number(sk.wait_any({{ {{ anyone(), 'foe' }}, {{ me, 'flag' }}, anyone():order('{o}', 1) }}, 3))",
    "number(sk.await({{ anyone():order('{o}', {v}), anyone():order('{o}', 2) }}, 2))", "Unit:sum 'hurt'",
    "Unit:count(function(o) return o.sum > me.sum end)", "anyone().sum", "(mood and 4 or 5)", "g.sum",
    "select('#', naps({n}, nil))", "(select(2, naps({v}, {n})))", "sk.vec3({n}, 1, {n}).z",
    "nap(me.pos - anyone().pos):length()", "number(nap(me.foe) == anyone())", "number(nap(me.role) == 'low')",
]
TESTS = [*random_minds.TESTS, "me.doing == 'o1'", "anyone().doing == nil", "anyone() == me"]
LISTS = ["{{ {v}, {v} }}", "{{ x = {v}, {v}, 4, y = 5 }}", "nap({{ [{v} % 4 + 10] = {v}, {v} }})",
         "hop({{ x = 1, [anyone()] = {v} }})"]
STATEMENTS = [
    "note(me, {n})", "sk.wait(1) sk.wait({v} % 3)", "{v} = {n}", "{v}, {v} = {n}, {n}", "me.sum = {n}",
    "me.flag = {t}", "sk.add(anyone(), 'hurt', {v} % 5)", "sk.add(g, 'sum', 1)", "table.insert(me.trail, {n})",
    "sk.defer(function() note(me, {v}, math.random(5)) end)", "sk.defer(function() me.flag, me.foe = true, nil end)",
    "do local list = {{}}; local function tidy() note(me, #list) list = {{}} end sk.defer(tidy); "
    "list[1] = {n}; nap(); tidy(); list[#list + 1] = anyone() end",
    "do local function bump() {v} = {v} + 1; return nap(1) end note(me, {v} + bump()) end",
    "anyone():order('{o}', {n}, {{ priority = 15 }})", "me:order('{o}', me.word, {{ priority = 5 }}) nap()",
    "anyone():order('{o}', {a}, {{ replace = true }})",
    "do local ticket = anyone():order('{o}', 3); nap(); note(me, ticket.status == 'running', ticket == nap(ticket)); "
    "if {t} then ticket:cancel() end; nap(); note(me, ticket.status == 'cancelled') end",
    "do local all, way = {{}}, {{ {v}, 2 }}; for u in Unit:near(me, 3) do all[#all + 1] = u:order('route', way) end; "
    "way[3] = {n}; note(me, sk.await(all, 4), way[1]) end",
    "if math.random() < 0.1 then anyone():die() end", "if math.random() < 0.05 then me:die(); note(me, me:alive()) end",
    "if Unit:count() < 40 then Unit:spawn {{ pos = field:random_point(), sum = {v} }} end",
    "if Unit:count() < 40 then Unit:spawn(1, function(new) new.sum = math.random(5) + 1 / #({v} > 3 and ROUTE or nil); "
    "new.pos = me.pos end) end",
    "do local row = me.grid[2]; nap(); row[1] = row[1] + 1 end",
    "do local foe = anyone(); nap(); note(me, foe.sum) end",
    "do local word, stats = me.word, STATS[me.role]; nap(); note(me, word == me.word, stats.pace) end",
    "do local was, then_mood = count, mood; nap(); note(me, was - count, then_mood) end",
    "do local one, map = {{ n = {v} }}, {{}}; map[one], map[me] = 2, one; nap(); map[me].n = 9; "
    "note(me, map[one], one.n) end",
    "do local node = {{}}; for i = 1, 3 do node = {{ next = node, n = i }}; nap() end; note(me, node.next.n) end",
    "if {v} % 7 == 3 then error('at ' .. {v}) end", "me.boss = {t} and Squad:get(1) ~= me and Squad:get(1) or nil",
    "anyone().flag = true", "sk.claim(anyone(), 'boss')", "me.pos = me.pos + sk.vec2({v} % 2, 1)",
    "do local list = {{ {v} }}; table.insert(list, {n}); nap(); note(me, table.remove(list, 1), #list) end",
    "do local list = {{}}; for i = 1, 3 do list[i] = math.random(9) end; nap(); table.sort(list); "
    "note(me, list[1], nap(list)[3]) end",
    "do local any = {t} and me.pos or {t} and me or {t} and 'word' or nil; nap(); note(me, any == me, any) end",
    "do local any = {{}}; for i = 1, 2 do any[i] = anyone():order('{o}', i) end; any[3] = anyone(); "
    "note(me, sk.wait_any(any, 2), any[1].status == 'done') end",
    "do local ticket = anyone():order('{o}', {v}); sk.defer(function() ticket:cancel() end); sk.await(ticket, 2) end",
    "do local n = {v}; sk.defer(function() n = n + 1; sk.defer(function() note(me, n) end) end); n = {n} end",
    "for i = 1, 2 do sk.defer(function() note(me, i, {v}) end); nap() end",
    "sk.defer(function() anyone():order('{o}', 1); sk.add(g, 'sum', 2) end)",
    "sk.defer(function() if {v} % 3 == 0 then error('tidying') end; "
    "if math.random() < 0.1 then anyone():die() end end)",
    "do local first, second = {{ {v} }}, {{ 2, 3 }}; local one = {t} and first or second; nap(); one[1] = 7; "
    "note(me, first[1], second[1]) end",
    "do local seen = {{}}; seen[me.word], seen.low = {v}, 1; nap(); note(me, seen.low, seen[me.word]) end",
    "do local list = {{ 1, 2, 3 }}; list[{v} % 2 > 0 and 3 or 2] = nil; nap(); note(me, total(list)) end",
    "do local ring = {{ n = {v} }}; ring.next = {{ next = ring }}; nap(); note(me, ring.next.next.n) end",
    "do local ticket = Squad:random():order('{s}', {v}, {{ priority = 'player' }}); note(me, sk.await(ticket, 1)) end",
    "do local all = {{ anyone():order('{o}', 1), {{ {v} }} }}; anyone():order('watch', all); "
    "nap(); all[2] = {{ 1 }} end",
    "if {v} % 4 == 1 then return false end", "if me.boss then note(me, sk.wait_until(me.boss, 'flag', 2)) end",
]
ON_LUAJIT = "note(me, pcall(nap, {n}))"
LOOPS = [
    "for {x} = {n} % 2, {n} % 3 + 1 do", "for {x} = 1, 0, -0.5 do", "for {x} in slowly(2) do",
    "for _, {x} in ipairs({{ {v}, 5 }}) do", "for _, {x} in ipairs(ROUTE) do", "for _, {x} in ipairs(me.trail) do",
    "for _, {x} in ipairs(me.grid[1]) do", "for _, {x} in pairs({{ a = 1, [anyone()] = {v} }}) do",
    "for _, {x} in pairs({{ b = 1, a = {v} }}) do", "for _, _, {x} in Unit:k_nearest(sk.vec2(1, 1), 2) do",
    "for _, at in Unit:near(me, 2, function(o) return o.id % 2 == 0 end) do local {x} = at.x",
    "for unit in Unit:all() do local {x} = unit.id", "for unit in Squad:get(1):members() do local {x} = unit.id",
]
WATCH = "function(me, all) note(me, sk.await(all[1], 3), all[1].status == 'done'); nap(); note(me, all[2][1]) end"
ARGUMENTS = ["nil", "true", "me", "me.pos", "'high'", "ROUTE", "STATS[me.role]"]


class Writer(random_minds.Writer):
    templates = {"n": NUMBERS, "t": TESTS, "l": LISTS}
    statements, loops = STATEMENTS, LOOPS
    has_goto = False

    def part(self, sort, scope, depth):
        if sort == "o":
            return f"o{self.random.randint(1, ORDERS_OF_UNITS)}"
        if sort == "s":
            return f"o{self.random.randint(ORDERS_OF_UNITS + 1, ORDERS)}"
        if sort == "a":
            return self.random.choice(ARGUMENTS)
        return super().part(sort, scope, depth)

    def handler(self, number, head, depth):
        head += f" sk.add(g, 'starts{number}', 1)"
        if self.random.random() < 0.03:
            head += self.fill(" " + ON_LUAJIT, ["1"], 0)
        return self.function(head, depth)


def world(crowd):
    numbers = range(1, HANDLERS + 1)
    blanks = {"CROWD": crowd, "ORDERS_OF_UNITS": ORDERS_OF_UNITS, "ORDERS": ORDERS,
              "COUNTERS": ", ".join(f"starts{number} = 0" for number in numbers),
              "STARTED": " + ".join(f"math.min(g.starts{number}, 1)" for number in numbers)}
    return re.sub("|".join(blanks), lambda blank: str(blanks[blank[0]]), WORLD)


def model(seed):
    writer = Writer(seed)
    manner = {kind: f"on_error = 'fail', at_once = {str(seed % period == 0).lower()}"
              for kind, period in (("unit", 2), ("squad", 3))}
    change = "if way ~= ROUTE then way[1] = way[1] + 1 end" if seed % 7 < 2 else ""
    route = f"function(me, way) for _, stop in ipairs(way) do note(me, stop); sk.wait(1) end {change} end"
    orders = [writer.handler(number, f"o{number} = function(me, a)", 1) + "," for number in range(1, ORDERS + 1)]
    return world(30 if seed % 5 == 0 else 16) + "\n".join([
        writer.handler(ORDERS + 1, "local function think(me, a, ...)", 2),
        writer.handler(ORDERS + 2, "local function lead(me, a)", 1),
        f"Unit:mind {{ idle = think, max_orders = 3, {manner['unit']}, orders = {{",
        *orders[:ORDERS_OF_UNITS], f"route = {route},", f"watch = {WATCH} }} }}",
        f"Squad:mind {{ idle = lead, {manner['squad']}, orders = {{", *orders[ORDERS_OF_UNITS:], "} }\n"])
