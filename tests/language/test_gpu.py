"""What runs on a GPU gives the interpreter's bits, faults and warnings, and really does run there."""

from collections import Counter

import fuzz
import pytest
from conftest import PRELUDE
from runs import DETOURS, LEFT_ON_GPU, ON_GPU, Way

EDITION_2 = "sk.edition(2) "


@pytest.fixture
def on_gpu(agree):
    """Every module runs on the GPU, but for those named, and the world does not stand still."""
    def run(source, on_cpu=(), ticks=4, **options):
        found = agree(source, ways=(LEFT_ON_GPU, ON_GPU), ticks=ticks, **options)
        assert found["fault"] is None
        assert {name for name, there in found["gpu"].items() if not there} == set(on_cpu), found["warnings"]
        assert found["ticks"][0]["hash"] != found["ticks"][-1]["hash"]
        return found
    return run


def test_random_programs(runner):
    """A slice of `make compare-gpu`."""
    tally = Counter()
    assert [(seed, found) for seed in range(1, 11) if (found := fuzz.check(runner, seed, tally, 2, gpu=True))] == []
    assert tally["modules that ran on the GPU"] > 50


LAYOUTS = {
    "even": "space:random_point()",
    "clumps": "space:random_point() * 1e-5 + corner * (i % 3)",
    "one point": "corner",
    "a line": "corner * 3 * math.random()",
    "clumps in clumps": "space:random_point() * 10 ^ -(i % 4 * 3) + corner",
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("size, edges", [("40, 30", '"wrap"'), ("20, 10, 12", '{ "clamp", "wrap", "clamp" }')])
def test_neighbours_come_in_the_same_order(on_gpu, layout, size, edges):
    on_gpu(EDITION_2 + f"""
        local space = sk.space {{ size = {{ {size} }}, edges = {edges} }}
        local corner = space.size * 0.3
        local A = sk.kind("a", {{ pos = space, sum = 0 }})
        local B = sk.kind("b", {{ pos = space, sum = 0 }})
        local Cell = sk.cells("cell", space, {{}}, {{ side = 3 }})
        sk.setup(function()
          A:spawn(700, function(me, i) me.pos = {LAYOUTS[layout]} end)
          B:spawn(9, function(me) me.pos = space:random_point() end)
        end)
        local function note(me, other) me.sum = (me.sum * 31 + (other and other.id or 0)) % 1000003 end
        each(A, function(me)
          for other in A:near(me, me.id % 7 == 0 and 2.5 or 1e-4) do note(me, other) end
          note(me, B:nearest(me))
        end)
        each(B, function(me)
          note(me, A:nearest(me, nil, function(other) return other.id % 50 == 0 end))
          note(me, A:random_near(me, 8))
          for other in A:k_nearest(me, 20) do note(me, other) end
          for other in A:k_nearest(me, 3, 30, function(other) return other.id % 2 == 0 end) do note(me, other) end
          for cell in Cell:k_nearest(me, 5) do note(me, cell) end
        end)""", ticks=2)


def test_effects_on_one_agent_keep_the_order_of_their_sources(on_gpu):
    on_gpu("""
        local A = sk.kind("a", { pos = torus, x = 0, f = "f32", bins = sk.array("q16", 3), owner = sk.ref "a" })
        local g = sk.globals { total = 0, least = 0, at = vec2(0, 0) }
        sk.setup(function() A:spawn(3000, function(me) me.pos = torus:random_point() end) end)
        each(A, function(me)
          local other = A:nearest(me)
          for i = 1, 3 do sk.add(g, "total", (math.random() - 0.5) * 1e9 / i) end
          sk.keep_min(g, "least", -math.random())
          sk.add(g, "at", me.pos)
          sk.add(A:get(me.id % 5 + 1), "f", math.random())
          sk.add(other, "bins", me.id % 3 + 1, 0.3)
          sk.add(other, "pos", vec2(7.5, -3))
          sk.claim(A:get(me.id % 2 + 1), "owner")
          me.x = me.x + g.total
        end)""")


CHURN = """
    local A = sk.kind("a", { pos = torus, mother = sk.ref "a", marks = sk.array("u8", 2), name = "string" })
    local Egg = sk.kind("egg", { layer = sk.ref "a", weight = "f32" })
    local Cell = sk.cells("cell", torus, { crowd = 0 })
    local Laid = sk.log("laid", { by = sk.ref "a" })
    sk.setup(function() A:spawn(300, function(me) me.pos, me.name = torus:random_point(), "first" end) end)
    each(A, function(me)
      for other in A:near(me, 0.2) do if other.id < me.id and math.random() < 0.3 then other:die() end end
      for egg in Egg:with("layer", me) do if egg.weight > 0.5 then egg:die() end end
      if math.random() < 0.3 then
        A:spawn(me.id % 3, function(child, i) child.pos, child.mother, child.marks[2] = torus:random_point(), me, i end)
        Egg:spawn { layer = me, weight = math.random() }
        Laid:add { by = me }
      end
    end)
    each(Cell, function(me) for a in A:on(me) do me.crowd = me.crowd / 2 + a.id end end)
    each(A, function(me) me.pos = me.pos + vec2(0.3, A:get(me.id - 1) and 0.1 or 0) end, { every = 3, stagger = true })
"""


def test_births_and_deaths(on_gpu):
    on_gpu(CHURN, ticks=8)


def test_rules_on_the_cpu_and_on_luajit_take_their_places_between(on_gpu):
    on_gpu(CHURN + """
        each(Egg, function(me) if me.layer and me.weight < 0.05 then me.layer:die() end end, { turns = "random" })
        each(Cell, function(me) me.crowd = me.crowd + Egg:sum("weight") end)
        each(A, function(me) me.name = me.name .. me.id % 2 end, { compiled = false, every = 3 })
        each(A, function(me) if me.mother then me.name = me.mother.name end end)
    """, on_cpu={"m4", "m6"}, ticks=7)


@pytest.mark.parametrize("detour", DETOURS)
def test_a_run_goes_on_from_its_snapshots(agree, detour):
    found = agree(CHURN, ways=[Way(gpu=True, detour=detour)], ticks=6, states=True)
    assert set(found["gpu"].values()) == {True}


def test_a_mind_hears_of_a_death_and_a_change_on_the_gpu(on_gpu):
    found = on_gpu("""
        local Prey = sk.kind("prey", { age = 0, old = false })
        local Owl = sk.kind("owl", { mourned = 0, woken = 0 })
        Owl:mind { idle = function(me)
          local prey = Prey:get(me.id * 3)
          sk.wait_until(prey, "old")
          me.woken = sk.tick()
          sk.wait_while_alive(prey)
          me.mourned = sk.tick()
          sk.wait(1000)
        end }
        sk.setup(function() Prey:spawn(30) Owl:spawn(3) end)
        each(Prey, function(me)
          me.age, me.old = me.age + 1, me.age > 0
          if me.age > 2 + me.id % 2 then me:die() end
        end)
        sk.metric("mourned", function() return Owl:sum("mourned") end)""", ticks=7)
    assert float(found["ticks"][-1]["metrics"]["mourned"]) > 0


TOTALS = """
    local A = sk.kind("a", { pos = torus, x = 0, n = "i32", team = "u8", y = 0 })
    sk.setup(function()
      A:spawn(9000, function(me, i)
        me.pos, me.x = torus:random_point(), (math.random() - 0.5) * 2 ^ (i % 90)
        me.n, me.team = i * 7 % 1001 - 500, i % 3
      end)
    end)
    local function x_of(a) return a.x end
    local function is_last(a) return a.id == 9000 end
    each(A, function(me) if A:nearest(me).id % 9 == 0 and me.id < 9000 then me:die() end end)
"""


def test_totals_in_metrics(on_gpu):
    totals = ['A:sum("x")', 'A:mean("pos").y', 'A:min("x") + A:max("n")', 'A:sum(x_of)', 'A:max(x_of) - A:min(x_of)',
              'A:sum("x", function(a) return a.team == 1 end)', 'A:count(function(a) return a.n > 3 end)',
              'A:sum(function(a) return a.pos * a.x end).y', 'A:mean(function(a) return a.n end)',
              'A:max(x_of, function() return false end)', 'A:min(function(a) return a.id == 9000 and 0 / 0 or 1 end)',
              'A:count(function(a) return is_last(a) and a.x > A:min(x_of) end)',
              'A:sum(function(a) return 1 / a.team end)']
    metrics = [f'sk.metric("t{i}", function() return {each} end)' for i, each in enumerate(totals)]
    found = on_gpu(TOTALS + "\n".join(metrics))
    assert found["warnings"] == []
    assert float(found["ticks"][-1]["metrics"]["t11"]) == 1


def test_totals_in_modules(on_gpu):
    on_gpu(TOTALS + """
        each(A, function(me)
          if me.id < 8990 then return end
          for team = 0, 2 do me.y = me.y + A:sum(x_of, function(a) return a.team == team end) end
          me.y = me.y + A:count(function(a) return a.n < me.n end) + A:mean("x")
        end)""", ticks=2)


def test_a_rule_with_very_many_totals_says_that_it_ran_on_the_cpu(on_gpu):
    found = on_gpu("""
        local A = sk.kind("a", { x = 0 })
        sk.setup(function() A:spawn(2) end)
        each(A, function(me) for i = 1, 300 do me.x = me.x + A:count(function(a) return a.id < i end) end end)
    """, on_cpu={"m1"}, ticks=1)
    assert "module 'm1' ran on the CPU" in found["warnings"][0]


def test_lists_and_tables_grow(on_gpu):
    on_gpu("""
        local A = sk.kind("a", { x = 0 })
        local WEIGHTS = { 3, 1, 4, 1, 5 }
        sk.setup(function() A:spawn(40) end)
        once(function() WEIGHTS[2] = sk.tick() end, { compiled = false })
        each(A, function(me)
          local list, counts = {}, {}
          for i = 1, me.id == 7 and 3000 * sk.tick() or 5 do
            list[#list + 1] = { key = math.random(50), weight = WEIGHTS[i % 5 + 1] }
          end
          table.sort(list, function(a, b) return a.key < b.key end)
          for _, item in ipairs(list) do counts[item.key * 3] = (counts[item.key * 3] or 0) + item.weight end
          for key, count in pairs(counts) do me.x = me.x / 2 + key * count end
        end)""", on_cpu={"m1"})


def test_passes_go_on_until_nothing_changes(on_gpu):
    on_gpu("""
        local Cell = sk.cells("cell", box, { far = 99, odd = "f32" })
        each(Cell, function(me) me.far, me.odd = me.id == sk.tick() * 17 and 0 or 99, 0 / 0 end)
        each(Cell, function(me)
          for other in Cell:around(me) do sk.keep_min(other, "far", me.far + 1) end
          me.odd = me.odd
        end, { passes = "until_stable" })""")


def test_a_kernel_may_have_more_inputs_than_a_launch_carries(on_gpu):
    names = [f"p{i}" for i in range(220)]
    on_gpu(f"""
        local p = sk.params {{ {", ".join(f"{name} = {i}" for i, name in enumerate(names))} }}
        local A = sk.kind("a", {{ x = 0 }})
        sk.setup(function() A:spawn(5) end)
        each(A, function(me) {" ".join(f"me.x = me.x / 2 + p.{name}" for name in names)} end)""")


def test_no_nan_shows_its_bits(on_gpu):
    on_gpu(EDITION_2 + """
        local A = sk.kind("a", { zero = 0, f = "f32", g = "f32", x = 0, y = 0, bits = 0 })
        sk.setup(function() A:spawn(3) end)
        each(A, function(me)
          me.f = me.zero / me.zero
          me.x, me.y = -me.f, -math.sqrt(me.zero - 1) + math.log(me.zero - 1)
          me.bits = me.bits + 1 + bit.tobit(me.f) + bit.tobit(me.y) + bit.tobit(me.g)
          sk.add(me, "g", me.x)
        end)
        each(A, function(me)
          assert(type(me.x) == "number" and type(me.y) == "number" and type(-me.g) == "number")
          me.bits = me.bits + bit.tobit(me.f) + bit.tobit(me.g) + bit.tobit(me.x)
        end, { compiled = false })""", on_cpu={"m2"})


def test_maths_stays_on_the_cpu_in_edition_1(on_gpu):
    calls = ["sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "exp", "log", "log10"]
    source = f"""
        local A = sk.kind("a", {{ out = sk.array("f64", 15) }})
        sk.setup(function() A:spawn(400) end)
        each(A, function(me)
          local x = (math.random() - 0.3) * 10 ^ (me.id % 40 == 0 and me.id % 300 or me.id % 5 - 2)
          {" ".join(f"me.out[{i}] = math.{name}(x)" for i, name in enumerate(calls, 1))}
          me.out[13], me.out[14], me.out[15] = math.atan2(x, 3), x ^ 1.7, math.log(x, 2)
        end)"""
    on_gpu(source, on_cpu={"m1"}, ticks=1)
    on_gpu(EDITION_2 + source, ticks=1)


def test_avoidance_among_walls(on_gpu):
    on_gpu(EDITION_2 + """
        local Yard = sk.map("yard", "yard.map")
        local A = sk.kind("a", { pos = Yard.space, vel = "vec2", want = "vec2", in_sight = false })
        sk.setup(function() A:spawn(40, function(me, i) me.pos = vec2(i % 10 + 1.5, i % 7 * 0.55 + 0.5) end) end)
        each(A, function(me) me.want, me.in_sight = (vec2(6, 8) - me.pos):limit(0.3), Yard:sees(me, vec2(0.5, 8.5)) end)
        each(Yard, function(me) if sk.tick() == 6 and me.pos.x < 3 then me.blocked = false end end)
        require("skein.steer").avoid(A, { radius = 0.2, max_speed = 0.3, map = Yard })
    """, ticks=12, files={"yard.map": "type octile\nheight 9\nwidth 12\nmap\n" + "............\n" * 5
                          + "@@@@@..@@@@@\n" + "............\n" * 3})


def test_an_agent_that_needs_luajit_gets_it(on_gpu):
    found = on_gpu("""
        local A = sk.kind("a", { x = 0 })
        sk.setup(function() A:spawn(50) end)
        sk.module "rare" { each = A, run = function(me)
          me.x = me.x + 1
          sk.add(A:get(1), "x", 0.1)
          if sk.tick() == 2 and me.id == 9 then me.x = #string.format("%d", me.id * 100) end
        end }""")
    assert "ran partly uncompiled" in found["warnings"][0]


def test_warnings_and_a_stop_come_back(agree):
    found = agree("""
        local A = sk.kind("a", { x = 0 })
        sk.setup(function() A:spawn(50) end)
        each(A, function(me)
          me.x = A:sum("x", 3)
          if me.id == 40 and sk.tick() == 2 then sk.stop() end
        end)""", ways=[ON_GPU], ticks=5)
    assert (len(found["ticks"]), len(found["warnings"]), found["gpu"]) == (3, 1, {"m1": True})


@pytest.mark.parametrize("line, words", [
    ('if me.id % 100 == 77 then error("no " .. me.id) end', "no 77"),
    ("me.n = me.id", "256 does not fit"),
    ('sk.add(A:get(me.id % 2 + 1), "n", 1)', "256 does not fit"),
    ('me.n = A:sum(function(a) return a.id < 700 and 0 or vec2(1, 1) end)', "the same type for everyone"),
    ("me.n = A:count(function(a) return assert(a.id ~= 500, 'not him') end)", "not him"),
])
def test_a_fault_names_the_same_line_and_agent(agree, line, words):
    fault = agree(f"""
        local A = sk.kind("a", {{ pos = torus, n = "u8" }})
        sk.setup(function() A:spawn(900, function(me) me.pos = torus:random_point() end) end)
        each(A, function(me) if A:nearest(me).id == 3 then me:die() end end)
        sk.module "bad" {{ each = A, run = function(me) if sk.tick() == 2 then
          {line}
        end end }}""", ways=[LEFT_ON_GPU], ticks=3)["fault"]
    assert (fault["line"], fault["tick"]) == (6, 2)
    assert words in fault["cause"] and fault["agent"]


def test_a_timeout_names_the_agent_that_is_stuck(runner):
    fault = runner.run(PRELUDE + """
        local A = sk.kind("a", { x = 0 })
        sk.setup(function() A:spawn(5000) end)
        each(A, function(me)
          for i = 1, 40 do for j = 1, i do me.x = me.x + j end end
          while sk.tick() == 2 and me.id == 4321 and me.x > 0 do me.x = me.x + 1 end
        end)""", ON_GPU, timeout=3)["fault"]
    assert fault["cause"].startswith("timeout")
    assert (fault["agent"], fault["line"], fault["tick"]) == ("a/4321", 6, 2)
