"""A test as the last argument of a total or a loop, and the zero of a sum."""

import pytest
from runs import COMPILED, TRACED, Way

WAYS = (COMPILED, TRACED, Way(lanes=4, threads=2))
# Agents 1 to 5 have w = 1 to 5, stand on the first cell, and follow the first of them.
FIVE = """
    local Cell = sk.cells("cell", box, { n = 0 })
    local A = sk.kind("a", { pos = box, w = 0, vel = "vec2", odd = "bool", fine = "q16", boss = sk.ref "a", got = 0 })
    sk.setup(function()
      A:spawn(5, function(me, i)
        me.pos, me.w, me.vel, me.odd, me.fine = vec2(i / 10, 0.5), i, vec2(i, -i), i % 2 == 1, i / 4
      end)
      for a in A:all() do a.boss = A:get(1) end
    end)
    local function heavy(a) return a.w > 3 end
    local function nobody(a) return a.w > 5 end
    local function weight(a) return a.w end
    local function speed(a) return a.vel end
"""
MANNERS = pytest.mark.parametrize("manner", ["{}", "{ turns = 'id' }"])


@MANNERS
def test_totals_leave_out_those_who_fail(holds, manner):
    holds(FIVE + """
        each(A, function()
          assert(A:sum("w", heavy) == 9 and A:mean("w", heavy) == 4.5 and A:min("w", heavy) == 4)
          assert(A:max("w", function(a) return a.w < 3 end) == 2 and A:sum("w") == 15)
          assert(A:sum(weight, heavy) == 9 and A:mean(weight, heavy) == 4.5 and A:min(weight, heavy) == 4)
          assert(A:sum("vel", heavy) == vec2(9, -9) and A:mean(speed, heavy) == vec2(4.5, -4.5))
          assert(A:mean("odd", heavy) == 0.5 and A:sum("fine", heavy) == 2.25 and A:sum("id", heavy) == 9)
          assert(A:sum("w", nobody) == 0 and A:sum("vel", nobody) == vec2(0, 0) and A:sum(weight, nobody) == 0)
          assert(not (A:mean("w", nobody) or A:min("w", nobody) or A:max(weight, nobody) or A:mean(speed, nobody)))
          assert(Cell:mean("pos", function(cell) return cell.id <= 2 end) == vec2(1, 0.5))
        end, %s)""" % manner, ways=WAYS)


@MANNERS
def test_a_shared_total_follows_what_its_test_has_captured(holds, manner):
    holds(FIVE + """
        local function above(least) return A:sum("w", function(a) return a.w > least end) end
        each(A, function(me)
          assert(A:sum("w", function(a) return a.w <= me.w end) == me.w * (me.w + 1) / 2)
          assert(A:max(weight, function(a) return a.w <= me.w end) == me.w)
          assert(above(1) == 14 and above(4) == 5 and above(me.w) == 15 - me.w * (me.w + 1) / 2)
          assert(A:sum("w", me.odd and heavy or nil) == (me.odd and 9 or 15))
        end, %s)""" % manner, ways=WAYS)


def test_a_function_is_not_asked_about_one_who_fails(holds):
    holds(FIVE + """
        once(function()
          A:get(2).boss = nil
          assert(A:sum(function(a) return a.boss.w end, function(a) return a.boss end) == 4)
        end)""")


@pytest.mark.parametrize("count", [1000, 60000])  # For the second, LuaJIT asks for a kernel.
def test_a_fields_sum_is_the_same_when_everyone_passes(holds, count):
    holds("""
        local A = sk.kind("a", { x = 0, y = "f32", v = "vec3", far = 0 })
        sk.setup(function()
          A:spawn(%d, function(me, i)
            me.x, me.y, me.v = sk.normal() * 1000, math.random(), vec3(0.1, math.random(), -1 / i)
            me.far = i == 7 and math.huge or 1
          end)
        end)
        local function anyone() return true end
        local function check()
          assert(A:sum("x", anyone) == A:sum("x") and A:mean("y", anyone) == A:mean("y"))
          assert(A:sum("v", anyone) == A:sum("v") and A:sum("far", anyone) == math.huge)
          assert(A:sum(function(a) return a.v end) ~= A:sum("v")) -- So it takes some care.
          assert(A:mean("id", function(a) return a.id <= 3 end) == 2)
          assert(A:sum(function(a) return a.v end, function() end, vec3(0, 0, 0)) == vec3(0, 0, 0))
        end
        once(check)
        once(check, { compiled = false })""" % count)


@MANNERS
def test_loops_leave_out_those_who_fail(holds, manner):
    holds(FIVE + """
        each(A, function(me)
          local all, on, with, around, some = 0, 0, 0, 0, 0
          for a in A:all(heavy) do all = all * 10 + a.id end
          for a in A:on(Cell:at(me), heavy) do on = on + a.id end
          for a in A:with("boss", me.boss, heavy) do with = with * 10 + a.id end
          for cell in Cell:around(me, nil, function(cell) return cell.id > 2 end) do around = around * 100 + cell.id end
          for a in A:all(me.odd and heavy or nil) do
            some = a.id
            if a.id > 0 then break end
          end
          assert(all == 45 and on == 9 and with == 45 and around == 1112 and some == (me.odd and 4 or 1))
        end, %s)""" % manner, ways=WAYS)


@pytest.mark.parametrize("loop", ["all(heavy)", "on(Cell:get(1), heavy)", "with('boss', A:get(1), heavy)"])
def test_each_member_is_asked_just_before_its_turn(holds, loop):
    holds(FIVE + """
        once(function()
          local seen = 0
          A:get(1).w = 9
          for a in A:%s do
            seen = seen * 10 + a.id
            A:get(2).w, A:get(4).w = 9, 0
            if a.id == 2 then A:get(5):die() end
            A:spawn { pos = a.pos, w = 9, boss = a.boss }
          end
          assert(seen == 12)
        end)""" % loop, ways=WAYS)


@pytest.mark.parametrize("use", ["A:sum('w', test)", "A:min(weight, test)", "for _ in A:all(test) do end"])
@pytest.mark.parametrize("deed, words", [("a.w = 1", "may not change"), ("math.random()", "may not draw")])
def test_a_test_may_neither_write_nor_draw(refused, use, deed, words):
    refused(FIVE + f"""
        local function test(a) {deed} end -- here
        once(function() {use} end)""", words)


DIES_OUT = """
    local A, g = sk.kind("a", { vel = vec2(1, 0), mass = 2 }), sk.globals { total = "vec2" }
    sk.setup(function() A:spawn(4) end)
    each(A, function(me) if sk.tick() == 2 then me:die() end end)
    local function momentum(a) return a.vel * a.mass end
"""


@pytest.mark.parametrize("ticks, expected", [(1, {"length": 8, "mass": 8, "plain": 8}),
                                             (2, {"length": 0, "mass": -1, "plain": 0})])
def test_a_sum_over_nobody_is_its_zero(holds, ticks, expected):
    assert expected == holds(DIES_OUT + """
        sk.metric("length", function() return A:sum(momentum, nil, vec2(0, 0)):length() end)
        sk.metric("mass", function() return A:sum("mass", nil, -1) end)
        sk.metric("plain", function() return A:sum(function(a) return a.mass end) end)""", ticks=ticks, ways=WAYS)


@pytest.mark.parametrize("use", [
    "local x = A:sum(momentum):length()", "local sum = A:sum(momentum) local x = sum.x", "g.total = A:sum(momentum)",
    "g.total = g.total + A:sum(momentum)", "g.total = A:sum(momentum) - g.total",
    "local x = box:distance(g.total, A:sum(momentum))",
])
def test_the_error_of_a_sum_that_lacks_its_zero_points_to_it(refused, use):
    refused(DIES_OUT + f"once(function() {use} end) -- here", "Kind:sum(f, nil, sk.vec2(0, 0))", ticks=2)


def test_no_other_error_does(refused):
    fault = refused(DIES_OUT + "once(function() local x = A:sum('mass').x end) -- here", "attempt to index")
    assert "Kind:sum" not in fault["cause"]
