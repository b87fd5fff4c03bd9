"""Modules with turns = { by = "field" }."""

import pytest
from runs import COMPILED, Way


@pytest.mark.parametrize("field_type, value, number", [
    ('"f64"', "({ 0, -zero, 0 / 0, -math.huge, math.huge, 5e-324, -1, sk.normal(0, 1e6) })[math.random(8)]", "a.key"),
    ('"i32"', "math.random(-3, 3)", "a.key"),
    ('"bool"', "math.random() < 0.5", "a.key and 1 or 0"),
    ('sk.enum { "z", "a" }', 'math.random() < 0.5 and "z" or "a"', 'a.key == "z" and 1 or 2'),
])
def test_turns_ascend_and_then_go_by_id(holds, field_type, value, number):
    # Each agent changes its key in its turn, and the first module moves the rows out of the order of ids.
    assert holds(f"""
        local A, zero = sk.kind("a", {{ pos = torus, key = {field_type} }}), 0
        local g = sk.globals {{ key = 0, last = 0, turns = 0 }}
        local function number(a) return {number} end
        sk.setup(function() A:spawn(300, function(me) me.pos = torus:random_point() end) end)
        each(A, function(me) for _ in A:near(me, 1) do end end)
        once(function() g.key, g.last = -math.huge, 0 end)
        each(A, function(me)
          local key = number(me)
          local ties = key == g.key or (key ~= key and g.key ~= g.key)
          assert(ties and me.id > g.last or not ties and (key > g.key or key ~= key))
          g.key, g.last, g.turns, me.key = key, me.id, g.turns + 1, {value}
        end, {{ turns = {{ by = "key" }} }})
        sk.metric("turns", function() return g.turns end)""", ticks=3) == {"turns": 900}


def test_it_waits_for_whoever_writes_the_field(agree):
    found = agree("""
        local A, g = sk.kind("a", {}), sk.globals { order = 0 }
        sk.setup(function() A:spawn(4) end)
        each(A, function(me) me.key = -me.id end, { creates = { ["a.key"] = 0 } })
        each(A, function(me) g.order = g.order * 10 + me.id end, { turns = { by = "key" }, every = 2, stagger = true })
        each(A, function(me) g.order = g.order * 10 + me.id end, { turns = { by = "id" } })
        sk.metric("order", function() return g.order end)""", ways=(COMPILED, Way(threads=2)))
    assert float(found["ticks"][1]["metrics"]["order"]) == 311234


@pytest.mark.parametrize("options, words", [
    ('turns = { by = "aeg" }', "'turns' of module 'm': a has no field 'aeg'; did you mean 'age'?"),
    ('turns = { by = "vel" }', "must go by a number, a boolean or an enum, but field 'vel' of a is vec2"),
    ('turns = { bye = "age" }', "has no option 'bye'; did you mean 'by'?"),
    ("turns = {}", 'needs a field, as in { by = "age" }'),
    ('turns = "age"', 'or name a field, as in { by = "age" }'),
    ('turns = { by = "age" }, reads = {}', "module 'm' reads a.age, which is in neither its 'reads'"),
])
def test_a_bad_order_is_refused(refused, options, words):
    refused(f"""local A = sk.kind("a", {{ age = 0, vel = "vec2" }})
        sk.module "m" {{ each = A, run = function() end, {options} }} -- here""", words)
