"""Mistakes in `sk.view`."""

import pytest

MODEL = """local sk = require "skein"
local sky = sk.space { size = { 9, 9 } }
local Bird = sk.kind("bird", { pos = sky, vel = "vec2", mood = sk.enum { "calm", "wild" }, pal = sk.ref "bird" })
sk.view(%s)
sk.module "age" { each = Bird, creates = { ["bird.age"] = "f32" }, run = function(me) me.age = 1 end }
"""


@pytest.mark.parametrize("view, words", [
    ('{ brid = {} }', "no kind 'brid'; did you mean 'bird'?"),
    ('{ bird = "red" }', "bird: it needs a table"),
    ('{ bird = { colour = "red" } }', "no key 'colour'; did you mean 'color'?"),
    ('{ bird = { color = "modo" } }', "color: bird has no field 'modo'; did you mean 'mood'?"),
    ('{ bird = { color = "ornage" } }', "did you mean 'orange'?"),
    ('{ bird = { color = { 255, 0, 0 } } }', "from 0 to 1"),
    ('{ bird = { color = function() end } }', "cannot be a function"),
    ('{ bird = { color = "vel.z" } }', "'vel' is vec2, which has no z"),
    ('{ bird = { color = { field = "mood", palette = { clam = "red" } } } }', "did you mean 'calm'?"),
    ('{ bird = { color = { field = "age", palette = "fier" } } }', "did you mean 'fire'?"),
    ('{ bird = { color = { field = "age", range = { 1 } } } }', "two numbers"),
    ('{ bird = { shape = "arow" } }', "did you mean 'arrow'?"),
    ('{ bird = { shape = "../hawk.obj" } }', "in the model's folder"),
    ('{ bird = { size = -1 } }', "above 0"),
    ('{ bird = { size = "mood" } }', "a number field, and 'mood' is enum"),
    ('{ bird = { triangles = "pal" } }', "an array of 3 refs"),
    ('{ bird = { links = { "pal", "vel" } } }', "a ref field, and 'vel' is vec2"),
    ('{ bird = { {}, { where = { mood = "mild" } } } }', "layer 2: where: field 'mood' of bird has no value 'mild'"),
    ('{ bird = { orders = { piont = "move" } } }', "did you mean 'point'?"),
    ('{}, { zoom = 0 }', "'zoom' must be above 0"),
    ('{}, { up = "x" }', "'up' is"),
])
def test_a_mistake_names_its_line_and_cause(skein, view, words):
    errors = skein("run", skein.write("m.lua", MODEL % view), "--ticks", 0, "--no-compile", status=1).stderr
    assert "m.lua:4: error: sk.view" in errors and words in errors, errors


def test_a_metric_s_colour_that_is_none_is_warned_of(skein):
    model = MODEL % "{}" + 'sk.metric("n", function() return 1 end, { color = "ornage" })'
    errors = skein("run", skein.write("m.lua", model), "--ticks", 0, "--no-compile").stderr
    assert "m.lua:6: warning: metric 'n': " in errors and "ornage" in errors, errors


def test_a_view_may_use_later_fields_and_never_changes_the_run(skein):
    view = """{ bird = { color = { field = "age", palette = { "Red", { 0, 0.5, 1 }, "#0f08" } },
        { shape = "hawk.glb", size = { field = "vel.x", to = { 1, 2 } } }, { links = "pal" } } }, { up = "-y" }"""
    setup = "sk.setup(function() Bird:spawn { pos = sky:random_point() } end)"
    hashes = {skein.summary(skein.write("m.lua", MODEL % it + setup), "--ticks", 2)["hash"] for it in (view, "{}")}
    assert len(hashes) == 1
