"""Bad input: the same file, line, cause, tick and agent, compiled or not."""

import pytest
from runs import COMPILED, INTERPRETED, TRACED, Way

WORLD = """
    local A = sk.kind("a", { pos = torus, vel = "vec2", n = "i32", u = "u8", q = "q16", f = "f32", on = false,
                             mood = sk.enum { "idle", "flee" }, pal = sk.ref "a", list = sk.array("f64", 3) })
    local B, g, kept, count = sk.kind("b", { n = 0 }), sk.globals { n = 0 }, { words = { "nap" } }, 0
    sk.setup(function() A:spawn(300, function(me) me.pos = torus:random_point() end) kept.dead = B:spawn {} end)
    sk.setup(function() kept.dead:die() B:spawn {} end)
    local function again(n) return again(n + 1) + 1 end
"""


def failing(mistake, options=""):
    """Every ninth agent from 41 on fails in tick 2. The search for a neighbour puts rows out of the order of ids."""
    return WORLD + f"""
        sk.module "go" {{ each = A, {options} run = function(me)
          for _ in A:near(me, 0.1) do me.on = true end
          if sk.tick() == 2 and me.id > 40 and me.id % 9 == 5 then
            {mistake} -- here
          end
        end }}"""


@pytest.mark.parametrize("mistake, words", [
    ("me.pos = me.vel / 0", "NaN"),
    ("me.n = me.id / 2", "20.5 does not fit in field 'n'"),
    ("me.u = me.id * 10", "410 does not fit"),
    ("me.q = me.id * 1000", "41000 does not fit"),
    ("me.f = 1e39", "does not fit"),
    ("me.on = 1", "true or false"),
    ("me.vel = 1", "a vec2"),
    ("me.mood = kept.words[1]", '"nap" does not fit in field \'mood\''),
    ("me.pal = B:get(2)", "an agent of kind 'a'"),
    ("me.list[me.id] = 1", "index 41 is outside"),
    ("me.n = me.list[0]", "index 0 is outside"),
    ("me.n = me.pal.n", "field 'pal' (a nil value)"),
    ("me.pal:die()", "field 'pal' (a nil value)"),
    ("me.n = kept.dead.n", "b/1 is dead"),
    ("for _ in A:near(me, -me.id) do end", "negative or NaN, but this is -41"),
    ("A:nearest(me.vel / 0, 1)", "NaN"),
    ("A:spawn { n = 1 }", "needs its position"),
    ("A:spawn(1e9)", "the limit is 100000000"),
    ("A:spawn(-1)", "whole and not negative"),
    ('sk.add(me, "n", 0.5)', "0.5 does not fit"),
    ('sk.add(me.pal, "n", 1)', "needs an agent, not nil"),
    ("math.random(0)", "no whole number"),
    ("me.n = undefined + 1", "global 'undefined' (a nil value)"),
    ("me.n = (me.pal or kept.nobody).n", "field 'nobody' (a nil value)"),
    ("me.n = (me.id > 0 and undefined) + 1", "arithmetic on a nil value"),
    ("me.n = (me.id < 0 and 1 or undefined) + 1", "global 'undefined' (a nil value)"),
    ("me.n = (me.on and math.abs or math.floor)(me.pal)", "bad argument #1 to 'floor'"),
    ("me.n = (math.abs)(me.pal)", "bad argument #1 to 'abs'"),
    ("local key = 'abs' me.n = math[key](me.pal)", "bad argument #1 to '?'"),
    ("me.n = (function() return math.abs end)()(me.pal)", "bad argument #1 to '?'"),
    ('error("no " .. me.id .. " " .. me.mood)', "no 41 idle"),
    ('error("" .. me.id - 43.42462158203125)', "-2.4246215820313"),
    ('error(me.id + 99999999999963.9 .. " " .. me.id / 0 .. " " .. me.id * 0)', "1e+14 inf 0"),
    ('assert(me.id < 0, "not so")', "not so"),
    ("return me.vel:limit(nil)", "must be a number"),
])
@pytest.mark.parametrize("turns", ["", "turns = 'id',"])
def test_a_fault_names_its_place_tick_and_lowest_agent(refused, mistake, words, turns):
    fault = refused(failing(mistake, turns + "compiled = true,"), words, ticks=3, ways=[Way(threads=3)])
    assert (fault["rule"], fault["tick"], fault["agent"]) == ("module 'go'", 2, "a/41")


@pytest.mark.parametrize("mistake, words", [
    ("me.vle = me.vel", "no field 'vle'; did you mean 'vel'"),
    ("me.n = me.mod", "did you mean 'mood'"),
    ("A:spawn { pso = me.pos }", "did you mean 'pos'"),
    ("A:neer(me, 1)", "did you mean 'near'"),
    ("me.vel:lenght()", "did you mean 'length'"),
    ("me.id = 1", "cannot change"),
    ("A:get(1).n = 1", "assigns to another agent"),
    ("g.n = 1", "assigns to a global"),
    ("count = count + 1", "captured variable 'count'"),
    ("total = 1", "global variable 'total'"),
    ("kept.n = 1", "captured table"),
    ("local words = kept.words words[me.id] = 1", "captured table"),
    ("table.insert(kept, 1)", "captured table"),
    ("A:count(function(a) me.n = 1 end)", "may not change anything"),
    ("A:sum(function() return math.random() end)", "may not draw"),
    ("math.randomseed(1)", "--seed"),
])
@pytest.mark.parametrize("opaque", ["", "pcall(type, 1) "])
def test_what_the_language_forbids_is_refused(refused, mistake, words, opaque):
    refused(failing(opaque + mistake), words, ticks=3)


@pytest.mark.parametrize("change", ["g.n = 1", 'sk.add(g, "n", 1)', "B:spawn {}", "A:get(1):die()"])
def test_a_metric_may_not_write(refused, change):
    refused(WORLD + f'sk.metric("m", function() {change} end) -- here', "a metric may not change anything")


@pytest.mark.parametrize("code, words", [
    ("me.n = me.pal.n\n + -- here\n 1", "field 'pal'"),
    ("me.pal.pos\n :limit(1) -- here", "field 'pal'"),
    ("math.max(1, me.pal.n\n) -- here", "field 'pal'"),
    ("A:spawn { -- here\n pos = me.pos,\n n = 0.5,\n }", "0.5 does not fit"),
    ("local sine = math.sin\n local function f(x)\n return sine(x) -- here\n end\n f(me.pal)", "'sin'"),
    ("local pal = me.pal\n error('no ' .. pal) -- here", "concatenate local 'pal'"),
])
def test_a_fault_has_one_line_however_the_code_is_laid_out(refused, code, words):
    refused(WORLD + f"each(A, function(me)\n{code}\nend)", words)


def test_a_syntax_error(refused):
    refused("\n\nlocal x = = 1 -- here", "syntax error")


def test_runaway_recursion(agree):
    fault = agree(failing("me.n = again(1)"), ticks=3, ways=[TRACED, COMPILED])["fault"]
    assert "recursion" in fault["cause"] and (fault["line"], fault["agent"]) == (7, "a/41")


@pytest.mark.parametrize("loop", [
    "while true do end", "repeat me.n = 1 - me.n until me.n > 1", "for _ = 1, math.huge do end",
    "while true do pcall(function() while true do end end) end", "local function f() return f() end f()",
    "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
    "while true do xpcall(function() while true do end end, function() while true do end end) end"])
def test_an_endless_loop_times_out(runner, loop):
    model = f"""local sk = require "skein"
        local A = sk.kind("a", {{ n = 0 }})
        sk.setup(function() A:spawn(20) end)
        sk.module "spin" {{ each = A, run = function(me) for _ = 1, me.id % 7 do end
          if me.id >= 11 then {loop} end
        end }}"""
    for way in TRACED, COMPILED:
        fault = runner.run(model, way, timeout=0.3)["fault"]
        assert "timeout" in fault["cause"] and (fault["line"], fault["tick"]) == (5, 1)
        assert fault["agent"] in ([f"a/{stuck}" for stuck in range(11, 21)] if way.gpu else ["a/11"])


def test_until_stable_that_never_settles(refused):
    fault = refused("""
        local A = sk.kind("a", { on = false })
        sk.setup(function() A:spawn(3) end)
        local function flip(me) me.on = me.id > 1 and not me.on end
        sk.module "flip" { each = A, passes = "until_stable", run = flip } -- here
    """, "not stable after 100000 passes: a.on")
    assert (fault["tick"], fault["agent"]) == (1, "a/2")


@pytest.mark.parametrize("deed, words", [('sk.add(me, "n", 1)', "too many effects"), ("A:spawn {}", "too many births")])
def test_effects_or_births_without_end(runner, deed, words):
    model = f"""local sk = require "skein"
        local A = sk.kind("a", {{ n = 0 }})
        sk.setup(function() A:spawn(9) end)
        sk.module "flood" {{ each = A, run = function(me) while me.id > 2 do {deed} end end }}"""
    for way in TRACED, COMPILED:
        fault = runner.run(model, way)["fault"]
        assert words in fault["cause"] and (fault["line"], fault["tick"], fault["agent"]) == (4, 1, "a/3")


def test_more_agents_than_memory_holds(refused):
    refused("""
        local A = sk.kind("a", { list = sk.array("vec3", 4096) })
        sk.setup(function() A:spawn(9e7) end) -- here""", "not enough memory")


def test_a_fault_in_another_file_names_that_file(runner):
    model = """local sk, help = require "skein", require "lib.help"
        sk.module "m" { compiled = true, run = function() help.check(sk.tick()) end }"""
    files = {"lib/help.lua": "return { check = function(tick)\n  assert(tick < 2, 'late')\nend }"}
    for way in INTERPRETED, COMPILED:
        fault = runner.run(model, way, files=files)["fault"]
        assert (fault["file"], fault["line"], fault["cause"], fault["tick"]) == ("lib/help.lua", 2, "late", 2)
