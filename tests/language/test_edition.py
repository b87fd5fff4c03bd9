"""sk.edition, and the draws that it keys by names."""

import pytest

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
