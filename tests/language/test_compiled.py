"""What is compiled, what is not, and the corners of Lua on which LuaJIT and machine code could part."""

import os

import pytest
from runs import COMPILED, TRACED, Way

AGENTS = """
    local A = sk.kind("a", { x = 0, y = 0, class = sk.enum { "foot", "horse" }, pal = sk.ref "a", name = "string" })
    local STATS, WEIGHTS = { foot = { speed = 1 }, horse = { speed = 3 } }, { 2, 4, 8 }
    local p, kept = sk.params { size = 5, mode = "fast" }, {}
    sk.setup(function() A:spawn(70, function(me, i) me.x, me.class = i, i % 2 == 0 and "foot" or "horse" end) end)
"""

# Each is the body of a module that must compile, and in which me.x is me.id.
COMPILED_CODE = {
    "nested loops with break and return": """
        local function first_factor(n)
          for i = 2, n do
            local j = 1
            repeat j = j + 1 if i * j == n then return i, j end until i * j > n
            if i * i > n then break end
          end
        end
        local i, j = first_factor(me.x)
        assert((i == nil) == (j == nil) and (not i or i * j == me.x) and (me.x % 2 == 1 or me.x == 2 or i == 2))""",
    "a name holds one type, then another": """
        local v = me.x > 9 and vec2(me.x, 0) or me.x > 3 and me.x
        if type(v) == "table" then v = v.x elseif not v then v = me.id end
        assert(v == me.x)""",
    "pairs passes over keys that are added or cleared meanwhile": """
        local named, turns = { a = 1, b = me.x > 9 or nil, c = 1 }, 0
        for _ in pairs(named) do named.b, named.c, turns = true, nil, turns + 1 end
        assert(turns == (me.x > 9 and 2 or 1))
        local map, seen = {}, 0
        for _ = 1, me.x do
          for _ in pairs(map) do map[0], seen = 1, seen + 1 end
          map[true] = 1
        end
        assert(seen == math.max(2 * me.x - 3, 0))""",
    "captured tables": """
        local sum = 0
        for i, weight in ipairs(WEIGHTS) do sum = sum + i * weight end
        assert(sum == 34 and STATS[me.class].speed == me.x % 2 * 2 + 1)
        assert(WEIGHTS[me.x] == (me.x < 4 and 2 ^ me.x or nil))
        assert(p.mode == "fast" and #WEIGHTS == 3)""",
    "a local array": """
        local counts = { 0, 0, 0 }
        for i = 1, me.x do counts[i % 3 + 1] = counts[i % 3 + 1] + 1 end
        assert(counts[1] + counts[2] + counts[3] == me.x and counts[4] == nil and #counts == 3)""",
    "a local array filled by a loop": """
        local squares = {}
        for i = 1, 8 do squares[i] = i * i end
        for i = 1, p.size do squares[#squares + 1] = 0 end
        assert(squares[me.x % 8 + 1] == (me.x % 8 + 1) ^ 2 and #squares == 13)""",
    "arrays of vectors and of arrays": """
        local ways, grid = { vec2(1, 0), vec2(0, 1) }, { { 1, 2 }, { 3, 4 } }
        grid[me.x % 2 + 1][1] = 9
        assert(ways[me.x % 2 + 1].y == me.x % 2 and grid[1][1] + grid[2][1] == 12 - me.x % 2 * 2)""",
    "the best so far": """
        local best, score
        for other in A:all() do
          if other.x <= me.x and (not best or other.x > score) then best, score = other, other.x end
        end
        assert(best == me)""",
    "a local table keyed by an enum": """
        local votes = { foot = 0, horse = 0 }
        for other in A:all() do votes[other.class] = votes[other.class] + 1 end
        assert(votes[me.class] == 35)""",
    "a field picked by an enum, which need not name one": """
        local name = me.x > 9 and "x" or me.x > 0 and "y" or me.class
        sk.add(me, name, me[name])""",
    "whether a loop made a function or a table": """
        local f, t
        for i = 1, me.x do f, t = i % 2 == 0 and function() end or nil, i % 3 == 0 and {} end
        assert((f == nil) == (me.x % 2 == 1) and (not t) == (me.x % 3 > 0))""",
    "loops twenty deep": "for i = 1, 1 + me.x * 0 do me.y = me.y + i " * 20 + "end " * 20 + "assert(me.y == 20)",
    "math": """
        assert(math.floor(-me.x / 100) == -1 and math.ceil(me.x / 100) == 1 and math.fmod(-me.x, 100) == -me.x)
        assert(-me.x % 100 == 100 - me.x and near(math.log(math.exp(me.x)), me.x) and math.max(1, me.x, 0) == me.x)
        assert(near(math.atan2(math.sin(me.x), math.cos(me.x)) % (2 * math.pi), me.x % (2 * math.pi)))
        assert(math.ldexp(math.frexp(me.x)) == me.x and select(2, math.modf(me.x + 0.25)) == 0.25)
        assert(math.frexp(me.x * 0) == 0 and select(2, math.frexp(5e-324 * me.x ^ 0)) == -1073)
        assert(math.ldexp(0.5, 1024) == 2 ^ 1023 and math.log(2 ^ me.x, 2) == me.x and 10 ^ (me.x % 20) % 1 == 0)""",
    "bit": """
        assert(bit.bor(bit.lshift(me.x, 8), 1) == me.x * 256 + 1 and bit.bnot(me.x) == -me.x - 1)
        assert(bit.rshift(-me.x, 28) == 15 and bit.arshift(-me.x, 28) == -1)
        assert(bit.ror(bit.rol(me.x, 30), 30) == me.x)""",
    "an operand that a later one changes": """
        local n, list = me.x, { 1 }
        local function bump() n, list = n + 1, { 2 } return 1 end
        me.y = n + bump() + (n < bump() + me.x + 1 and 1 or 0) + list[bump()] + (n) * bump() + n ^ bump()""",
    "a vector equals itself": """
        local v = vec2(0 / 0, me.x)
        me.y = (v == v and 1 or 0) + (v == v * 1 and 2 or 0)""",
    "a NaN has no bits to show": """
        for _, nan in ipairs { math.sin(me.x / 0), math.asin(me.x + 1), (-me.x) ^ 0.3, -(me.x * 0 / 0) } do
          assert(type(nan) == "number" and nan ~= nan)
          me.y = me.y + bit.tobit(nan)
          for _ = 1, 2, nan do me.y = me.y + 1 end
          for _ = 2, 1, nan do me.y = me.y + 1 end
        end
        me.x = (-me.x) ^ 0.3""",
    "minus zero": """
        assert(1 / math.ceil(-me.x / 100) < 0 and 1 / math.modf(-me.x / 100) < 0)
        for i = -0.0 * me.x, 0 do me.y = 1 / i end
        me.x = 1 / math.min(0, -0.0 * me.x) + 1 / math.max(-0.0 * me.x, 0) + 1 / (-me.x % 1)""",
    "a value that may be nil or a name, where a number is needed": """
        local n = me.x > 0 and me.x or me.x == 0 and me.class or nil
        assert(math.max(n, 0) == me.x and math.sin(n) == math.sin(me.x) and n + 1 > 1 and tonumber(me.class) == nil)""",
}


@pytest.mark.parametrize("name", COMPILED_CODE)
def test_compiles_to_the_same_bits(holds, name):
    holds(AGENTS + "each(A, function(me) %s end)" % COMPILED_CODE[name] + """
        each(A, function(me) assert(type(me.x) == "number" and type(me.y) == "number") end, { compiled = false })
    """, ways=[TRACED, COMPILED, Way(lanes=2)])


@pytest.mark.parametrize("code", [
    'me.name = "a" .. me.id', "me.y = #tostring(me)", "me.y = select(2, pcall(math.abs, -me.x))",
    "local function some() if me.x > 3 then return 1, 2 end end me.y = select('#', some()) + bit.bor(4, some())",
    "me.y = coroutine.wrap(function() coroutine.yield(math.random()) end)()"])
def test_anything_else_runs_with_one_warning(agree, refused, code):
    module = AGENTS + 'sk.module "m" { each = A, OPTIONS run = function(me)\n' + code + " -- here\nend }"
    found = agree(module.replace("OPTIONS", ""), ticks=3)
    assert found["fault"] is None and found["ticks"][0] != found["ticks"][1] and found["compiled"] == {"m": False}
    assert [warning.split(": ")[0] for warning in found["warnings"]] == ["model.lua:7"]
    assert agree(module.replace("OPTIONS", "compiled = false,"))["warnings"] == []
    refused(module.replace("OPTIONS", "compiled = true,"), "cannot be compiled")


@pytest.mark.parametrize("function", [
    "local function f(n) return n < 2 and 1 or n * f(n - 1) end",
    pytest.param("local function f(n) " + "if n > 0 then " * 90 + "return f(n - 1) + 1" + " end" * 90 + " return 0 end",
                 id="deeply nested",
                 marks=pytest.mark.skipif("address" in os.environ.get("SKEIN_SANITIZE", ""),
                                          reason="its larger frames meet the compiler's limit on the stack first"))])
def test_only_those_who_recurse_deeply_are_handed_over(agree, function):
    found = agree(AGENTS + function + ' sk.module "m" { each = A, run = function(me) me.y = f(me.x) end }')
    assert found["fault"] is None and found["compiled"] == {"m": True}
    assert ["ran partly uncompiled: it calls itself" in warning for warning in found["warnings"]] == [True]


@pytest.mark.skipif(os.environ.get("SKEIN_SANITIZE") == "thread", reason="it would need 12 GB, for one thread")
def test_what_would_take_minutes_to_compile_is_not_compiled(agree):
    found = agree(AGENTS + """
        local function tree(me, depth)
          if depth == 0 then return sk.add(me, "y", 1) end
          if math.random() < 0.5 then tree(me, depth - 1) else tree(me, depth - 1) end
        end
        sk.module "m" { each = A, run = function(me) tree(me, 11) end }""")
    assert found["fault"] is None and "too large" in found["warnings"][0]


def test_a_local_array_in_a_turn_that_has_changed_the_world(holds):
    holds(AGENTS + """
        each(A, function(me)
          me.y = me.x % 3
          local counts = { 0, 0, 0 }
          for other in A:all() do counts[other.y + 1] = counts[other.y + 1] + 1 end
          assert(counts[2] == math.ceil(me.x / 3))
        end, { turns = "id" })""")


def test_a_store_past_a_local_array_gives_the_same(agree):
    found = agree(AGENTS + """
        each(A, function(me)
          local t = { 1, 2 }
          sk.add(A:get(1), "y", 1)
          me.x = me.x + 1
          t[me.id % 40 == 0 and 3 or 1] = 5
          me.y = (t[3] or 0) + t[1]
        end)
        once(function() assert(A:get(1).y == 75 and A:get(40).y == 6 and A:sum("x") == 36 * 71 - 1) end)""")
    assert found["fault"] is None and found["warnings"] == []


def test_captured_values_are_read_again_when_a_module_starts(holds):
    holds(AGENTS + """
        local gain, rule = 0, nil
        once(function()
          local tick = sk.tick()
          gain, WEIGHTS[#WEIGHTS + 1], STATS.foot = tick, tick, { speed = tick > 2 and vec2(tick, 0) or tick }
          rule, kept.who = tick % 2 == 0 and math.abs or math.floor, A:get(tick)
        end, { compiled = false })
        each(A, function(me)
          local tick, speed = sk.tick(), STATS.foot.speed
          assert(gain == tick and WEIGHTS[#WEIGHTS] == tick and (tick > 2 and speed.x or speed) == tick)
          assert(rule(-0.5) == (tick % 2 == 0 and 0.5 or -1))
          assert(kept.who.id == tick and (kept.who == me) == (me.x == tick))
        end)""", ticks=4)


def test_functions_on_one_line_are_told_apart(holds):
    holds("""
        local a, b = function() return 1 end, function() return 2 end
        local c, d = function() return 3 end, function(_, ...) return 4 end
        once(function() assert(a() == 1 and b() == 2 and c() == 3 and d() == 4) end)""")


def test_a_model_lacks_what_would_differ_between_runs(holds):
    holds("""
        assert(not (io or os or debug or ffi or jit or collectgarbage or string.dump or dofile or loadfile or newproxy))
        fails("weak tables", setmetatable, {}, { __mode = "k" })
        for _, name in ipairs { "ffi", "jit", "os", "io", "skein.native", "skein.private.world.rows" } do
          fails("cannot require", require, name)
        end
        assert(not loadstring("\\27LJ") and loadstring("return os")() == nil and loadstring("return 2 ^ 3")() == 8)
        assert(tostring({}) == tostring({}) and ("%s"):format(print) == "function")""")


@pytest.mark.parametrize("start, end", [("\ufeff", "\n"), ("", "\r\n"), ("\ufeff", "\r\n"), ("", "\r"),
                                        ("#!/usr/bin/env skein", "\n")])
def test_byte_order_marks_and_line_ends(runner, start, end):
    lines = [start, 'local sk = require "skein" -- a comment', "local text = [[", "a", "]]", 'local n = require "n"',
             'sk.module "m" { compiled = true, run = function()', "error(#text + n .. ' long')", "end }"]
    for way in TRACED, COMPILED:
        fault = runner.run(end.join(lines), way, files={"n.lua": start + end + "return 1" + end})["fault"]
        assert (fault["line"], fault["cause"]) == (8, "3 long")


@pytest.mark.parametrize("table", ["{ [-0] = 1 }", "{} t[-#t] = 1", "{} t[-(me.id - 1)] = 1"])
def test_a_key_of_minus_zero_is_zero(holds, table):
    holds(f"""
        local A = sk.kind("a", {{}})
        sk.setup(function() A:spawn(1) end)
        each(A, function(me) local t = {table} for key in pairs(t) do assert(1 / key > 0) end end)""")


@pytest.mark.parametrize("name", """
    type tonumber select error assert ipairs pairs unpack math.floor math.max math.log bit.band bit.bnot bit.lshift
    table.insert table.remove table.sort sk.best sk.collect sk.shuffle sk.choice sk.add""".split())
def test_a_call_with_too_few_arguments_ends_as_it_does_in_lua(agree, name):
    for arguments in "", "nothing()", "{ 2, 1 }", "{ 2, 1 }, nothing()", "1, nothing()":
        agree(f"""
            local function nothing() end
            sk.module "m" {{ run = function() {name}({arguments}) end }}""")


@pytest.mark.parametrize("name", ["type", "tonumber", "assert", "math.floor"])
def test_a_result_that_some_agents_lack_is_no_argument(refused, name):
    assert refused(f"""
        local A = sk.kind("a", {{}})
        sk.setup(function() A:spawn(9) end)
        local function if_early(me) if me.id < 7 then return 1.5 end end
        each(A, function(me) {name}(if_early(me)) end) -- here""", "bad argument #1")["agent"] == "a/7"
