"""sk.edition, the draws that it keys by names, and the maths that it picks."""

import pytest
from runs import COMPILED, DETOURS, TRACED, Way

MODEL = """{edition}
{unused}
local A = sk.kind("a", {{ x = 0, y = 0 }})
local g = sk.globals {{ first = 0, second = 0 }}
A:mind {{ idle = function(me) me.y = me.y + math.random() end }}
sk.setup(function() g.first = math.random() A:spawn(10, function(me) me.x = math.random() end) end)
{between}
sk.setup(function() g.second = math.random() end)
each(A, function(me) me.x = me.x + math.random() end)
for _, name in ipairs {{ "x", "y" }} do sk.metric(name, function() return A:sum(name) end) end
for _, name in ipairs {{ "first", "second" }} do sk.metric(name, function() return g[name] end) end
"""
UNUSED = {
    "log": 'sk.log("l", { x = 0 })',
    "kind": 'sk.kind("b")',
    "globals": "sk.globals { z = 0 }",
    "setup": "sk.setup(function() end)",
    "others": 'local B = sk.kind("b", { x = 0 }) '
              'sk.setup(function() B:spawn(5, function(me) me.x = math.random() end) end)',
}


def model(edition="sk.edition(2)", unused="", between=""):
    return MODEL.format(edition=edition, unused=unused, between=between)


@pytest.mark.parametrize("unused", UNUSED.values(), ids=UNUSED)
def test_what_is_declared_beside_a_model_changes_its_draws_only_in_edition_1(holds, unused):
    plain = holds(model())
    assert holds(model(unused=unused)) == plain
    assert holds(model(between=unused)) == plain
    assert holds(model("", unused=unused)) != holds(model(""))


def test_naming_edition_1_changes_nothing(holds):
    assert holds(model("sk.edition(1)")) == holds(model("")) != holds(model())


def test_steps_of_setup_and_kinds_do_not_repeat_each_others_draws(holds):
    drawn = holds("""sk.edition(2)
        local seen = {}
        local function draw() seen[#seen + 1] = math.random() end
        local A, B, g = sk.kind("a"), sk.kind("b"), sk.globals { compiled = 0 }
        sk.setup(function() draw() A:spawn(50, draw) draw() end)
        sk.setup(function() g.compiled = math.random() end)
        sk.setup(function() draw() B:spawn(50, draw) A:spawn(50, draw) seen[#seen + 1] = g.compiled end)
        sk.metric("distinct", function()
          local distinct, count = {}, 0
          for _, number in ipairs(seen) do
            if not distinct[number] then distinct[number], count = true, count + 1 end
          end
          return count
        end)""")
    assert drawn == {"distinct": 154}


def test_a_sweep_that_starts_again_draws_as_a_fresh_run_does(skein):
    skein.write("m.lua", """local sk = require "skein" sk.edition(2)
        local g = sk.globals { x = 0 }
        sk.setup(function() g.x = math.random() end)
        sk.metric("x", function() return g.x end)""")
    skein("sweep", "m.lua", "--seeds", 3, "--ticks", 1, "--threads", 1, "--output", "out.csv")
    last = skein.read("out.csv").splitlines()[-1].split(",")[-1]
    assert float(last) == skein.summary("m.lua", "--seed", 3, "--ticks", 1)["metrics"]["x"]


@pytest.mark.parametrize("source, words", [
    ("sk.edition(3) -- here", "knows only up to 2"),
    ('sk.edition("2") -- here', "a whole number from 1 to 2"),
    ('sk.kind("a")\nsk.edition(2) -- here', "must come before"),
    ("sk.setup(function() end)\nsk.edition(2) -- here", "must come before"),
    ("math.random()\nsk.edition(2) -- here", "must come before"),
    ("sk.edition(1)\nsk.edition(2) -- here", "already names edition 1"),
    ("sk.setup(function()\nsk.edition(1) -- here\nend)", "only while the model loads"),
])
def test_a_wrong_edition_is_refused(refused, source, words):
    refused(source, words)


def test_every_file_of_a_model_may_name_its_edition(holds):
    assert holds(model(between="sk.edition(2)")) == holds(model())


# Each item of `results` comes by another way to a maths function. `sin` is taken before the edition is named.
CALLS = """
    sin(x); math.cos(x); math.tan(x); math.asin(x / 4); math.acos(x / 4); math.atan(x); math.sinh(x); math.cosh(x);
    math.tanh(x); math.exp(x); math.log(x); math.log10(x); math.log(x, 2); math.atan2(x, 1.5); math.pow(x, 1.7); x ^ x;
    sk.direction(x).x; vec2(1.5, x):angle(); vec2(1, 0):rotated(x).y""".split(";")
MATHS = """local sin = math.sin
    sk.edition(%d)
    local A = sk.kind("a", { results = sk.array("f64", COUNT) })
    sk.setup(function() A:spawn(3000) end)
    each(A, function(me)
      local x = (me.id + sk.tick() / 3) / 800
      me.results = { CALLS }
    end)
    for i = 1, COUNT do
      sk.metric("call " .. i, function()
        return A:sum(function(a) return math.frexp(a.results[i]) * 2 ^ 53 %% 1024 * a.id end)
      end, { compiled = false })
    end""".replace("COUNT", str(len(CALLS))).replace("CALLS", ", ".join(CALLS))


def test_each_edition_has_its_own_maths_in_one_process(holds):
    first, second, first_again = (holds(MATHS % edition) for edition in (1, 2, 1))
    assert first == first_again
    assert len(first) == len(CALLS)
    assert [name for name in first if first[name] == second[name]] == []


def test_the_maths_of_edition_2_is_the_same_in_every_way(holds):
    ways = [TRACED, *(Way(lanes=lanes) for lanes in (1, 2, 4, 8)), *(Way(detour=detour) for detour in DETOURS)]
    holds(MATHS % 2, ways=ways, ticks=2)


@pytest.mark.parametrize("draw, by_hand", [
    ("sk.normal()", "math.sqrt(-2 * math.log(1 - math.random())) * math.cos(2 * math.pi * math.random())"),
    ("sk.exponential()", "-math.log(1 - math.random())"),
    ("box:random_direction().x", "math.cos(2 * math.pi * math.random())"),
])
def test_draws_use_the_maths_of_edition_2(agree, draw, by_hand):
    def ticks(value):
        found = agree(f"""sk.edition(2)
            local A = sk.kind("a", {{ x = 0 }})
            sk.setup(function() A:spawn(20000) end)
            each(A, function(me) me.x = {value} end)""", ways=(COMPILED,))
        assert found["fault"] is None
        return found["ticks"]
    assert ticks(draw) == ticks(by_hand)


def test_the_maths_of_edition_2_overflows_only_where_it_must(holds):
    holds("""sk.edition(2)
        local A = sk.kind("a", { one = 1 })
        sk.setup(function() A:spawn(9) end)
        each(A, function(me)
          local one, huge, most = me.one, math.huge, 1.7976931348623157e308
          assert(math.exp(709.782712893384 * one) < huge and math.exp(709.7827128933841 * one) == huge)
          assert(math.sinh(-710.4758600739439 * one) > -huge and math.cosh(710.475860073944 * one) == huge)
          assert(most ^ one == most and 2 ^ (1024 * one) == huge and 2 ^ (-1074 * one) == 5e-324)
          assert(math.ldexp(math.frexp(most * one)) == most and math.ldexp(math.frexp(5e-324 * one)) == 5e-324)
        end)""")
