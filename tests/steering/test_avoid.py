"""steer.avoid. In every scene, every tick is checked for overlaps, for walls and for the speed limit."""

import pytest

CROWD = """
local RADIUS, SPEED = {radius}, {speed}
local Ground = {ground}
local space = Ground and Ground.space or sk.space {{ size = {{ 60, 60 }}, edges = "{edges}" }}
local Unit = sk.kind("unit", {{
  pos = space, vel = "vec2", want = "vec2", goal = "vec2", size = RADIUS, overlap = 0, in_wall = 0, moved = 0,
}})
local function send(x, y, to_x, to_y) return Unit:spawn {{ pos = vec2(x, y), goal = vec2(to_x, to_y) }} end
local function left(me) return space:distance(me.pos, me.goal) end
sk.setup(function() {setup} end)
sk.module "plain" {{ compiled = false, run = function() local tick = sk.tick() {events} end }}
sk.module "want" {{ each = Unit, run = function(me)
  local way = space:offset(me.pos, me.goal):normalized()
  if Ground then way = Ground:toward(me.pos, me.goal) or way end
  me.want = way * math.min(SPEED, left(me))
end }}
steer.avoid(Unit, {{ radius = {radius_option}, max_speed = SPEED, map = Ground }})
sk.module "check" {{ each = Unit, run = function(me)
  assert(me.vel:length() <= SPEED * (1 + 1e-12), "too fast")
  if me.vel ~= vec2(0, 0) then me.moved = sk.tick() end
  if sk.tick() <= {grace} then return end
  for other, _, distance2 in Unit:near(me, 2 * RADIUS) do
    me.overlap = math.max(me.overlap, me.size + other.size - math.sqrt(distance2))
  end
  if not Ground then return end
  for cell in Ground:near(me.pos, RADIUS + 1) do
    local offset = cell.pos - me.pos
    local gap = vec2(math.max(math.abs(offset.x) - 0.5, 0), math.max(math.abs(offset.y) - 0.5, 0)):length()
    if cell.blocked then me.in_wall = math.max(me.in_wall, me.size - gap) end
  end
end }}
for name, f in pairs {{ left = left, overlap = "overlap", in_wall = "in_wall", moved = "moved" }} do
  sk.metric(name, function() return Unit:max(f) or 0 end)
end
"""


@pytest.fixture
def crowd(skein, measure):
    def run(setup, ticks, *options, radius=0.5, speed=0.25, rows=None, events="", grace=0, edges="clamp",
            radius_option="RADIUS", compared=0):
        if rows:
            # Maps of one size share their kernels.
            padded = [row.ljust(40, "@") for row in rows + [""] * (20 - len(rows))]
            skein.write("a.map", "type octile\nheight 20\nwidth 40\nmap\n" + "\n".join(padded))
        source = CROWD.format(ground='sk.map("ground", "a.map")' if rows else "nil", **locals())
        end = measure(source, ticks, *options, compared=compared)
        assert (end["overlap"], end["in_wall"]) == (0, 0)
        return end
    return run


def wall_with_gap(width, thickness=1):
    return ["." * 12 + ("." if 8 <= y < 8 + width else "@") * thickness + "." * 12 for y in range(20)]


@pytest.mark.parametrize("count", [2, 30])
def test_units_on_one_point_part(crowd, count):
    end = crowd(f"for _ = 1, {count} do send(30, 30, 30, 30) end", 400, grace=10 * count, compared=30)
    assert 0.5 <= end["left"] < 6


@pytest.mark.parametrize("apart", [1, 20])
def test_two_that_meet_head_on_from_rest_both_arrive(crowd, apart):
    assert crowd(f"send(20, 30, 50, 30) send(20 + {apart}, 30, 10, 30)", 150)["left"] < 1e-9


def test_units_pass_across_the_seam_of_a_wrapped_space(crowd):
    assert crowd("send(55, 0, 5, 0) send(5, 0, 55, 0)", 60, edges="wrap", compared=60)["left"] < 1e-9


def test_units_pass_along_the_edge_of_a_clamped_space(crowd):
    assert crowd("send(5, 0, 25, 0) send(25, 0, 5, 0)", 150)["left"] < 1e-9


@pytest.mark.parametrize("seed, speed", [(1, 0.1), (2, 0.25), (3, 0.25), (4, 0.5), (5, 1)])
def test_twenty_sent_to_one_point_come_to_rest_and_stay_still(crowd, seed, speed):
    setup = "for i = 0, 19 do send(20 + i % 5 * 4 + math.random(), 12 + math.floor(i / 5) * 4, 30, 30) end"
    end = crowd(setup, int(400 + 40 / speed), "--seed", seed, speed=speed)
    assert end["moved"] < 150 + 40 / speed and end["left"] < 4.5


def test_a_crowd_at_rest_goes_on_when_it_is_sent_again(crowd):
    end = crowd("for i = 0, 19 do send(10 + i % 5 * 2, 10 + math.floor(i / 5) * 2, 20, 20) end", 800,
                events="if tick == 400 then for unit in Unit:all() do unit.goal = vec2(45, 40) end end")
    assert end["left"] < 4.5 and 400 < end["moved"] < 750


def test_a_circle_crosses(crowd):
    setup = """for i = 1, 40 do
      local d = sk.direction(i * math.pi / 20) * 15
      send(30 + d.x, 30 + d.y, 30 - d.x, 30 - d.y)
    end"""
    assert crowd(setup, 500)["left"] < 0.5


def test_a_unit_gets_past_ranks_that_stand_still(crowd):
    setup = "for x = 25, 29, 1.3 do for y = 15, 45, 1.3 do send(x, y, x, y) end end send(20, 30, 40, 30)"
    assert crowd(setup, 300)["left"] < 0.5


def test_units_of_several_sizes_keep_apart(crowd):
    setup = """for i = 1, 12 do
      local d = sk.direction(i * math.pi / 6) * 15
      send(30 + d.x, 30 + d.y, 30 - d.x, 30 - d.y).size = 0.4 * (1 + i % 3)
    end"""
    end = crowd(setup, 400, radius=1.25, radius_option='"size", max_radius = RADIUS', compared=150)
    assert end["left"] < 0.5


@pytest.mark.parametrize("gap, thickness, speed", [(1, 1, 0.1), (1, 3, 0.4), (3, 1, 0.25), (3, 3, 0.25), (6, 2, 0.5)])
def test_a_unit_passes_a_gap_a_fifth_wider_than_itself(crowd, gap, thickness, speed):
    end = crowd("send(4, 3, 21, 3)", int(45 / speed), rows=wall_with_gap(gap, thickness), radius=gap / 2.4, speed=speed)
    assert end["left"] < 1e-9


def test_a_fast_unit_does_not_jump_a_wall(crowd):
    assert crowd("send(4, 3, 21, 3)", 20, rows=wall_with_gap(0), speed=4)["left"] == pytest.approx(9.5, abs=1e-3)


def test_a_crowd_gets_through_a_door_that_fits_one(crowd):
    end = crowd("for i = 0, 39 do send(3.5 + i % 8, 6.5 + math.floor(i / 8), 20.5, 8.5) end", 700, radius=1 / 2.4,
                rows=wall_with_gap(1), events="for unit in Unit:all() do if unit.pos.x > 18 then unit:die() end end")
    assert end["left"] == 0


def test_two_streams_pass_in_a_corridor(crowd):
    setup = """for i = 0, 19 do
      local x, y = 12.5 + math.floor(i / 4), 1.5 + i % 4
      send(x, y, 39.5, y) send(40 - x, y, 0.5, y)
    end"""
    end = crowd(setup, 900, radius=0.4, rows=["@" * 40] + ["." * 40] * 4, compared=120,
                events="for unit in Unit:all() do if left(unit) < 3 then unit:die() end end")
    assert end["left"] == 0


@pytest.mark.parametrize("ticks", [30, 300])
def test_a_unit_that_is_blocked_for_a_while_still_arrives(crowd, ticks):
    door = f"Ground:at(vec2(12, 8)).blocked = tick <= {ticks}"
    waiting = crowd("send(10.5, 8.5, 21, 3)", ticks, radius=0.4, rows=wall_with_gap(1), events=door)
    assert waiting["left"] > 9
    assert crowd("send(10.5, 8.5, 21, 3)", ticks + 100, radius=0.4, rows=wall_with_gap(1), events=door)["left"] < 1e-9


def test_a_unit_walks_out_of_a_wall_that_is_built_on_it(crowd):
    end = crowd("send(5.3, 5.5, 21, 3)", 150, radius=0.4, rows=wall_with_gap(2), grace=10,
                events="Ground:at(vec2(5, 5)).blocked = true")
    assert end["left"] < 1e-9


@pytest.mark.parametrize("fields, options, complaint", [
    ('vel = "vec2"', "radius = 1, max_speed = 1", "needs a vec2 field 'want'"),
    ('want = "vec2", vel = "f64"', "radius = 1, max_speed = 1", "needs a vec2 field 'vel'"),
    ('want = "vec2", vel = "vec2"', "radius = 0, max_speed = 1", "radius must be a number above 0"),
    ('want = "vec2", vel = "vec2"', "radius = 1", "max_speed must be a number above 0"),
    ('want = "vec2", vel = "vec2"', "radius = 1, maxspeed = 1", "'max_speed'"),
    ('want = "vec2", vel = "vec2", r = 1', 'radius = "r", max_speed = 1', "max_radius must be a number above 0"),
    ('want = "vec2", vel = "vec2"', 'radius = 1, max_speed = 1, map = "a.map"', "map must come from sk.map"),
])
def test_a_wrong_declaration_is_refused_at_its_line(skein, model, fields, options, complaint):
    source = f"""local Unit = sk.kind("unit", {{ pos = sk.space {{ size = {{ 9, 9 }}, edges = "clamp" }}, {fields} }})
                 steer.avoid(Unit, {{ {options} }})"""
    errors = skein("run", model(source), "--ticks", 1, status=1).stderr
    assert "model.lua:3" in errors and complaint in errors


@pytest.mark.parametrize("kinds, options, complaint", [
    ("{}", "", "or a list of such kinds"), ("{ Ant, 'bee' }", "", "item 2 of the first argument must be a kind"),
    ("{ Ant, Ant }", "", "kind 'ant' is listed twice"), ("{ Ant, Bee }", "", "'ant' and 'bee' are in different spaces"),
    ("{ Ant, nil, Bee }", "", "with no nil in it"), ("Ant", "goal = 'home'", "kind 'ant' needs a vec2 field 'home'"),
    ("Ant", "exit = 'stair'", "kind 'ant' needs a vec2 field 'stair'"),
])
def test_wrong_kinds_are_refused(skein, model, kinds, options, complaint):
    source = f"""function walker() return {{ pos = sk.space {{ size = {{ 9, 9 }} }}, want = "vec2", vel = "vec2" }} end
                 local Ant, Bee = sk.kind("ant", walker()), sk.kind("bee", walker())
                 steer.avoid({kinds}, {{ radius = 1, max_speed = 1, {options} }})"""
    errors = skein("run", model(source), "--ticks", 1, status=1).stderr
    assert "model.lua:4" in errors and complaint in errors


@pytest.mark.parametrize("opens, status", [(30, "done"), (10_000, "failed")])
def test_an_order_outlasts_a_shut_door_but_fails_if_walled_off_for_good(skein, measure, opens, status):
    skein.write("a.map", "height 20\nwidth 25\nmap\n" + "\n".join(wall_with_gap(1)))
    end = measure(f"""
      local Ground = sk.map("ground", "a.map")
      local Unit = sk.kind("unit", {{ pos = Ground.space, vel = "vec2", want = "vec2", goal = "vec2", there = false }})
      Unit:mind {{ orders = {{ move = function(me, to)
        me.goal, me.there = to, false
        while not sk.wait_until(me, "there", 60) do
          if not Ground:path(me, to) then return false end
        end
      end }} }}
      local ticket
      sk.setup(function() ticket = Unit:spawn {{ pos = vec2(9, 8.5) }}:order("move", vec2(21, 3)) end)
      sk.module "door" {{ run = function()
        Ground:at(vec2(12, 8)).blocked = sk.tick() > 5 and sk.tick() <= 5 + {opens}
      end }}
      sk.module "want" {{ each = Unit, run = function(me)
        local left = (me.goal - me.pos):length()
        me.want, me.there = (Ground:toward(me, me.goal) or vec2(0, 0)) * math.min(0.25, left), left < 0.1
      end }}
      steer.avoid(Unit, {{ radius = 0.4, max_speed = 0.25, map = Ground }})
      sk.metric("as_expected", function() return ticket.status == "{status}" and 1 or 0 end)
      sk.metric("x", function() return Unit:get(1).pos.x end)""", 150)
    assert end["as_expected"] == 1
    assert end["x"] == pytest.approx(21) if status == "done" else 9 < end["x"] < 11.6
