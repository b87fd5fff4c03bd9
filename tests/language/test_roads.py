"""sk.roads."""

import pytest
from runs import DETOURS, Way

TOWN = " ".join("""
    local Junction = sk.kind("junction", { pos = box })
    local Road = sk.kind("road", { from = sk.ref "junction", to = sk.ref "junction", length = 0, name = "string" })
    local function line(...)
      local numbers, points = { ... }, {}
      for i = 1, #numbers, 2 do table.insert(points, vec2(numbers[i], numbers[i + 1])) end
      return points
    end
    local function roads_are(expected)
      local all = {}
      for road in Road:all() do
        table.insert(all, ("%g,%g-%g,%g"):format(road.from.pos.x, road.from.pos.y, road.to.pos.x, road.to.pos.y))
      end
      assert(table.concat(all, " ") == expected, table.concat(all, " "))
    end
""".split()) + " "


def in_setup(code):
    return f"{TOWN} sk.setup(function() {code}\nend)"


@pytest.mark.parametrize("lines, options, junctions, roads", [
    ("line(1,1, 2,1, 2,1, 3,1), line(2,0, 2,1)", "", 4, "1,1-2,1 2,1-3,1 2,0-2,1"),
    ("line(1,1, 2,1)", "both_ways = true", 2, "1,1-2,1 2,1-1,1"),
    ("line(0,1, 2,1), line(1,0, 1,2)", "", 4, "0,1-2,1 1,0-1,2"),
    ("line(0,1, 2,1), line(1,0, 1,2)", "crossings = true", 5, "0,1-1,1 1,1-2,1 1,0-1,1 1,1-1,2"),
    ("line(0,1, 2,1), line(1,0, 1,1)", "crossings = true", 4, "0,1-1,1 1,1-2,1 1,0-1,1"),
    ("line(0,1, 2,1), line(1,0, 1,0.9)", "crossings = true, snap = 0.2", 4, "0,1-1,0.9 1,0.9-2,1 1,0-1,0.9"),
    ("line(0,1, 2,1), line(1,1, 3,1)", "crossings = true", 4, "0,1-1,1 1,1-2,1 1,1-2,1 2,1-3,1"),
    ("line(0,1, 1,1), line(1.1,1, 2,1)", "snap = 0.2", 3, "0,1-1,1 1,1-2,1"),
    ("line(0,1, 0.1+0.2,1), line(0.3,1, 2,1)", "", 3, "0,1-0.3,1 0.3,1-2,1"),
    ("line(0,0, 1,0, 1,1, 2,1, 3,3), line(2,1, 2,0)", "bends = false", 4, "0,0-2,1 2,1-3,3 2,1-2,0"),
    ("line(8,1, 9,1, 12,1, 9,2, 8,2)", "clip = true", 4, "8,1-9,1 9,2-8,2"),
])
def test_lines_are_joined(holds, lines, options, junctions, roads):
    holds(in_setup(f"""
        sk.roads(Road, {{ {lines} }}, {{ {options} }})
        roads_are("{roads}")
        assert(Junction:count() == {junctions})"""))


def test_a_road_gets_its_length_and_what_its_feature_says(holds):
    holds(in_setup("""
        local depot = Junction:spawn { pos = vec2(3, 4) }
        sk.roads(Road, {
          { lines = { line(0,0, 3,4, 3,6, 5,6) }, properties = { name = "High Street", one_way = true } },
          { lines = {}, properties = { name = "A tree" } },
          { lines = { line(5,6, 5,7), line(9,9, 9,8) }, properties = { name = "Ring" } },
        }, {
          bends = false,
          both_ways = function(street) return not street.properties.one_way end,
          each = function(road, street) road.name = street.properties.name end,
        })
        roads_are("0,0-3,4 3,4-5,6 5,6-5,7 5,7-5,6 9,9-9,8 9,8-9,9")
        assert(Road:get(1).to == depot and Road:get(1).length == 5 and Road:get(2).length == 4)
        assert(Road:get(2).name == "High Street" and Road:get(6).name == "Ring")"""))


def test_every_crossing_of_random_lines_is_found_once(holds):
    holds(in_setup("""
        local lines, crossings = {}, 0
        local function side(ends, point) return (ends[2] - ends[1]):cross(point - ends[1]) end
        for i = 1, 150 do
          local start = vec2(2, 2) + box:random_point() * 0.6
          local new = { start, i % 10 == 0 and box:random_point() or start + box:random_direction() * math.random() }
          for _, old in ipairs(lines) do
            local cross = side(old, new[1]) * side(old, new[2]) < 0 and side(new, old[1]) * side(new, old[2]) < 0
            crossings = crossings + (cross and 1 or 0)
          end
          lines[i] = new
        end
        sk.roads(Road, lines, { crossings = true })
        assert(crossings > 100 and Junction:count() == 300 + crossings and Road:count() == 150 + 2 * crossings)
        local total = 0
        for _, ends in ipairs(lines) do total = total + (ends[2] - ends[1]):length() end
        assert(math.abs(Road:sum("length") - total) < 1e-9)"""))


def test_three_lines_through_one_point_make_one_junction(holds):
    holds(in_setup("""
        local lines, centre = {}, vec2(5.1, 4.7)
        for i = 1, 3 do lines[i] = { centre - sk.direction(i) * 3, centre + sk.direction(i) * i } end
        sk.roads(Road, lines, { crossings = true })
        assert(Junction:count() == 7 and Road:count() == 6)"""))


@pytest.mark.parametrize("arguments, words", [
    ("{}, Road", "sk.roads needs a kind of roads first, not a table"),
    ("Junction, {}", "needs kind 'junction' to have the fields 'from' and 'to', both refs to one kind of junctions"),
    ("Road, { line(1,1, 11,1) }", "the line of item 1 leaves the space, at (11, 1)"),
    ("Road, { line(1,1, 0/0,1) }", "leaves the space, at (nan, 1)"),
    ("Road, line(1,1, 2,2)", "item 1 of the list for sk.roads is a vec2, and not a feature or a list of points"),
    ("Road, { { { 1, 1 }, { 2, 2 } } }", "a line is a list of vec2s, but that of item 1 holds a table"),
    ("Road, { { lines = {} } }", "has found no line inside the space"),
    ("Road, {}, { snap = -1 }", "'snap' of sk.roads is a distance, not -1"),
    ("Road, {}, { crossing = true }", "did you mean 'crossings'?"),
])
def test_a_mistake_is_refused(refused, arguments, words):
    refused(in_setup(f"sk.roads({arguments}) -- here"), words)


def test_a_run_on_files_of_a_real_place_can_be_saved(holds):
    grid = "ncols 2\nnrows 1\nxllcorner 500000\nyllcorner 5200000\ncellsize 10\nNODATA_value -1\n3 -1\n"
    street = """{"type": "Feature", "properties": {"kmh": 30},
        "crs": {"type": "name", "properties": {"name": "EPSG:32632"}},
        "geometry": {"type": "LineString", "coordinates": [[500001, 5200001], [500019, 5200001], [500010, 5200009]]}}"""
    metrics = holds("""
        local Ground = sk.raster("ground", "hill.asc")
        local Junction = sk.kind("junction", { pos = Ground.space })
        local Road = sk.kind("road", { from = sk.ref "junction", to = sk.ref "junction" })
        local streets
        sk.setup(function()
          streets = sk.read_features("street.geojson")
          sk.roads(Road, streets)
        end)
        each(Ground, function(me)
          if sk.inside(me.pos + vec2(1, -1), streets[1].lines[1]) then
            me.value = me.value + streets[1].properties.kmh
          end
        end)
        sk.metric("height", function() return Ground:get(1).value end)
    """, ways=[Way(detour=detour) for detour in DETOURS], ticks=3, files={"hill.asc": grid, "street.geojson": street})
    assert metrics == {"height": 93}
