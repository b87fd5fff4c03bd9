"""skein.group, and the battle that is built on it."""

import csv
import math
import shutil

import pytest

TROOP = """local sk, group = require "skein", require "skein.group"
local field = Ground and Ground.space or sk.space { size = { 100, 100 }, edges = "clamp" }
local Unit = sk.kind("unit", { pos = field, goal = "vec2", arrived = true, speed = 1, boss = sk.leader "squad" })
local Squad = sk.kind("squad", { size = 0 })
local units, squad = {}
Unit:mind { orders = { move = function(me, to)
  me.goal, me.arrived = to, false
  sk.defer(function() me.arrived = true end)
  sk.wait_until(me, "arrived")
end } }
sk.module "walk" { each = Unit, run = function(me)
  if me.arrived then return end
  me.pos = me.pos + (me.goal - me.pos):limit(me.speed)
  me.arrived = (me.goal - me.pos):length() < 1e-9
end }
sk.setup(function()
  for i = 1, 6 do units[i] = Unit:spawn { pos = sk.vec2(5, 4 + i) } end
  squad = group.form(Squad, units, { size = 6 })
end)
local function lead(plan) Squad:mind { idle = function(me) plan(me); sk.stop() end } end
local function show(places) for _, unit in ipairs(units) do
  if places[unit] then print(unit.id, places[unit].x, places[unit].y) end
end end
"""


def led(skein, plan, before="", status=0):
    done = skein("run", skein.write("m.lua", f"{before} {TROOP} lead(function(me) {plan} end)"), "--ticks", 900,
                 "--json", "--dump", "unit=units.csv", status=status)
    return done.stderr if status else [line.split("\t") for line in done.stdout.splitlines()[:-1]]


def numbers(lines):
    return [[float(word) for word in line] for line in lines]


def positions(skein):
    return [(float(row["pos.x"]), float(row["pos.y"])) for row in csv.DictReader(skein.read("units.csv").splitlines())]


def test_forming_and_disbanding(skein):
    plan = """print(me.size, #group.at_hand(me), units[1].boss)
        local ticket = units[1]:order("move", sk.vec2(9, 9))
        print(#group.disband(me), me:alive(), units[1].boss, ticket.status)"""
    assert led(skein, plan) == [["6", "6", "squad/1"], ["6", "false", "nil", "queued"]]


@pytest.mark.parametrize("options, ranks", [
    ('shape = "line"', [6]), ('shape = "column"', [1] * 6), ('shape = "wedge"', [1, 2, 3]), ('shape = "box"', [3, 3]),
    ('shape = "column", width = 2', [2, 2, 2]),
])
def test_shapes(skein, options, ranks):
    plan = f"show(group.formation {{ {options}, spacing = 2 }}:places(units, sk.vec2(50, 50), sk.vec2(0, 3)))"
    places = numbers(led(skein, plan))
    rows = sorted({y for _, _, y in places}, reverse=True)
    assert [b - a for b, a in zip(rows, rows[1:])] == pytest.approx([2] * (len(ranks) - 1))
    for row, size in zip(rows, ranks):
        assert sorted(x for _, x, y in places if y == row) == [50 - (size - 1) + 2 * i for i in range(size)]
    assert sum(y for _, _, y in places) == pytest.approx(6 * 50)


def test_units_keep_their_order_from_side_to_side(skein):
    plan = 'show(group.formation { shape = "line" }:places(units, sk.vec2(50, 50), sk.vec2(1, 0)))'
    assert [y for _, _, y in numbers(led(skein, plan))] == [47.5, 48.5, 49.5, 50.5, 51.5, 52.5]


def test_the_hindmost_refills_a_slot_and_a_newcomer_does_before_it(skein):
    plan = """local ranks = group.formation { shape = "column" }
        local function place() show(ranks:places(group.at_hand(me), sk.vec2(50, 50), sk.vec2(0, 1))) end
        place(); units[5]:die(); place()
        units[3]:die(); units[7] = Unit:spawn { pos = sk.vec2(0, 0), boss = me }; place()"""
    places = [(int(unit), y) for unit, _, y in numbers(led(skein, plan))]
    whole, after_loss, joined = dict(places[:6]), dict(places[6:11]), dict(places[11:])
    assert after_loss == {1: whole[5], 2: whole[2], 3: whole[3], 4: whole[4], 6: whole[6]}
    assert joined == {1: whole[5], 2: whole[2], 7: whole[3], 4: whole[4], 6: whole[6]}


def test_a_march_goes_at_the_pace_of_the_slowest(skein):
    plan = """units[2].speed = 0.25
        local widest = 0
        print(group.march(me, sk.vec2(55, 7.5), { shape = "line", every = 4, halt = function()
          widest = math.max(widest, units[1].pos.x - units[2].pos.x)
        end }), sk.tick(), widest)"""
    [[arrived, tick, widest]] = led(skein, plan)
    assert arrived == "true" and 200 <= int(tick) <= 215 and float(widest) <= 1
    assert positions(skein) == [pytest.approx((55, y), abs=0.5) for y in range(5, 11)]


def test_a_unit_on_an_errand_is_left_alone_and_then_rejoins(skein):
    plan = """for _, unit in ipairs(units) do unit.speed = 0.25 end
        units[1].speed = 2
        local errand, done_at = group.send(units[1], "move", sk.vec2(5, 60))
        print(#group.at_hand(me))
        group.march(me, sk.vec2(55, 7.5), { shape = "line", halt = function()
          done_at = done_at or errand.status == "done" and sk.tick()
        end })
        print(done_at, #group.at_hand(me))"""
    assert led(skein, plan) == [["5"], ["31", "6"]]
    assert all(math.dist(place, (55, 7.5)) < 3.1 for place in positions(skein))


def test_a_march_that_is_halted_calls_its_units_off(skein):
    plan = """print(group.march(me, sk.vec2(90, 7), { halt = function() return sk.tick() > 20 end }), units[1].doing)"""
    assert led(skein, plan) == [["false", "nil"]]


@pytest.mark.parametrize("gap, arrived", [(".", "true"), ("@", "false")])
def test_a_march_on_a_map_goes_round_walls_or_says_that_it_cannot(skein, gap, arrived):
    rows = ["." * 15 + ("@" if y < 24 else gap) + "." * 14 for y in range(30)]
    skein.write("w.map", "type octile\nheight 30\nwidth 30\nmap\n" + "\n".join(rows))
    plan = """local furthest = 0
        print(group.march(me, sk.vec2(25, 5), { map = Ground, every = 2, halt = function()
          furthest = math.max(furthest, Unit:mean("pos").y)
        end }), furthest > 22)"""
    assert led(skein, plan, 'local Ground = require("skein").map("ground", "w.map")') == [[arrived, arrived]]


def test_assign_follows_liking_within_room(skein):
    plan = """local chosen = group.assign(units, { "near", "far", "never" }, function(unit, target)
          if target ~= "never" then return (target == "far") == (unit.id == 2) and 2 or 1 end
        end, function(target) return target == "near" and 2 or 3 end)
        for _, unit in ipairs(units) do print(chosen[unit]) end"""
    assert led(skein, plan) == [["near"], ["far"], ["near"], ["far"], ["far"], ["nil"]]


@pytest.mark.parametrize("plan, cause", [
    ('group.formation { shape = "ring" }', 'not "ring"'), ("group.formation { spacing = 0 }", "above 0"),
    ("group.march(me, sk.vec2(1, 1), { evry = 2 })", "did you mean 'every'?"), ("group.march(me, 3)", "a vec2"),
    ("group.form(Squad, { me })", "squad has no sk.leader field"), ("group.assign(units, units)", "a function"),
    ("group.assign(units, { 1 }, math.max, function() end)", "but the function gave nil for target 1"),
    ("group.assign(units, { 1 }, math.max, '2')", "or a function that gives one, not a string"),
    ("group.assign(units, { 1 }, function() return true end)", "a liking is a number or nil"),
])
def test_a_mistake_is_placed_in_the_model(skein, plan, cause):
    error = led(skein, plan, status=1)
    assert cause in error and error.startswith("m.lua:")


@pytest.fixture
def battle(root):
    return root / "examples/battle/battle.lua"


def test_the_battle_is_compiled_and_the_same_when_not(skein, battle):
    run = [battle, "--ticks", 600, "--set=units=80", "--set=blue=coordinated"]
    compiled = skein.summary(*run, "--threads", 3)
    assert [module["name"] for module in compiled["modules"] if not module["compiled"]] == ["referee"]
    assert sum(compiled["metrics"].values()) < 80
    assert skein.summary(*run, "--no-compile")["hash"] == compiled["hash"]


@pytest.mark.parametrize("ours, theirs", [("red", "blue"), ("blue", "red")])
def test_the_coordinated_army_beats_units_that_fight_alone(skein, battle, ours, theirs):
    end = skein.summary(battle, f"--set={ours}=coordinated", f"--set={theirs}=alone", "--ticks", 3000)["metrics"]
    assert end[f"{theirs}_left"] == 0 < end[f"{ours}_left"]


def test_anybody_can_bring_an_ai(skein, battle):
    shutil.copytree(battle.parent, skein.folder / "battle")
    skein.write("battle/ai/still.lua", "return function() return {} end")
    end = skein.summary("battle/battle.lua", "--set=red=still", "--set=blue=still", "--set=units=40", "--ticks", 400)
    assert end["metrics"] == {"red_left": 20, "blue_left": 20}
