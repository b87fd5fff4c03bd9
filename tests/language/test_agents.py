"""Births, deaths, finding agents, reductions and random numbers."""

import math

import pytest
from runs import COMPILED, Way

BOTH_MANNERS = pytest.mark.parametrize("manner", ["{}", "{ turns = 'random' }"])


def test_ids_rise_and_are_never_reused(holds):
    holds("""
        local A, B = sk.kind("a", { n = 0 }), sk.kind("b")
        once(function()
          A:spawn(3, function(me, i) me.n = i * 10 + me.id end)
          A:get(3):die()
        end)
        once(function()
          local fourth = A:spawn { n = 1 }
          assert(fourth.id == 4 and fourth["n"] == 1 and B:spawn {}.id == 1 and A:get(2).n == 22 and not A:get(3))
          assert(fourth == A:get(4) and A:get(1) ~= B:get(1) and not A:get(1.5) and not A:get(0 / 0))
          local order = 0
          for a in A:all() do order = order * 10 + a.id end
          assert(order == 124)
        end)""")


def test_agents_are_table_keys(holds):
    holds("""
        local A, B, seen = sk.kind("a"), sk.kind("b"), {}
        sk.setup(function() B:spawn(1) A:spawn(3) end)
        each(A, function(me) seen[me] = me.id end, { turns = "random", compiled = false })
        once(function()
          seen[B:get(1)], seen.z, seen[2], seen[true], seen[false], seen[-1], seen.a = 0, 0, 0, 0, 0, 0, 0
          assert(seen[A:get(2)] == 2 and ({ [A:get(1)] = 5 })[A:get(1)] == 5)
          local keys = {}
          for key in pairs(seen) do keys[#keys + 1] = tostring(key) end
          assert(table.concat(keys, " ") == "false true -1 2 a z a/1 a/2 a/3 b/1")
          assert(next(seen) == false and next(seen, "z") == A:get(1) and next(seen, B:get(1)) == nil)
          fails("no order", pairs, { [{}] = 1 })
        end, { compiled = false })""")


def test_a_field_hides_a_method(holds):
    holds("""
        local A = sk.kind("a", { alive = 7, die = false })
        sk.setup(function() A:spawn(2) end)
        each(A, function(me) assert(me.alive == 7 and sk.alive(me)) sk.die(me) end)
        once(function() assert(A:count() == 0) end)""")


@BOTH_MANNERS
def test_the_dead_stay_readable_until_the_module_ends(holds, manner):
    holds("""
        local A, kept = sk.kind("a", { n = 5, pal = sk.ref "a" }), {}
        sk.setup(function() A:spawn(2) kept.a = A:get(1) A:get(2).pal = kept.a end)
        each(A, function(me)
          if me.id == 1 then me:die() me:die() assert(me.n == 5 and not me:alive()) end
        end, %s)
        once(function() assert(kept.a.id == 1 and not kept.a:alive() and A:get(2).pal == nil) kept.a:die() end)
        once(function() assert(A:spawn {} ~= kept.a and A:get(2).pal == nil and not kept.a:alive()) end)""" % manner)


def test_a_loop_fixes_its_members_as_it_begins_and_skips_the_dead(holds):
    holds("""
        local A = sk.kind("a", { pos = box })
        once(function()
          A:spawn(4, function(me, i) me.pos = vec2(i, 0) end)
          local visits = 0
          for other, offset in A:near(vec2(0, 0), 5) do
            visits = visits + 1
            assert(offset == vec2(other.id, 0))
            if visits == 1 then
              for a in A:all() do a.pos = vec2(9, 9) end
              A:get(other.id == 4 and 3 or 4):die()
              A:spawn { pos = vec2(0, 0) }
            end
          end
          assert(visits == 3 and A:nearest(vec2(0, 0), 5).id == 5)
        end)""")


def test_near_goes_from_an_agents_present_position(holds):
    holds("""
        local A = sk.kind("a", { pos = box })
        sk.setup(function() A:spawn(2, function(me, i) me.pos = vec2(i * 4, 0) end) end)
        each(A, function(me)
          assert(not A:nearest(me, 1))
          me.pos = vec2(12 - me.pos.x, 0.5)
          local other, offset, distance2 = A:nearest(me, 1)
          assert(other.id == 3 - me.id and offset == vec2(0, -0.5) and distance2 == 0.25)
        end)""")


@BOTH_MANNERS
def test_on_with_and_picking(holds, manner):
    holds("""
        local P = sk.cells("p", box, {}, { side = 5 })
        local A, Link = sk.kind("a", { pos = box }), sk.kind("link", { from = sk.ref "a" })
        sk.setup(function()
          A:spawn(12, function(me, i) me.pos = vec2(i %% 2 * 5, 1) end)
          Link:spawn(24, function(me, i) me.from = A:get(i %% 12 + 1) end)
        end)
        each(A, function(me)
          local last, cell = 0, P:at(me.pos)
          for other in A:on(cell) do assert(other.id > last and (other.id - me.id) %% 2 == 0) last = other.id end
          assert(last >= 11 and P:at(A:random_on(cell).pos) == cell and not A:random_on(P:get(4)))
          assert(A:random_on(cell, function(a) return a == me end) == me)
          local links = 0
          for link in Link:with("from", me) do assert(link.from == me) links = links + 1 end
          assert(links == 2 and A:random(function(a) return a.id == 7 end).id == 7)
          assert(A:random(function() return false end) == nil and not A:random_near(me, 99, function() end))
          assert(A:random_near(me, 0) ~= me and A:random_near(me, 0).pos == me.pos)
        end, %s)""" % manner)


@pytest.mark.parametrize("pick", ["A:random()", "A:random(function(a) return a.id > 0 end)", "A:random_on(P:get(1))",
                                  "A:random_near(vec2(1, 1), 2)", "A:get(math.random(4))"])
def test_picks_are_even(holds, pick):
    assert 900 < holds("""
        local P, A, B = sk.cells("p", box), sk.kind("a", { pos = box, n = 0 }), sk.kind("b")
        sk.setup(function() A:spawn(4, function(me, i) me.pos = vec2(i / 5, 0) end) B:spawn(4000) end)
        each(B, function() sk.add(%s, "n", 1) end)
        sk.metric("least", function() return A:min("n") end)""" % pick)["least"] <= 1000


def test_reductions(holds):
    holds("""
        local A, None = sk.kind("a", { n = "i32", v = "vec2", on = false, q = "q16" }), sk.kind("none", { n = 0 })
        sk.setup(function() A:spawn(4, function(me, i) me.n, me.v, me.on, me.q = i, vec2(i, 1), i > 1, i / 4 end) end)
        local function check()
          assert(A:count() == 4 and A:count(function(a) return a.on end) == 3 and A:sum("n") == 10)
          assert(A:mean("n") == 2.5 and A:min("q") == 0.25 and A:max("n") == 4 and A:sum("q") == 2.5)
          assert(A:sum("v") == vec2(10, 4) and A:mean("on") == 0.75 and A:max(function(a) return -a.n end) == -1)
          assert(A:mean(function(a) return a.v * 2 end) == vec2(5, 2) and A:sum(function(a) return a.n > 2 end) == 2)
          assert(None:count() == 0 and None:sum("n") == 0 and not (None:mean("n") or None:min("n") or None:max("n")))
        end
        once(check)
        each(A, function(me) me.n = 0 check() end)""")


def test_a_reduction_follows_what_it_has_captured(holds):
    holds("""
        local A = sk.kind("a", { n = 0 })
        sk.setup(function() A:spawn(9) end)
        each(A, function(me)
          local limits = { most = 0 }
          for step = 1, 6 do
            me.n, limits.most = step, step
            assert(A:count(function(a) return a.id <= me.n end) == step)
            assert(A:count(function(a) return a.id <= limits.most end) == step)
            assert(A:count(function(a) return a.id <= step end) == step)
          end
          assert(A:count(function(a) return a.id < me.id end) == me.id - 1)
          local zero = (me.id - 5) * 0
          assert(A:sum(function() return 1 / zero end) == 1 / zero)
        end)""")


def test_a_sum_does_not_depend_on_the_order_of_rows(holds):
    values = [(-1) ** i * 1.1 ** (i * 7 % 200) for i in range(1, 40001)]
    metrics = holds("""
        local A, powers = sk.kind("a", { pos = torus, x = 0 }), { %s }
        sk.setup(function()
          A:spawn(40000, function(me, i) me.pos, me.x = torus:random_point(), powers[(i - 1) %% 200 + 1] end)
        end)
        each(A, function(me) if not A:nearest(me, 0) then me.pos = torus:random_point() end end)
        sk.metric("field", function() return A:sum("x") end)
        sk.metric("function", function() return A:sum(function(a) return a.x end) end)
    """ % ", ".join(map(repr, values[:200])), ways=[COMPILED, Way(threads=3)])
    assert metrics["field"] == math.fsum(values)
    assert metrics["function"] == pytest.approx(math.fsum(values))


DRAWS = """
    local A, B = sk.kind("a", { x = 0, y = 0 }), sk.kind("b", { x = 0 })
    sk.setup(function() A:spawn(5, function(me) me.y = math.random() end) B:spawn(5) %s end)
    %s
    sk.module "draw" { each = A, %s run = function(me) if me.id == 1 then %s end me.x = math.random() end }
    sk.metric("x", function() return A:get(3).x end)
    sk.metric("y", function() return A:get(3).y end)"""


def test_a_draw_depends_on_nothing_else(holds):
    plain = holds(DRAWS % ("", "", "", ""))
    assert holds(DRAWS % ("A:spawn(9) A:get(2):die()", "each(B, function(me) me.x = math.random() end)",
                          "turns = 'random',", "math.random()")) == plain
    others = [holds(DRAWS % ("", "", "", ""), seed=2), holds(DRAWS % ("", "", "", ""), ticks=2),
              holds(DRAWS % ("", "", "passes = 2,", "")), holds(DRAWS.replace('"draw"', '"other"') % ("", "", "", ""))]
    assert len({each["x"] for each in [plain, *others]}) == 5


def test_an_initialiser_draws_as_the_newborn(holds):
    holds("""
        local A, g = sk.kind("a", { x = 0 }), sk.globals { sum = 0 }
        local function born(me) me.x = math.random() end
        sk.setup(function() A:spawn(2, born) end)
        each(A, function() A:spawn(2, born) A:spawn(1, born) end)
        each(A, function(me) assert(A:count() == 8 and A:count(function(a) return a.x == me.x end) == 1) end)""")
    model = DRAWS.replace("A:spawn(5,", "math.random() A:spawn(1) A:spawn(4,")
    assert holds(model % ("", "", "", ""))["y"] == holds(DRAWS % ("", "", "", ""))["y"]


def test_random_numbers_and_noise_have_their_shapes(holds):
    metrics = holds("""
        local A = sk.kind("a", { normal = 0, die = 0, noise = 0 })
        sk.setup(function() A:spawn(5000) end)
        each(A, function(me)
          local point = vec3(me.id * 0.37, -me.id * 0.11, 5)
          me.normal, me.die, me.noise = sk.normal(10, 2), math.random(-1, 4), sk.noise(point)
          assert(math.abs(me.noise) <= 1 and math.abs(me.noise - sk.noise(point + vec3(1e-4, 0, 0))) < 1e-3)
          assert(me.noise ~= sk.noise(point, 1) or math.abs(me.noise) == 1)
        end)
        sk.metric("mean", function() return A:mean("normal") end)
        sk.metric("variance", function() return A:mean(function(a) return (a.normal - 10) ^ 2 end) end)
        sk.metric("faces", function() return A:max("die") - A:min("die") + 1 end)
        sk.metric("noise", function() return A:max("noise") - A:min("noise") end)""")
    assert (metrics["mean"], metrics["variance"]) == (pytest.approx(10, abs=0.1), pytest.approx(4, abs=0.3))
    assert metrics["faces"] == 6 and metrics["noise"] > 1


def test_noise_depends_on_the_seed_and_not_the_tick(agree):
    model = 'sk.metric("n", function() return sk.noise(vec2(1, 2)) end)'
    first, second = ([tick["metrics"]["n"] for tick in agree(model, seed=seed)["ticks"]] for seed in (1, 2))
    assert first[0] == first[1] != second[0]


def test_stop_ends_the_run_after_this_tick(holds):
    assert holds("""
        local g = sk.globals { ticks = 0 }
        once(function() if sk.tick() == 3 then sk.stop() end end)
        once(function() g.ticks = g.ticks + 1 end)
        sk.metric("ticks", function() return g.ticks end)""", ticks=9) == {"ticks": 3}


def test_in_edition_2_a_pick_among_the_few_who_pass_is_even_and_asks_few(holds):
    metrics = holds("""
        sk.edition(2)
        local A, g, asked = sk.kind("a", { picked = 0 }), sk.globals { asked = 0 }, 0
        sk.setup(function() A:spawn(8000) end)
        local function is_rare(a) return a.id % 200 == 0 end
        once(function()
          for _ = 1, 800 do sk.add(A:random(is_rare), "picked", 1) end
          assert(A:sum("picked", is_rare) == 800 and A:min("picked", is_rare) > 5 and A:max("picked") < 40)
          assert(not A:random(function() return false end))
          for a in A:all(function(a) return a.id ~= 77 end) do a:die() end
          assert(A:random().id == 77)
          A:get(77):die()
          assert(not A:random())
          A:spawn(8000)
        end)
        once(function()
          for _ = 1, 200 do A:random(function(a) asked = asked + 1 return is_rare(a) end) end
          g.asked = asked / 200
        end, { compiled = false })
        sk.metric("asked", function() return g.asked end)""")
    assert 100 < metrics["asked"] < 400  # Edition 1 asks about 7,000.


def test_all_gives_each_of_a_large_kind_once(holds):
    holds("""
        local A, Cell = sk.kind("a"), sk.cells("cell", box, {}, { side = 1 / 32 })
        local function check(Kind, count)
          local last = 0
          for a in Kind:all() do
            assert(a.id == last + 1)
            last = a.id
          end
          assert(last == count)
        end
        once(function()
          check(A, 0)
          A:spawn(2 * 65536)
          check(A, 2 * 65536)
          check(Cell, 320 * 320)
        end)""")
