"""Loops as values, and the calls that pick among agents: best, collect, shuffle, top, sample and quantile."""

import numpy
import pytest
from conftest import PRELUDE
from runs import COMPILED, TRACED, Way

WORLD = """
    local Cell = sk.cells("cell", torus, { n = 0 })
    local Boss = sk.kind("boss", {})
    local A = sk.kind("a", { pos = torus, w = 0, q = "q16", out = 0, boss = sk.leader "boss",
                             list = sk.array("u8", 5) })
    local B = sk.kind("b", { boss = sk.leader "boss" })
    local None = sk.kind("none", { w = 0 })
    sk.setup(function()
      local boss = Boss:spawn {}
      A:spawn(200, function(me, i)
        me.pos, me.w, me.q, me.boss = torus:random_point(), i * 37 % 101, i / 8 - 9, i % 9 == 0 and boss or nil
      end)
      B:spawn { boss = boss }
    end)
    local function is_odd(agent) return agent.id % 2 == 1 end
"""
LOOPS = ["A:near(me, 1.5)", "A:near(me, 1.5, is_odd)", "Cell:near(me, 2)", "A:k_nearest(me, 3)", "Cell:around(me)",
         "A:on(Cell:at(me))", "A:all(is_odd)", "A:with('boss', Boss:get(1))", "Boss:get(1):members()"]


@pytest.mark.parametrize("turns", ["nil", '"id"'])
def test_a_loop_is_one_value_that_can_be_kept(holds, turns):
    holds(WORLD + "".join(f"""each(A, function(me)
        local kept, sum = {loop}, 0
        for other, _, distance2 in {loop} do sum = sum / 2 + other.id + (distance2 or 0) end
        local again = 0
        for other, _, distance2 in kept do again = again / 2 + other.id + (distance2 or 0) end
        assert(type(kept) == "function" and sum == again)
        me.out = me.out + sum
      end, {{ turns = {turns} }})""" for loop in LOOPS))


@pytest.mark.parametrize("loop", LOOPS)
def test_a_loop_is_used_up_as_it_is_gone_through(agree, loop):
    found = agree(WORLD + f"""sk.module "m" {{ each = A, run = function(me)
        local kept, count = {loop}, 0
        for _ in {loop} do count = count + 1 end
        for _ in kept do count = count - 1 break end
        for _ in kept do count = count - 1 end
        for _ in A:near(me, 1) do
          for _ in kept do error("it began again") end
        end
        assert(count == 0)
      end }}""")
    assert found["fault"] is None


def test_a_kept_loop_has_the_members_that_it_began_with(holds):
    holds(WORLD + """once(function()
        local boss = Boss:get(1)
        local members, everyone, count = boss:members(), B:all(), 0
        B:spawn { boss = boss }
        A:get(9):die()
        for _ in members do count = count + 1 end
        for _ in everyone do count = count + 100 end
        assert(count == 21 + 1 + 100)
      end)""")


def test_best_gives_the_highest_and_its_score(holds):
    holds(WORLD + """each(A, function(me)
        local function score(other, offset, distance2) return other.w + offset.x - distance2 end
        local found, most = sk.best(A:near(me, 0.5), score)
        local wanted, highest
        for other, offset, distance2 in A:near(me, 0.5) do
          if not wanted or score(other, offset, distance2) > highest then
            wanted, highest = other, score(other, offset, distance2)
          end
        end
        assert(found == wanted and most == highest)
        me.out = found and found.id or 0
        assert(sk.best({ 3, me.w + 4, 1 }, function(x) return x end) == me.w + 4)
        assert(sk.best(A:all(), function(a) return a.id == 7 and -math.huge or 0 / 0 end).id == 7)
      end)""")


def tally(agree, draw, count):
    """How often each of `count` outcomes comes from 12,000 draws, which must be the same in every way."""
    found = agree(f"""
        local Drawer, Few = sk.kind("drawer", {{ got = 0 }}), sk.kind("few", {{}})
        sk.setup(function() Drawer:spawn(12000) Few:spawn(12) end)
        each(Drawer, function(me) {draw} end, {{ compiled = false }})
        for i = 1, {count} do
          sk.metric("n" .. i, function() return Drawer:count(function(each) return each.got == i end) end)
        end""", ways=(COMPILED, Way(lanes=2, threads=2)))
    assert found["fault"] is None
    return sorted(float(times) for times in found["ticks"][-1]["metrics"].values())


@pytest.mark.parametrize("draw, count, possible", [
    ("me.got = sk.best(Few:all(), function(a) return a.id <= 6 and a.id ~= 2 and 1 or 0 end).id", 6, 5),
    ("local t = sk.shuffle { 1, 2, 3 } me.got = t[1] * 3 + t[2] - 3", 9, 6),
    # So few pass that some samples are guessed and others dealt.
    ("local t = Few:sample(2, function(a) return a.id <= 3 end) me.got = t[1].id * 3 + t[2].id - 3", 9, 6),
])
def test_all_outcomes_are_as_likely(agree, draw, count, possible):
    times = tally(agree, draw, count)
    assert times[:-possible] == [0] * (count - possible)
    assert times[-possible:] == pytest.approx([12000 / possible] * possible, abs=160)


def test_collect_and_shuffle(holds):
    holds(WORLD + """each(A, function(me)
        local list, count, ids = sk.collect(A:near(me, 1.5)), 0, 0
        for other in A:near(me, 1.5) do
          count, ids = count + 1, ids + other.id
          assert(list[count] == other)
        end
        assert(#list == count and sk.shuffle(list) == list and #sk.collect(None:all()) == 0)
        for i, other in ipairs(list) do ids, me.out = ids - other.id, me.out + i * other.id end
        me.list = { 1, 2, 4, 8, 16 }
        local a, b, c, d, e = unpack(sk.shuffle(me.list))
        assert(ids == 0 and a + b + c + d + e == 31)
      end, { compiled = false })""")


def test_a_sample_is_of_different_agents_who_live_and_pass(holds):
    holds(WORLD + """once(function()
        A:get(1):die()
        for n = 0, 120, 15 do
          local sample, seen = A:sample(n, is_odd), {}
          assert(#sample == math.min(n, 99))
          for i, agent in ipairs(sample) do
            assert(agent:alive() and is_odd(agent) and not seen[agent.id])
            seen[agent.id], agent.out = true, agent.out + i
          end
        end
        assert(#A:sample(math.huge) == 199 and #None:sample(3) == 0)
      end, { compiled = false })""")


def values(measure):
    return {i: {"w": i * 37 % 101, "q": i / 8 - 9}[measure] for i in range(2, 201)}


def test_top_is_the_highest_first_and_then_by_id(agree):
    def ids(k, passes=lambda _: True):
        ranked = sorted((i for i in values("w") if passes(i)), key=lambda i: (-values("w")[i], i))
        return "{ " + ", ".join(map(str, ranked[:k])) + " }"

    found = agree(WORLD + f"""
        local FEW, ALL, ODD = {ids(5)}, {ids(199)}, {ids(9, lambda i: i % 2)}
        local function same(agents, wanted)
          assert(#agents == #wanted)
          for i, agent in ipairs(agents) do assert(agent.id == wanted[i]) end
        end
        local function check()
          same(A:top(5, "w"), FEW)
          same(A:top(math.huge, function(a) return a.w end), ALL)
          same(A:top(9, "w", is_odd), ODD)
          assert(#A:top(0, "w") == 0 and #None:top(2, "w") == 0 and A:top(1, "id")[1].id == 200)
          assert(A:top(2, function(a) return a.id == 7 and -math.huge or 0 / 0 end)[2].id == 2)
        end
        once(function() A:get(1).w = 999 A:get(1):die() check() end, {{ compiled = false }})
        each(A, check, {{ compiled = false }})""", ways=(COMPILED, TRACED, Way(lanes=2, threads=2)))
    assert found["fault"] is None


def test_quantiles_are_numpys(holds):
    shares = [0, 0.1, 0.25, 1 / 3, 0.5, 0.77, 0.999, 1]
    found = holds(WORLD + "once(function() A:get(1):die() end)" + "".join(f"""
        local share = {share!r}
        sk.metric("w {share}", function() return A:quantile("w", share) end)
        sk.metric("q {share}", function() return A:quantile("q", share) end)
        sk.metric("odd {share}", function() return A:quantile(function(a) return a.w / 3 end, share, is_odd) end)
        """ for share in shares))
    samples = {"w": list(values("w").values()), "q": list(values("q").values()),
               "odd": [value / 3 for i, value in values("w").items() if i % 2]}
    assert found == {f"{name} {share}": numpy.quantile(sample, share)
                     for name, sample in samples.items() for share in shares}


def test_quantiles_of_odd_values_and_for_each_agent(holds):
    holds(WORLD + """each(A, function(me)
        local nan = A:quantile(function(a) return a.id == 7 and 0 / 0 or 1 end, 0)
        assert(nan ~= nan and None:quantile("w", 0.5) == nil and A:quantile("w", 1, function() end) == nil)
        assert(A:quantile(function(a) return a.id > 1 and math.huge or 0 end, 0.5) == math.huge)
        assert(near(A:quantile("id", (me.id - 1) / 199), me.id))
        assert(A:quantile(function(a) return a.id + me.id end, 0.5) == me.id + 100.5)
      end)""")


def test_agents_that_act_at_once_share_one_ranking(runner):
    """Without that, each way would take 10^10 steps."""
    for way in COMPILED, TRACED:
        found = runner.run(PRELUDE + """
            local A = sk.kind("a", { w = 0 })
            sk.setup(function() A:spawn(100000, function(me, i) me.w = i end) end)
            each(A, function(me) me.w = A:quantile("w", 0.5) + A:top(2, "w")[2].id end, { compiled = false })
            sk.metric("w", function() return A:mean("w") end)""", way, ticks=1, timeout=20)
        assert float(found["ticks"][-1]["metrics"]["w"]) == 50000.5 + 99999


@pytest.mark.parametrize("call, words", [
    ("sk.best(A, is_odd)", "sk.best needs a loop, such as Kind:near(me, 3), or a list, not kind 'a'"),
    ("sk.best(A:all(), 'w')", 'sk.best needs a function that gives a score, not "w"'),
    ("sk.best(A:all(), is_odd)", "the score of sk.best must be a number, not true"),
    ("A:count(function() return sk.best(A:all(), math.abs) end)", "sk.best settles ties at random"),
    ("sk.best(ipairs { 1, 2 }, math.abs)", "sk.best takes a list itself, without ipairs or pairs"),
    ("sk.collect(me)", "not an agent of kind 'a'"),
    ("sk.shuffle(A:all())", "sk.shuffle needs a list, not a function"),
    ("A:sample(1.5)", "the size of a sample must be whole and not negative, not 1.5"),
    ("A:top('w', 3)", 'the k of top must be a number, not "w"'),
    ("A:top(3, 'pos')", "top needs a field that is one number, not field 'pos' of a"),
    ("A:top(3, is_odd)", "a function that ranks agents must give a number, not true"),
    ("A:quantile('w', 50)", "the q of a quantile must be a number from 0 to 1, not 50"),
    ("A:quantile(0.5, 'w')", "quantile needs a field's name or a function, not 0.5"),
    ("A:quantile('w', 0.5, 1)", "a test is a function, not 1"),
])
def test_a_mistake_is_refused(refused, call, words):
    refused(WORLD + f"sk.module 'm' {{ each = A, run = function(me)\n {call} -- here\n end }}", words)
