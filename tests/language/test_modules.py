"""When modules run, what agents see of one another, and access lists."""

import pytest
from runs import COMPILED, Way

RING = """
    local A = sk.kind("a", { n = 0, next = sk.ref "a", list = sk.array("f64", 3) })
    local g = sk.globals { n = 0, winner = sk.ref "a" }
    sk.setup(function()
      A:spawn(9, function(me, i) me.n = i end)
      for a in A:all() do a.next = A:get(a.id % 9 + 1) end
    end)
"""


def test_all_at_once_only_me_sees_its_own_writes(holds):
    holds(RING + """
        each(A, function(me)
          me.n, me.list[3] = me.next.n * 10, 1
          sk.add(g, "n", 1)
          sk.add(me, "n", 0.5)
          assert(me.n == me.next.id * 10 and me.list[3] == 1 and g.n == 0 and me.next.list[3] == 0)
          assert(A:get(me.id).n == me.id and A:get(me.id) == me and A:sum("n") == 45)
        end)
        each(A, function(me) assert(me.n == me.next.id * 10 + 0.5 and me.list[3] == 1 and g.n == 9) end)""")


def test_effects_come_after_assignments_by_source_and_call_order(holds):
    holds(RING + """
        each(A, function(me)
          me.n = 100
          sk.keep_min(me.next, "n", me.id)
          sk.add(me.next, "n", 1)
          sk.keep_max(g, "n", me.id * 3)
          sk.add(g, "n", 10 - me.id)
        end)
        once(function()
          local expected = 0
          for id = 1, 9 do expected = math.max(expected, id * 3) + 10 - id end
          assert(g.n == expected and A:get(2).n == 2 and A:get(1).n == 10)
        end)""")


def test_deaths_and_births_wait_for_the_module_to_end(holds):
    holds(RING + """
        local B = sk.kind("b", { n = "u8" })
        sk.setup(function() B:spawn(1) end)
        each(A, function(me)
          sk.add(B:get(1), "n", 200)
          B:get(1):die()
          if me.id % 2 == 1 then me.next:die() end
          assert(A:spawn { n = me.id, next = me } == nil and A:count() == 9 and me.next:alive())
        end)
        once(function()
          assert(A:count() == 13 and not A:get(1) and not A:get(3).next and B:count() == 0)
          for id = 1, 9 do assert(A:get(9 + id).n == id and A:get(9 + id).next == A:get(id)) end
        end)""")


def test_one_claimant_is_drawn_at_random(holds):
    metrics = holds(RING + """
        each(A, function(me) if me.id <= 3 then sk.claim(g, "winner") end end)
        once(function() sk.add(g.winner, "n", 1) end)
        sk.metric("least", function() return A:min(function(a) return a.id <= 3 and a.n - a.id or 999 end) end)
        sk.metric("all", function() return A:sum("n") - 45 end)""", ticks=300)
    assert metrics["all"] == 300 and metrics["least"] > 70


def test_in_turn_every_change_is_seen_at_once(holds):
    holds(RING + """
        each(A, function(me)
          sk.add(g, "n", 1)
          me.next.n = me.n + 1
          assert(me.id <= 9 and me.id ~= 5 and g.n == me.id - (me.id > 5 and 1 or 0))
          if me.id == 3 then A:get(4).next = A:get(6) A:get(5):die() assert(A:count() == 10 and not A:get(5)) end
          assert(A:spawn {}:alive())
        end, { turns = "id" })
        once(function() assert(g.n == 8 and A:get(1).n == 9) end)""")


def test_random_turns_take_everyone_once_in_a_new_order(agree):
    ticks = agree(RING + """
        once(function() g.n = 0 end)
        each(A, function(me) g.n = g.n * 10 + me.id end, { turns = "random" })
        sk.metric("order", function() return g.n end)""", ticks=5)["ticks"][1:]
    orders = {tick["metrics"]["order"] for tick in ticks}
    assert len(orders) == 5 and {"".join(sorted(order)) for order in orders} == {"123456789"}


@pytest.mark.parametrize("turns", ["", "turns = 'id',"])
def test_every_stagger_and_passes(holds, turns):
    holds(RING + """
        each(A, function(me) assert(sk.tick() %% 3 == 0) me.list[1] = me.list[1] + 1 end, { %s every = 3, passes = 2 })
        each(A, function(me)
          assert((sk.tick() + me.id) %% 4 == 0 and me.next.n > 0)
          me.n = me.n + 1
        end, { %s every = 4, stagger = true })
        each(A, function(me) assert(me.n == me.id + 2 and me.list[1] == 4) end, { every = 8 })
    """ % (turns, turns), ticks=8)


def test_until_stable_runs_until_a_pass_changes_nothing(holds):
    holds(RING + """
        each(A, function(me) me.n, me.list[1] = math.min(me.n, me.next.n), 0 / 0 end, { passes = "until_stable" })
        once(function() assert(A:max("n") == 1) end)
        once(function() if A:count() < 20 then A:spawn {} end end, { passes = "until_stable" })
        once(function() assert(A:count() == 20) end)""")


def test_setup_modules_stand_in_one_sequence_with_setup(holds):
    assert holds("""
        local g = sk.globals { n = 0 }
        local function digit(d) return function() g.n = g.n * 10 + d end end
        once(digit(4)) sk.setup(digit(1)) once(digit(2), { when = "setup" }) sk.setup(digit(3)) once(digit(5))
        sk.metric("n", function() return g.n end)""") == {"n": 12345}


def test_modules_side_by_side_act_as_if_in_order(holds):
    holds("""
        local A, B = sk.kind("a", { x = 0, y = 0, z = 0 }), sk.kind("b", { x = 0 })
        sk.setup(function() A:spawn(3000) B:spawn(3000) end)
        local function slowly(x) for _ = 1, 40 do x = math.sqrt(x * x) end return x end
        each(A, function(me) me.x = slowly(sk.tick()) end)
        each(A, function(me) me.y = slowly(sk.tick() * 2) end)
        each(B, function(me) me.x = slowly(me.x + 1) if me.id == sk.tick() then me:die() end end)
        each(A, function(me) me.z = slowly(me.x + me.y + B:mean("x") + B:count()) end)
        each(A, function(me) me.x = -1 assert(me.z == sk.tick() * 3 + 3000) end)
    """, ticks=10, ways=[COMPILED, Way(threads=4)])


FACES = """
    local F = sk.kind("face", { x = 0, y = 0, c = sk.field { "vec3", of = "q16", meaning = "centroid" } })
    sk.setup(function() F:spawn(3) end)
"""


def test_true_access_lists_pass(holds):
    holds(FACES + """
        each(F, function(me) me.mood = me.c.x + 0.5 me.y = me.y + 1 me.x = 1 end, {
          reads = { { "face.c", type = "vec3", meaning = "centroid", per_element = true } },
          writes = { "face.x" }, modifies = { "face.y" }, creates = { ["face.mood"] = "f32" } })
        each(F, function(me) me.x = 2 me.y = me.x + F:sum("mood") end, { reads = { "face.mood" } })
        once(function() assert(F:get(1).y == 3.5) end)""")


@pytest.mark.parametrize("code, lists, words", [
    ("me.x = me.y", 'reads = { "face.c" }', "reads face.y"),
    ("me.y = 1", 'writes = { "face.x" }', "writes face.y"),
    ("me.x = 1", 'reads = { "face.x" }', "writes face.x"),
    ('me.x = F:sum("x")', 'reads = {}, writes = { "face.x" }', "reads face.x"),
    ('sk.add(me, "y", 1)', 'writes = { "face.x" }', "writes face.y"),
    ("me.y = F:get(1).x", 'reads = { { "face.x", per_element = true } }', "per_element"),
    ("", 'reads = { { "face.c", type = "vec2" } }', "vec3 of q16"),
    ("", 'reads = { { "face.c", meaning = "normal" } }', 'means "centroid"'),
    ("", 'reads = { "face.z" }', "no field 'z'"),
    ("", 'creates = { ["face.x"] = "f32" }', "already exists"),
    ("me.x = me.later", "", "before module 'late' creates it"),
    ("", 'reads = { "face.later" }', "before module 'late' creates it"),
])
@pytest.mark.parametrize("opaque", ["", "pcall(type, 1)"])
def test_false_access_lists_are_refused(refused, code, lists, words, opaque):
    refused(FACES + f"""
        sk.module "early" {{ each = F, run = function(me) {opaque} {code} end, {lists} }} -- here
        sk.module "late" {{ each = F, creates = {{ ["face.later"] = "f32" }}, run = function() end }}""", words)


def test_explain_gives_access_order_and_why_not_compiled(skein):
    skein.write("m.lua", """local sk = require "skein"
        local A = sk.kind("a", { x = 0, y = 0, z = 0 })
        sk.module "left" { each = A, run = function(me) me.x = me.x + 1 end }
        sk.module "right" { each = A, run = function(me) me.y = 1 end }
        sk.module "join" { each = A, run = function(me) me.z = me.x + A:sum("y") end }
        sk.module "talk" { run = function() print(1) end }""")
    left, right, join, talk = " ".join(skein("explain", "m.lua").stdout.split()).split("(m.lua:")[1:5]
    assert "compiled modifies a.x (per element) waits for nothing" in left
    assert "writes a.y (per element) waits for nothing" in right
    assert "reads a.x (per element), a.y (whole column)" in join and "waits for left, right" in join
    assert "not compiled: it prints" in talk
    assert '"left" -> "join"' in skein("explain", "m.lua", "--dot").stdout
