"""Params, spaces, kinds, field types, cells, logs and vectors."""

import pytest


def test_params_take_their_settings(holds):
    holds("""
        local p = sk.params { n = 5, gain = { 1, min = 0, max = 4, step = 0.5, doc = "x" }, on = false,
                              mode = { "a", choices = { "a", "b" } }, kept = 2 }
        once(function() assert(p.n == 1000 and p.gain == 2.5 and p.on == true and p.mode == "b" and p.kept == 2) end)
    """, settings={"n": "1e3", "gain": 2.5, "on": "true", "mode": "b"})


@pytest.mark.parametrize("name, value, words", [
    ("gain", 5, "at most 4"), ("gain", -1, "at least 0"), ("gain", "much", "must be a number"),
    ("gain", "nan", "must be a number"), ("on", "maybe", "true or false"), ("mode", "c", 'one of "a", "b"')])
def test_a_wrong_setting_is_refused(refused, name, value, words):
    refused('sk.params { gain = { 1, min = 0, max = 4 }, on = true, mode = { "a", choices = { "a", "b" } } } -- here',
            words, settings={name: value})


def test_an_unknown_setting_lists_the_known(agree):
    assert "birds, sight" in agree("sk.params { birds = 1, sight = 2 }", settings={"bird": 2})["fault"]["cause"]


def test_positions_stay_from_zero_up_to_but_never_at_the_size(holds):
    holds("""
        local tube = sk.space { size = { 10, 4, 2 }, edges = { "wrap", "clamp", "wrap" } }
        local W, C, T = sk.kind("w", { pos = torus }), sk.kind("c", { at = box }), sk.kind("t", { pos = tube })
        once(function()
          assert(torus.size == vec2(10, 10) and tube.size == vec3(10, 4, 2) and W.name == "w")
          local w, c = W:spawn { pos = vec2(12, -1) }, C:spawn { at = vec2(12, -1) }
          assert(w.pos == vec2(2, 9) and c.at.y == 0 and c.at.x < 10 and near(c.at.x, 10))
          w.pos, c.at = vec2(-1e-20, 10), vec2(10, -math.huge)
          assert(w.pos.x < 10 and w.pos.y == 0 and c.at.x < 10 and c.at.y == 0)
          w.pos = vec2(1e300, -1e300)
          assert(w.pos.x >= 0 and w.pos.x < 10 and w.pos.y >= 0 and w.pos.y < 10)
          assert(T:spawn { pos = vec3(-1, -1, -0.5) }.pos == vec3(9, 0, 1.5))
          assert(torus:offset(vec2(9, 5), vec2(1, 4)) == vec2(2, -1) and box:offset(vec2(9, 5), vec2(1, 5)).x == -8)
          assert(torus:distance(vec2(9, 9), vec2(2, 3)) == 5 and torus:offset(vec2(0, 5), vec2(5, 0)) == vec2(5, -5))
          for _ = 1, 200 do
            local point = tube:random_point()
            assert(point.x >= 0 and point.x < 10 and point.y < 4 and point.z < 2)
            assert(near(tube:random_direction():length(), 1) and near(box:random_direction():length(), 1))
          end
        end)""")


def test_fields_start_at_their_defaults(holds):
    holds("""
        local A = sk.kind("a", { hp = 100, on = true, v = vec3(1, 2, 3), f = "f32", i = "i32", u = "u8", q = "q16",
          b = "bool", w = "vec2", mood = sk.enum { "idle", "flee" }, pal = sk.ref "a", list = sk.array("i32", 3),
          c = sk.field { "vec3", of = "q16", default = vec3(0.5, 0, 1), meaning = "centre" },
          e = sk.field { sk.enum { "x", "y" }, default = "y" }, sevens = sk.array(7, 2), ways = sk.array("vec2", 2) })
        local function check(a)
          assert(a.hp == 100 and a.on and a.v == vec3(1, 2, 3) and a.f + a.i + a.u + a.q == 0 and a.b == false)
          assert(a.w == vec2(0, 0) and a.mood == "idle" and a.pal == nil and a.list[1] == 0 and #a.list == 3)
          assert(a.c == vec3(0.5, 0, 1) and a.e == "y" and a.sevens[2] == 7 and a.ways[1] == vec2(0, 0))
        end
        once(function() check(A:spawn {}) end)
        each(A, function() A:spawn(1, check) end)
        each(A, check)""")


@pytest.mark.parametrize("manner", ["{}", "{ turns = 'id' }"])
def test_types_are_storage_only(holds, manner):
    holds("""
        local A = sk.kind("a", { f = "f32", i = "i32", u = "u8", q = "q16", v = sk.field { "vec2", of = "f32" },
                                 list = sk.array("u8", 3), moods = sk.array(sk.enum { "a", "b" }, 2) })
        sk.setup(function() A:spawn(9) end)
        local function check(me)
          assert(me.f == 13421773 / 2 ^ 27 and me.v.x == me.f and me.q == 6554 / 65536 and me.i == -2 ^ 31)
          assert(me.u + me.u == 510 and me.i * me.i == 2 ^ 62 and me.u / 2 == 127.5 and 1 / (me.list[3] * -1) < 0)
          assert(me.list[1] == me.id and me.list[2] == 2 and me.moods[1] == "a" and me.moods[2] == "b")
        end
        each(A, function(me)
          me.f, me.v, me.q, me.i, me.u = 0.1, vec2(0.1, 0), 0.1, -2 ^ 31, 255
          me.list = { 1, 2, 0 }
          me.list[1], me.moods[2] = me.id, "b"
          check(me)
        end, %s)
        each(A, check)""" % manner)


def test_strings_and_access_by_key(holds):
    holds("""
        sk.params { sight = 2 }
        sk.globals { eaten = 3 }
        local A = sk.kind("a", { name = "string", vel = "vec2", pal = sk.ref "a" })
        sk.metric("x", function() return 7 end)
        sk.setup(function() A:spawn { name = "Zoë", vel = vec2(1, 2) } A:spawn {} end)
        once(function()
          assert(A:get(1).name == "Zoë" and A:get(2).name == "" and table.concat(A:keys(), " ") == "id name pal vel")
          assert(sk.get "a/1/vel" == vec2(1, 2) and sk.get "params/sight" == 2 and sk.get "globals/eaten" == 3)
          assert(sk.get "metrics/x" == 7 and sk.get "a/1/pal" == nil)
          local values = A:get(1):values()
          assert(values.name == "Zoë" and values.id == 1 and values.pal == sk.null and sk.values(A:get(2)).id == 2)
          fails("did you mean 'vel'", sk.get, "a/1/vle")
          fails("no living a with id 3", sk.get, "a/3/vel")
        end, { compiled = false })""")


def test_cells_are_numbered_row_by_row(holds):
    holds("""
        local P, Q = sk.cells("p", torus, { grass = true }), sk.cells("q", box, {}, { side = 2 })
        local Cube = sk.cells("cube", sk.space { size = { 4, 3, 5 }, edges = "wrap" })
        local function count(cells, cell, steps)
          local n, ids = 0, 0
          for other in cells:around(cell, steps) do n, ids = n + 1, ids + other.id end
          return n, ids
        end
        once(function()
          assert(P:count() == 100 and Q:count() == 25 and P:get(12).pos == vec2(1.5, 1.5) and P:get(12).grass)
          assert(Q:get(7).pos == vec2(3, 3) and Q:at(vec2(2, 3.9)).id == 7 and P:at(vec2(-0.5, 10)).id == 10)
          assert(Q:at(vec2(-0.1, 1)) == nil and Q:at(vec2(1, 10)) == nil and P:get(101) == nil and P:get(0) == nil)
          assert(select(2, count(Q, Q:get(1), 1)) == 2 + 6 + 7 and count(Q, Q:get(13), 2) == 24)
          assert(Cube:at(vec3(1, 2, 3)).id == 1 + 1 + 8 + 36 and Cube:get(46).pos == vec3(1.5, 2.5, 3.5))
        end)
        each(P, function(me)
          assert(count(P, me, 1) == 8 and count(P, me, 0) == 0 and P:at(me.pos) == me)
          assert(select(2, count(P, me, 5)) == 5050 - me.id)
        end)
        each(Cube, function(me) assert(count(Cube, me, 1) == 26) end)""")


def test_vectors(holds):
    holds("""
        local A = sk.kind("a", { v = vec2(3, 4), w = vec3(1, 2, 2) })
        sk.setup(function() A:spawn(3) end)
        each(A, function(me)
          local v, w = me.v, me.w
          assert(v + v == v * 2 and 2 * v == vec2(6, 8) and v - v == vec2(0, 0) and v / 2 == vec2(1.5, 2))
          assert(-w == vec3(-1, -2, -2) and v ~= vec2(3, 5) and v ~= vec3(3, 4, 0) and v ~= 3 and w.z == 2)
          assert(v:length() == 5 and w:length2() == 9 and v:dot(vec2(1, 1)) == 7 and v:cross(vec2(1, 0)) == -4)
          assert(w:cross(vec3(0, 0, 1)) == vec3(2, -1, 0) and v:normalized() == vec2(0.6, 0.8))
          assert((v * 0):normalized() == vec2(0, 0) and v:limit(9) == v and near(v:limit(1):length(), 1))
          assert(near(v:rotated(math.pi / 2).x, -4) and near(sk.direction(2):angle(), 2) and v:limit(0):length() == 0)
        end)""")


def test_a_metric_is_taken_after_setup_and_each_tick_and_may_be_blank(agree):
    ticks = agree('sk.metric("x", function() return sk.tick() ~= 1 and sk.tick() * 2 or nil end)', ticks=2)["ticks"]
    assert [tick["metrics"]["x"] for tick in ticks] == ["0", None, "4"]


def test_a_log_has_its_rows_by_tick_and_source(skein):
    skein.write("m.lua", """
        local sk = require "skein"
        local A, Exits = sk.kind("a"), sk.log("exits", { who = sk.ref "a", at = "vec2", how = sk.enum { "x", "y" } })
        sk.setup(function() A:spawn(4) end)
        sk.module "leave" { each = A, compiled = true, run = function(me)
          if me.id % 2 == sk.tick() % 2 then Exits:add { who = me, at = sk.vec2(me.id, 0.5), how = "y" } me:die() end
        end }""")
    skein("run", "m.lua", "--ticks", 2, "--log", "exits=a.csv")
    skein("run", "m.lua", "--ticks", 2, "--log", "exits=b.csv", "--no-compile")
    assert skein.read("a.csv") == skein.read("b.csv")
    assert skein.read("a.csv").split() == ["tick,at.x,at.y,how,who", "1,1,0.5,y,1", "1,3,0.5,y,3", "2,2,0.5,y,2",
                                           "2,4,0.5,y,4"]


@pytest.mark.parametrize("declaration, words", [
    ('sk.kind("a", { x = "f46" })', "did you mean 'f64'"),
    ('sk.kind("a", { id = 0 })', "already has a field 'id'"),
    ('sk.kind("a") sk.kind("a")', "already a kind"),
    ('sk.kind("a", { pal = sk.ref "b" })', "no kind 'b'"),
    ('sk.kind("a", { pos = box, goal = box })', "second position"),
    ('sk.kind("a", { n = sk.field { "i32", default = 0.5 } })', "does not fit"),
    ('sk.kind("a"):spawn {}', "sk.setup"),
    ('sk.space { size = { 0, 1 } }', "above 0"),
    ('sk.space { size = { 1, 1 }, edges = "warp" }', '"wrap" or "clamp"'),
    ('sk.cells("c", sk.space { size = { 1e6, 1e6 } })', "too many"),
    ('sk.enum { "a", "a" }', "twice"),
    ('sk.array("f64", 0)', "length"),
    ('sk.module "m" { rnu = print }', "did you mean 'run'"),
    ('sk.module "m" { run = print, every = 0 }', "every"),
    ('sk.modul "m" {}', "did you mean 'module'"),
    ('sk.setup(function() sk.kind("late") end)', "only while the model loads"),
    ('local v = vec2(1, 2) v.x = 3', "cannot be changed"),
    ('local p = sk.params { n = 1 } p.n = 2', "cannot assign"),
])
def test_a_wrong_declaration_is_refused(refused, declaration, words):
    refused(f"\n{declaration} -- here", words)


@pytest.mark.parametrize("mistake, cause", [
    ("sk.weibull(1)", "sk has no function 'weibull'\nIts functions are: add, alive,"),
    ("once(function() return A:spawn {}.l end)", "a has no field 'l'\nIts fields are: id, w."),
    ("once(function() A:spawn { id = 3 } end)", "the field 'id' of a cannot be used here"),
    ("sk.kind('b', { r = sk.ref 'events' })", "the model has no kind 'events'\nIts kinds are: a, b."),
    ("sk.setup(function() sk.get 'events/1' end)", "the model has no kind 'events'\nIts kinds are: a."),
])
def test_a_wrong_name_with_nothing_close_to_it(refused, mistake, cause):
    refused(f"local A, Log = sk.kind('a', {{ w = 1 }}), sk.log('events', {{ n = 0 }}) {mistake} -- here", cause)


def test_a_kind_with_very_many_fields_is_compiled(holds):
    assert holds("""
        local fields = {}
        for i = 1, 700 do fields["f" .. i] = i end
        local A = sk.kind("a", fields)
        once(function() A:spawn { f99 = 1 } end)
        each(A, function(me) me.f98 = me.f99 + me.f700 end)
        sk.metric("sum", function() return A:sum("f98") end)""") == {"sum": 701}
