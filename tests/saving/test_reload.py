"""What `reload` keeps of a run, and what it takes from the edited model."""

import pytest

from skein import InputError, Simulation

HEAD = 'local sk = require "skein"\nlocal g = sk.globals { seen = 0, said = "string" }\n'


class Edited:
    """A run of a model, with the means to edit that."""

    def __init__(self, file, source, **keywords):
        self.file = file
        self.file.write_text(HEAD + source)
        self.run = Simulation(file, threads=1, **keywords)

    def edit(self, *changes):
        source = self.file.read_text()
        for old, new in changes:
            assert old in source
            source = source.replace(old, new)
        self.file.write_text(source)

    def reload(self, *changes):
        """The reloaded run must be a value like any other."""
        self.edit(*changes)
        self.run.reload()
        loaded, twin = Simulation.load(self.run.save_bytes(), threads=1), self.run.copy()
        assert loaded.state_hash == twin.state_hash == self.run.state_hash
        loaded.step(3)
        twin.step(3)
        assert loaded.state_hash == twin.state_hash

    def refuse(self, words, *changes):
        twin = self.run.copy()
        self.edit(*changes)
        with pytest.raises(InputError, match=words):
            self.run.reload()
        twin.step(2)
        self.run.step(2)
        assert self.run.state_hash == twin.state_hash

    def after(self, ticks, key="globals/seen"):
        self.run.step(ticks)
        return self.run[key]


@pytest.fixture
def start(tmp_path):
    return lambda source, **keywords: Edited(tmp_path / "m.lua", source, **keywords)


def each_tick(body):
    return f'\nsk.module "tick" {{ compiled = false, run = function() {body} end }}\n'


FARM = """local field = sk.space { size = { 10, 10 } }
local Soil = sk.cells("soil", sk.space { size = { 3, 2 } }, { wet = 0 })
local Barn = sk.kind("barn", { hay = 4 })
local Cow = sk.kind("cow", {
  pos = field, age = "f64", mood = sk.enum { "calm", "wary" }, home = sk.ref "barn", meals = sk.list("f64", 2),
})
sk.setup(function()
  local barn = Barn:spawn()
  for i = 1, 3 do Cow:spawn { pos = sk.vec2(3 * i, 1), age = 100 * i, mood = "wary", home = barn, meals = { i } } end
  Cow:spawn { pos = sk.vec2(0, 0) }:die()
end)
"""


@pytest.mark.parametrize("old, new, key, expected", [
    ('age = "f64"', 'milk = 2.5, age = "f64"', "cow/2/milk", 2.5),
    ('age = "f64"', 'age = "i32"', "cow/3/age", 300),
    ('age = "f64"', 'age = "q16"', "cow/3/age", 300),
    ('age = "f64"', "age = 7", "cow/1/age", 100),
    ('"calm", "wary"', '"wary", "wild", "calm"', "cow/1/mood", "wary"),
    ('sk.enum { "calm", "wary" }', '"string"', "cow/1/mood", "wary"),
    ('sk.list("f64", 2)', 'sk.list("u8", 5)', "cow/2/meals", [2]),
    ("local Barn =", 'sk.kind("hen", { eggs = 0 }) local Barn =', "cow/2/home", {"agent": "barn/1"}),
    ("size = { 10, 10 }", "size = { 20, 5 }", "cow/3/pos", [9, 1]),
    ("wet = 0", "wet = 0, salt = 3", "soil/6/salt", 3),
    ("seen = 0", "rain = 8, seen = 0", "globals/rain", 8),
])
def test_fields_go_by_their_names(start, old, new, key, expected):
    farm = start(FARM)
    farm.reload((old, new))
    assert farm.run[key] == expected
    assert farm.run.spawn("cow", {"pos": [[1, 1]]}).tolist() == [5]


def test_fields_and_kinds_can_be_dropped(start):
    farm = start(FARM + "local kept; sk.setup(function() kept = { barn = Barn:get(1), cow = Cow:get(2) } end)" +
                 each_tick("g.seen = kept.cow.age + (kept.barn and 1 or 0)"))
    assert farm.after(1) == 201
    farm.reload(('local Barn = sk.kind("barn", { hay = 4 })', "local Barn"), ('home = sk.ref "barn",', ""))
    assert "home" not in farm.run.table("cow") and farm.after(1) == 200


@pytest.mark.parametrize("old, new, words", [
    ('age = "f64"', 'age = "u8"', "cow.age can no longer hold the value of cow/3"),
    ('age = "f64"', 'age = "vec2"', "cow.age is now of another type"),
    ('age = "f64"', 'age = "bool"', "cow.age is now of another type"),
    ('"calm", "wary"', '"calm"', "cow.mood can no longer hold the value of cow/1"),
    ('sk.ref "barn"', 'sk.ref "cow"', "cow.home is now of another type"),
    ('sk.list("f64", 2)', 'sk.list("f64", 1)', "cow.meals is now of another type"),
    ("size = { 10, 10 }", "size = { 5, 5 }", "cow.pos can no longer hold the value of cow/2"),
    ("size = { 3, 2 }", "size = { 2, 3 }", "'soil' is now of another sort or size"),
    ("hay = 4", "hay = 4, pos = field", "the agents of 'barn' have no 'pos' yet"),
    ("local Barn =", "local local Barn =", "m.lua:5"),
    ("local Barn =", "error 'not yet' local Barn =", "m.lua:5.*not yet"),
    ("local Barn =", "require 'nowhere' local Barn =", "nowhere"),
    ("local Barn =", "while true do end local Barn =", "m.lua:5"),
    ("me.age + 1", "me.aeg + 1", "aeg"),
])
def test_a_bad_edit_changes_nothing(start, old, new, words):
    farm = start(FARM + 'sk.module "age" { each = Cow, run = function(me) me.age = me.age + 1 end }',
                 timeout=1 if "while" in new else 60, compile=False)
    farm.run.step()
    farm.refuse(words, (old, new))


def test_a_model_that_has_been_deleted_changes_nothing(start):
    farm = start(FARM)
    state = farm.run.state_hash
    farm.file.unlink()
    with pytest.raises(InputError, match="m.lua"):
        farm.run.reload()
    assert farm.run.state_hash == state


def test_without_an_edit_the_run_goes_on_as_it_would_have(start):
    source = FARM + """local total, path = 0, {}
      sk.module "roam" { each = Cow, run = function(me) me.pos = me.pos + field:random_direction() end }"""
    farm = start(source + each_tick("total = total + math.random(); path[#path + 1] = total; g.seen = path[#path]"))
    farm.run.step(4)
    twin = farm.run.copy()
    farm.reload()
    for each in (farm.run, twin):
        each.step(4)
    assert farm.run.diff(twin) == []


@pytest.mark.parametrize("top, body, changes, before, after", [
    # What the run has left alone follows the edit.
    ("local STEP = 1", "g.seen = g.seen + STEP", [("STEP = 1", "STEP = 10")], 2, 12),
    ("STEP = 1", "g.seen = g.seen + STEP", [("STEP = 1", "STEP = 10")], 2, 12),
    ("local T = { a = { step = 1 } }", "g.seen = g.seen + T.a.step", [("step = 1", "step = 10")], 2, 12),
    ("local T = { 1, 2, 3 }", "g.seen = #T", [("1, 2, 3", "1")], 3, 1),
    ("local function f() return 1 end", "g.seen = f()", [("return 1", "return 10")], 1, 10),
    ("local T = { f = function() return 1 end }", "g.seen = T.f()", [("return 1", "return 10")], 1, 10),
    ("local C = {} C.__index = C function C.f() return 1 end local made",
     "made = made or setmetatable({}, C); g.seen = made.f()", [("return 1", "return 10")], 1, 10),
    # What it has changed is kept.
    ("local n = 0", "n = n + 1; g.seen = n", [("n = 0", "n = 50"), ("n + 1", "n + 10")], 2, 12),
    ("n = 0", "n = n + 1; g.seen = n", [("local g", "\n\nlocal g")], 2, 3),
    ("local T = { n = 0, by = 1 }", "T.n = T.n + T.by; g.seen = T.n", [("n = 0, by = 1", "n = 50, by = 10")], 2, 12),
    ("local T = { gone = 5 }", "g.seen = T.gone or -1; T.gone = nil", [("gone = 5", "gone = 6")], -1, -1),
    ("local T = {}", "T[#T + 1] = g; g.seen = #T", [("g.seen = #T", "g.seen = -#T")], 2, -3),
    ("local T = {}", "T[T] = (T[T] or 0) + 1; g.seen = T[T]", [("+ 1", "+ 10")], 2, 12),
    ("local n = 0 local function f() n = n + 1 return n end", "g.seen = f()",
     [("function f()", "function other()"), ("= f()", "= other()")], 2, 3),
    ("local n = 0", "n = n + 1; g.seen = n", [('"tick"', '"renamed"')], 2, 3),
    ("local a, b = { n = 0 }, { n = 100 }", "a, b = b, a; a.n = a.n + 1; g.seen = a.n", [("+ 1", "+ 10")], 1, 111),
    # A closure that the run has made has its old code, and the variables of the new.
    ("local n, kept = 0", "kept = kept or function() return n end; n = n + 1; g.seen = kept()",
     [("return n", "return -n"), ("n + 1", "n + 10")], 2, 12),
    ("local function f() return 1 end local T = {}", "T.f = T.f or f; g.seen = T.f()",
     [("return 1", "return 10")], 1, 10),
    # A variable with another name is another variable.
    ("local count = 0", "count = count + 1; g.seen = count", [("count", "tally")], 2, 1),
])
def test_what_the_run_changed_is_kept_and_the_rest_follows_the_edit(start, top, body, changes, before, after):
    model = start(top + each_tick(body))
    assert model.after(2) == before
    model.reload(*changes)
    assert model.after(1) == after


def test_reloads_can_follow_one_another(start):
    model = start("local n, BY = 0, 1" + each_tick("n = n + BY; g.seen = n"))
    for by in (1, 2, 3):
        model.run.step()
        model.reload((f"0, {by}", f"0, {by + 1}"))
    assert model.after(1) == 1 + 2 + 3 + 4


def test_other_files_are_read_again(start, tmp_path):
    def write_files(factor):
        (tmp_path / "counter.lua").write_text(f"local n = 0 return function() n = n + {factor} return n end")
        (tmp_path / "rates.csv").write_text(f"rate\n{100 * factor}\n")

    write_files(1)
    model = start('local count, rates = require "counter", sk.read_csv "rates.csv"' +
                  each_tick("g.seen = count() + rates[1].rate"))
    assert model.after(2) == 102
    write_files(5)
    model.reload()
    assert model.after(1) == 507


def test_params_keep_the_values_that_they_were_given(start):
    source = 'local p = sk.params { left = 1, given = 1, moved = 1, back = 1, word = "a", dropped = 1, gone = 1 }'
    model = start(source, given=2, back=2, gone=2)
    for name, value in {"moved": 0.1 + 0.2, "back": 1, "word": "b=c", "dropped": 4}.items():
        model.run[f"params/{name}"] = value
    model.reload(("= 1", "= 9"), ("dropped", "added"), (", gone = 9", ""))
    assert model.run["params"] == {"left": 9, "given": 2, "moved": 0.1 + 0.2, "back": 1, "word": "b=c", "added": 9}
    model.reload(("= 9", "= 8"))
    assert model.run["params"] == {"left": 8, "given": 2, "moved": 0.1 + 0.2, "back": 1, "word": "b=c", "added": 8}


def test_a_param_that_no_longer_fits_is_refused(start):
    model = start("local p = sk.params { speed = { 1, max = 9 } }")
    model.run["params/speed"] = 5
    model.refuse("speed", ("max = 9", "max = 2"))


def test_a_param_that_the_edit_reads_while_loading_keeps_its_value(start):
    model = start("local p = sk.params { speed = 1 }" + each_tick("g.seen = p.speed"))
    model.run["params/speed"] = 5
    model.reload(("sk.module", "local speed = p.speed sk.module"), ("g.seen = p.speed", "g.seen = speed"))
    assert model.after(1) == 5


WORKERS = """local Unit = sk.kind("unit", { done = 0, ready = false })
local function say(word) g.said = g.said .. word .. " " end
Unit:mind {
  idle = function(me) say "idle" sk.wait(100) end,
  orders = {
    dig = function(me, depth)
      sk.defer(function() say "old-tidy" end)
      say("old-dig" .. depth)
      pcall(sk.wait, 3)
    end,
    rest = function(me) say "rest" sk.wait_until(me, "ready") end,
  },
}
sk.setup(function() Unit:spawn() end)
"""


def test_running_orders_start_again_after_their_deferred_functions(start):
    model = start(WORKERS)
    first, second = model.run.order("unit", [1], "dig", 7), model.run.order("unit", [1], "rest")
    assert model.after(2, "globals/said") == "old-dig7 "
    model.reload(("old-", "new-"))
    assert model.after(3, "globals/said") == "old-dig7 old-tidy new-dig7 "
    assert first.status + second.status == ["running", "queued"]
    assert (model.run["unit/1/doing"], model.run["unit/1/queued"]) == ("dig", 1)
    assert model.after(1, "globals/said") == "old-dig7 old-tidy new-dig7 new-tidy rest "
    assert first.status + second.status == ["done", "running"]


def test_a_paused_idle_starts_again(start):
    model = start(WORKERS)
    model.run.step(2)
    model.reload(('say "idle"', 'say "awake"'))
    assert model.after(2, "globals/said") == "idle awake "


def test_orders_that_the_model_no_longer_has_fail(start):
    model = start(WORKERS)
    first, second = model.run.order("unit", [1], "dig", 7), model.run.order("unit", [1], "rest")
    model.run.step()
    model.reload(("dig = ", "mine = "))
    assert model.after(1, "globals/said") == "old-dig7 old-tidy rest "
    assert first.status + second.status == ["failed", "running"]


def test_a_kind_can_gain_and_lose_its_mind(start):
    mind = "Cow:mind { idle = function(me) g.seen = g.seen + 1 sk.wait(2) end, orders = { low = function() end } }"
    model = start(FARM + "-- here")
    model.run.step(2)
    model.reload(("-- here", mind))
    assert model.after(4) == 6
    tickets = model.run.order("cow", [1], "low")
    model.reload((mind, ""))
    assert model.after(3) == 6 and tickets.status == ["failed"]


@pytest.mark.parametrize("holder", ["local count", "count"])
@pytest.mark.parametrize("ticks, expected", [(2, 3), (0, -1)])
def test_a_coroutine_that_has_been_used_goes_on_in_its_old_code(start, holder, ticks, expected):
    top = holder + " = coroutine.wrap(function() for i = 1, 99 do coroutine.yield(i) end end)"
    model = start(top + each_tick("g.seen = count()"))
    model.run.step(ticks)
    model.reload(("yield(i)", "yield(-i)"))
    assert model.after(1) == expected


def test_a_waiting_command_that_no_longer_fits_fails_alone(start):
    farm = start(FARM)
    farm.run.command(tick=9, set="barn/1/hay", value=1)
    farm.run.command(tick=9, set="cow/1/age", value=1)
    farm.reload(("hay = 4", "straw = 4"))
    with pytest.warns(match="hay"):
        assert farm.after(9, "cow/1/age") == 1


def test_a_reset_after_a_reload_is_a_fresh_run_of_the_edit(start):
    farm = start(FARM)
    farm.run.step(2)
    farm.reload(("100 * i", "5 * i"))
    farm.run.reset()
    assert farm.run.state_hash == Simulation(farm.file).state_hash
