"""Everyone who has a way wide enough, a place to pass and room at the goal arrives, and nobody overlaps."""

import pytest
import scenes

# One layout for all scenes, so that they share a kernel.
SCENE = """
local p = sk.params { radius = 0.4, speed = 0.2, sent = 0, leave = 0 }
local Ground = sk.map("ground", { width = 41, height = 21 })
local Unit = sk.kind("unit", { pos = Ground.space, vel = "vec2", want = "vec2", goal = "vec2", start = 0, moved = 0 })
local g = sk.globals { overlaps = 0 }
local function left(me) return (me.goal - me.pos):length() end
local function wall(x, y) Ground:at(vec2(x, y)).blocked = true end
local function door() for y = 0, 20 do if y ~= 10 then wall(20, y) end end end
local function send(x, y, to_x, to_y) return Unit:spawn { pos = vec2(x, y), goal = vec2(to_x, to_y) } end
local function block(count, to_x, to_y)
  for i = 1, count do send(5 + i % 4 * 1.2 + 0.1 * math.random(), 3 + math.floor(i / 4) * 1.2, to_x, to_y) end
end
sk.setup(function() SETUP end)
sk.module "plain" { compiled = false, run = function() if sk.tick() == p.sent then SENT end end }
sk.module "walk" { each = Unit, run = function(me)
  me.want = Ground:toward(me, me.goal) * math.min(sk.tick() > me.start and p.speed or 0, left(me))
  if me.vel ~= vec2(0, 0) then me.moved = sk.tick() end
  if Unit:nearest(me, 2 * p.radius - 1e-9) then sk.add(g, "overlaps", 1) end
  if left(me) < p.leave then me:die() end
end }
steer.avoid(Unit, { radius = p.radius, max_speed = p.speed, map = Ground, OPTIONS })
sk.metric("overlaps", function() return g.overlaps end)
sk.metric("left", function() return Unit:max(left) or 0 end)
sk.metric("moved", function() return Unit:max("moved") or 0 end)
sk.metric("west", function() return Unit:min(function(me) return me.pos.x end) end)
sk.metric("last", function() return Unit:max(left, function(me) return me.start > 0 end) end)
"""

BEND = """for x = 0, 40 do for y = 3, 8 do
  if not (x == 8 and y <= 5 or y == 5 and x <= 8 or x <= 5 and y >= 4) then wall(x, y) end
end end
for x = 0, 40 do wall(x, 9) end """


@pytest.fixture
def scene(skein, model):
    def run(setup, ticks, then="", options="", **params):
        source = SCENE.replace("SETUP", setup).replace("SENT", then).replace("OPTIONS", options)
        end = skein.summary(model(source), "--ticks", ticks, *(f"--set={key}={value}" for key, value in params.items()))
        assert end["metrics"]["overlaps"] == 0
        return end["metrics"]
    return run


@pytest.mark.parametrize("seed", range(1, 7))
@pytest.mark.parametrize("told", ["false", "true"])
def test_everyone_arrives_in_random_scenes(skein, seed, told):
    end = skein.summary(*scenes.write_world(skein.folder, seed), f"--set=told={told}")["metrics"]
    assert (end["short"], end["overlap"], end["in_wall"]) == (0, 0, 0)
    assert end["moving"] == 0 or told == "false"


@pytest.mark.parametrize("x", [17.5, 19.5, 20.5])
def test_units_that_rally_before_a_door_go_through_it(scene, x):
    onward = "for unit in Unit:all() do unit.goal = vec2(33.5, 10.5) end"
    assert scene(f"door() block(16, {x}, 10.5)", 700, onward, sent=300)["left"] < 4


@pytest.mark.parametrize("radius", [0.3, 0.4, 0.5])
@pytest.mark.parametrize("lead", [-10, 0, 10])
def test_two_pass_each_other_in_a_passage_with_a_bend(scene, radius, lead):
    setup = f"send(8.5, 0.5, 3.5, 5.5).start = {-lead} send(3.5, 5.5, 8.5, 0.5).start = {lead}"
    assert scene(BEND + setup, 300, radius=radius)["left"] < 1e-3


@pytest.mark.parametrize("radius", [0.4, 0.45, 0.5])
@pytest.mark.parametrize("depth", [1, 4])
def test_one_in_a_dead_end_gets_out_past_one_who_is_bound_there(scene, radius, depth):
    walls = f"wall(21 + {depth}, 10) for x = 20, 21 + {depth} do wall(x, 9) wall(x, 11) end "
    units = f"send(17.5, 10.5, 20.5 + {depth}, 10.5) send(20.5 + {depth}, 10.5, 10.5, 10.5).start = 60"
    assert scene(walls + units, 600, radius=radius)["left"] < 1e-3


def test_a_crowd_does_not_rest_in_the_passage_to_a_room_that_has_space(scene):
    walls = "door() for x = 17, 19 do wall(x, 9) end for x = 16, 19 do wall(x, 11) end for y = 0, 9 do wall(17, y) end "
    end = scene(walls + "block(30, 21.5, 12.5)", 1500, options='goal = "goal"')
    assert end["west"] > 20 and end["moved"] < 1400


@pytest.mark.parametrize("radius", [0.4999, 0.5])
def test_crowds_pass_both_ways_through_a_door_that_just_fits(scene, radius):
    setup = "door() for y = 2, 18, 2 do send(15.3, y, 38.5, 10.5) send(25.6, y, 2.5, 10.5) end"
    assert scene(setup, 1200, radius=radius, leave=3)["left"] == 0


@pytest.mark.parametrize("standing", [
    "door() send(20.5, 10.5, 20.5, 10.5)", "door() block(16, 19.5, 10.5)", "block(30, 15.5, 10.5)",
    "for x = 12, 18 do for y = 4, 16 do send(x + 0.5, y + 0.5, x + 0.5, y + 0.5) end end",
])
@pytest.mark.parametrize("options", ["", 'goal = "goal"'])
def test_a_unit_gets_past_others_who_have_arrived(scene, standing, options):
    end = scene(standing + " send(1.5, 10.5, 30.5, 10.5).start = 700", 1300, options=options)
    assert end["last"] < 1e-3 and end["left"] < 6 and end["moved"] < 1200


def test_luajit_agrees_on_a_wedge_at_an_exact_fit(measure):
    setup = BEND + "send(8.5, 0.5, 3.5, 5.5) send(3.5, 5.5, 8.5, 0.5) send(7.5, 0.5, 1.5, 7.5)"
    source = SCENE.replace("SETUP", setup).replace("SENT", "").replace("OPTIONS", "")
    assert measure(source, 400, "--set=radius=0.5")["left"] < 1e-3


def test_one_who_stands_where_a_corner_turns_a_unit_makes_way(skein, model):
    setup = "wall(19, 9) send(20.147, 10.425, 20.4, 7.4).start = 1 send(21.029, 10.605, 21.029, 10.605).start = 1e6"
    source = SCENE.replace("SETUP", setup).replace("SENT", "").replace("OPTIONS", "")
    source = source.replace("Ground:toward(me, me.goal)", "(me.goal - me.pos):normalized()")
    source = source.replace("return me.start > 0", "return me.start == 1")
    assert skein.summary(model(source), "--ticks", 200, "--set=radius=0.45")["metrics"]["last"] < 1e-3


def test_a_very_slow_unit_is_not_taken_to_have_arrived(skein, model):
    source = SCENE.replace("SETUP", "door() send(20.5, 10.5, 20.5, 10.5) send(19.5, 10.5, 22.5, 10.5).start = 5")
    source = source.replace("and p.speed or", "and p.speed / 10 or").replace("SENT", "").replace("OPTIONS", "")
    assert skein.summary(model(source), "--ticks", 600)["metrics"]["left"] < 1e-3


def test_one_of_a_crowd_is_sent_on_the_same_way_if_its_goal_is_named(scene):
    hindmost = "local unit = Unit:top(1, function(me) return -me.pos.x end)[1] "
    hindmost += "unit.goal, unit.start = vec2(30.5, 10.5), 1"
    assert scene("door() block(16, 19.5, 10.5)", 900, hindmost, 'goal = "goal"', sent=400)["last"] < 1e-3


def test_a_big_heap_flies_apart_within_its_walls(skein, model):
    end = skein.summary(model("""
      local Ground = sk.map("ground", { width = 60, height = 60 })
      local Unit = sk.kind("unit", { pos = Ground.space, vel = "vec2", want = "vec2" })
      sk.setup(function()
        for y = 0, 59 do Ground:at(vec2(20, y)).blocked = true end
        Unit:spawn(400, function(me) me.pos = vec2(23, 30) end)
      end)
      steer.avoid(Unit, { radius = 0.5, max_speed = 0.5, map = Ground })
      sk.metric("west", function() return Unit:min(function(me) return me.pos.x end) end)
      sk.metric("nearest", function() return Unit:min(function(me) return select(3, Unit:nearest(me)) end) end)
    """), "--ticks", 500)["metrics"]
    assert end["west"] >= 21.5 and end["nearest"] >= 1


def test_the_slowest_of_a_heap_part_too(skein, root):
    assert skein.summary(root / "bench/models/heap.lua", "--ticks", 400, "--set=units=1000")["ticks"] <= 300


def test_several_kinds_keep_apart_and_make_way_for_each_other(measure):
    end = measure("""
      local field = sk.space { size = { 40, 40 } }
      local function walker(name, radius)
        return sk.kind(name, { pos = field, vel = "vec2", want = "vec2", goal = "vec2", radius = radius })
      end
      local Ant, Beetle = walker("ant", 0.3), walker("beetle", 1)
      local g = sk.globals { overlaps = 0 }
      sk.setup(function()
        Ant:spawn(36, function(me, i)
          me.pos = vec2(18 + i % 6 * 0.8, 18 + math.ceil(i / 6) * 0.8)
          me.goal = me.pos
        end)
        Beetle:spawn(2, function(me, i) me.pos, me.goal = vec2(i * 16 - 4, 20.5), vec2(44 - i * 16, 20.5) end)
      end)
      for _, Unit in ipairs { Ant, Beetle } do
        sk.module(Unit.name) { each = Unit, run = function(me)
          me.want = (me.goal - me.pos):limit(0.25)
          if Ant:nearest(me, me.radius + 0.3) or Beetle:nearest(me, me.radius + 1) then sk.add(g, "overlaps", 1) end
        end }
        sk.metric(Unit.name, function() return Unit:max(function(me) return (me.goal - me.pos):length() end) end)
      end
      steer.avoid({ Ant, Beetle }, { radius = "radius", max_radius = 1, max_speed = 0.25 })
      sk.metric("overlaps", function() return g.overlaps end)""", 500, compared=60)
    assert end["overlaps"] == 0 and end["ant"] < 1e-3 and end["beetle"] < 1e-3


PAIRS = """
local p = sk.params { radius = 0.4, speed = 0.2 }
local Ground = sk.map("ground", "world.map")
local kinds, pairs_of_ends = {}, sk.read_csv "pairs.csv"
for i, name in ipairs { "ant", "beetle" } do
  local Unit = sk.kind(name, { pos = Ground.space, vel = "vec2", want = "vec2", goal = "vec2" })
  kinds[i] = Unit
  sk.setup(function()
    for _, row in ipairs(pairs_of_ends) do
      local ends = { vec2(row.x1, row.y1), vec2(row.x2, row.y2) }
      Unit:spawn { pos = ends[i], goal = ends[3 - i] }
    end
  end)
  sk.module(name) { each = Unit, run = function(me)
    me.want = Ground:toward(me, me.goal) * p.speed
    if (me.goal - me.pos):length() < 0.55 then me:die() end
  end }
  sk.metric(name, function() return Unit:count() end)
end
steer.avoid(kinds, { radius = p.radius, max_speed = p.speed, map = Ground })
"""


@pytest.mark.parametrize("seed, radius, speed", [(1, 0.4, 1), (2, 0.45, 0.6), (3, 0.45, 0.2)])
def test_pairs_of_two_kinds_with_one_id_change_places_in_random_warrens(skein, model, seed, radius, speed):
    scenes.write_warrens(skein.folder, seed)
    end = skein.summary(model(PAIRS), "--ticks", int(200 / speed), f"--set=radius={radius}", f"--set=speed={speed}")
    assert end["metrics"] == {"ant": 0, "beetle": 0}


FLOORS = """
local House = sk.map("house", { width = 21, height = 10 })
local Stair = sk.kind("stair", { from = sk.ref "house", to = sk.ref "house" })
House:link(Stair, { both_ways = true })
sk.setup(function()
  for y = 0, 9 do House:at(vec2(10, y)).blocked = true end
  Stair:spawn { from = House:at(vec2(5, 8)), to = House:at(vec2(15, 8)) }
end)
"""
DOOR = "sk.setup(function() House:at(vec2(10, 6)).blocked = false Stair:get(1):die() end)"


def test_crowds_take_a_stair_both_ways_past_one_who_stands_on_it(measure):
    end = measure(FLOORS + """
      local Unit = sk.kind("unit", { pos = House.space, vel = "vec2", want = "vec2", goal = "vec2", exit = "vec2" })
      local g = sk.globals { overlaps = 0 }
      sk.setup(function()
        for x = 1.5, 8.5 do
          Unit:spawn { pos = vec2(x, 2.5), goal = vec2(x + 11, 1.5) }
          Unit:spawn { pos = vec2(x + 11, 3.5), goal = vec2(x, 0.5) }
        end
        Unit:spawn { pos = vec2(15.5, 8.5), goal = vec2(15.5, 8.5) }
      end)
      sk.module "walk" { each = Unit, run = function(me)
        local way, exit = House:toward(me, me.goal)
        me.want, me.exit = way * math.min(0.2, (me.goal - me.pos):length()), exit or vec2(0, 0)
        if Unit:nearest(me, 0.8) then sk.add(g, "overlaps", 1) end
      end }
      steer.avoid(Unit, { radius = 0.4, max_speed = 0.2, map = House, exit = "exit" })
      sk.metric("left", function() return Unit:max(function(me) return (me.goal - me.pos):length() end) end)
      sk.metric("overlaps", function() return g.overlaps end)""", 700, compared=120)
    assert end["overlaps"] == 0 and end["left"] < 1e-3


FOLLOWER = """
local p = sk.params { speed = 0.5 }
local Unit = sk.kind("unit", { pos = House.space, vel = "vec2", want = "vec2", exit = "vec2" })
local goal = vec2(13.5, 1.5)
sk.setup(function() Unit:spawn { pos = vec2(7.5, 1.5) } end)
local path, links
sk.module "plain" { when = "setup", compiled = false, run = function()
  local _
  path, _, links = House:path(Unit:get(1), goal)
end }
sk.module "walk" { each = Unit, run = function(me)
  local force, exit = steer.follow_path(me, path, p.speed, nil, links)
  me.want, me.exit = me.vel + force, exit or vec2(0, 0)
end }
steer.avoid(Unit, { radius = 0.4, max_speed = p.speed, map = House, exit = "exit" })
sk.metric("left", function() return (goal - Unit:get(1).pos):length() end)
"""


@pytest.mark.parametrize("speed", [0.1, 0.5, 1])
@pytest.mark.parametrize("way", [DOOR, ""])
def test_a_path_is_followed_to_the_other_side_of_a_thin_wall(measure, speed, way):
    assert measure(FLOORS + way + FOLLOWER, int(30 / speed + 60), f"--set=speed={speed}")["left"] < 0.05


MARCH = """
local group = require "skein.group"
local p = sk.params { straight = false, lame = false, radius = 0.4, x = 16.5 }
local Unit = sk.kind("unit", {
  pos = House.space, vel = "vec2", want = "vec2", goal = "vec2", exit = "vec2", arrived = true, speed = 0.2,
  leader = sk.leader "squad",
})
local Squad = sk.kind("squad")
local g = sk.globals { returned = -1 }
Unit:mind { orders = { move = function(me, to)
  me.goal, me.arrived = to, false
  sk.defer(function() me.arrived = true end)
  sk.wait_until(me, "arrived")
end } }
Squad:mind { idle = function(me)
  g.returned = group.march(me, vec2(p.x, 3.5), { map = House, radius = p.radius, spacing = 2.5 * p.radius }) and 1 or 0
  sk.stop()
end }
sk.setup(function()
  local units = {}
  for i = 1, 16 do units[i] = Unit:spawn { pos = vec2(1 + i % 4, math.ceil(i / 4)) * 2.5 * p.radius } end
  group.form(Squad, units)
end)
sk.module "walk" { each = Unit, run = function(me)
  local offset = me.goal - me.pos
  local way, exit = House:toward(me, me.goal, { radius = p.radius, nearest = true })
  me.arrived = me.arrived or offset:length() < 0.1
  local stands = me.arrived or (p.lame and me.id == 3)
  me.want = stands and vec2(0, 0) or (p.straight and offset:normalized() or way) * math.min(me.speed, offset:length())
  me.exit = not stands and exit or vec2(0, 0)
end }
steer.avoid(Unit, { radius = p.radius, max_speed = 0.2, map = House, exit = "exit" })
sk.metric("returned", function() return g.returned end)
sk.metric("behind", function() return Unit:count(function(me) return me.pos.x < 11 end) end)
"""


@pytest.mark.parametrize("way, straight", [(DOOR, "false"), (DOOR, "true"), ("", "false")])
def test_a_march_brings_everyone_through_a_door_or_up_a_stair(skein, model, way, straight):
    end = skein.summary(model(FLOORS + way + MARCH), "--ticks", 3000, f"--set=straight={straight}")["metrics"]
    assert end == {"returned": 1, "behind": 0}


@pytest.mark.parametrize("straight", ["false", "true"])
def test_a_march_takes_a_door_that_its_units_fit(skein, model, straight):
    wide = "sk.setup(function() for y = 0, 1 do House:at(vec2(10, y)).blocked = false end end)"
    options = f"--set=straight={straight}", "--set=radius=0.6"
    end = skein.summary(model(FLOORS + DOOR + wide + MARCH), "--ticks", 3000, *options)["metrics"]
    assert end == {"returned": 1, "behind": 0}


def test_a_march_whose_middle_is_in_a_closed_yard_sets_out(skein, model):
    yard = """sk.module "yard" { when = "setup", run = function()
      for square in House:around(vec2(4, 4)) do square.blocked = true end
      for unit in Unit:all() do unit.pos = vec2(unit.id % 2 * 7 + 1, 0.5 + math.floor((unit.id - 1) / 2) * 1.1) end
    end }"""
    end = skein.summary(model(FLOORS + DOOR + MARCH + yard), "--ticks", 3000)["metrics"]
    assert end == {"returned": 1, "behind": 0}


def test_a_march_through_a_door_survives_rollbacks_and_a_save(skein, model):
    run = model(FLOORS + DOOR + MARCH), "--set=straight=true"
    skein("run", *run, "--ticks", 60, "--check-rollback", 4, "--save", "a.sav")
    assert skein.summary("--from", "a.sav", "--ticks", 250)["hash"] == skein.summary(*run, "--ticks", 250)["hash"]


def test_a_march_that_must_leave_someone_behind_says_so(skein, model):
    end = skein.summary(model(FLOORS + DOOR + MARCH), "--ticks", 3000, "--set=lame=true")["metrics"]
    assert end == {"returned": 0, "behind": 1}
