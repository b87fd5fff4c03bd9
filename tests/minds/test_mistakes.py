"""What a model's author is told."""

import os
import resource

import pytest
from army import ARMY, fault, line_of

IN_AN_ORDER = """local function inner(me)
  %s
end
function orders.wrong(me)
  sk.wait(2)
  inner(me)
  say("unreached")
end
minds(function() other:order("wrong") end)"""


@pytest.mark.parametrize("code, cause", [
    ("me.n = me.n + nil", "attempt to perform arithmetic"),
    ("error {}", "an error was raised with a table value"),
    ('me:order("mvoe")', "unit has no order 'mvoe'; did you mean 'move'?"),
    ('me:order("fly")', "Its orders are: a, die, move, refuse, run, wrong, z."),
    ("me:order(3)", "an order goes by its name, not 3"),
    ('rock:order("a")', "kind 'rock' has no mind"),
    ('me:order("a", 1, { priorty = 2 })', "did you mean 'priority'?"),
    ('me:order("a", 1, { priority = "king" })', 'a priority is a number, "group", "player" or "fate", not "king"'),
    ('me:order("a", 1, { priority = 0 / 0 })', "a priority is a number or a name"),
    ('me:order("a", 1, { replace = 1 })', "'replace' is true or false"),
    ('me:order("a", 1, 2)', "one argument and then a table of options"),
    ('say(me:order("a").state)', "did you mean 'status'?"),
    ('me:order("a").status = "done"', "a ticket cannot be assigned to"),
    ('me:order("a").cancel()', "with a colon"),
    ("sk.wait(-1)", "a wait must be a number of ticks, from 0, not -1"),
    ("sk.wait(0 / 0)", "a wait must be a number of ticks"),
    ("sk.wait()", "not nil"),
    ('sk.wait_until(me, "n")', "needs a bool field"),
    ('sk.wait_until(me, "falg")', "did you mean 'flag'?"),
    ('sk.wait_while_alive(me, "long")', "a timeout must be a number of ticks"),
    ("sk.wait_while_alive(nil)", "needs an agent, not nil"),
    ("sk.await()", "needs a ticket"),
    ("sk.await { me }", "needs a ticket"),
    ("sk.defer(3)", "needs a function"),
    ("Unit:count(function() sk.wait(1) end)", "cannot be called in a test"),
    ("Rock:spawn(1, function() sk.wait(1) end)", "cannot be called in an initialiser"),
    ("coroutine.yield()", "pauses with sk.wait"),
    ('me.doing = "a"', "cannot be assigned to"),
    ("me.queued = 0", "cannot be assigned to"),
    ('sk.add(me, "queued", 1)', "cannot be assigned to"),
    ("for _ in me:members() do end", "nobody can be led by"),
    ("Rock:mind {}", "only while the model loads"),
    ("while true do end", "timeout"),
    ('while true do sk.wait_until(rock, "flag", 0) end', "timeout"),
    ("while true do pcall(function() while true do end end) end", "timeout"),
    ('while true do me:order("a") end', "orders itself without end"),
    ("inner(me); say()", "stack overflow"),
])
def test_an_error_in_a_mind_names_the_agent_the_order_and_the_tick_with_a_traceback(skein, code, cause):
    model = IN_AN_ORDER % code
    error, line = fault(skein, model, *(["--timeout", 0.5] if cause == "timeout" else [])), line_of(model, "inner(me)")
    assert cause in error
    assert error.startswith(f"m.lua:{line + 1}: error: ") or cause == "stack overflow"
    assert "in order 'wrong', tick 3, agent unit/2" in error
    assert "stack traceback:" in error and "in function 'inner'" in error
    assert f"m.lua:{line + 5}: in function" in error or cause == "stack overflow"


def test_an_order_that_gives_itself_again_without_a_pause(skein):
    error = fault(skein, 'function orders.again(me) me:order("again") end minds(function() unit:order("again") end)')
    assert "orders itself without end" in error and "in order 'again', tick 1, agent unit/1" in error


def test_an_error_in_idle(skein):
    assert "in idle, tick 1, agent master/1" in fault(skein, 'minds(function() error("no") end)')


def test_a_deferred_function_may_not_wait(skein):
    error = fault(skein, """minds(function()
        unit:order("run", function() sk.defer(function() sk.wait(1) end); sk.wait(9) end)
      end)
      on_tick(2, function() unit:die() end)""")
    assert "sk.wait cannot be called in a deferred function" in error
    assert "in order 'run' (deferred), after module 'on 2', tick 2, agent unit/1" in error


@pytest.mark.parametrize("call", ["wait(1)", 'wait_until(me, "flag")', "wait_while_alive(me)", "await {}",
                                  "defer(say)"])
def test_a_wait_outside_a_mind(skein, call):
    error = fault(skein, f'minds(function() end) sk.module "m" {{ each = Unit, run = function(me) sk.{call} end }}')
    assert "can be called only in a mind" in error and "in module 'm', tick 1, agent unit/1" in error
    assert "stack traceback:" in error


@pytest.mark.parametrize("options", [[], ["--no-compile"]])
def test_an_unknown_order_from_a_module(skein, options):
    model = 'minds(function() end) sk.module "m" { each = Unit, run = function(me) me:order("fly") end }'
    error = fault(skein, model, *options)
    assert "Its orders are: a, die" in error and "in module 'm', tick 1, agent unit/1" in error


def test_an_unknown_order_from_outside(skein):
    error = fault(skein, "minds(function() end)", commands=[{"tick": 2, "order": "fly", "to": "unit/1"}])
    assert "c.jsonl:1" in error and "Its orders are: a, die" in error


@pytest.mark.parametrize("code, where", [
    ("Ape:mind { orders = { loop = close } } sk.setup(function() Ape:get(2):order 'loop' end)",
     "in order 'loop', tick 1, agent ape/2"),
    ("sk.setup(close)", "in setup, tick 0"),
    ('sk.module "m" { each = Ape, run = function(me) me.boss = Ape:get(me.id % 3 + 1) end }', "in module 'm', tick 1"),
])
def test_a_circle_of_leaders(skein, code, where):
    error = fault(skein, """local Ape = sk.kind("ape", { boss = sk.leader "ape" })
      sk.setup(function() Ape:spawn(3); Ape:get(2).boss, Ape:get(3).boss = Ape:get(3), Ape:get(1) end)
      local function close() Ape:get(1).boss = Ape:get(2) end\n""" + code)
    assert "a circle of leaders: ape/1 -> ape/2 -> ape/3 -> ape/1" in error and where in error


@pytest.mark.parametrize("code, cause", [
    ("Rock:mind {} Rock:mind {}", "already has a mind"),
    ("Rock:mind { idel = say }", "did you mean 'idle'?"),
    ("Rock:mind { orders = { say } }", "an order needs a name"),
    ("Rock:mind { orders = { go = 1 } }", "order 'go' of rock must be a function"),
    ("Rock:mind { max_orders = 0 }", "a whole number from 1"),
    ('sk.kind("k", { doing = 0 }):mind {}', "which its mind needs for itself"),
    ('sk.kind("k", { a = sk.leader "rock", b = sk.leader "unit" })', "has two leaders"),
    ('sk.kind("k", { a = sk.array(sk.leader "rock", 2) })', "cannot be a leader"),
    ('sk.kind("k", { a = sk.leader "rokc" })', "did you mean 'rock'?"),
    ('minds(say) sk.view { unit = { orders = { point = "mvoe" } } }', "did you mean 'move'?"),
    ('minds(say) sk.metric("m", function() unit:order "a" end)', "a metric may not change anything"),
    ('minds(say) local t sk.setup(function() t = unit:order "a" end) '
     'sk.module "m" { each = Unit, run = function() t:cancel() end }', "this module cancels an order"),
])
def test_a_wrong_declaration_or_use(skein, code, cause):
    error = fault(skein, code)
    assert cause in error and f"m.lua:{line_of(code, code)}: error" in error


@pytest.mark.skipif(bool(os.environ.get("SKEIN_SANITIZE")), reason="a sanitizer needs more address space")
@pytest.mark.parametrize("greed", [
    "for i = 1, math.huge do kept[i] = i end", "for i = 1, math.huge do kept = { kept, i, i, i, i, i, i, i, i, i } end",
    "kept = ('a'):rep(2e9)"])
@pytest.mark.parametrize("start", ["minds(grow)", "minds(function() end) on_tick(1, grow)", "grow()"])
def test_running_out_of_memory_names_the_line(skein, greed, start):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20))

    model = f"local function grow()\n  local kept = {{}}\n  {greed}\n  say(#kept)\nend\n{start}"
    run = ["run", skein.write("m.lua", ARMY + model), "--ticks", 1, "--threads", 1, "--no-compile"]
    error = skein(*run, status=1, preexec_fn=limit).stderr
    assert error.startswith(f"m.lua:{line_of(model, greed)}: error: not enough memory")
