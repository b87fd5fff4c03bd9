"""What a call ignores is warned of once, with its line, and what only looks like that is not."""

import pytest
from conftest import PRELUDE
from runs import COMPILED, INTERPRETED

WORLD = """
    local steer, group = require "skein.steer", require "skein.group"
    local Cell = sk.cells("cell", box, { n = 0 })
    local A = sk.kind("a", { pos = box, vel = "vec2", w = 1, boss = sk.ref "a" })
    local Log = sk.log("log", { n = 0 })
    A:mind { orders = { go = function() end } }
    sk.setup(function() A:spawn(3, function(me, i) me.pos = vec2(i, 1) end) end)
    local function anyone() return true end
    local function three() return 1, 2, 3 end
"""


@pytest.fixture
def warnings(runner):
    """Gives the warnings of a model, less the line that ends in "-- here"; they must all be about it."""
    def run(source, files=None):
        (line,) = [number for number, text in enumerate(source.splitlines(), 1) if text.endswith("-- here")]
        runs = [runner.run(PRELUDE + source, way, ticks=2, files=files) for way in (COMPILED, INTERPRETED)]
        assert [run["fault"] for run in runs] == [None, None]
        assert runs[0]["warnings"] == runs[1]["warnings"] and runs[0]["ticks"] == runs[1]["ticks"]
        start = f"model.lua:{line}: warning: "
        assert [warning for warning in runs[0]["warnings"] if not warning.startswith(start)] == []
        return [warning.removeprefix(start).splitlines()[0] for warning in runs[0]["warnings"]]
    return run


@pytest.mark.parametrize("statement, warning", [
    ("me.vel = sk.vec2(1, 2, 3)", "sk.vec2 takes only 2 arguments, and ignores the rest"),
    ("me.vel = vec2(1, 2, nil, 4)", "sk.vec2 takes only 2 arguments, and ignores the rest"),
    ("me.w = me.vel:length(2)", "Vector:length takes no arguments, and ignores these"),
    ("me.pos = box:random_point(me)", "Space:random_point takes no arguments, and ignores these"),
    ("me.w = A:count(anyone, anyone)", "Kind:count takes only 1 argument, and ignores the rest"),
    ("me.w = Cell:at(me, 2).id", "Cells:at takes only 1 argument, and ignores the rest"),
    ("for _ in A:k_nearest(me, 1, 5, anyone, 1) do end", "Kind:k_nearest takes only 4 arguments, and ignores the rest"),
    ("Log:add({ n = 1 }, { n = 2 })", "Log:add takes only 1 argument, and ignores the rest"),
    ("assert(me:alive(false))", "Agent:alive takes no arguments, and ignores these"),
    ("me.vel = steer.seek(me, vec2(0, 0), 1, 5)", "steer.seek takes only 3 arguments, and ignores the rest"),
    ("assert(A:sum('w', 'heavy') == 3)", "Kind:sum ignores a test that is not a function"),
    ("assert(A:mean('w', me.id == 2 and 5 or nil) == 1)", "Kind:mean ignores a test that is not a function"),
    ("assert(A:sum('w', nil, 'none') == 3)", "Kind:sum ignores a zero that is neither a number nor a vector"),
    ("for _ in A:all { w = 1 } do end", "Kind:all ignores a test that is not a function"),
    ("for _ in A:near(me, 1, 5) do end", "Kind:near ignores a test that is not a function"),
    ("for _ in Cell:around(me, 1, true) do end", "Cells:around ignores a test that is not a function"),
    ("sk.add(me, 'w', 1, 2)", "sk.add ignores a fourth argument, unless its field is an array"),
    ("A:spawn({ pos = me.pos }, 5)", "Kind:spawn ignores what follows a table of fields"),
])
def test_in_a_compiled_module(warnings, statement, warning):
    assert warnings(WORLD + f"each(A, function(me) {statement} end) -- here") == [warning]


@pytest.mark.parametrize("statement, warning", [
    ("sk.kind('b', {}, { most = 5 })", "sk.kind takes only 2 arguments, and ignores the rest"),
    ("sk.metric('m', function() return A:max('w', 1) end)", "Kind:max ignores a test that is not a function"),
    ("sk.setup(function() A:get(1):order('go'):cancel(1) end)", "Ticket:cancel takes no arguments, and ignores these"),
    ("group.formation({}, 2)",
     "group.formation takes only 1 argument, and ignores the rest"),
    ("group.formation():places({}, vec2(0, 0), vec2(1, 0), 2)",
     "Formation:places takes only 3 arguments, and ignores the rest"),
    ("sk.enum { 'a', 'b', default = 'b' }", 'sk.enum takes a list, and ignores the key "default"'),
    ("sk.space { size = { 5, 5, edges = 'wrap' } }", "'size' of sk.space takes a list, and ignores the key \"edges\""),
    ("sk.params { n = { choices = { 1, 2, doc = '' } } }",
     "'choices' of param 'n' takes a list, and ignores the key \"doc\""),
    ("sk.params { n = 1 } sk.params { n = { 1, max = 2 } }", "param 'n' is declared already, so this 'max' is ignored"),
    ("sk.view { a = { color = { 1, 0, 0, alpha = 0.5 } } }", 'a colour takes a list, and ignores the key "alpha"'),
    ("sk.view { a = { { links = { 'boss', width = 2 } } } }",
     "'links' of sk.view takes a list, and ignores the key \"width\""),
    ("sk.module 'm1' { run = anyone, reads = { 'a.w', per_element = true } }",
     "'reads' of module 'm1' takes a list, and ignores the key \"per_element\""),
])
def test_elsewhere(warnings, statement, warning):
    assert warnings(WORLD + f"{statement} -- here") == [warning]


def test_a_file_that_is_required_after_the_kind_was_made(runner):
    files = {"late.lua": "return function(Kind)\nreturn Kind:count(nil, 1)\nend"}
    source = WORLD + "local count = require 'late' sk.metric('m', function() return count(A) end)"
    for way in COMPILED, INTERPRETED:
        (warning,) = runner.run(PRELUDE + source, way, files=files)["warnings"]
        assert warning.startswith("late.lua:2: warning: Kind:count takes only 1 argument")


@pytest.mark.parametrize("statement", [
    "me.vel = sk.vec2(1, 2, nil) * A:sum('w', nil, nil)",
    "me.vel = sk.vec2(three())",
    "me.w = box:distance(me, A:nearest(me))",
    "sk.add(me, 'vel', steer.flock(me, A, { sight = 2 }))",
    "assert(sk.alive(assert(A:get(1), 'gone')))",
    "for _ in A:on(Cell:at(me), anyone) do end for _ in A:on(Cell:nearest(me)) do end",
    "local own = { count = anyone } me.w = own:count(1, 2) and A:count(anyone)",
    "if me.id > 3 then me.vel = vec2(1, 2, 3) end",
])
def test_no_false_alarm(warnings, statement):
    assert warnings(WORLD + f"each(A, function(me) {statement} end) -- here") == []


def test_a_models_own_function_keeps_its_tail_calls(warnings):
    assert warnings("""
        local function count(n, a, b) if n > 0 then return count(n - 1, a, b) end end
        count(100000, 1, 2) -- here""") == []
