"""Minds that act all at once."""

import pytest

HEAD = """local sk = require "skein"
local g = sk.globals { sum = 0 }
local Unit = sk.kind("unit", { n = 0, seen = 0, next = sk.ref "unit", leader = sk.leader "squad" })
local Squad = sk.kind("squad", { leader = sk.leader "master" })
local Master = sk.kind("master")
local COUNT = 3000
sk.setup(function()
  local squad = Squad:spawn { leader = Master:spawn() }
  local first = Unit:spawn { n = 1, leader = squad }
  local last = first
  for _ = 2, COUNT do last = Unit:spawn { n = 1, leader = squad, next = last } end
  first.next = last
end)
sk.metric("n", function() return Unit:sum "n" / COUNT end)
sk.metric("seen", function() return Unit:sum "seen" / COUNT end)
sk.metric("sum", function() return g.sum / COUNT end)
"""


def metrics(skein, model, ticks):
    """They must be the same on any threads, compiled or not."""
    run = [skein.write("m.lua", HEAD + model), "--ticks", ticks]
    first, *others = (skein.summary(*run, *way) for way in (["--threads", 3], ["--threads", 1], ["--no-compile"]))
    assert all(mind["compiled"] for mind in first["minds"])
    assert all(other["hash"] == first["hash"] for other in others)
    return first["metrics"]


def test_a_mind_sees_its_own_writes_and_others_as_they_stood(skein):
    model = """Unit:mind { at_once = true, idle = function(me)
      me.n = me.n + me.next.n
      me.seen = me.n
      sk.add(g, "sum", 1)
    end }"""
    assert metrics(skein, model, 3) == {"n": 8, "seen": 8, "sum": 3}


def test_an_order_goes_from_master_to_unit_in_one_tick(skein):
    model = """local function pass(me, n) for member in me:members() do member:order("go", n + 1) end end
      Master:mind { at_once = true, idle = function(me) pass(me, 5) end }
      Squad:mind { at_once = true, orders = { go = pass } }
      Unit:mind { at_once = true, orders = { go = function(me, n) me.n = n end } }"""
    assert metrics(skein, model, 1)["n"] == 7


@pytest.mark.parametrize("ticks, n", [(1, 1), (2, 9)])
def test_an_order_to_a_peer_starts_next_tick(skein, ticks, n):
    model = """Unit:mind { at_once = true, idle = function(me) me.next:order("set", 9) end,
      orders = { set = function(me, n) me.n = n end } }"""
    assert metrics(skein, model, ticks)["n"] == n


def test_births_deaths_draws_and_deferred_functions_are_the_same_on_any_threads(skein):
    model = """Unit:mind { at_once = true, idle = function(me)
      sk.defer(function() sk.add(g, "sum", 1) end)
      sk.wait(math.random(3))
      if math.random() < 0.3 then Unit:spawn { n = math.random(5) } end
      if math.random() < 0.3 and me.next then me.next:die() end
    end }"""
    assert metrics(skein, model, 8)["sum"] > 1


@pytest.mark.parametrize("line", ["me.next.n = 2", "g.sum = 1", "count = count + 1"])
@pytest.mark.parametrize("way", [[], ["--no-compile"]])
def test_assigning_to_anything_else_is_an_error(skein, line, way):
    model = HEAD + f"local count = 0\nUnit:mind {{ at_once = true, idle = function(me)\n{line}\nend }}"
    error = skein("run", skein.write("m.lua", model), "--ticks", 1, *way, status=1).stderr
    assert "all at once" in error and f"m.lua:{len(HEAD.splitlines()) + 3}" in error
