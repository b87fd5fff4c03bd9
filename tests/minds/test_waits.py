"""When paused minds go on, and that runs repeat."""

import json

import pytest
from army import ARMY, fault, line_of, planned, said


def test_wait_counts_ticks(skein):
    assert planned(skein, "for _, ticks in ipairs { 1, 0, 3, 1.5 } do sk.wait(ticks); say(ticks) end") == [
        "2 1", "2 0", "5 3", "7 1.5"]


@pytest.mark.parametrize("change, heard", [
    ("", "6 false"),
    ("on_tick(2, function() rock.flag = true end)", "3 true"),
    ("on_tick(5, function() rock.flag = true end)", "6 true"),
    ('sk.module "m" { each = Rock, compiled = true, run = function(me) me.flag = sk.tick() == 3 end }', "4 true"),
    ("on_tick(2, function() rock.flag = true; rock.flag = false end)", "6 false"),
    ("on_tick(2, function() rock:die(); Rock:spawn { flag = true } end)", "3 false"),
    ("sk.setup(function() rock.flag = true end)", "1 true"),
    ("sk.setup(function() rock:die() end)", "1 false"),
])
def test_wait_until(skein, change, heard):
    model = f'minds(function() local held = sk.wait_until(rock, "flag", 5); say(held) end) {change}'
    assert said(skein, model) == [heard]


@pytest.mark.parametrize("wait, change", [('wait_until(rock, "flag")', "rock.flag = true"),
                                          ("wait_while_alive(rock)", "rock:die()")])
def test_a_change_by_a_mind_is_seen_at_the_first_turn_after_it(skein, wait, change):
    plan = f"""local function watch(me) local over = sk.{wait}; say(me, over) end
        unit:order("run", watch); sk.wait(1); squad:order("run", function() sk.wait(1); {change} end); watch(me)"""
    assert planned(skein, plan) == ["3 unit/1 true", "4 master/1 true"]


def test_a_flag_that_is_down_again_by_the_turn_does_not_end_the_wait(skein):
    plan = """unit:order("run", function() local held = sk.wait_until(rock, "flag", 4); say(held) end)
        sk.wait(1); rock.flag = true; rock.flag = false"""
    assert planned(skein, plan) == ["5 false"]


def test_globals_cells_and_commands_can_be_waited_for(skein):
    model = """local g, Cell = sk.globals { go = false }, sk.cells("cell", field, { wet = false }, { side = 50 })
      minds(function()
        sk.wait_until(g, "go"); say("go")
        sk.wait_until(Cell:get(3), "wet"); say("wet")
      end)
      on_tick(5, function() Cell:get(3).wet = true end)"""
    assert said(skein, model, commands=[{"tick": 3, "set": "globals/go", "value": True}]) == ["3 go", "6 wet"]


def test_await_takes_all_of_a_list_and_may_time_out(skein):
    plan = """local function job(ticks) return function() sk.wait(ticks) end end
        local long = unit:order("run", job(5))
        local list = { long, other:order("run", job(1)), long }
        for _, timeout in ipairs { 0, 3, 9, 9 } do local over = sk.await(list, timeout); say(over) end
        say(sk.await {})"""
    assert planned(skein, plan) == ["1 false", "4 false", "7 true", "7 true", "7 true"]


def test_an_old_timeout_does_not_end_a_later_wait(skein):
    plan = """unit:order("run", function() sk.wait_until(rock, "flag", 3); sk.wait(6); say("woke") end)
        sk.wait(1); rock.flag = true"""
    assert planned(skein, plan) == ["8 woke"]


def test_a_newborn_in_a_dead_agents_place_inherits_nothing(skein):
    model = """minds(function() unit:order("a", 4); unit:order("z") end, function(me) say(me, "idle"); sk.wait(99) end)
      on_tick(1, function() unit:die() end)
      on_tick(2, function() Unit:spawn { pos = sk.vec2(0, 0) } end)"""
    assert said(skein, model) == ["1 unit/1 a", "1 unit/2 idle", "1 unit/1 a ends", "3 unit/3 idle"]


def test_a_mind_may_pause_in_loops_pcall_and_its_own_coroutines(skein):
    plan = """for each in Unit:all() do sk.wait(1); say(each) end
        say(pcall(function() sk.wait(1); error("caught", 0) end))
        for n in coroutine.wrap(function() for i = 1, 2 do sk.wait(2); coroutine.yield(i) end end) do say(n) end"""
    assert planned(skein, plan) == ["2 unit/1", "3 unit/2", "4 false caught", "6 1", "8 2"]


def test_many_long_timeouts_that_end_early_leave_the_rest_in_place(skein):
    model = """minds(function() sk.wait(40); say(Rock:sum "flag") end)
      sk.setup(function() Rock:spawn(999) end)
      Rock:mind { idle = function(me) sk.wait_until(me, "flag", 1e9 + me.id); me.flag = false end }
      sk.module "raise" { each = Rock, run = function(me) me.flag = sk.tick() < 40 or me.flag end }"""
    assert said(skein, model, ticks=41) == ["41 0"]


def test_a_minds_draws_do_not_depend_on_other_minds(skein):
    model = """minds(function() %s end, function(me) if me == other then say(math.random()) end end)"""
    alone = said(skein, model % "", ticks=3)
    assert len(set(line.split()[1] for line in alone)) == 3
    assert said(skein, model % 'math.random(); unit:order("run", function() math.random() end)', ticks=3) == alone


def test_the_hash_is_the_same_in_20_fresh_processes_when_minds_loop_with_pairs(skein):
    skein.write("m.lua", ARMY + """
      sk.setup(function() Unit:spawn(40, function(me) me.pos, me.leader = field:random_point(), squad end) end)
      function orders.add(me, n) me.n = (me.n * 31 + n) % 1000003; sk.wait(math.random(0, 2)) end
      minds(function()
        while true do
          local threat, count = {}, 0
          for member in squad:members() do threat[member], threat["of " .. member.id] = math.random(), member end
          for key, value in pairs(threat) do
            count = count + 1
            ;(type(key) == "string" and value or key):order("add", count, { priority = count % 3 })
          end
          sk.wait(2)
        end
      end)""")
    hashes = {json.loads(skein("run", "m.lua", "--ticks", 10, "--json").stdout.splitlines()[-1])["hash"]
              for _ in range(20)}
    assert len(hashes) == 1
    assert skein.summary("m.lua", "--ticks", 8)["hash"] not in hashes


def test_a_recording_of_minds_resumes_and_replays(skein):
    skein.write("m.lua", ARMY + "minds(function() for i = 1, 99 do unit.n = i; sk.wait(1) end end)")
    skein.write("c.jsonl", '{"tick": 8, "order": "a", "to": "unit/2", "arg": 5}')
    unbroken = skein.summary("m.lua", "--ticks", 20, "--commands", "c.jsonl")
    skein("run", "m.lua", "--ticks", 10, "--commands", "c.jsonl", "--record", "run.db")
    skein("replay", "run.db")
    resumed = skein("resume", "run.db", "--ticks", 20, "--json").stdout
    assert "Restored the checkpoint at tick 10." in resumed
    assert json.loads(resumed.splitlines()[-1])["hash"] == unbroken["hash"]


@pytest.mark.parametrize("change, heard", [
    ("", "6 false"),
    ("on_tick(2, function() rock.flag = true end)", "3 1"),
    ("on_tick(2, function() other:die() end)", "3 2"),
    ("on_tick(3, function() ticket:cancel() end)", "4 3"),
    ("on_tick(2, function() squad.leader = master end)", "3 4"),
    ("on_tick(2, function() squad.leader = master; other:die() end)", "3 2"),
    ("on_tick(2, function() rock:die() end)", "3 false"),
    ("sk.setup(function() rock.flag = true end)", "1 1"),
])
def test_wait_any_gives_the_first_condition_that_is_met(skein, change, heard):
    model = f"""local ticket
      minds(function()
        squad.leader, ticket = nil, unit:order("run", function() sk.wait(50) end)
        local which = sk.wait_any({{ {{ rock, "flag" }}, other, ticket, {{ squad, "leader" }} }}, 5)
        say(which)
      end) {change}"""
    assert said(skein, model) == [heard]


def test_a_mind_that_sets_a_ref_wakes_those_who_wait_on_it_in_the_same_tick(skein):
    plan = """other.leader = nil
        unit:order("run", function() local held = sk.wait_until(other, "leader"); say(held) end)
        sk.wait(2); other.leader = squad"""
    assert planned(skein, plan) == ["3 true"]


def test_the_watches_of_a_wait_that_is_over_wake_nobody(skein):
    plan = """sk.wait_any({ { rock, "flag" }, { unit, "flag" } }); sk.wait(4); say("rested")"""
    changes = "on_tick(1, function() rock.flag = true end) on_tick(3, function() unit.flag = true end)"
    assert said(skein, f"minds(function() {plan} end) {changes}") == ["6 rested"]


@pytest.mark.parametrize("conditions, words", [
    ("{}", "needs a list of conditions"),
    ("rock", "needs a list of conditions"),
    ("{ rock, nil, unit }", "condition 2 of sk.wait_any"),
    ('{ rock, "flag" }', "condition 2 of sk.wait_any"),
    ('{ { unit, "n" } }', "needs a bool field or a ref"),
])
def test_wait_any_refuses_what_is_no_condition(skein, conditions, words):
    assert words in fault(skein, f"minds(function() sk.wait_any({conditions}) end)")


def test_the_key_of_a_mind_says_where_it_waits_and_for_what(skein):
    model = """minds(function()
        unit:order("run", function() sk.wait_any({ { rock, "flag" }, other }, 7) end)
        unit:order("a", 1, { priority = 3 })
        sk.wait(1)
        local mind = sk.get "unit/1/mind"
        say(mind.file, mind.line, mind.waiting_for, mind.deadline, mind.doing, sk.get "unit/1/mind/queue/1/priority")
        say(sk.get "unit/2/mind/line", #sk.get "unit/2/mind/queue")
      end)"""
    line = line_of(model, "sk.wait_any")
    assert said(skein, model, ticks=7) == [f"2 m.lua {line} rock/1/flag or the death of unit/2 8 run 3", "2 null 0"]


def test_a_field_named_mind_keeps_its_key(skein):
    model = """local Owl = sk.kind("owl", { mind = 5 }); Owl:mind {}
      minds(function() Owl:spawn(); say(sk.get "owl/1/mind") end)"""
    assert said(skein, model) == ["1 5"]
