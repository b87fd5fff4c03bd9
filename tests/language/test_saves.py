"""A run goes on to the bit from a rollback, a copy or a save, wherever its minds are paused and whatever they hold."""

from collections import Counter

import fuzz_saves
import pytest
from runs import DETOURS, INTERPRETED, TRACED, Way, first_difference

HEAD = """local sk = require "skein" local g = sk.globals { sum = 0 } local Unit = sk.kind("unit", { n = 0 }) \
local function note(n) g.sum = g.sum * 3 % 1000003 + n end local function nap(...) sk.wait(1) return ... end \
sk.setup(function() Unit:spawn(2) end) """


def with_idle(body, top=""):
    return f"{HEAD} {top} Unit:mind {{ idle = function(me, ...)\n{body}\nend }}"


@pytest.fixture
def goes_on(runner):
    """Every detour gives the unbroken run, in which something must happen. Gives that run."""
    def run(source, ticks=6, **options):
        expected = runner.run(source, INTERPRETED, ticks=ticks, states=True, **options)
        assert len({tick["hash"] for tick in expected["ticks"]}) > 1 or expected["fault"]
        for detour in DETOURS:
            found = runner.run(source, Way(compile=detour == "rollback", detour=detour), ticks=ticks, states=True,
                               **options)
            assert not first_difference(expected, found), detour
        return expected
    return run


@pytest.mark.parametrize("body", [
    "note(1) sk.wait(1) note(2) sk.wait(1) note(3)",
    "local function f() return nap(1) end; if f() and f() and f() then note(5) end",
    "local x = 1; local function bump() x = x + 1; return nap(10) end; note(x + bump() + x + bump())",
    "local x = 1; do local x = 2; local x = x + nap(1); nap(); note(x) end; nap(); note(x)",
    "local list = {}; for i = 1, 3 do list[i] = function() i = i + 1; return i end; nap(); note(list[1]() + i) end",
    "local n = 0; ::top:: local m = n + 1; n = nap(m); note(m); if n < 4 then goto top end",
    "for i = 0.1, 0.5, 0.1 do nap(); note(i) end",
    "local t = { 1, nil, 3, nil, 5 }; nap(); note(#t)",
    "local t = { a = 1, b = 2, c = 3 }; for k, v in next, t do t.bb = 9; nap(); note(v) end",
    "local t = {}; for u in Unit:all() do t[u] = u.id end; for u, id in pairs(t) do nap(); note(t[u] + id) end",
    "local env = { x = 1 }; local f = load('x = x + 1; return x', 'f', 't', env); nap(); note(f()); nap(); note(env.x)",
    "math.twice = function(x) return 2 * x end; Unit.extra = me.id; nap(); note(math.twice(Unit.extra))",
    "local s = ('x'):rep(100) .. me.id; local t = { [s] = 4 }; nap(); note(t[('x'):rep(100) .. me.id])",
    "local ok, why = pcall(function() nap(); local t; return t.x end); nap(); note(#why + why:byte(11))",
    "local ok, why = pcall(function() nap(); (function() error('up', 2) end)() end); note(#why + why:byte(11))",
    "local zero, nan = -0.0, 0 / 0; nap(); note(1 / zero < 0 and nan ~= nan and 1 or 2)",
    "require('late').count(); nap(); note(require('late').count())",
    "rows = rows or { { n = 0 } }; rows[me.id * 0 + 1].n = nap(rows[1].n + 1); nap(); note(rows[1].n)",
    "held = held or { a = { n = 0 } }; (function() return held end)().a.n = held.a.n + 1; nap(); note(held.a.n)",
    "local function one(_, i) nap() return not i and 1 or nil end; note(1) note(2) for i in one do note(i) end note(3)",
    "local null = sk.null; nap(); note(null == sk.null and 1 or 2)",
])
def test_a_mind_goes_on_as_it_would_have(goes_on, body):
    late = "local n = 0; return { count = function() n = n + 1; return n end }"
    assert goes_on(with_idle(body), files={"late.lua": late})["fault"] is None


@pytest.mark.parametrize("call", ["nap()", "sk.wait(1)", "(nil or nap)()", "math.nap()", "nap(me).id"])
def test_a_pause_is_not_taken_for_another_on_its_line_by_what_is_left_on_the_stack(goes_on, call):
    """The second of a pair has a mark. For some unit `n` is that number, and in the slot where the mark was."""
    lines = []
    for pair in ("do local a sk.wait(1) sk.wait(1) end", "do local a nap() nap() end"):
        for other in (f"same(0, n, {call})", f"same(same({call}))"):
            lines += [f"{pair} {other} note(2)", f"{other} note(3) {pair}"]
    body = f"local n, line = math.floor(me.id / {len(lines)}), me.id % {len(lines)}"
    body += "".join(f"\nwhile line == {number} do {line} end" for number, line in enumerate(lines))
    top = "\nlocal function same(...) return ... end math.nap = nap sk.setup(function() Unit:spawn(300) end)"
    assert goes_on(with_idle(body, top))["fault"] is None


def test_minds_that_luajit_has_traced_go_on_as_they_would_have(goes_on):
    top = """sk.setup(function() Unit:spawn(300) end)
      local function counter() local n = 0; while true do n = n + 1 + (coroutine.yield(n) or 0) end end"""
    body = """local count, spent = coroutine.wrap(counter), 0
      for i = 1, 50 do local dead = i * 2; if dead > 4 then spent = dead end; note(count(i) + nap(spent)) end"""
    assert goes_on(with_idle(body, top), ticks=12)["fault"] is None


def test_an_error_after_a_restore_has_its_own_line(goes_on):
    fault = goes_on(with_idle("for i = 1, 3 do\nnote(i)\nnap()\nif i == 3 then\nnote(me.missing)\nend\nend"))["fault"]
    assert (fault["file"], fault["line"], fault["tick"]) == ("model.lua", 6, 4)


def test_kernels_follow_what_a_restore_does_to_the_tables_that_they_have_captured(goes_on):
    top = """local weights, scale = {}, 1; for i = 1, 500 do weights[i] = i end
      sk.module "weigh" { each = Unit, compiled = true,
        run = function(me) me.n = weights[me.id + sk.tick()] * scale end }"""
    assert goes_on(with_idle("sk.shuffle(weights); scale = scale + 1", top))["fault"] is None


def test_a_kernel_sees_a_captured_list_that_has_been_shuffled(agree):
    agree("""local A = sk.kind("a", { n = 0 }); local list = {}; for i = 1, 500 do list[i] = i end
      sk.setup(function() A:spawn(50) end)
      once(function() sk.shuffle(list) end, { compiled = false })
      each(A, function(me) me.n = list[me.id] end)""", ticks=4)


def test_agents_are_keys_in_whichever_future_gave_them_their_slots(goes_on):
    body = """if me.id > 2 then return me:die() end
      local born = Unit:spawn(); seen[born] = born.id; nap(); note(seen[born])"""
    assert goes_on(with_idle(body, "local seen = {}"), ticks=10)["fault"] is None


@pytest.mark.parametrize("body, words", [
    ("local t = setmetatable({}, { __index = function() return nap(1) end })\nnote(t.x)", "inside a metamethod"),
    ("note(1)\nnote(sk.best({ 1, 2 }, function(n) nap(); return n end))", "a function that Skein has called"),
    ("note(1)\nlocal own = coroutine.running()\nnap() note(own and 1)", "coroutine.running"),
    ("note(1)\nlocal f = function(...) return function(...) end end\nnap() f()", "start on one line"),
])
def test_what_cannot_be_saved_is_refused_at_its_line(runner, body, words):
    source = with_idle(body)
    assert runner.run(source)["fault"] is None
    fault = runner.run(source, INTERPRETED, states=True)["fault"]
    assert "cannot be saved" in fault["cause"] and words in fault["cause"] and "/mind/stack" in fault["cause"]
    assert fault["line"] == 3


def test_garbage_that_could_not_be_saved_is_in_nobodys_way(goes_on):
    body = """local slow = setmetatable({}, { __index = function() coroutine.yield() end })
      held = coroutine.create(function() return slow.x end)
      nap(); note(1); coroutine.resume(held); held = nil"""
    assert goes_on(with_idle(f"if me.id == 1 then {body} end"))["fault"] is None


@pytest.mark.parametrize("body", [
    "local hidden = N; sk.wait(50); note(hidden)",
    "me:order('later'); me:order('later', N)",
    "sk.wait(N * 50)",
    "sk.defer(N == 1 and function() end or function() note(1) end); sk.wait(50)",
    "hidden = { inner = { [me] = N } }",
])
def test_the_state_hash_sees_what_the_world_does_not_show(runner, body):
    source = f"""{HEAD} local given; sk.setup(function() given = tonumber(sk.read_text "n.txt") end)
      Unit:mind {{ orders = {{ later = function() sk.wait(50) end }},
        idle = function(me) local N = given; given = nil; if N then {body} end end }}"""
    runs = [runner.run(source, ticks=1, states=True, files={"n.txt": n}) for n in "12"]
    first, second = (run["ticks"][1] for run in runs)
    assert first["hash"] == second["hash"] and first["state"] != second["state"]


@pytest.mark.parametrize("seed", range(1, 9))
def test_random_programs_go_on_as_they_would_have(runner, seed):
    tally = Counter()
    assert fuzz_saves.check(runner, seed, tally) is None
    assert tally["ticks"] > 0


MANY_NAMES = ", ".join(f"v{number}" for number in range(57))


@pytest.mark.parametrize("top, body, words", [
    ("", "local f, h = function(...) note(nap(...)) end, function(...) note(nap(2, ...)) end\nf(1) h()", "told apart"),
    ("", "local f, h = function(...) return 1 end, function(...) return 2 end\nnap() note(f() + h())", "on one line"),
    ("local function slowly(_, n) return nap(not n or nil) end",
     "for _ in slowly do note(1) end for _ in slowly do note(2) end", "told apart"),
    (f"local {MANY_NAMES} = 1 local function wide() repeat sk.wait(1) until sk.tick() > 1 "
     f"return {MANY_NAMES.replace(',', ' or')} end",
     "note(wide())", "Lua's limits"),
])
def test_a_mind_that_luajit_cannot_save_is_refused_where_it_could_be_compiled(runner, top, body, words):
    source = with_idle(body, top)
    expected = runner.run(source, INTERPRETED, states=True)
    assert "cannot be saved" in expected["fault"]["cause"] and words in expected["fault"]["cause"]
    found = runner.run(source, states=True)
    assert found["fault"] == expected["fault"]
    assert len(found["warnings"]) == 1 and "idle of unit is not compiled" in found["warnings"][0]


@pytest.mark.parametrize("top, body", [
    ("", "local way = sk.vec2(3, 4) if way:length() > 0 then me.n = 1 end if nap(way):length() > 0 then note(2) end"),
    ("", "(function() note(1) nap() end)() math.max(1, 2) note(2)"),
    ("sk.setup(function() Unit:spawn(300) end)", """for i = 1, 9 do local _, kept = nap(i), nap(2) note(kept) end"""),
    ("sk.setup(function() Unit:spawn(300) end)", """for i = me.id, 900 do note(i) nap() return end"""),
    ("""local Spot = sk.kind("spot", { pos = sk.space { size = { 9, 9 } } })
        sk.setup(function() Spot:spawn(9, function(me, i) me.pos = sk.vec2(i - 1, i % 4) end) end)""",
     """for spot in Spot:near(sk.vec2(1, 1), 4) do note(spot.id) end
        for _, _, far in Spot:k_nearest(sk.vec2(me.id, 1), 3) do nap() note(far) end"""),
])
def test_the_saved_form_of_a_mind_does_not_depend_on_how_it_has_run(runner, top, body):
    source = with_idle(body, top)
    expected = runner.run(source, INTERPRETED, ticks=8, states=True)
    assert expected["fault"] is None
    for way in (TRACED, Way(saved_at=3)):
        found = runner.run(source, way, ticks=8, states=True)
        assert first_difference(expected, found) == "", way
    assert found["warnings"] == []


def test_a_ticket_that_has_ended_while_a_mind_waits_for_it_is_saved_in_one_form(runner):
    source = """local sk = require "skein"
      local Boss, Unit = sk.kind("boss", { n = 0 }), sk.kind "unit"
      sk.setup(function() Boss:spawn(); Unit:spawn(2) end)
      Unit:mind { orders = { rest = function() end, pass = function() Unit:get(1):order "rest" end } }
      Boss:mind { idle = function(me)
        local ticket = Unit:get(1):order "rest"
        Unit:get(2):order "pass"
        me.n = me.n + sk.wait_any { ticket } + (ticket.status == "done" and 1 or 0)
      end }"""
    assert first_difference(*(runner.run(source, way, states=True) for way in (INTERPRETED, Way()))) == ""
