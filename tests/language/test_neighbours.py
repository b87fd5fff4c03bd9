"""`near`, `nearest` and `k_nearest` against brute force."""

import random
import time
from pathlib import Path

import pytest
from runs import INTERPRETED, Way, first_difference

MODEL = (Path(__file__).parent / "neighbours.lua").read_text()
SPACES = {"torus": {}, "box": {"edges": "clamp"}, "3D torus": {"depth": 40}}

CASES = {
    "even": {"radius": 6},
    "seams": {"layout": "seams", "radius": 2},
    "coincident points": {"layout": "lattice", "grain": 25, "radius": 0},
    "exact distances": {"layout": "lattice", "grain": 1, "radius": 5},
    "past half the world": {"radius": 60, "count": 60},
    "the whole world": {"radius": "1e999", "count": 60},
    "a radius for each": {"radius": 30, "spread": 6},
    "clumps": {"layout": "clumps", "grain": 0.01, "radius": 0.004, "count": 3000},
    "clumps and a radius for each": {"layout": "clumps", "grain": 0.5, "radius": 50, "spread": 20, "count": 3000},
    "one point": {"layout": "clumps", "grain": 0, "radius": 1},
    "a line": {"layout": "line", "radius": 0.3, "count": 2000},
    "a line that jams the grid": {"layout": "line", "radius": 0.02, "spread": 3, "count": 12000},
    "alone": {"count": 1},
    "many": {"radius": 1, "count": 20000},
}


def check(runner, ways, **settings):
    runs = [runner.run(MODEL, way, ticks=2, settings=settings) for way in ways]
    assert runs[0]["fault"] is None, settings
    assert [first_difference(runs[0], run) for run in runs] == [""] * len(runs), settings
    assert float(runs[0]["ticks"][-1]["metrics"]["checked"]) > 0
    return float(runs[0]["ticks"][-1]["metrics"]["found"])


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("space", SPACES)
def test_against_brute_force(runner, space, case):
    found = check(runner, [Way(threads=3)], **SPACES[space], **CASES[case])
    assert found > 0 or case == "alone"


@pytest.mark.parametrize("layout", ["even", "clumps", "seams"])
def test_in_a_huge_empty_world(runner, layout):
    for radius in 1, 1e5:
        check(runner, [Way()], width=1e6, height=1e6, layout=layout, grain=3, radius=radius, count=1500)


@pytest.mark.parametrize("case", ["seams", "a radius for each", "coincident points"])
def test_the_order_is_the_same_every_way(runner, case):
    assert check(runner, [INTERPRETED, Way(), Way(lanes=2, threads=2)], count=60, **CASES[case]) > 0


@pytest.mark.parametrize("seed", range(4))
def test_in_random_worlds(runner, seed):
    """Uncompiled, since each size of space is a kernel of its own."""
    dice = random.Random(seed)
    for _ in range(5):
        width, height, depth = (10 ** dice.uniform(-2, 4) for _ in range(3))
        check(runner, [Way(compile=False)], width=width, height=height, depth=dice.choice((0, depth)),
              edges=dice.choice(("wrap", "clamp", "mixed")), count=dice.choice((2, 20, 70)),
              layout=dice.choice(("even", "seams", "lattice", "clumps", "line")), spread=dice.choice((0, 8)),
              radius=width * dice.random() ** 3, grain=width * dice.random() ** 4)


@pytest.mark.parametrize("side", [30, 3000, 1e12])
def test_asking_again_sees_each_move_birth_and_death(holds, side):
    holds("""
        local space = sk.space { size = { %g, 30 }, edges = "wrap" }
        local A = sk.kind("a", { pos = space })
        local spot = vec2(0.5, 29)
        local function check(radius)
          local count, last = 0, 0
          for other in A:near(spot, radius) do
            assert(other.id > last)
            count, last = count + 1, other.id
          end
          assert(count == A:count(function(other) return space:distance(spot, other) <= radius end))
        end
        sk.setup(function() A:spawn(150, function(me) me.pos = space:random_point() end) end)
        each(A, function(me)
          me.pos = spot + space:random_direction() * math.random(0, 5)
          check(4)
          check(2)
          check(3)
          if me.id %% 3 == 0 then me:die() else A:spawn { pos = me.id %% 2 == 0 and spot or space:random_point() } end
          check(3)
        end, { turns = "random" })""" % side)


@pytest.mark.parametrize("manner", ["{}", "{ turns = 'id' }"])
def test_three_on_a_torus(holds, manner):
    holds("""
        local A = sk.kind("a", { pos = sk.space { size = { 100, 100 }, edges = "wrap" } })
        sk.setup(function() for _, x in ipairs { 99, 1, 49 } do A:spawn { pos = vec2(x, 50) } end end)
        each(A, function(me)
          local count = 0
          for other, offset, distance2 in A:near(me, 100) do
            count = count + 1
            assert(me.id ~= 1 or other.id ~= 2 or (offset == vec2(2, 0) and distance2 == 4))
          end
          assert(count == 2)
        end, %s)""" % manner)


MANNERS = ["{}", "{ turns = 'id' }"]


@pytest.mark.parametrize("manner", MANNERS)
@pytest.mark.parametrize("size, edges", [("10, 10", "clamp"), ("7, 9, 8", "wrap")])
def test_a_radius_ends_just_where_distance_says(holds, size, edges, manner):
    metrics = holds("""
        local space = sk.space { size = { %s }, edges = "%s" }
        local A = sk.kind("a", { pos = space, rounded_down = 0 })
        sk.setup(function() A:spawn(40, function(me) me.pos = space:random_point() end) end)
        local function finds(me, other, radius)
          local function is_other(one) return one == other end
          local ways = 0
          for one in A:near(me, radius) do ways = ways + (one == other and 1 or 0) end
          for one in A:k_nearest(me, 40, radius) do ways = ways + (one == other and 1 or 0) end
          ways = ways + (A:nearest(me, radius, is_other) and 1 or 0)
          return ways + (A:random_near(me, radius, is_other) and 1 or 0)
        end
        each(A, function(me)
          local other, _, distance2 = A:nearest(me)
          local radius = space:distance(me, other)
          assert(finds(me, other, radius) == 4 and finds(me, other, radius * (1 - 2 ^ -53)) == 0)
          local first
          for one in A:k_nearest(me, 1, radius) do first = one end
          assert(first == other)
          me.rounded_down = radius * radius < distance2 and 1 or 0
        end, %s)
        sk.metric("rounded_down", function() return A:sum("rounded_down") end)""" % (size, edges, manner))
    assert metrics["rounded_down"] > 0


@pytest.mark.parametrize("size, side, manner", [("1, 1", 0.05, "{}"), ("1.2, 0.9", 0.1, "{ turns = 'id' }"),
                                                ("4.9, 4.9, 4.9", 0.7, "{}")])
def test_every_cell_of_a_decimal_side_sees_the_same_pattern(holds, size, side, manner):
    holds("""
        local space, side = sk.space { size = { %s }, edges = "wrap" }, %r
        local Cell = sk.cells("cell", space, {}, { side = side })
        local radii = { side, side * math.sqrt(2), tonumber(("%%.2f"):format(3 * side)), side * 0.999999, side * 1.2 }
        local counts = Cell:count() ~= 7 ^ 3 and { 4, 8, 28, 0, 4 } or { 6, 18, 122, 0, 6 }
        each(Cell, function(me)
          for i = 1, #radii do
            local radius, near_me, near_centre, ranked, last = radii[i], 0, 0, 0, nil
            for other, offset, distance2 in Cell:near(me, radius) do
              assert(offset == space:offset(me, other) and distance2 == offset:length2())
              near_me, last = near_me + 1, other
            end
            for _ in Cell:near(me.pos, radius) do near_centre = near_centre + 1 end
            for _ in Cell:k_nearest(me, 200, radius) do ranked = ranked + 1 end
            assert(near_me == counts[i] and near_centre == near_me + 1 and ranked == near_me)
            local function is_last(other) return other == last end
            assert(Cell:nearest(me, radius, is_last) == last and Cell:random_near(me, radius, is_last) == last)
          end
          local anyone = Cell:random()
          assert(Cell:nearest(me.pos, space:distance(me, anyone), function(other) return other == anyone end) == anyone)
        end, %s)""" % (size, side, manner))


@pytest.mark.parametrize("manner", MANNERS)
def test_near_gives_only_those_who_pass_and_keeps_their_order(holds, manner):
    metrics = holds("""
        local A, Cell = sk.kind("a", { pos = torus, passed = 0 }), sk.cells("cell", torus, {})
        sk.setup(function() A:spawn(60, function(me) me.pos = torus:random_point() end) end)
        local function is_odd(other) return other.id %% 2 == 1 end
        local function check(me, Kind)
          local tested, by_hand = 0, 0
          for other, offset, distance2 in Kind:near(me, 2, is_odd) do
            tested = tested * 0.9 + other.id + offset.x + distance2
            me.passed = me.passed + 1
          end
          for other, offset, distance2 in Kind:near(me, 2) do
            if is_odd(other) then by_hand = by_hand * 0.9 + other.id + offset.x + distance2 end
          end
          assert(tested == by_hand)
        end
        each(A, function(me) check(me, A) check(me, Cell) end, %s)
        sk.metric("passed", function() return A:sum("passed") end)""" % manner)
    assert metrics["passed"] > 0


def test_near_warns_of_a_trailing_argument_that_is_no_test(agree):
    found = agree("""
        local A = sk.kind("a", { pos = box, seen = 0 })
        sk.setup(function() A:spawn(3, function(me) me.pos = vec2(1, 1) end) end)
        each(A, function(me) for _ in A:near(me, 1, 7) do me.seen = me.seen + 1 end end)
        sk.metric("seen", function() return A:sum("seen") end)""")
    assert float(found["ticks"][-1]["metrics"]["seen"]) == 6
    assert len(found["warnings"]) == 1 and "near" in str(found["warnings"][0])


@pytest.mark.parametrize("manner", MANNERS)
def test_centres_that_overhang_a_seam(holds, manner):
    holds("""
        local space = sk.space { size = { 40.1, 20.1 }, edges = "wrap" }
        local Cell, A = sk.cells("cell", space, {}, { side = 2 }), sk.kind("a", { pos = space })
        sk.setup(function() A:spawn(600, function(me) me.pos = space:random_point() end) end)
        each(A, function(me)
          local count = 0
          for _ in Cell:k_nearest(me, 99, 0.9) do count = count + 1 end
          assert(count == Cell:count(function(cell) return space:distance(me, cell) <= 0.9 end))
        end, %s)
        each(Cell, function(me)
          local count = 0
          for _ in A:near(me, 0.4) do count = count + 1 end
          assert(count == A:count(function(other) return space:distance(me, other) <= 0.4 end))
        end, %s)""" % (manner, manner))


ENDLESS = {
    "near": "for other in A:near(me, 1) do me.seen = other end",
    "nearest": "me.seen = A:nearest(me, 1, is_nobody)",
    "k_nearest": "for other in A:k_nearest(me, 3, 1, is_nobody) do me.seen = other end",
    "random_near": "me.seen = A:random_near(me, 1)",
}


@pytest.mark.parametrize("turns, way", [("nil", Way()), ("'id'", Way()), ("nil", Way(compile=False))],
                         ids=["all at once", "in turns", "on LuaJIT"])
@pytest.mark.parametrize("search", ENDLESS)
def test_a_search_of_a_crowd_on_one_point_can_be_stopped(runner, search, turns, way):
    """Each agent meets all the others, which would take minutes."""
    begun = time.monotonic()
    fault = runner.run("""
        local sk = require "skein"
        local A = sk.kind("a", { pos = sk.space { size = { 9, 9 } }, seen = sk.ref "a" })
        local function is_nobody(other) return other.id < 0 end
        sk.setup(function() A:spawn(300000, function(me) me.pos = sk.vec2(1, 1) end) end)
        sk.module "look" { each = A, turns = %s, run = function(me) %s end }
    """ % (turns, ENDLESS[search]), way, ticks=1, timeout=0.3)["fault"]
    assert "timeout" in fault["cause"]
    assert time.monotonic() - begun < 30


APART = """
    local space = sk.space { size = { %s }, edges = "%s" }
    local A = sk.kind("a", { pos = space, foe = sk.ref "b" })
    local B = sk.kind("b", { pos = space })
    local corner, grain = space.size * 0.4, %r
    sk.setup(function()
      A:spawn(16, function(me) me.pos = space:random_point() * 0.1 end)
      B:spawn(1500, function(me) me.pos = corner + space:random_point() * grain end)
    end)
    local function is_rare(other) return other.id %% 97 == 0 end
    local function by_hand(me, test)
      local best, least = nil, math.huge
      for other in B:all() do
        local distance2 = space:offset(me, other):length2()
        if distance2 < least and (not test or test(other)) then best, least = other, distance2 end
      end
      return best, least
    end
    local function check(me)
      local expected, least = by_hand(me)
      local found, offset, distance2 = B:nearest(me)
      assert(found == expected and distance2 == least and offset == space:offset(me, found))
      assert(B:nearest(me, math.sqrt(least)) == found and not B:nearest(me, math.sqrt(least) * 0.999))
      assert(B:nearest(me, math.huge, is_rare) == by_hand(me, is_rare))
      assert(not B:nearest(me, math.huge, function(other) return other.id < 0 end))
      local count, last = 0, nil
      for other in B:k_nearest(me, 2) do count, last = count + 1, other end
      assert(count == 2 and last == by_hand(me, function(other) return other ~= found end))
      me.foe = found
    end
    each(A, check)
    each(A, function(me)
      check(me)
      if me.id %% 3 == 0 then
        me.foe.pos = corner + space:random_point() * grain
      else
        me.foe:die()
        if me.id %% 4 == 0 then B:spawn { pos = corner * 0.99 } end
      end
    end, { turns = "random" })
"""


@pytest.mark.parametrize("size, edges, grain", [("900, 700", "clamp", 0.05), ("90, 70, 80", "wrap", 1e-6),
                                                ("900, 700", "wrap", 0)], ids=["an army", "a speck", "one point"])
def test_the_nearest_of_a_far_crowd_as_it_moves_and_dies(holds, size, edges, grain):
    holds(APART % (size, edges, grain), ways=[Way(threads=3)], ticks=2)


def test_near_along_a_road_has_one_order_every_way(holds):
    """The grid is jammed, and a kernel has the rows in the tree's order. The released program gave this number."""
    metrics = holds("""
        local A = sk.kind("a", { pos = sk.space { size = { 12000, 12000 }, edges = "wrap" }, trace = 0 })
        sk.setup(function() A:spawn(12000, function(me) me.pos = vec2(math.random() * 12000, 5) end) end)
        each(A, function(me)
          for other in A:near(me, me.id % 500 == 0 and 200 or 2) do me.trace = (me.trace * 31 + other.id) % 1000003 end
        end)
        sk.metric("trace", function() return A:sum("trace") end)""", ways=[Way(threads=3), Way(lanes=4)])
    assert metrics["trace"] == 4855863504
