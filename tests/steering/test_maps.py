"""sk.map as a model sees it. tests/maps checks the searches and the readers themselves."""

import math
import struct
import zlib

import pytest
from pytest import approx

YARD = "type octile\r\nheight 4\r\nwidth 6\r\nmap\r\n...@..\r\n...@..\r\n......\r\n@@@@@.\r\n\r\n"
GROUND = 'local Ground = sk.map("ground", "yard.map", { height = 2 })\n'


@pytest.fixture(autouse=True)
def yard(skein):
    skein.write("yard.map", YARD)


def test_a_map_is_a_kind_of_cells_that_finds_paths(measure):
    end = measure(GROUND + """
      sk.setup(function()
        assert(Ground.space.size == vec2(6, 4) and Ground:at(vec2(3, 0)).blocked and Ground:get(1).height == 2)
        local points = Ground:path(vec2(2.9, 0), Ground:at(vec2(4, 1)))
        assert(#points == 6 and points[1] == vec2(2.5, 0.5) and points[4] == vec2(3.5, 2.5) and points[6].y == 1.5)
        local stay, distance = Ground:path(vec2(1, 1), vec2(1.5, 1.7))
        assert(#stay == 1 and distance == 0)
      end)
      sk.metric("walls", function() return Ground:sum("blocked") end)
      sk.metric("distance", function() return (select(2, Ground:path(vec2(0, 0), vec2(5, 0)))) end)""", 1)
    assert (end["walls"], end["distance"]) == approx((7, 3 + 3 * math.sqrt(2)))


def test_an_image_is_a_map(skein, measure):
    def chunk(name, data):
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
    (skein.folder / "plan.png").write_bytes(
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIBBBBB", 3, 2, 8, 0, 0, 0, 0))
        + chunk(b"IDAT", zlib.compress(bytes([0, 255, 0, 255, 0, 255, 255, 255]))) + chunk(b"IEND", b""))
    end = measure("""local Plan = sk.map("plan", "plan.png")
      sk.metric("distance", function() return (select(2, Plan:path(vec2(0, 0), vec2(2, 0)))) end)""", 1)
    assert end["distance"] == 4


def test_toward_gives_a_direction_or_nil(measure):
    end = measure(GROUND + """
      local Probe = sk.kind("probe", { from = "vec2", to = "vec2", way = "vec2", lost = false })
      sk.setup(function()
        Probe:spawn { from = vec2(2.5, 0.5), to = vec2(5, 0) }
        Probe:spawn { from = vec2(1.25, 1.5), to = vec2(1.75, 1.5) }
        Probe:spawn { from = vec2(1, 1), to = vec2(1, 1) }
        for _, bad in ipairs { vec2(3.5, 0.5), vec2(-0.1, 0), vec2(6, 0), vec2(0, 1 / 0), vec2(0 / 0, 0) } do
          assert(Ground:path(bad, vec2(0, 0)) == nil and Ground:path(vec2(0, 0), bad) == nil)
          Probe:spawn { from = bad }
          Probe:spawn { to = bad }
        end
      end)
      sk.module "ask" { each = Probe, run = function(me)
        local way = Ground:toward(me.from, me.to)
        me.way, me.lost = way or vec2(0, 0), way == nil
        assert(me.way == (me.id == 1 and vec2(0, 1) or me.id == 2 and vec2(1, 0) or vec2(0, 0)))
      end }
      sk.metric("lost", function() return Probe:sum("lost") end)""", 1)
    assert end["lost"] == 10


ASK = GROUND + """
  local g = sk.globals { open = 0 }
  local DOOR = vec2(3.5, 2.5)
  local function ask() if Ground:toward(vec2(0, 0), vec2(5, 0)) then sk.add(g, "open", 1) end end
  sk.metric("open", function() return g.open end)
  sk.metric("path", function() return Ground:path(vec2(0, 0), vec2(5, 0)) and 1 or 0 end)
"""


@pytest.mark.parametrize("modules, times_open", [
    ('sk.module "a" { run = function() ask() Ground:at(DOOR).blocked = true ask() end }', 1),
    ("""sk.module "a" { run = ask }
        sk.module "b" { each = Ground, run = function(me) if me.pos == DOOR then me.blocked = true ask() end end }
        sk.module "c" { run = ask }""", 2),
    ("""sk.module "a" { each = Ground, passes = 3, run = function(me)
          if me.pos == DOOR then me.blocked = true ask() end
        end }""", 1),
    ("""sk.module "a" { each = Ground, turns = "id", run = function(me)
          if me.pos == DOOR then ask() me.blocked = true ask() end
        end }""", 1),
], ids=["at once", "after an all-at-once module", "between passes", "in turns"])
def test_a_new_wall_takes_effect(measure, modules, times_open):
    end = measure(ASK + modules, 2)
    assert (end["open"], end["path"]) == (times_open, 0)


def test_every_write_within_one_rule_takes_effect(measure):
    toggle = 'sk.module "a" { run = function() for i = 1, 7 do Ground:at(DOOR).blocked = i % 2 == 0 ask() end end }'
    assert measure(ASK + toggle, 2)["open"] == 8


def test_a_wall_set_from_outside_takes_effect(skein, measure):
    skein.write("commands", '{"tick": 3, "set": "ground/16/blocked", "value": true}\n')
    assert measure(ASK + 'sk.module "a" { run = ask }', 5, "--commands", "commands")["open"] == 2


def test_other_queries_change_no_result(skein, model):
    walk = GROUND + """
      local Ant = sk.kind("ant", { pos = Ground.space })
      sk.setup(function() Ant:spawn(600, function(me) me.pos = Ground.space:random_point() end) end)
      sk.module "walk" { each = Ant, run = function(me)
        me.pos = me.pos + (Ground:toward(me, Ground:get(me.id % 24 + 1)) or vec2(0, 0)) * 0.3
      end }"""
    watched = walk + """sk.metric("x", function()
      for cell in Ground:all() do Ground:toward(vec2(0, 0), cell) Ground:path(cell, vec2(5, 0)) end
    end)"""
    alone = skein.summary(model(walk), "--ticks", 9, "--threads", 1)["hash"]
    assert alone != skein.summary(model(walk), "--ticks", 8)["hash"]
    assert alone == skein.summary(model(watched), "--ticks", 9, "--threads", 4)["hash"]


@pytest.mark.parametrize("text, source, complaints", [
    (YARD.replace("......", "..?..."), GROUND, ["yard.map:7", "unknown letter '?'"]),
    (YARD[:45], GROUND, ["yard.map:6", "cut off"]),
    (YARD, 'sk.map("ground", "none.map")', ["none.map", "cannot read"]),
    (YARD, 'sk.map("yard.map")', ["model.lua:2", "a name and then a file"]),
    (YARD, 'sk.map("g", "yard.map", { blocked = 1 })', ["model.lua:2", "comes from its file"]),
    (YARD, GROUND + "sk.setup(function() Ground:path(1, 2) end)", ["model.lua:3", "vec2"]),
])
def test_mistakes_are_refused_with_their_place(skein, model, text, source, complaints):
    skein.write("yard.map", text)
    errors = skein("run", model(source), "--ticks", 1, status=1).stderr
    assert all(complaint in errors for complaint in complaints), errors
