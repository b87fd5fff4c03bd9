"""sk.inside."""

import pytest
from runs import COMPILED, TRACED


def test_holes_parts_and_rings_that_are_left_open(holds):
    holds("""
        local function square(x, y, side)
          return { vec2(x, y), vec2(x + side, y), vec2(x + side, y + side), vec2(x, y + side), vec2(x, y) }
        end
        local county = { polygons = { { square(0, 0, 6), square(1, 1, 4) }, { square(2, 2, 1) } } }
        local arrow = { vec2(0, 0), vec2(8, 4), vec2(0, 8), vec2(3, 4) }
        local Cell = sk.cells("cell", box, {})
        each(Cell, function(me)
          local x, y = me.pos.x, me.pos.y
          local in_hole = x > 1 and x < 5 and y > 1 and y < 5
          assert(sk.inside(me, county) == (x < 6 and y < 6 and not in_hole or me.pos == vec2(2.5, 2.5)))
          local off_axis = math.abs(y - 4)
          assert(sk.inside(me.pos, arrow) == (x > 3 - off_axis * 0.75 and x < 8 - off_axis * 2))
          assert(not sk.inside(me, { polygons = {} }) and not sk.inside(vec2(0 / 0, y), arrow))
        end)
    """, ways=(COMPILED, TRACED))


def test_a_point_is_in_just_one_of_the_polygons_that_tile_a_place(holds):
    counts = holds("""
        local function corner(i, j)
          local wobble = (i % 12 > 0 and j % 12 > 0) and sk.noise(vec2(i * 7.3, j * 3.1)) * 0.2 or 0
          return vec2(500000.1 + i + wobble, 5200000.7 + j - wobble)
        end
        local zones = {}
        for i = 0, 11 do
          for j = 0, 11 do
            local a, b, c, d = corner(i, j), corner(i + 1, j), corner(i + 1, j + 1), corner(i, j + 1)
            table.insert(zones, { polygons = { { { a, b, c } } } })
            table.insert(zones, { polygons = { { { a, d, c } } } })
          end
        end
        local Probe = sk.kind("probe", { at = "vec2", zones = 0 })
        sk.setup(function()
          for i = 1, 10 do
            for j = 1, 10 do
              for _, part in ipairs { 0, 1 / 3, 0.5 } do
                Probe:spawn { at = corner(i, j) + (corner(i + j % 2, j + 1) - corner(i, j)) * part }
              end
            end
          end
        end)
        each(Probe, function(me)
          for _, zone in ipairs(zones) do
            if sk.inside(me.at, zone) then me.zones = me.zones + 1 end
          end
        end)
        sk.metric("least", function() return Probe:min("zones") end)
        sk.metric("most", function() return Probe:max("zones") end)
    """)
    assert counts == {"least": 1, "most": 1}


@pytest.mark.parametrize("arguments, words", [
    ("{ vec2(0, 0) }, vec2(1, 1)", "sk.inside needs a point or an agent first, not a table"),
    ("vec2(1, 1), vec2(1, 1)", "and then a feature or a list of corners, not a vec2"),
    ("vec2(1, 1), { name = 1 }", "but this table is neither"),
    ("vec2(1, 1), { { 0, 0 }, { 1, 0 }, { 0, 1 } }", "the corners of a polygon are vec2s, not a table"),
])
def test_what_is_no_polygon_is_refused(refused, arguments, words):
    refused("sk.setup(function() sk.inside(%s) end) -- here" % arguments, words)
