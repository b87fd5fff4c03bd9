"""Compiled code loads, stores and compares the strings in fields."""

import pytest

AGENTS = """
    local A = sk.kind("a", { x = 0, name = "string", other = "string", mood = sk.enum { "n0", "n1", "n2" } })
    local NAMES, WEIGHT, MANY = { "ann", "bob" }, { n0 = 10, n1 = 20, unused = 30 }, {}
    for i = 1, 100 do MANY["n" .. i] = i end
    sk.setup(function() A:spawn(30, function(me, i) me.x, me.name = i, "n" .. i % 3 end) end)
"""


@pytest.mark.parametrize("turns", ["", 'turns = "random",'])
@pytest.mark.parametrize("body", [
    'assert((me.name == "n1") == (me.x % 3 == 1) and me.name ~= "never held" and me.name ~= 1)',
    'me.other = me.name assert(me.other == me.name and type(me.other) == "string")',
    "me.other = NAMES[me.x % 2 + 1] assert((me.other == 'ann') == (me.x % 2 == 0))",
    "assert((A:get(1).name == me.name) == (me.x % 3 == 1))",
    "assert(WEIGHT[me.name] == ({ 10, 20 })[me.x % 3 + 1])",
    "assert((MANY[me.name] or 0) == me.x % 3)",
    "me.mood = me.name assert(me.mood == me.name) me.other = me.mood assert(me.other == me.name)",
    """local count = { n0 = 100 }
       for other in A:all() do count[other.name] = (count[other.name] or 0) + 1 end
       assert(count.n0 == 110 and count.n1 == 10 and count[A:get(2).name] == 10 and count.n3 == nil)""",
    'if me.id <= 30 then A:spawn { name = me.name, x = me.x, other = "child" } end',
])
def test_they_are_compiled(agree, turns, body):
    found = agree(AGENTS + f'sk.module "m" {{ each = A, {turns} compiled = true, run = function(me) {body} end }}')
    assert found["fault"] is None


def test_an_error_gives_the_string(refused):
    refused(AGENTS + """sk.module "m" { each = A, compiled = true, run = function(me)
        error("not " .. me.name .. "!") end } -- here""", "not n1!")


def test_a_literal_keeps_its_number_while_other_strings_come_and_go(holds):
    holds(AGENTS + """
        sk.module "churn" { each = A, compiled = false, run = function(me)
          for i = 1, 400 do me.other = sk.tick() .. "/" .. me.id .. "/" .. i end
          if sk.tick() == 3 and me.id == 1 then me.other = "rare" end
        end }
        sk.module "m" { each = A, compiled = true, run = function(me)
          assert((me.other == "rare") == (sk.tick() == 3 and me.id == 1))
        end }""", ticks=4)
