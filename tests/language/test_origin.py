"""A space with an origin is the same space, moved."""

import pytest
from runs import COMPILED, TRACED, Way

# Every number is a multiple of 1/64, so a sum is exact wherever the space lies, and in any order.
MOVED = """
    local origin = vec2(%s)
    local land = sk.space { origin = origin, size = { 40, 24 }, edges = "%s" }
    local Cell = sk.cells("cell", land, { heat = 0, here = 0 }, { side = 2 })
    local Bug = sk.kind("bug", { pos = land, seen = 0 })
    local function step() return vec2(math.random(-640, 640), math.random(-640, 640)) / 64 end
    local function look(me)
      for other, offset in Bug:near(me, 3) do me.seen = me.seen + other.id + offset.x end
      for other in Bug:k_nearest(me, 3) do me.seen = me.seen + other.id end
      for cell, offset in Cell:near(me, 3) do me.seen = me.seen + cell.id + offset.y end
      for cell in Cell:around(me) do me.seen = me.seen + cell.id end
      me.seen = me.seen + Bug:nearest(me).id + Cell:nearest(me).id + Cell:at(me.pos).id + Cell:random_near(me, 3).id
    end
    local function tidy(me)
      local along = me.pos - origin
      me.pos = origin + vec2(math.floor(along.x * 64 - 0.5), math.floor(along.y * 64 - 0.5)) / 64
    end
    sk.setup(function() Bug:spawn(300, function(me) me.pos = origin + vec2(20, 12) + step() end) end)
    each(Bug, function(me) me.pos = me.pos + step() end)
    each(Bug, function(me) sk.add(me, "pos", step()) end)
    each(Bug, tidy)
    each(Bug, look)
    each(Bug, function(me) me.pos = me.pos + step(); tidy(me); look(me) end, { turns = "id" })
    each(Cell, function(me)
      me.heat = me.heat + (me.pos - origin).x * me.id
      for bug in Bug:on(me) do me.here = me.here + bug.id * me.id end
    end)
    each(Cell, function(me) for bug in Bug:on(me) do me.here = me.here + bug.id * me.id end end, { turns = "id" })
    sk.metric("seen", function() return Bug:sum("seen") end)
    sk.metric("heat", function() return Cell:sum("heat") end)
    sk.metric("here", function() return Cell:sum("here") end)
    sk.metric("x", function() return Bug:sum(function(me) return (me.pos - origin).x end) end)
"""


@pytest.mark.parametrize("edges, origin", [("wrap", "500000, 5200000"), ("clamp", "-40, 5200000")])
def test_a_model_that_is_moved_does_the_same(holds, edges, origin):
    at_zero = holds(MOVED % ("0, 0", edges), ways=(TRACED,), ticks=3)
    assert min(at_zero.values()) > 0
    assert holds(MOVED % (origin, edges), ways=(Way(threads=3),), ticks=3) == at_zero


def test_positions_are_kept_to_the_bit_and_brought_inside(holds):
    holds("""
        local town = sk.space { origin = { 500000, 5200000 }, size = { 1000, 500 } }
        local round = sk.space { origin = { -50, -10, 7 }, size = { 100, 10, 1 }, edges = { "wrap", "clamp", "wrap" } }
        local Car, Fly = sk.kind("car", { pos = town }), sk.kind("fly", { pos = round })
        local Lot = sk.cells("lot", town, {}, { side = 100 })
        assert(town.origin == vec2(500000, 5200000) and box.origin == vec2(0, 0) and not town.crs)
        sk.setup(function() Car:spawn { pos = vec2(500100.1, 5200100.1) } Fly:spawn { pos = vec3(0.1, -0.1, 7.1) } end)
        each(Car, function(me)
          assert(me.pos == vec2(500100.1, 5200100.1) and Lot:at(me.pos).pos == vec2(500150, 5200150))
          assert(not Lot:at(vec2(100, 100)) and not Lot:at(vec2(501000, 5200000)) and Lot:at(town.origin).id == 1)
          me.pos = vec2(0, 1e9)
          assert(me.pos.x == 500000 and me.pos.y < 5200500 and me.pos.y > 5200499.999 and Lot:at(me.pos).id == 41)
          for _ = 1, 20 do assert(Lot:at(town:random_point())) end
        end)
        each(Fly, function(me)
          assert(me.pos == vec3(0.1, -0.1, 7.1))
          me.pos = vec3(60, 5, 6.25)
          assert(me.pos.x == -40 and me.pos.y < 0 and me.pos.y > -1e-12 and me.pos.z == 7.25)
          assert(round:offset(vec3(49, -1, 7), vec3(-49, -1, 7)) == vec3(2, 0, 0))
        end)
    """, ways=(COMPILED, TRACED))


def test_an_effect_stops_at_the_same_edge_as_an_assignment(holds):
    holds("""
        local land = sk.space { origin = { -10, 5200000.3 }, size = { 10, 0.7 } }
        local Bug = sk.kind("bug", { pos = land })
        sk.setup(function() Bug:spawn { pos = vec2(1e9, 1e9) } Bug:spawn { pos = land.origin } end)
        each(Bug, function(me) if me.id == 1 then sk.add(Bug:get(2), "pos", vec2(99, 99)) end end)
        once(function() assert(Bug:get(1).pos == Bug:get(2).pos) end)
    """)


def test_a_radius_of_whole_sides_takes_whole_rings_of_cells(holds):
    holds("""
        local land = sk.space { origin = { 500000.1, 5200000.7 }, size = { 3, 3 }, edges = "wrap" }
        local Fine, Even = sk.cells("fine", land, {}, { side = 0.1 }), sk.cells("even", land, {}, { side = 0.25 })
        each(Fine, function(me) assert(#sk.collect(Fine:near(me, 0.5)) == 80) end)
        each(Even, function(me) assert(#sk.collect(Even:near(me, 1.25)) == 80) end)
    """)


def test_units_that_avoid_each_other_keep_off_the_edges_of_their_own_space(holds):
    model = """
        local origin = vec2(%s)
        local land = sk.space { origin = origin, size = { 20, 20 } }
        local Unit = sk.kind("unit", { pos = land, vel = "vec2", want = vec2(0.25, 0.125) })
        sk.setup(function() Unit:spawn { pos = origin + vec2(5, 5) } end)
        require("skein.steer").avoid(Unit, { radius = 0.4, max_speed = 0.5 })
        sk.metric("x", function() return Unit:get(1).pos.x - origin.x end)
    """
    assert holds(model % "500000, -5200000", ways=(TRACED,), ticks=8)["x"] == pytest.approx(7)


@pytest.mark.parametrize("options, words", [
    ("origin = { 1 }", "the origin of a space needs a number for each axis"),
    ("origin = { 0 / 0, 0 }", "holds numbers from -1e15 to 1e15, not nan"),
    ('origin = { "5", 0 }', 'holds numbers from -1e15 to 1e15, not "5"'),
    ("origin = { 1e14, 0 }", "a size of 10 is too small for an origin of 1e+14"),
    ("crs = 32632", "'crs' of sk.space must be a string, not 32632"),
    ('crs = ""', "names a projection"),
])
def test_a_bad_origin_is_refused(refused, options, words):
    refused("sk.space { size = { 10, 10 }, %s } -- here" % options, words)
