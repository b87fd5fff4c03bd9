"""Queues, priorities, tickets and the chain of command, tick for tick."""

import pytest
from army import planned, said


def test_equal_orders_run_in_the_order_given_whatever_their_names(skein):
    assert planned(skein, 'unit:order("z", 2); unit:order("a"); unit:order("move", 0); unit:order("a", 0)') == [
        "1 unit/1 z", "3 unit/1 z ends", "3 unit/1 a", "4 unit/1 a ends", "4 unit/1 move", "4 unit/1 move ends",
        "4 unit/1 a", "4 unit/1 a ends"]


def test_a_players_order_interrupts_a_groups_which_starts_again_ahead_of_its_equals(skein):
    plan = """local t = unit:order("a", 4); unit:order("z", 0)
        for _, ticks in ipairs { 0, 1, 2, 2, 4 } do sk.wait(ticks); say(t.status, unit.doing, unit.queued) end"""
    assert planned(skein, plan, commands=[{"tick": 3, "order": "move", "to": "unit/1", "arg": 2}]) == [
        "1 queued nil 2", "1 unit/1 a", "2 running a 1", "3 unit/1 a ends", "3 unit/1 move", "4 queued move 2",
        "5 unit/1 move ends", "5 unit/1 a", "6 running a 1", "9 unit/1 a ends", "9 unit/1 z", "9 unit/1 z ends",
        "10 done nil 0"]


@pytest.mark.parametrize("order", ["{die}; {move}", "{move}; {die}"])
def test_fate_and_a_players_move_together_end_in_death(skein, order):
    given = order.format(die='local die = unit:order("die", nil, { priority = "fate" })',
                         move='local move = unit:order("move", 1, { priority = "player" })')
    plan = given + '; sk.await { die, move }; say(unit:alive(), die.status, move.status, unit:order("a").status)'
    assert planned(skein, plan) == ["2 false done failed failed"]


@pytest.mark.parametrize("ending, tick, status", [
    ("sk.wait(4)", 6, "done"),
    ("t:cancel()", 3, "cancelled"),
    ('unit:order("refuse", nil, { replace = true })', 3, "cancelled"),
    ('unit:order("die", nil, { priority = 11 })', 3, "failed"),
    ("unit:die()", 3, "failed"),
    ("unit.flag = true", 3, "failed"),
])
def test_defer_runs_on_every_ending(skein, ending, tick, status):
    model = f"""minds(function()
        local t = unit:order("a", 5); sk.wait(2); {ending}; sk.wait(1); print(t.status, "at last") end)
        sk.module "cull" {{ each = Unit, compiled = true, run = function(me) if me.flag then me:die() end end }}"""
    assert said(skein, model) == ["1 unit/1 a", f"{tick} unit/1 a ends", f"{status} at last"]


def test_defers_run_last_first_and_may_kill_and_spawn(skein):
    model = """minds(function()
      other:order("a", 9)
      unit:order("run", function(me)
        sk.defer(function() say("first", me.pos.x, Unit:count(), (Unit:nearest(me.pos, 50))) end)
        sk.defer(function() say("second"); other:die(); Unit:spawn { pos = me.pos } end)
        sk.wait(9)
      end)
    end)
    sk.module "cull" { each = Unit, run = function(me) if sk.tick() == 2 and me.id == 1 then me:die() end end }
    on_tick(2, function() say(Unit:count()) end)"""
    assert said(skein, model) == ["1 unit/2 a", "2 second", "2 first 1 1 unit/3", "2 unit/2 a ends", "2 1"]


def test_the_dead_cannot_be_read_after_the_turn_that_killed_them(skein):
    plan = """unit:die(); say(unit.n)
        other:order("run", function() say((pcall(function() return unit.n end)), unit.id, unit:alive()) end)"""
    assert planned(skein, plan) == ["1 0", "1 false 1 false"]


def test_an_earlier_targets_death_does_not_cancel_the_next_attack(skein):
    plan = """local function attack(target) return function() say("attack", target); sk.wait_while_alive(target) end end
        local first = unit:order("run", attack(rock))
        sk.wait(1)
        local second = unit:order("run", attack(other), { replace = true })
        sk.wait(1); rock:die(); sk.wait(2); say(first.status, second.status)
        other:die(); sk.await(second); say(second.status)"""
    assert planned(skein, plan) == ["1 attack rock/1", "2 attack unit/2", "5 cancelled running", "6 done"]


def test_an_order_goes_from_master_to_unit_in_one_tick_and_back_in_two(skein):
    plan = """sk.await(squad:order("run", function(group)
          local tickets = {}
          for member in group:members() do tickets[#tickets + 1] = member:order("a", 0) end
          sk.await(tickets); say("squad")
        end)); say("master")"""
    assert planned(skein, plan) == ["1 unit/1 a", "1 unit/1 a ends", "1 unit/2 a", "1 unit/2 a ends", "2 squad",
                                    "3 master"]


def test_an_order_to_one_whose_turn_has_passed_starts_next_tick(skein):
    plan = """other:order("run", function() unit:order("run", say) end)
        sk.wait(3); unit:order("run", function() other:order("run", say) end)"""
    assert planned(skein, plan) == ["2 unit/1", "4 unit/2"]


def test_a_dead_leaders_members_carry_on(skein):
    plan = """squad:order("run", function() unit:order("a", 3); unit:order("z", 0); sk.wait(99) end)
        sk.wait(1); squad:die(); say(unit.leader)"""
    assert planned(skein, plan) == ["1 unit/1 a", "2 nil", "4 unit/1 a ends", "4 unit/1 z", "4 unit/1 z ends"]


def test_a_full_queue_fails_its_lowest_newest_order(skein):
    model = """minds(function()
      local tickets = {}
      for i, priority in ipairs { 5, 5, 7, 5, 6, 1 } do
        tickets[i] = unit:order("refuse", i, { priority = priority })
      end
      for i, ticket in ipairs(tickets) do tickets[i] = ticket.status end
      say(unit.queued, unpack(tickets))
    end, nil, 3)"""
    assert said(skein, model) == ["1 3 queued failed queued failed queued failed"]


def test_replace_cancels_only_those_at_or_below_it(skein):
    plan = """local t = {}
        for i, priority in ipairs { "player", "group", 3, 11 } do
          t[i] = unit:order("refuse", i, { priority = priority })
        end
        unit:order("refuse", nil, { replace = true })
        say(t[1].status, t[2].status, t[3].status, t[4].status); sk.wait(1); t[1]:cancel(); say(t[1].status)"""
    assert planned(skein, plan) == ["1 queued cancelled cancelled queued", "2 failed"]


def test_idle_runs_once_a_tick_while_there_is_no_order(skein):
    model = """minds(function() sk.wait(1); unit:order("a", 2) end,
      function(me) if me == unit then say("idle") end end)"""
    assert said(skein, model, ticks=5) == ["1 idle", "2 unit/1 a", "4 unit/1 a ends", "4 idle", "5 idle"]


def test_idle_is_interrupted_and_may_order_itself(skein):
    model = """minds(function() end, function(me)
      if me ~= unit then return end
      sk.defer(function() say("idle ends") end)
      sk.await(me:order("a", 0))
    end)"""
    assert said(skein, model, ticks=2) == ["1 idle ends", "1 unit/1 a", "1 unit/1 a ends",
                                           "2 idle ends", "2 unit/1 a", "2 unit/1 a ends"]


def test_turns_go_by_depth_then_kind_then_id_and_follow_a_change_of_leader(skein):
    model = """local Ape = sk.kind("ape", { boss = sk.leader "ape" })
      minds(function() end)
      sk.setup(function() Ape:spawn(4); Ape:get(1).boss, Ape:get(2).boss = Ape:get(2), Ape:get(4) end)
      Ape:mind { idle = function(me)
        say(me.id)
        if sk.tick() == 2 and me.id == 3 then Ape:get(1).boss = nil; Ape:get(4).boss = Ape:get(1); Ape:spawn() end
      end }"""
    turns = said(skein, model, ticks=3)
    assert turns[:4] == ["1 3", "1 4", "1 2", "1 1"]
    assert turns[4:8] == ["2 3", "2 1", "2 4", "2 2"]
    assert turns[8:] == ["3 1", "3 3", "3 5", "3 4", "3 2"]


def test_members_go_by_kind_and_id_compiled_or_not(skein):
    model = """local Dog = sk.kind("dog", { leader = sk.leader "squad" })
      sk.setup(function() Dog:spawn(3, function(me, i) me.leader = i > 1 and squad or nil end) end)
      minds(function() for member in squad:members() do say(member) end end)
      sk.module "list" { each = Squad, compiled = true, creates = { ["squad.digits"] = 0 }, run = function(me)
        for member in me:members() do
          me.digits = me.digits * 10 + member.id
          if me.digits > 12000 then break end
        end
      end }
      on_tick(2, function() say(squad.digits) end)"""
    assert said(skein, model, ticks=2) == ["1 unit/1", "1 unit/2", "1 dog/2", "1 dog/3", "2 12231"]


@pytest.mark.parametrize("turns", ["", 'turns = "id",'])
@pytest.mark.parametrize("argument, shown, expected", [
    ("nil", "x", "nil"), ("me.id / 4", "x", "0.25"), ("me.id > 1", "x", "false"), ("me.pos", "x.y", "2"),
    ("sk.vec3(1, 2, me.id)", "x.z", "1"), ("me.leader", "x == squad", "true"), ("rock", "x", "rock/1"),
    ('me.id == 1 and "one" or "two"', "x", "one"), ("ROUTE", "x == ROUTE", "true"),
    ("me.id == 1 and 5 or nil", "x", "5"), ("me.id == 1 and 'one' or me.id > 2 or me.id", "x", "one"),
    ("{ to = me.pos, by = { me, 7 } }", "x.to.x, x.by[1], x.by[2]", "1 unit/1 7"),
])
def test_compiled_modules_give_orders(skein, turns, argument, shown, expected):
    model = f"""local ROUTE = {{ 1, 2 }}
      function orders.show(me, x) say(me, {shown}) end
      minds(function() end)
      sk.module "tell" {{ each = Unit, {turns} compiled = true, run = function(me)
        if sk.tick() == 2 and me.id == 1 then other:order("show", {argument}, {{ priority = "player" }}) end
      end }}
      on_tick(2, function() say(other.queued) end)"""
    assert said(skein, model) == ["2 1", f"3 unit/2 {expected}"]


def test_a_table_that_two_orders_share_stays_shared(skein):
    model = """function orders.count(me, x) x.n = x.n + 1; say(x.n) end
      minds(function() end)
      sk.module "tell" { each = Squad, run = function(me)
        local shared = { n = 0 }
        for member in me:members() do member:order("count", shared) end
      end }"""
    assert said(skein, model, ticks=2) == ["2 1", "2 2"]


def test_orders_from_many_arrive_by_source_id_and_call_order(skein):
    model = """local last = 0
      function orders.hear(me, n) assert(n == last + 1); last = n end
      minds(function() sk.wait(2); say(last) end, nil, 10000)
      sk.setup(function() Unit:spawn(2998, function(me) me.pos = field:random_point() end) end)
      sk.module "tell" { each = Unit, compiled = true, run = function(me)
        for _ in Unit:near(me, 1) do me.n = me.n + 1 end
        if sk.tick() == 1 then unit:order("hear", me.id * 2 - 1); unit:order("hear", me.id * 2) end
      end }"""
    assert said(skein, model, ticks=3) == ["3 6000"]


def test_modules_read_doing_and_queued_and_see_their_own_orders_in_turns(skein):
    model = """minds(function() unit:order("a", 5); unit:order("z") end)
      sk.module "look" { each = Unit, compiled = true, run = function(me)
        me.n = (me.doing == "a" and 100 or me.doing == nil and 200 or 300) + me.queued
      end }
      sk.module "tell" { each = Unit, turns = "id", run = function(me)
        other:order("z"); me.n = me.n + other.queued * 10
      end }
      on_tick(1, function() say(unit.n, other.n) end)"""
    assert said(skein, model, ticks=1) == ["1 unit/1 a", "1 111 220"]


def test_setup_gets_tickets(skein):
    model = """local ticket
      minds(function() say(sk.await(ticket), ticket.status) end)
      sk.setup(function() ticket = unit:order("refuse") end)"""
    assert said(skein, model) == ["2 true failed"]


def test_commands_give_orders_and_one_for_the_dead_fails_alone(skein):
    model = """function orders.show(me, x) say(x.at.y, x.who) end
      minds(function() other:die() end)"""
    argument = {"at": {"vec2": [3, 4]}, "who": {"agent": "rock/1"}}
    commands = [{"tick": 2, "order": "a", "to": "unit/2"}, {"tick": 2, "order": "a", "to": "unit/1", "priority": 1},
                {"tick": 2, "order": "show", "to": "unit/1", "arg": argument, "replace": True}]
    assert said(skein, model, commands=commands) == ["2 4 rock/1"]


@pytest.mark.parametrize("priority", ["math.random(30)", "math.random()"])
def test_a_long_queue_of_mixed_priorities_keeps_its_order(skein, priority):
    model = """local given, ran = {}, {}
      function orders.note(_, entry)
        if not entry.paused then entry.paused = true sk.wait(entry.number %% 40 == 0 and 1 or 0) end
        ran[#ran + 1] = entry
      end
      local function give(count)
        for _ = 1, count do
          local entry = { number = #given + 1, priority = %s }
          entry.ticket = unit:order("note", entry, { priority = entry.priority })
          given[#given + 1] = entry
          if math.random() < 0.3 then given[math.random(#given)].ticket:cancel() end
        end
      end
      local function check(from)
        for i = from + 1, #ran do
          local a, b = ran[i - 1], ran[i]
          assert(a.priority > b.priority or (a.priority == b.priority and a.number < b.number))
        end
        for _, entry in ipairs(given) do assert(entry.ticket.status ~= "queued") end
      end
      minds(function()
        for _ = 1, 5 do give(400) sk.wait(1) end
        give(400)
        local from = #ran + 1
        sk.wait(70)
        check(from)
        say(#ran - from > 1000)
      end, nil, 1500)""" % priority
    assert said(skein, model, ticks=80) == ["76 true"]


def test_a_very_long_queue_is_not_quadratic(skein):
    model = """minds(function()
        for _ = 1, 100000 do unit:order("refuse", nil, { priority = math.random() }) end
        say(unit.queued)
      end, nil, 1e6)"""
    assert said(skein, model, ticks=1) == ["1 100000"]
