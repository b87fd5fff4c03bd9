"""Random models whose minds pause in every sort of place, and keep every sort of thing meanwhile.

All that a mind works out is stirred into a field, so that the hash shows whether it went on as it would have.
"""

import random
import re

WORLD = """local sk = require "skein"
local g = sk.globals { sum = 0 }
local field = sk.space { size = { 8, 8 }, edges = "wrap" }
local Unit = sk.kind("unit", { pos = field, sum = 0, flag = false, foe = sk.ref "unit", boss = sk.leader "squad",
  trail = sk.list("f64", 4, { full = "drop oldest" }), grid = sk.array(sk.array("f64", 2), 2), word = "string" })
local Squad = sk.kind("squad", { sum = 0, flag = false })
local count, shared, seen, kept = 0, { 1, 2, 3, inner = { n = 0 }, rows = { {} } }, {}, {}
local function number(value)
  local sort = type(value)
  if sort == "number" then return value == value and value % 1009 == value % 1009 and value % 1009 or 7 end
  if sort == "string" then return #value + (value:byte(-1) or 0) end
  return value and 3 or value == false and 2 or 1
end
local function note(...)
  for i = 1, select("#", ...) do g.sum = (g.sum * 31 + number((select(i, ...))) + i) % 1000003 end
  return g.sum % 13
end
local function nap(value) sk.wait(1); return value end
local function naps(...) sk.wait(math.random(2)); return ... end
local function total(list)
  local sum = 0
  for key, value in pairs(list) do sum = sum + number(key) * number(value) end
  return sum
end
local Box = {}
Box.__index = Box
function Box.__call(box, n) return nap(box.n + number(n)) end
function Box:add(n) self.n = nap(self.n % 50) + number(n); return self end
function Box:get() return self.n end
local box = setmetatable({ n = 1 }, Box)
local function slowly(n)
  local i = 0
  return function() i = i + 1; if nap(i) <= n then return i, i * 2 end end
end
local function stream(n)
  return coroutine.wrap(function() for i = 1, n do sk.wait(i % 2); coroutine.yield(i, count) end end)
end
local function deep(n) if n == 0 then return nap(1) end; return n + deep(n - 1) end
local function anyone() return Unit:random() or Unit:spawn { pos = field:random_point() } end
sk.setup(function()
  local squad = Squad:spawn()
  Unit:spawn(4, function(me) me.pos, me.boss = field:random_point(), squad end)
end)
sk.module "drift" { each = Unit, run = function(me)
  me.pos, me.flag = me.pos + field:random_direction(), math.random() < 0.3
  me.foe = math.random() < 0.3 and Unit:nearest(me) or nil
  me.sum = me.sum + shared[1] + count
  if math.random() < 0.01 then me:die() end
end }
"""

NUMBERS = [
    "{n} + {n}", "{n} - {n}", "({n} * {n}) % 17", "({n} % 5) ^ ({n} % 3)", "-({n})", "({n})", "(2 * 3) + {n}",
    "(1 and {v}) + {n}", "{v} + {n}", "{v} * {n} % 7", "-0 + {n}", "({t} and {n} or {n})", "(nil or {n})",
    "#({n} .. 'x' .. {n})", "#{l}", "total({l})", "number(({l})[{n} % 3 + 1])", "number(shared[{n} % 3 + 1])",
    "nap({n})", "nap({n})", "nap({n})", "(naps({n}, {n}))", "note({n}, {n})", "note({n}, naps({n}, nil, {n}))",
    "math.max({n}, {n})", "box:add({n}):add({n}):get()", "box({n})", "box:add({n}).n", "deep(2)",
    "select('#', naps({n}, nil))", "note(pcall(nap, {n}))", "note(pcall(function() return nap({n}) + nil end))",
    "note(xpcall(function() error('no ' .. nap({n})) end, function(e) return e .. '!' end))",
    "(function(...) return note(nap({n}), ...) end)({n}, nil, {n})", "sk.vec2({n}, {n}):length()",
    "(sk.vec2(1, 2) * {n}).y", "note(sk.wait_until(anyone(), 'flag', 2))", "note(sk.wait_while_alive(anyone(), 1))",
    "note(sk.wait_any({{ {{ anyone(), 'foe' }}, anyone(), anyone():order('rest') }}, 3))",
    "note(sk.await({{ anyone():order('rest', {n}), anyone():order('rest') }}, 2))", "note(nap '{w}')",
    "total(nap {{ {n} }})", "box:add {{ {n} }}.n",
]
TESTS = ["{n} < {n}", "{v} <= {n}", "3 > {n}", "'a' ~= {n}", "{n} == {n}", "not ({t})", "({t} and {t})", "({t} or {t})",
         "nap({t})", "nap({t}) and nap({t})"]
LISTS = ["{{ {n}, {n} }}", "{{ x = {n}, {n}, 4, y = 5, z = {n} }}",
         "{{ [{n} % 4 + 10] = {n}, [{n} % 4 + 20] = {n}, {n} }}",
         "{{ {n}, naps({n}, {n}) }}", "{{ [300] = {n}, {n} }}", "{{ x = 1, [anyone()] = {n}, y = {n} }}"]
STATEMENTS = [
    "note({n})", "note({n}) note({n})", "sk.wait(1) sk.wait(1)", "{v} = {n}", "{v}, {v} = {n}, {n}",
    "count = (count + {n}) % 11", "tally = number(tally) + {n}", "shared[{n} and 2] = {n} % 9",
    "shared.inner.n = {n}", "shared[300], shared.x = {n}, {n}", "nap(shared).inner.n = {n}",
    "shared.rows[{n} and 1 + 0].n = {n}", "note(shared.rows[1].n)", "seen[anyone()] = {n}",
    "note(seen[anyone()])", "note(shared.inner.n, shared.x, shared[2])", "me.sum = {n}", "note(next(seen))",
    "do local node = {{}}; local first = node; node.next, node = {n}, {{}}; note(first.next, node.next) end",
    "sk.defer(function() note({v}) end)", "kept.change = function() {v} = {v} + 1; return {v} end",
    "note(kept.change and kept.change())",
    "do local function bump() {v} = {v} + 1; return nap(1) end note({v} + bump()) end",
    "kept.stream = kept.stream or stream(50); note(pcall(kept.stream))",
    "anyone():order('work', {n}, {{ priority = 15 }})",
    "kept.ticket = anyone():order('rest', {{ {n} }})", "note(kept.ticket and kept.ticket.status)",
    "if kept.ticket then kept.ticket:cancel() end", "if math.random() < 0.1 then anyone():die() end",
    "if Unit:count() < 300 then Unit:spawn {{ pos = field:random_point(), word = 'w' .. {n} }} end",
    "anyone().flag = true",
    "do local unit = anyone(); local row = unit.grid[2]; nap(); note(pcall(function() row[1] = row[1] + 1 end)) end",
    "do local co = coroutine.create(function(a) return naps(coroutine.yield(nap(a))) end); nap(); "
    "note(coroutine.resume(co, {n})); nap(); note(coroutine.resume(co, {n}, 2)); nap(); note(coroutine.status(co)) end",
    "do local key = sk.vec2(1, {n}); local map = {{ [key] = {n}, [box] = 2 }}; nap(); "
    "note(map[key], map[box]) end",
    "note(load('return (...)(select(2,...)) + 1')(nap, {n}))", "sk.shuffle(shared)",
    "note(string.rep('ab', 20) .. {n})",
]
LOOPS = [
    "for {x} = {n} % 2, {n} % 3 + 1 do", "for {x} = 1, 0, -0.5 do", "for {x} in slowly(2) do",
    "for _, {x} in slowly({n} % 2 + 1) do",
    "for {x} in stream(3) do", "for _, {x} in ipairs({{ {n}, 5 }}) do",
    "for _, {x} in pairs({{ a = 1, [anyone()] = {n} }}) do",
    "for _, {x} in next, {{ 4, a = 1, b = 2 }} do", "for _, _, {x} in Unit:k_nearest(sk.vec2(1, 1), 2) do",
    "for _, _, {x} in Unit:near(sk.vec2(4, 4), 3, function(o) return o.id % 2 == 0 end) do",
    "for unit in Unit:all() do local {x} = unit.id", "for word in ('ab c def'):gmatch('%a+') do local {x} = #word",
    "for unit in Squad:get(1):members() do local {x} = unit.id",
]


class Writer:
    templates = {"n": NUMBERS, "t": TESTS, "l": LISTS}
    statements, loops = STATEMENTS, LOOPS
    has_goto = True

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = 0

    def fill(self, template, scope, depth):
        writer = self

        class Parts(dict):
            def __missing__(self, key):
                return writer.part(key, scope, depth - 1)
        return template.format_map(Parts())

    def part(self, sort, scope, depth):
        if sort == "w":
            return "word"
        if sort == "v":
            return self.random.choice(scope)
        if sort == "n" and (depth <= 0 or self.random.random() < 0.35):
            return self.random.choice([self.random.choice(scope), str(self.random.randrange(9)), "count", "nap(2)"])
        if sort == "t" and depth <= 0:
            return f"{self.random.choice(scope)} % 2 == 0"
        text = self.fill(self.random.choice(self.templates[sort]), scope, depth)
        return f"({text})" if sort == "n" and self.random.random() < 0.7 else text if sort != "n" else f"number({text})"

    def new_name(self, scope):
        self.names += 1
        return self.random.choice(scope) if self.random.random() < 0.15 else f"v{self.names}"

    def block(self, scope, depth, in_loop):
        scope, lines = list(scope), []
        for _ in range(self.random.randint(1, 3)):
            lines += self.statement(scope, depth, in_loop)
        ending = self.random.random()
        if in_loop and ending < 0.25:
            lines.append(self.fill("if {t} then break end", scope, 1))
        elif ending < 0.3:
            lines.append(self.fill("if {v} % 5 == 0 then return {n} end", scope, 1))
        return ["  " + line for line in lines]

    def statement(self, scope, depth, in_loop):
        def fill(template):
            return self.fill(template, scope, 2)

        def body(more=(), loops=in_loop):
            return self.block([*scope, *more], depth - 1, loops)

        choice, name = self.random.randrange(14 if depth > 0 else 7), self.new_name(scope)
        turns = f"turns{self.names}"
        if choice < 5:
            return [fill(self.random.choice(self.statements))]
        if choice < 7:
            line = fill(f"local _, {name} = {{n}}, {{n}}" if choice == 5 else f"local {name} = {{n}}")
            scope.append(name)
            return [line]
        if choice == 7:
            return [fill("if {t} then"), *body(), fill("elseif {t} then"), *body(), "else", *body(), "end"]
        if choice == 8:
            return [f"local {turns} = 0", fill(f"while {turns} < 2 and ({{t}} or true) do {turns} = {turns} + 1"),
                    *body(loops=True), "end"]
        if choice == 9:
            return [f"local {turns} = 0", f"repeat {turns} = {turns} + 1; local last = {turns} > 1", *body(loops=True),
                    fill("until {t} or last")]
        if choice == 10 and self.has_goto:
            return [f"do local {turns} = 0 ::again{turns}:: {turns} = {turns} + 1", *body(),
                    f"if {turns} < 2 then goto again{turns} end end"]
        if choice == 11 and self.has_goto:
            return [f"for {name} = 1, 2 do", self.fill(f"if {{t}} then goto next{turns} end", [*scope, name], 1),
                    *body([name], True), f"::next{turns}:: end"]
        return [fill(self.random.choice(self.loops).replace("{x}", name)), *body([name], True), "end"]

    def function(self, head, depth):
        lines = self.block(["a"], depth, False)
        # Several statements on a line, and one over several, are told apart in other ways.
        text = "\n".join(lines)
        if self.random.random() < 0.3:
            text = "".join(" " if letter == "\n" and self.random.random() < 0.7 else letter for letter in text)
        if self.random.random() < 0.3:
            text = re.sub(", ", lambda _: ",\n" if self.random.random() < 0.3 else ", ", text)
        return f"{head} a = number(a)\n{text}\nend"


def model(seed):
    writer = Writer(seed)
    crowd = "Unit:spawn(120," if seed % 5 == 0 else "Unit:spawn(4,"  # So many make LuaJIT trace their minds.
    return WORLD.replace("Unit:spawn(4,", crowd) + "\n".join([
        writer.function("local function work(me, a)", 2),
        writer.function("local function think(me, a, ...)", 2),
        writer.function("local function lead(me, a)", 2),
        "Unit:mind { idle = think, on_error = 'fail', max_orders = 3,",
        "  orders = { work = work, rest = function(me, a) sk.wait(2); return a ~= 1 end } }",
        "Squad:mind { idle = lead, on_error = 'fail' }\n"])
