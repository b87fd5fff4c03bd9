"""Arrays of arrays, and effects on one item of an array."""

import pytest
from runs import COMPILED, TRACED, Way

WORLD = """
    local A = sk.kind("a", {
      m = sk.array(sk.array("i32", 3), 2), cube = sk.array(sk.array(sk.array("vec2", 2), 1), 5),
      pals = sk.array(sk.array(sk.ref "a", 2), 2), bins = sk.array("u8", 3), x = 0,
    })
    local g = sk.globals { bins = sk.array("f64", 700), heat = sk.array(sk.array("vec2", 4), 3) }
    sk.setup(function() A:spawn(40, function(me, i) me.m = { { 1, 2, 3 }, { 4, 5, i } } end) end)
"""
WAYS = (COMPILED, TRACED, Way(lanes=2, threads=3))


@pytest.mark.parametrize("turns", ["nil", '"id"'])
def test_arrays_nest(holds, turns):
    holds(WORLD + f"""each(A, function(me)
        local i, sum = me.id % 2 + 1, 0
        assert(#me.m == 2 and #me.m[i] == 3 and me.m[i][2] == 3 * i - 1 and #me.cube[5][1] == 2)
        for row, items in ipairs(me.m) do
          for column, item in ipairs(items) do sum = sum + row * column * item end
        end
        assert(sum == 42 + 6 * me.id)
        local row = me.m[i]
        row[1] = 9
        me.m[3 - i] = row
        assert(me.m[1][1] == 9 and me.m[2][1] == 9 and me.m[1][3] == me.m[2][3])
        me.cube[me.id % 5 + 1][1][i], me.pals[i] = vec2(me.id, 1), {{ nil, me }}
        assert(me.cube[me.id % 5 + 1][1][i].x == me.id and me.pals[i][2] == me and me.pals[3 - i][2] == nil)
        A:spawn(1, function(child) child.m = me.m child.m[2][2] = 7 child.cube[2] = me.cube[3] end)
      end, {{ turns = {turns} }})""", ways=WAYS)


def test_an_inner_array_can_be_captured(holds):
    assert holds(WORLD + """local kept
        once(function() kept = A:get(7).m[2] end, { compiled = false })
        each(A, function(me) me.x = kept[3] end)
        sk.metric("x", function() return A:mean("x") + sk.get("a/8/m/2/3") + A:get(9):values().m[2][3] end,
          { compiled = false })
        """) == {"x": 7 + 8 + 9}


def test_an_array_holds_a_million_items(holds):
    assert holds("""local g = sk.globals { grid = sk.array(sk.array("u8", 1024), 1024) }
        once(function() g.grid[1024][1024], g.grid[2][1] = 5, 6 end)
        sk.metric("sum", function() return g.grid[1024][1024] + g.grid[2][1] + g.grid[1][2] end)""") == {"sum": 11}


@pytest.mark.parametrize("turns", ["nil", '"id"'])
def test_effects_reach_one_item(holds, turns):
    found = holds(WORLD + f"""each(A, function(me)
        sk.add(g, "bins", me.id % 2 == 0 and 700 or 1, me.id / 10)
        sk.keep_max(g, "heat", {{ me.id % 3 + 1, 4 }}, vec2(me.id, -1))
        sk.add(A:get(me.id % 2 + 2), "bins", 3, 1)
        sk.keep_min(me, "m", {{ 2, 3 }}, 10)
        if me.id == 40 then A:get(2):die() end
      end, {{ turns = {turns} }})
      sk.metric("odd", function() return g.bins[1] end)
      sk.metric("even", function() return g.bins[700] end)
      sk.metric("heat", function() return g.heat[3][4].x + g.heat[3][4].y + g.heat[3][3].x end)
      sk.metric("bins", function() return A:sum(function(a) return a.bins[3] * a.id + a.bins[2] end) end)
      sk.metric("m", function() return A:max(function(a) return a.m[2][3] end) end)""", ways=WAYS)
    assert found == pytest.approx({"odd": 40, "even": 42, "heat": 38, "bins": 60, "m": 10})


@pytest.mark.parametrize("code, words", [
    ("me.m[3][1] = 1", "index 3 is outside field 'm' of a, an array of 2"),
    ("me.m[1][4] = 1", "index 4 is outside field 'm' of a, whose arrays there are of 3"),
    ("me.m[1] = 1", "field 'm' of a holds lists of 3, not 1"),
    ("me.m = { { 1, 2, 3 }, { 1, 2 } }", "field 'm' of a holds lists of 3, not of 2"),
    ("me.m[1][1] = 0.5", "0.5 does not fit in field 'm' of a"),
    ("sk.shuffle(me.m)", "sk.shuffle cannot reorder the arrays in field 'm' of a"),
    ("sk.add(g, 'bins', 1)", "sk.add needs an index and then a value for field 'bins' of globals, an array"),
    ("sk.add(g, 'bins', 701, 1)", "index 701 is outside field 'bins' of globals, an array of 700"),
    ("sk.add(me, 'm', 1, 1)", "sk.add needs a list of 2 indexes for field 'm' of a, an array of arrays"),
    ("sk.add(me, 'bins', 2, 256)", "256 does not fit in field 'bins' of a"),
    ("sk.keep_max(me, 'pals', { 1, 1 }, me)", "sk.keep_max needs a number or a vector field"),
])
def test_a_mistake_is_refused(refused, code, words):
    refused(WORLD + f"each(A, function(me)\n {code} -- here\n end)", words)
