"""A mistake in an order from outside fails that order alone."""

import json

import pytest
from army import ARMY, command_options, fault, line_of, said

MODEL = """function orders.go(me, to)
  sk.defer(function() say(me, "tidies") end)
  %s
  say(me, "goes")
end
function orders.relay(me, to)
  local ticket = other:order("go", to)
  sk.await(ticket)
  say(ticket.status)
end
sk.module "look" { each = Unit, run = function(me) for _ in Unit:near(me, 9) do me.n = me.n + 1 end end }
minds(function() end)"""
BAD = {"tick": 2, "order": "go", "to": "unit/1", "arg": [3, 4]}
GOOD = {**BAD, "arg": {"vec2": [3, 4]}}


@pytest.mark.parametrize("code, cause", [
    ("me.goal = to", "a vec2"),
    ("me.n = to.x + 1", "attempt to perform arithmetic"),
    ("Unit:count(function() return to.x > 1 end)", "attempt to compare"),
    ("Unit:spawn { pos = to }", "a vec2"),
    ("if not to.x then error {} end", "an error was raised with a table value"),
    ("if not to.x then coroutine.yield() end", "pauses with sk.wait"),
])
def test_the_order_fails_with_a_warning_and_the_next_runs(skein, code, cause):
    model = MODEL % code
    assert said(skein, model, commands=[BAD, GOOD]) == ["2 unit/1 tidies", "2 unit/1 goes", "2 unit/1 tidies"]
    warning = skein("run", "m.lua", "--ticks", 3, "--commands", "c.jsonl").stderr
    assert warning.startswith(f"m.lua:{line_of(model, code)}: warning: order 'go' of unit/1 failed in tick 2: ")
    assert cause in warning


def test_a_newborn_without_a_position_dies(skein):
    model = MODEL % "Unit:spawn { pos = to }" + " on_tick(3, function() say(Unit:count()) end)"
    assert said(skein, model, commands=[BAD])[-1] == "3 2"


def test_an_order_that_is_passed_on_fails_alone_too(skein):
    assert said(skein, MODEL % "me.goal = to", commands=[{**BAD, "order": "relay"}]) == ["2 unit/2 tidies", "3 failed"]


def test_a_mistake_in_what_it_deferred_lets_the_rest_be_called(skein):
    model = MODEL % "sk.defer(function() me.goal = to end)"
    assert said(skein, model, commands=[BAD]) == ["2 unit/1 goes", "2 unit/1 tidies"]


def test_a_timeout_still_ends_the_run(skein):
    assert "error: timeout" in fault(skein, MODEL % "while true do end", "--timeout", 0.3, commands=[GOOD])


def test_the_models_own_order_still_ends_the_run(skein):
    model = MODEL % "me.goal = to" + ' on_tick(4, function() unit:order("go", 1) end)'
    assert "in order 'go', tick 5" in fault(skein, model, commands=[BAD])


def test_a_resumed_run_goes_the_same_way(skein):
    run = [skein.write("m.lua", ARMY + MODEL % "me.n = 50 me.goal = to"), *command_options(skein, [BAD, GOOD])]
    whole = skein.summary(*run, "--ticks", 6)
    skein("run", *run, "--ticks", 3, "--record", "r.skein")
    resumed = skein("resume", "r.skein", "--ticks", 6, "--json").stdout.splitlines()[-1]
    assert json.loads(resumed)["hash"] == whole["hash"]


SURVIVOR = """local Bot = sk.kind("bot", { tries = 0 })
Bot:mind { on_error = "fail",
  orders = { slip = function(me) sk.defer(function() say(me, "tidies") end); me.nothing = 1 end },
  idle = function(me) me.tries = me.tries + 1
    if me.tries < 3 then error("not yet") end; say(me, "idles"); sk.wait(99) end }
minds(function()
  local bots = { Bot:spawn(), Bot:spawn() }
  local tickets = { bots[1]:order "slip", bots[2]:order "slip" }
  sk.await(tickets)
  say(tickets[1].status, tickets[2].status)
end)"""


def test_a_mind_that_survives_errors_fails_only_the_order_and_warns_once_a_line(skein):
    assert said(skein, SURVIVOR) == ["2 bot/1 tidies", "2 bot/2 tidies", "3 failed failed", "4 bot/1 idles",
                                     "4 bot/2 idles"]
    warnings = [line for line in skein("run", "m.lua", "--ticks", 9).stderr.splitlines() if " failed in" in line]
    assert [line.split(" failed in")[0] for line in warnings] == [
        f"m.lua:{line_of(SURVIVOR, 'me.nothing')}: warning: order 'slip' of bot/1",
        f"m.lua:{line_of(SURVIVOR, 'not yet')}: warning: idle of bot/1"]


def test_on_error_takes_only_its_two_words(skein):
    assert '"stop" or "fail"' in fault(skein, 'Rock:mind { on_error = "ignore" }')
