"""The options of path and toward, sight and links, compiled and not. tests/maps checks the searches themselves."""

import math

import pytest
from pytest import approx
from runs import COMPILED, DETOURS, TRACED, Way

# A wall down column 10, with a gap of 1 in row 5 and one of 2 in rows 10 and 11.
GAPS = """
    local Ground = sk.map("ground", { width = 21, height = 14 }, { mud = 1, rock = sk.field { "q16", default = 2 } })
    sk.setup(function()
      for y = 0, 13 do Ground:at(vec2(10, y)).blocked = y ~= 5 and y ~= 10 and y ~= 11 end
    end)
    local WEST, EAST = vec2(2.5, 5.5), vec2(18.5, 5.5)
"""
# Two floors side by side.
FLOORS = """
    local Ground = sk.map("ground", { width = 11, height = 4 })
    local Stair = sk.kind("stair", { from = sk.ref "ground", to = sk.ref "ground", steps = 3 })
    local FOOT, HEAD, HALL, ATTIC = vec2(3.5, 1.5), vec2(7.5, 1.5), vec2(0.5, 1.5), vec2(9.5, 1.5)
    local function stair(fields)
      fields.from, fields.to = Ground:at(fields.from or FOOT), Ground:at(fields.to or HEAD)
      return Stair:spawn(fields)
    end
    local function distance(from, to) return (select(2, Ground:path(from, to))) end
    sk.setup(function() for y = 0, 3 do Ground:at(vec2(5, y)).blocked = true end end)
"""
LINKED = FLOORS + 'Ground:link(Stair, { cost = "steps" })'
EVERY_WAY = (TRACED, Way(threads=3))


def test_a_map_without_a_file_is_open_ground(holds):
    holds("""
        local Ground = sk.map("ground", { width = 5, height = 3 }, { grass = 2 })
        once(function()
          assert(Ground.space.size == vec2(5, 3) and Ground:sum("blocked") == 0 and Ground:sum("grass") == 30)
          local points, distance = Ground:path(vec2(0, 0), vec2(4, 0))
          assert(#points == 5 and points[5] == vec2(4.5, 0.5) and distance == 4)
          assert(select("#", Ground:toward(vec2(0, 0), vec2(4, 0))) == 1)
        end)""")


def test_each_unit_goes_by_a_gap_that_it_fits(holds):
    end = holds(GAPS + """
        local Unit = sk.kind("unit", { pos = Ground.space, radius = 0, crossed_at = -1, lost = false, planned = 0 })
        sk.setup(function()
          for _, radius in ipairs { 0, 0.5, 0.51, 1, 1.01 } do Unit:spawn { pos = WEST, radius = radius } end
        end)
        each(Unit, function(me)
          local way = Ground:toward(me, EAST, { radius = me.radius })
          me.lost = way == nil
          if not way then return end
          if sk.tick() == 1 then me.planned = select(2, Ground:path(me, EAST, { radius = me.radius })) end
          me.pos = me.pos + way * math.min(0.25, Ground.space:distance(me, EAST))
          if math.floor(me.pos.x) == 10 then me.crossed_at = me.pos.y end
        end)
        for id = 1, 5 do
          sk.metric("crossed " .. id, function() return Unit:get(id).crossed_at end)
          sk.metric("planned " .. id, function() return Unit:get(id).planned end)
        end
        local function is_there(unit) return Ground.space:distance(unit, EAST) < 1e-9 end
        sk.metric("there", function() return Unit:count(is_there) end)
        sk.metric("lost", function() return Unit:sum("lost") end)""", ticks=100, ways=EVERY_WAY)
    assert [end[f"crossed {id}"] for id in range(1, 6)] == approx([5.5, 5.5, 11, 11, -1], abs=0.1)
    assert [end[f"planned {id}"] for id in range(1, 5)] == approx([16, 16] + [6 + 10 * math.sqrt(2)] * 2)
    assert (end["there"], end["lost"]) == (4, 1)


def test_a_wide_unit_steps_clear_of_a_wall_and_stops_short_of_one(holds):
    holds(GAPS + """
        local WIDE = { radius = 1.5 }
        once(function()
          assert(Ground:toward(vec2(9.9, 2.5), WEST, WIDE) == vec2(-1, 0))
          local points = Ground:path(WEST, vec2(9.5, 2.5), WIDE)
          assert(points[#points] == vec2(8.5, 2.5))
          assert(Ground:toward(vec2(8.4, 2.4), vec2(9.5, 2.5), WIDE) == vec2(0, 0))
          assert(Ground:toward(vec2(10.5, 5.5), WEST, WIDE) == nil)
        end)""")


def test_nearest_goes_as_close_as_it_can_and_stops(holds):
    holds(GAPS + """
        local function ends_at(from, to, radius)
          local points = Ground:path(from, to, { nearest = true, radius = radius })
          assert(Ground:path(from, to, { nearest = false, radius = radius }) == nil)
          assert(Ground:toward(points[#points], to, { nearest = true, radius = radius }) == vec2(0, 0))
          return points[#points]
        end
        once(function()
          assert(ends_at(WEST, vec2(10.5, 1.5), 0) == vec2(9.5, 1.5))
          assert(ends_at(EAST, vec2(10.5, 1.5), 0) == vec2(11.5, 1.5))
          assert(ends_at(WEST, vec2(-40, 3.5), 0) == vec2(0.5, 3.5))
          assert(ends_at(WEST, EAST, 1.5) == vec2(8.5, 5.5))
          assert(Ground:toward(vec2(10.5, 1.5), WEST, { nearest = true }) == nil)
        end)""")


def test_costs_weigh_squares_and_every_write_counts(holds):
    holds(GAPS + """
        local function by(name) return (select(2, Ground:path(WEST, EAST, { cost = name }))) end
        local GAP = vec2(10.5, 5.5)
        once(function()
          assert(by("mud") == 16 and by("rock") == 32)
          Ground:at(GAP).mud = 4
          assert(by("mud") == 19)
          Ground:at(GAP).mud = 6
          assert(near(by("mud"), 6 + 10 * math.sqrt(2)) and Ground:toward(WEST, EAST, { cost = "mud" }).y >= 0)
          Ground:at(vec2(10, 10)).mud, Ground:at(vec2(10, 11)).mud = math.huge, math.huge
          assert(by("mud") == 21)
          for cell in Ground:all() do cell.mud = cell.blocked and -1 or 0 end
          assert(by("mud") == 0 and by("rock") == 32 and by(nil) == 16)
        end)
        each(Ground, function(me) me.mud = 3 end)
        once(function() assert(by("mud") == 48) end)""", ways=(COMPILED, TRACED))


def test_the_cost_may_differ_from_unit_to_unit_and_be_a_field_that_a_module_adds(holds):
    assert holds(GAPS + """
        local Unit = sk.kind("unit", { spent = 0 })
        sk.setup(function() Unit:spawn(20) end)
        each(Ground, function(me) me.fear = 5 end, { creates = { ["ground.fear"] = "u8" } })
        each(Unit, function(me)
          me.spent = select(2, Ground:path(WEST, EAST, { cost = me.id % 2 == 0 and "rock" or "fear" }))
        end)
        sk.metric("spent", function() return Unit:sum("spent") end)""")["spent"] == 10 * 32 + 10 * 80


def test_sees_follows_the_walls(holds):
    holds(GAPS + """
        once(function()
          assert(Ground:sees(WEST, EAST) == true and Ground:sees(Ground:at(EAST), WEST) and Ground:sees(WEST, WEST))
          assert(Ground:sees(WEST, vec2(18.5, 2.5)) == false and not Ground:sees(WEST, vec2(-1, 5)))
          Ground:at(vec2(10, 5)).blocked = true
          assert(not Ground:sees(WEST, EAST))
        end)""")


def test_a_link_is_one_way_and_follows_births_edits_and_deaths(holds):
    holds(LINKED + """
        once(function()
          assert(distance(HALL, ATTIC) == nil)
          local up = stair {}
          local points, length, taken = Ground:path(HALL, ATTIC)
          assert(length == 8 and #points == 7 and points[4] == FOOT and points[5] == HEAD)
          assert(taken[4] == up and taken[3] == nil and distance(ATTIC, HALL) == nil)

          local way, exit, link = Ground:toward(HALL, ATTIC)
          assert(way == vec2(1, 0) and exit == nil and link == nil)
          way, exit, link = Ground:toward(FOOT - vec2(0, 0.25), ATTIC)
          assert(way == vec2(0, 1) and exit == HEAD and link == up)

          local twin = stair {}
          assert(select(3, Ground:toward(FOOT, ATTIC)) == up)
          up.steps = math.huge
          assert(select(3, Ground:toward(FOOT, ATTIC)) == twin)
          twin.steps, twin.to = 0, Ground:at(ATTIC)
          assert(distance(HALL, ATTIC) == 3)
          Ground:at(FOOT).blocked = true
          assert(distance(HALL, ATTIC) == nil)
          Ground:at(FOOT).blocked = false
          twin:die()
          assert(distance(HALL, ATTIC) == nil and Ground:toward(FOOT, ATTIC) == nil)
        end)""", ways=(COMPILED, TRACED))


def test_walkers_cross_a_free_link_both_ways_without_going_back_and_forth(holds):
    end = holds(FLOORS + """
        Ground:link(Stair, { cost = "steps", both_ways = true })
        local Unit = sk.kind("unit", { pos = Ground.space, goal = "vec2", radius = 0, hops = 0 })
        sk.setup(function()
          stair { steps = 0 }
          Unit:spawn(12, function(me, i)
            me.pos, me.goal, me.radius = i % 2 == 0 and HALL or ATTIC, i % 2 == 0 and ATTIC or vec2(1.5, 2), i % 3 / 2
          end)
        end)
        each(Unit, function(me)
          local way, exit = Ground:toward(me, me.goal, { radius = me.radius })
          if exit then me.hops = me.hops + 1 end
          me.pos = exit or me.pos + way * math.min(0.3, Ground.space:distance(me, me.goal))
        end)
        sk.metric("left", function() return Unit:sum(function(u) return Ground.space:distance(u, u.goal) end) end)
        sk.metric("hops", function() return Unit:sum("hops") end)""", ticks=40, ways=EVERY_WAY)
    assert (end["left"], end["hops"]) == approx((0, 12), abs=1e-9)


def test_a_run_is_the_same_through_rollbacks_and_saves_while_the_map_changes(holds):
    assert holds("""
        local Ground = sk.map("ground", { width = 40, height = 20 }, { mud = 1 })
        local Gate = sk.kind("gate", { from = sk.ref "ground", to = sk.ref "ground" })
        local Unit = sk.kind("unit", { pos = Ground.space, hops = 0 })
        Ground:link(Gate)
        sk.setup(function() Unit:spawn(60, function(me) me.pos = Ground.space:random_point() end) end)
        once(function()
          for _ = 1, 20 do Ground:random().blocked, Ground:random().mud = math.random() < 0.7, math.random(0, 9) end
          for _ = 1, 5 do Gate:spawn { from = Ground:random(), to = Ground:random() } end
          Gate:random():die()
        end, { compiled = false })
        each(Unit, function(me)
          local options = { radius = me.id % 2, nearest = true, cost = me.id % 3 == 0 and "mud" or nil }
          local way, exit = Ground:toward(me, vec2(me.id % 5 * 9, 10), options)
          if exit then me.hops = me.hops + 1 end
          if way then me.pos = exit or me.pos + way end
        end)
        sk.metric("hops", function() return Unit:sum("hops") end)""",
                 ticks=12, ways=[Way(detour=detour) for detour in DETOURS])["hops"] > 10


def test_what_follows_the_goal_and_is_no_table_is_ignored(holds, agree):
    holds(GAPS + """
        local Flag = sk.kind("flag", { pos = Ground.space })
        sk.setup(function() Flag:spawn { pos = EAST } end)
        once(function()
          assert(Ground:toward(WEST, Flag:nearest(WEST)) == Ground:toward(WEST, EAST, { radius = 0 }))
          assert(#Ground:path(WEST, Flag:nearest(WEST)) == 17)
        end)""")
    found = agree(GAPS + "once(function() assert(Ground:toward(WEST, EAST, 5) == vec2(1, 0)) end)")
    assert found["fault"] is None
    assert "Map:toward ignores options that are not a table" in str(found["warnings"])


@pytest.mark.parametrize("call, words", [
    ("Ground:toward(WEST, EAST, { radios = 1 })", "no option 'radios'; did you mean 'radius'?"),
    ("Ground:path(WEST, EAST, { radius = -1 })", "a number from 0 to 16, not -1"),
    ("Ground:path(WEST, EAST, { radius = 17 })", "a number from 0 to 16, not 17"),
    ("Ground:path(WEST, EAST, { nearest = 1 })", "'nearest' must be true or false, not 1"),
    ('Ground:path(WEST, EAST, { cost = "mdu" })', "no field 'mdu'; did you mean 'mud'?"),
    ('Ground:path(WEST, EAST, { cost = "blocked" })', "one number, not field 'blocked' of ground"),
    ("Ground:path(WEST, EAST, { cost = math.abs })", "the name of a field, not a function"),
    ('Ground:get(30).mud = -2 Ground:path(WEST, EAST, { cost = "mud" })', "ground/30 is -2, in its field 'mud'"),
    ('Ground:get(30).mud = 2e6 Ground:toward(WEST, EAST, { cost = "mud" })', "from 0 to 1000000, or math.huge"),
    ("Ground:sees(WEST, 3)", "a vec2 or an agent, not 3"),
])
def test_a_mistaken_call_is_refused(refused, call, words):
    refused(GAPS + f"once(function() {call} end) -- here", words)


@pytest.mark.parametrize("line, words", [
    ('sk.map("m", { width = 0, height = 4 })', "the width of a map is a whole number from 1 to 8192, not 0"),
    ('sk.map("m", { width = 4 })', "the height of a map is a whole number from 1 to 8192, not nil"),
    ('sk.map("m", { width = 4, hieght = 4 })', "did you mean 'height'?"),
    ("Ground:link(Stair) Ground:link(Stair)", "ground already has links, of the kind 'stair'"),
    ('sk.map("m", { width = 4, height = 4 }):link(Stair)', 'must be sk.ref "m", but field \'from\' of stair holds'),
    ('Ground:link(Stair, { cost = "steps" }) once(function() stair { steps = 0 / 0 } Ground:path(HALL, FOOT) end)',
     "the cost of stair/1 is nan"),
])
def test_a_mistaken_map_is_refused(refused, line, words):
    refused(FLOORS + line + " -- here", words)
