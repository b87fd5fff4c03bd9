"""Which minds are compiled, and that nothing else shows it."""

import pytest

HEAD = """local sk = require "skein"
local g = sk.globals { sum = 0 }
local Unit = sk.kind("unit", { n = 0, leader = sk.leader "boss" })
local Boss = sk.kind("boss")
sk.setup(function()
  local boss = Boss:spawn()
  Unit:spawn(3, function(me) me.leader = boss end)
end)
sk.metric("sum", function() return g.sum + Unit:sum "n" end)
"""
FIRST_LINE = HEAD.count("\n") + 1


def both_ways(skein, model, ticks=12):
    """The summary of a compiled run, which must end as one on LuaJIT does."""
    run = [skein.write("m.lua", HEAD + model), "--ticks", ticks]
    compiled, plain = skein.summary(*run), skein.summary(*run, "--no-compile")
    assert compiled["hash"] == plain["hash"]
    assert not any(compiled_kinds(plain).values())
    return compiled


def compiled_kinds(summary):
    return {mind["name"]: mind["compiled"] for mind in summary["minds"]}


ROUTES = """local function walk(me, route)
  sk.defer(function() me.n = me.n + 100 end)
  for _, step in ipairs(route) do
    sk.wait(1)
    me.n = me.n + step
  end
end
Unit:mind { orders = { walk = function(me, route) walk(me, route) end } }
Boss:mind { idle = function(me)
  local tickets = {}
  for unit in me:members() do tickets[#tickets + 1] = unit:order("walk", { unit.id, 10 }) end
  sk.await(tickets)
  for _, ticket in ipairs(tickets) do
    if ticket.status == "done" then g.sum = g.sum + 1000 end
  end
  sk.wait(math.huge)
end }"""


def test_nested_waits_deferred_functions_tickets_and_routes_compile(skein):
    summary = both_ways(skein, ROUTES)
    assert compiled_kinds(summary) == {"unit": True, "boss": True}
    assert summary["metrics"]["sum"] == 3336


@pytest.mark.parametrize("saving", [[], ["--no-compile"]])
@pytest.mark.parametrize("loading", [[], ["--no-compile"]])
def test_a_save_made_either_way_loads_either_way(skein, saving, loading):
    skein("run", skein.write("m.lua", HEAD + ROUTES), "--ticks", 2, "--save", "s.skein", *saving)
    assert skein.summary("--from", "s.skein", "--ticks", 6, *loading)["metrics"]["sum"] == 3336


def test_what_cannot_be_compiled_runs_beside_the_rest(skein):
    model = """Unit:mind { orders = { add = function(me, n) sk.wait(1); me.n = me.n + n end } }
        Boss:mind { idle = function(me) for unit in me:members() do pcall(sk.await, unit:order("add", 2)) end end }"""
    summary = both_ways(skein, model)
    assert compiled_kinds(summary) == {"unit": True, "boss": False}
    assert summary["metrics"]["sum"] > 0
    assert f"m.lua:{FIRST_LINE + 1}" in skein("explain", "m.lua").stdout


def test_compiled_insists_or_forbids(skein):
    model = skein.write("m.lua", HEAD + "Unit:mind { compiled = true, idle = function(me)\nprint(me) end }")
    error = skein("run", model, "--ticks", 1, status=1).stderr
    assert "cannot be compiled" in error and f"m.lua:{FIRST_LINE + 1}" in error
    summary = both_ways(skein, "Unit:mind { compiled = false, idle = function(me) me.n = 1 end }")
    assert compiled_kinds(summary) == {"unit": False}


def test_a_paused_mind_sees_what_it_has_captured_change_its_shape(skein):
    model = """local bonus = 1
        sk.module "change" { compiled = false, run = function() if sk.tick() == 3 then bonus = { 10 } end end }
        Unit:mind { idle = function(me)
          for i = 1, 6 do
            me.n = me.n + i * (type(bonus) == "table" and bonus[1] or bonus)
            sk.wait(1)
          end
          sk.wait(math.huge)
        end }"""
    assert both_ways(skein, model)["metrics"]["sum"] == 3 * (1 + 2 + 3 + 40 + 50 + 60)


def test_an_error_has_the_same_line_and_traceback(skein):
    model = skein.write("m.lua", HEAD + """local function inner(me)
          sk.wait(2)
          if me.id == 2 then error("no way") end
        end
        Unit:mind { compiled = true, idle = function(me)
          inner(me)
          me.n = 1
        end }""")
    error = skein("run", model, "--ticks", 5, status=1).stderr
    assert error == skein("run", model, "--ticks", 5, "--no-compile", status=1).stderr
    assert all(part in error for part in ("no way", f"m.lua:{FIRST_LINE + 2}", f"m.lua:{FIRST_LINE + 5}"))
