"""Each behaviour, in a plane and in a tilted plane of a 3D space."""

import math

import pytest
from pytest import approx

SCENE = """
local EAST, NORTH, ORIGIN, size = vec2(1, 0), vec2(0, 1), vec2(100, 100), { 200, 200 }
if DIMENSIONS == 3 then
  EAST, NORTH, ORIGIN, size = vec3(0.8, 0.36, -0.48), vec3(0, 0.8, 0.6), vec3(100, 100, 100), { 200, 200, 200 }
end
local function way(x, y) return EAST * x + NORTH * y end
local function at(x, y) return ORIGIN + way(x, y) end
local space = sk.space { size = size, edges = "EDGES" }
local Me = sk.kind("me", { pos = space, vel = way(0, 0), force = way(0, 0), nearest = 1000, seen = 0, turned = 0 })
local Other = sk.kind("other", { pos = space, vel = way(0, 0), radius = 2 })
local function me_at(x, y, vx, vy) Me:spawn { pos = at(x, y), vel = way(vx or 0, vy or 0) } end
local function other_at(x, y, vx, vy) Other:spawn { pos = at(x, y), vel = way(vx or 0, vy or 0) } end
sk.setup(function() SETUP end)
sk.module "steer" { each = Me, run = function(me)
  local other = Other:get(1)
  local force, seen = FORCE
  local vel = (me.vel + force:limit(BUDGET)):limit(1)
  me.turned = me.turned + (vel - me.vel):length()
  me.force, me.seen, me.vel, me.pos = force, seen or 0, vel, me.pos + vel
  if other then me.nearest = math.min(me.nearest, space:distance(me.pos, other.pos + other.vel)) end
end }
sk.module "drift" { each = Other, run = function(me) me.pos = me.pos + me.vel end }
for name, f in pairs {
  x = function(me) return (me.pos - ORIGIN):dot(EAST) end, y = function(me) return (me.pos - ORIGIN):dot(NORTH) end,
  vx = function(me) return me.vel:dot(EAST) end, vy = function(me) return me.vel:dot(NORTH) end,
  fx = function(me) return me.force:dot(EAST) end, fy = function(me) return me.force:dot(NORTH) end,
  speed = function(me) return me.vel:length() end, nearest = "nearest", seen = "seen", turned = "turned",
  outside = function(me)
    local o = me.pos - ORIGIN
    return math.max(math.abs(o.x), math.abs(o.y), DIMENSIONS == 3 and math.abs(o.z) or 0)
  end,
  order = "vel",
} do
  sk.metric(name, function() return name == "order" and Me:mean(f):length() or Me:max(f) end)
end
"""


@pytest.fixture(params=[2, 3], ids=["2d", "3d"])
def scene(request, measure):
    def run(setup, force, ticks=1, budget=0.2, edges="clamp"):
        source = SCENE
        for key, value in dict(DIMENSIONS=request.param, SETUP=setup, FORCE=force, BUDGET=budget, EDGES=edges).items():
            source = source.replace(key, str(value))
        return measure(source, ticks)
    return run


def force_of(end):
    return end["fx"], end["fy"]


def test_seek_asks_for_full_speed_at_the_target(scene):
    assert force_of(scene("me_at(0, 0, 0, 0.5)", "steer.seek(me, at(30, 40), 1)")) == approx((0.6, 0.3))


def test_seek_goes_the_short_way_round_a_wrapped_space(measure):
    end = measure("""
      local A = sk.kind("a", { at = sk.space { size = { 10, 10 }, edges = "wrap" }, vel = "vec2" })
      sk.setup(function() A:spawn { at = vec2(1, 5) } end)
      sk.module "seek" { each = A, run = function(me) me.vel = steer.seek(me, vec2(9, 5), 2) end }
      sk.metric("vx", function() return A:get(1).vel.x end)""", 1)
    assert end["vx"] == -2


def test_flee_asks_for_full_speed_away(scene):
    assert force_of(scene("me_at(0, 0) other_at(3, 4)", "steer.flee(me, other, 1)")) == approx((-0.6, -0.8))


def test_arrive_stops_on_the_target(scene):
    end = scene("me_at(0, 0, 0, 1)", "steer.arrive(me, at(20, 0), 1)", 200)
    assert (end["x"], end["y"], end["speed"]) == approx((20, 0, 0), abs=1e-6)


def test_pursue_catches_what_seek_has_not_yet(scene):
    chase = "me_at(0, 0) other_at(30, 0, 0, 0.8)"
    assert scene(chase, "steer.pursue(me, other, 1)", 56)["nearest"] < 1
    assert scene(chase, "steer.seek(me, other, 1)", 56)["nearest"] > 4


def test_evade_runs_from_where_the_hunter_will_be(scene):
    end = scene("me_at(0, 0) other_at(-10, 0, 0, 1)", "steer.evade(me, other, 1)")
    assert force_of(end) == approx((2 / math.sqrt(5), -1 / math.sqrt(5)))


def test_wander_turns_smoothly_and_each_goes_its_own_way(scene):
    end = scene("for _ = 1, 50 do me_at(0, 0, 1, 0) end", "steer.wander(me, 1)", 400, budget=1, edges="wrap")
    assert end["speed"] == approx(1)
    assert 0.005 < end["turned"] / 400 < 0.15
    assert end["order"] < 0.5


def test_follow_path_takes_the_corner_and_stops_at_the_end(scene):
    end = scene("me_at(0, 3) other_at(30, 0)", "steer.follow_path(me, { at(0, 0), at(30, 0), at(30, 30) }, 1, 3)", 150)
    assert end["nearest"] < 1.5
    assert (end["x"], end["y"], end["speed"]) == approx((30, 30, 0), abs=1e-3)


def test_follow_path_keeps_going_round_a_circuit(scene):
    end = scene("me_at(5, 0)", "steer.follow_path(me, { at(0, 0), at(20, 0), at(20, 20), at(0, 20), at(0, 0) }, 1, 3)",
                400)
    assert end["speed"] > 0.7 and end["turned"] > 4 * 2 * math.pi * 0.8


def test_follow_leader_steps_aside_and_falls_in_behind(scene):
    end = scene("me_at(-50, 0) other_at(-65, 0, 0.5, 0)", "steer.follow_leader(me, other, 1, 4)", 200)
    assert (end["x"], end["y"], end["vx"]) == approx((35 - 4, 0, 0.5), abs=1e-3)
    assert end["nearest"] > 2


FAN = "for i = 1, 40 do me_at(0, 0, math.cos(i), math.sin(i)) end"
BOX = "ORIGIN * 0.9, ORIGIN * 1.1"


def test_keep_within_turns_before_the_wall(scene):
    assert scene(FAN, f"steer.keep_within(me, {BOX}, 1, 5)", 3)["turned"] == approx(0)
    end = scene(FAN, f"steer.keep_within(me, {BOX}, 1, 5)", 40)
    assert end["outside"] < 10 and end["speed"] > 0.5


def test_bounce_keeps_the_speed_and_the_box(scene):
    end = scene(FAN, f"steer.bounce(me, {BOX})", 60, budget=9)
    assert end["outside"] <= 10 and end["speed"] == approx(1) and end["turned"] > 2


def test_bounce_off_reflects(scene):
    end = scene("me_at(0, 0, 0.6, 0.8) other_at(2.5, 0)", "steer.bounce_off(me, Other, 2.1)", 5, budget=9)
    assert (end["vx"], end["vy"]) == approx((-0.6, 0.8))


@pytest.mark.parametrize("aside", [0, 1.5])
def test_avoid_obstacles_passes_clear(scene, aside):
    avoid = 'steer.avoid_obstacles(me, Other, { sight = 15, clearance = 1, radius = "radius" })'
    end = scene(f"me_at(0, 0, 1, 0) other_at(25, {aside})",
                f"steer.by_priority(0.2, {{ {avoid}, steer.seek(me, at(90, 0), 1) }})", 70)
    assert 2.9 < end["nearest"] < 6 and end["x"] > 50


NEIGHBOURS = "me_at(0, 0, 1, 0) other_at(1, 0, 0, 1) other_at(0, 2, 0, 1) other_at(-3, 0, 0, -1) other_at(9, 9, 5, 5)"


@pytest.mark.parametrize("call, force", [
    ("separation(me, Other, { sight = 4, personal = 2.5 })", (-6.25 / 3, -6.25 / 6)),
    ("alignment(me, Other, { sight = 4 })", (-1, 1 / 3)),
    ("cohesion(me, Other, { sight = 4 })", (-2 / 3, 2 / 3)),
    ("cohesion(me, Other, { sight = 4, view = math.rad(270) })", (0.5, 1)),
    ("cohesion(me, Other, { sight = 4, view = math.rad(90) })", (1, 0)),
    ("flock(me, Other, { sight = 0.5 })", (0, 0)),
])
def test_each_rule_of_flocking(scene, call, force):
    assert force_of(scene(NEIGHBOURS, f"steer.{call}")) == approx(force, abs=1e-9)


def test_flock_is_the_weighted_sum_of_the_three(scene):
    options = "me, Other, { sight = 4, personal = 2.5, view = 5, separate = 2, align = 3, cohere = 5 }"
    fused = scene(NEIGHBOURS, f"steer.flock({options})")
    apart = scene(NEIGHBOURS, f"steer.separation({options}) * 2 + steer.alignment({options}) * 3"
                              f" + steer.cohesion({options}) * 5")
    assert force_of(fused) == approx(force_of(apart)) and fused["seen"] == 2


@pytest.mark.parametrize("call, force", [
    ("by_weight(10, { { 3, EAST }, { 2, NORTH * 2 } })", (3, 4)),
    ("by_weight(1, { { 3, EAST }, { 2, NORTH * 2 } })", (0.6, 0.8)),
    ("by_priority(5, { EAST * 3, NORTH * 4, EAST })", (3, 2)),
    ("by_priority(2, { EAST * 3, NORTH * 4 })", (2, 0)),
    ("by_priority(9, { EAST * 0, NORTH, NORTH, EAST, EAST, EAST, EAST })", (4, 2)),
])
def test_forces_combine_under_a_budget(scene, call, force):
    assert force_of(scene("me_at(0, 0)", f"steer.{call}")) == approx(force, abs=1e-9)


@pytest.mark.parametrize("options", [[], ["--no-compile"]])
@pytest.mark.parametrize("call, complaint", [
    ("steer.flock(me, A, { sight = 1, allign = 2 })", "did you mean 'align'"),
    ("steer.seek(me.pos, me.pos, 1)", "steering needs an agent that has a position"),
])
def test_a_wrong_call_is_refused_at_its_line(skein, model, call, complaint, options):
    source = f"""local A = sk.kind("a", {{ pos = sk.space {{ size = {{ 9, 9 }} }}, vel = "vec2" }})
      sk.setup(function() A:spawn {{ pos = vec2(1, 1) }} end)
      sk.module "m" {{ each = A, run = function(me) me.vel = {call} end }}"""
    errors = skein("run", model(source), "--ticks", 1, *options, status=1).stderr
    assert "model.lua:4" in errors and complaint in errors
