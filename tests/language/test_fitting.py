"""A sum that the engine fits into a field as a module ends is stored, or refused, just as by the library."""

import pytest
from runs import INTERPRETED

MODEL = """
    local sk = require "skein"
    local vec2 = sk.vec2
    local torus, box = sk.space { size = { 10, 0.3 }, edges = "wrap" }, sk.space { size = { 10, 0.3 } }
    local A = sk.kind("a", { pos = %(space)s, x = "%(type)s" })
    local values = { %(values)s }
    sk.setup(function() A:spawn(#values, function(me) me.pos = vec2(0, 0) end) end)
    sk.module "add" { each = A, turns = %(turns)s, run = function(me) sk.add(me, "%(field)s", values[me.id]) end }
"""
POINTS = ("vec2(-1e-30, -1e-30), vec2(10, 0.3), vec2(-10, -0.3), vec2(25.5, 0.9), vec2(-0.1, -7), vec2(1e300, -1e300), "
          "vec2(9.999999999999998, 0.29999999999999993)")


def both_ways(runner, values, field="x", type="f64", space="box"):
    """All at once, the engine fits the sums. In turns, the library does."""
    parts = {"values": values, "field": field, "type": type, "space": space}
    return [runner.run(MODEL % {**parts, "turns": turns}, INTERPRETED, ticks=1) for turns in ("nil", '"id"')]


@pytest.mark.parametrize("values, options", [
    ("0.1, 3.4028235e38, -3.4028235e38, 1e-50, 1 / 0, 0 / 0", {"type": "f32"}),
    ("-2147483648, 2147483647, -1", {"type": "i32"}),
    ("0, 1, 255", {"type": "u8"}),
    ("-32768, 32767.99999, 0.5 / 65536, -0.5 / 65536, -1.5 / 65536, -32768 - 0.5 / 65536", {"type": "q16"}),
    (POINTS, {"field": "pos", "space": "torus"}),
    (POINTS, {"field": "pos", "space": "box"}),
])
def test_what_fits_is_stored_alike(runner, values, options):
    by_engine, by_library = both_ways(runner, values, **options)
    assert by_engine["fault"] is None and by_library["fault"] is None
    assert len(by_engine["ticks"]) == 2 and by_engine["ticks"] == by_library["ticks"]


@pytest.mark.parametrize("type, value", [
    ("f32", "3.4028236e38"), ("i32", "2147483648"), ("i32", "-2147483649"), ("i32", "0.5"), ("i32", "0 / 0"),
    ("u8", "256"), ("u8", "-1"), ("q16", "32768 - 0.5 / 65536"), ("q16", "-32768.00001"), ("q16", "0 / 0"),
])
def test_what_does_not_fit_is_refused_by_both(runner, type, value):
    for found in both_ways(runner, value, type=type):
        assert "does not fit" in found["fault"]["cause"]
