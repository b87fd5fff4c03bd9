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


@pytest.mark.parametrize("at_once", ["false", "true"])
def test_minds_that_go_from_timer_to_timer_notice_all_that_those_before_them_do(skein, at_once):
    """Each tick one of a row of such minds does something to the one before it, to itself or to the next."""
    summary = both_ways(skein, f"""sk.setup(function() Unit:spawn(60, function(me) me.leader = Boss:get(1) end) end)
      local function march(me, pace)
        sk.defer(function() sk.add(g, "sum", me.id * sk.tick()) end)
        while true do
          me.n = me.n * 3 % 1009 + pace + g.sum % 7
          local other = me.id == 3 * sk.tick() and Unit:get(me.id - 1 + sk.tick() % 3)
          local deed = math.floor(sk.tick() / 3)
          if other and deed == 1 then other:order("march", 5, {{ priority = "fate" }}) end
          if other and deed == 2 then other:order("nothing", nil, {{ replace = true }}):cancel() end
          if other and deed == 3 then sk.die(other) end
          local born = other and deed == 4 and Unit:spawn {{ leader = me.leader }}
          if born then born:order("march", 2) end
          if other and deed == 5 then me.leader = nil end
          sk.wait(1)
        end
      end
      sk.setup(function() for unit in Unit:all() do unit:order("march", 1) end end)
      Unit:mind {{ at_once = {at_once}, orders = {{ march = march, nothing = function() end }},
        idle = function(me) me.n = me.n + 1000 end }}""", ticks=20)
    assert compiled_kinds(summary) == {"unit": True}
    assert summary["metrics"]["sum"] > 0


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


def test_a_handler_that_is_not_compiled_is_warned_of_once(skein):
    model = """Unit:mind { compiled = COMPILED, orders = { add = function(me, n)
          me.n = me.n + 1
          pcall(sk.wait, 1)
        end } }
        Boss:mind { idle = function(me)
          for unit in me:members() do unit:order("add", unit.id > 1 and 2 or me) end
        end }"""

    def warnings(compiled, *options):
        run = skein("run", skein.write("m.lua", HEAD + model.replace("COMPILED", compiled)), "--ticks", 5, *options)
        return [line for line in run.stderr.splitlines() if "warning" in line]
    assert warnings("nil") == [f"m.lua:{FIRST_LINE + 2}: warning: order 'add' of unit is not compiled: it calls pcall"]
    assert warnings("false") == warnings("nil", "--no-compile") == []


def test_a_loop_over_members_of_two_kinds_may_wait(skein):
    model = """local Aide = sk.kind("aide", { n = 5, leader = sk.leader "boss" })
        sk.setup(function() Aide:spawn { leader = Boss:get(1) } end)
        Boss:mind { compiled = true, idle = function(me)
          for member in me:members() do sk.wait(1); g.sum = g.sum * 10 + member.id + member.n end
          sk.wait(math.huge)
        end }"""
    assert both_ways(skein, model)["metrics"]["sum"] == 1236


@pytest.mark.parametrize("at_once", ["false", "true"])
def test_what_minds_keep_outlasts_the_collection_of_what_they_have_dropped(skein, at_once):
    """Each round drops tables and tickets of a mind's own, and some that it shared. So many fill every allowance."""
    model = """sk.setup(function() Unit:spawn(200, function(me) me.leader = Boss:get(1) end) end)
        Unit:mind { compiled = true, at_once = AT_ONCE, orders = {
          rest = function() sk.wait(1) end,
          read = function(me, note)
            local own = { first = { me.id } }
            for round = 1, 6 do
              own.last, own.ticket = { round, own.first }, me:order("rest", nil, { priority = 1 })
              sk.wait(1)
              me.n = me.n + own.last[1] * own.last[2][1] + note.words[20] + (own.ticket.status == "queued" and 1 or 0)
              own.ticket:cancel()
            end
          end } }
        Boss:mind { compiled = true, idle = function(me)
          local tickets = {}
          for unit in me:members() do
            local words = {}
            for i = 1, 20 do words[i] = i end
            tickets[#tickets + 1] = unit:order("read", { words = words })
          end
          sk.await(tickets)
        end }"""
    assert both_ways(skein, model.replace("AT_ONCE", at_once), ticks=70)["metrics"]["sum"] > 203 * 6 * 21 * 8
