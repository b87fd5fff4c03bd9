"""sk.read_features."""

import os
import shutil

STREETS = [
    ("LineString", [[500100, 5200100], [500400, 5200500]], {"name": "Zürichstraße", "lanes": 2, "speed": 13.5}),
    ("MultiLineString", [[[500400, 5200500], [500400, 5200900]], [[500000, 5200000], [500010, 5200000]]],
     {"name": None, "lanes": 1, "speed": 8.0}),
]
ARE_STREETS = """
    local function are_streets(streets, slack)
      local first, second = streets[1], streets[2]
      assert(#streets == 2 and first.type == "line" and #first.points == 0 and #first.polygons == 0)
      assert(first.properties.name == "Zürichstraße" and first.properties.lanes == 2 and first.properties.speed == 13.5)
      assert(second.properties.name == nil and #first.lines == 1 and #second.lines == 2)
      assert((first.lines[1][2] - vec2(500400, 5200500)):length() <= (slack or 0))
      assert((first.pos - vec2(500250, 5200300)):length() <= (slack or 0))
      assert((second.low - vec2(500000, 5200000)):length() <= (slack or 0))
    end
"""


def test_every_format_reads_alike_and_is_brought_into_the_space(files, holds, tmp_path):
    files.geojson("a.geojson", STREETS)
    files.convert("a.geojson", "a.shp")
    files.convert("a.geojson", "a.gpkg")
    files.convert("a.geojson", "utf8.shp", "-lco", "ENCODING=UTF-8", "-dim", "XYZ")
    files.convert("a.geojson", "degrees.json", "-f", "GeoJSON", "-lco", "RFC7946=YES",
                  "-lco", "COORDINATE_PRECISION=10")
    files.convert("a.geojson", "swiss.shp", "-t_srs", "EPSG:2056")
    files.convert("a.geojson", "web.gpkg", "-t_srs", "EPSG:3857")
    files.geojson("unnamed.geojson", STREETS, crs=None)
    for ending in ["shp", "shx", "dbf"]:
        shutil.copy(tmp_path / f"utf8.{ending}", tmp_path / f"BARE.{ending.upper()}")
    (tmp_path / "windows.geojson").write_text((tmp_path / "a.geojson").read_text(), encoding="utf-16")
    holds(ARE_STREETS + """
        town("EPSG:32632")
        for _, file in ipairs { "a.geojson", "a.shp", "a.gpkg", "utf8.shp", "unnamed.geojson", "BARE.SHP",
                                "windows.geojson", "degrees.json", "web.gpkg" } do
          are_streets(sk.read_features(file), 0)
        end
        sk.setup(function() are_streets(sk.read_features("swiss.shp"), 0.002) end)
        local streets, extent = sk.read_features("degrees.json", { space = false })
        assert(extent.crs == "EPSG:4326" and math.abs(streets[1].pos.x - 9.003) < 0.001)
    """)


def test_dates_read_alike_in_every_format(files, holds):
    dates = {"day": "2024-02-01", "utc": "2024-02-01T03:04:05Z", "east": "2024-02-01T03:04:05+05:30",
             "west": "2024-02-01T03:04:05.250-03:00"}
    files.geojson("a.geojson", [("Point", [500100, 5200100], dates)])
    files.convert("a.geojson", "a.gpkg")
    files.convert("a.geojson", "a.shp", "-select", "day")
    holds("""
        local written = sk.read_features("a.geojson")[1].properties
        local stored = sk.read_features("a.gpkg")[1].properties
        for _, name in ipairs { "day", "utc", "east", "west" } do assert(stored[name] == written[name], name) end
        assert(sk.read_features("a.shp")[1].properties.day == "2024-02-01")
    """)


def test_shapes_and_properties(files, holds):
    def square(x, y, side):
        return [[x, y], [x + side, y], [x + side, y + side], [x, y + side], [x, y]]
    files.geojson("zones.geojson", [
        ("MultiPolygon", [[square(0, 0, 9), square(1, 1, 6)], [square(20, 0, 1)]],
         {"open": True, "serial": 2 ** 60, "tags": ["a", "b"], "sizes": [1.5, 2], "more": {"a": [1]}, "mixed": 1,
          "when": "2024-02-01", "code": "007"}),
        ("MultiPoint", [[1, 2, 3], [4, 5, 6]], {"open": False, "mixed": "one"}),
        (None, None, {}),
    ])
    holds("""
        local all, extent = sk.read_features("zones.geojson")
        local zone, wells, nothing = all[1], all[2], all[3]
        assert(zone.type == "polygon" and #zone.polygons == 2 and #zone.polygons[1] == 2 and #zone.polygons[1][2] == 5)
        assert(zone.pos == vec2(8, 4) and sk.inside(zone.pos, zone) and not sk.inside(vec2(4, 4), zone))
        assert(wells.type == "point" and wells.points[2] == vec2(4, 5) and wells.pos == vec2(1, 2))
        assert(nothing.type == "none" and not nothing.pos and not next(nothing.properties))
        local has = zone.properties
        assert(has.open == true and wells.properties.open == false and has.serial == "1152921504606846976")
        assert(has.tags[2] == "b" and has.sizes[1] == 1.5 and has.more.a[1] == 1)
        assert(has.mixed == 1 and wells.properties.mixed == "one" and has.when == "2024-02-01" and has.code == "007")

        local land = sk.space(extent)
        assert(land.crs == "EPSG:32632")
        local Cell = sk.cells("cell", land, { within = 0 }, { side = 0.25 })
        sk.module "mark" { each = Cell, compiled = true, run = function(me)
          for _, feature in ipairs(all) do me.within = me.within + (sk.inside(me, feature) and 1 or 0) end
        end }
        sk.module "check" { run = function() assert(Cell:sum("within") == 46 * 16 and Cell:at(zone.high)) end }
    """)


def test_layers_and_encodings(files, holds, tmp_path):
    files.geojson("a.geojson", STREETS)
    files.geojson("b.geojson", [("Point", [500001, 5200001], {"name": "東京都千代田区"})])
    files.convert("a.geojson", "town.gpkg", "-nln", "streets")
    files.convert("b.geojson", "town.gpkg", "-nln", "wells", "-update")
    files.convert("a.geojson", "styled.gpkg", "-nln", "streets")
    files.convert("b.geojson", "styled.gpkg", "-nln", "layer_styles", "-update", "-nlt", "NONE")
    files.convert("b.geojson", "said.shp", "-lco", "ENCODING=CP932")
    files.convert("b.geojson", "unsaid.shp", "-lco", "ENCODING=CP932")
    os.remove(tmp_path / "unsaid.cpg")
    holds("""
        fails("it has several layers: streets, wells", sk.read_features, "town.gpkg")
        fails("it has no layer 'well'", sk.read_features, "town.gpkg", { layer = "well" })
        assert(#sk.read_features("town.gpkg", { layer = "wells" }) == 1 and #sk.read_features("styled.gpkg") == 2)
        assert(sk.read_features("said.shp")[1].properties.name == "東京都千代田区")
        fails("in feature 1, ", sk.read_features, "unsaid.shp")
        assert(sk.read_features("unsaid.shp", { encoding = "cp932" })[1].properties.name == "東京都千代田区")
    """)


def test_projections_that_cannot_be_reconciled_are_refused_by_name(files, holds, error):
    files.geojson("utm.geojson", STREETS)
    files.convert("utm.geojson", "degrees.shp", "-t_srs", "EPSG:4326")
    files.geojson("wrong.geojson", STREETS, crs="EPSG:4326")
    files.geojson("odd.geojson", STREETS, crs="EPSG:999999")
    files.geojson("local.geojson", [("Point", [3000, 4000], {})], crs=None)
    files.geojson("datum.geojson", STREETS, crs="+proj=utm +zone=32 +ellps=bessel")
    holds("""
        local known, unknown = town("EPSG:32632"), town()
        local function refused(words, file, space) fails(words, sk.read_features, file, { space = space }) end
        refused("needs { space = ... }", "utm.geojson")
        assert(#sk.read_features("utm.geojson", { space = unknown }) == 2)
        refused("degrees.shp is in WGS 84 (EPSG:4326), but utm.geojson is in WGS 84 / UTM zone 32N (EPSG:32632)",
          "degrees.shp", unknown)
        refused("feature 1 cannot be brought from WGS 84 (EPSG:4326) into", "wrong.geojson", known)
        assert(#sk.read_features("wrong.geojson", { space = known, crs = "EPSG:32632" }) == 2)
        refused('"EPSG:999999", which is no projection that GDAL knows', "odd.geojson", known)
        assert(#sk.read_features("odd.geojson", { space = known, crs = "EPSG:32632" }) == 2)
        refused("local.geojson names no projection, and lies outside the space", "local.geojson", known)
        refused("no sure way between a projection without a name and WGS 84 / UTM zone 32N", "datum.geojson", known)
        refused("the 'crs' of the space is \\"UTM 32\\"", "utm.geojson", town("UTM 32"))
    """)
    outside = error('town() sk.read_features("degrees.shp")')
    assert "degrees.shp is in WGS 84 (EPSG:4326), and lies outside the space" in outside
    late = error('sk.read_features("degrees.shp")\ntown("EPSG:32632")')
    assert "model.lua:1: error: degrees.shp is in WGS 84 (EPSG:4326), but the space is in WGS 84 / UTM zone 32N" in late


def test_a_broken_file_is_refused(files, holds, tmp_path):
    files.geojson("a.geojson", STREETS)
    for name in ["cut", "lone", "garbled", "short"]:
        files.convert("a.geojson", f"{name}.shp")
    files.convert("a.geojson", "open.gpkg")
    files.convert("a.geojson", "cut.gpkg")
    for name, lost in [("cut.shp", 20), ("short.dbf", 20), ("cut.gpkg", 50000)]:
        os.truncate(tmp_path / name, os.path.getsize(tmp_path / name) - lost)
    os.remove(tmp_path / "lone.dbf")
    (tmp_path / "garbled.prj").write_text("PROJCS[")
    (tmp_path / "open.gpkg-wal").write_text("changes")
    (tmp_path / "cut.geojson").write_text((tmp_path / "a.geojson").read_text()[:200])
    (tmp_path / "case.geojson").write_text((tmp_path / "a.geojson").read_text().replace('"Feature"', '"feature"'))
    (tmp_path / "plain.json").write_text('{"name": "no features"}')
    files.geojson("words.geojson", [("Point", ["east", 1], {})])
    files.geojson("half.geojson", [("LineString", [[0, 0], [1], [2, 2]], {})])
    files.geojson("blob.geojson", [("Point", [0, 0], {"coordinates": [1, 2]}), ("Blob", [0, 0], {})])
    files.geojson("hole.geojson", [("Polygon", [[[0, 0], [9, 0], [0, 9], [0, 0]], [[1, 1], [2], [1, 2]]], {})])
    holds("""
        for file, words in pairs {
          ["cut.shp"] = "GDAL cannot read feature 2", ["short.shp"] = "GDAL cannot read feature 2",
          ["lone.shp"] = "lone.dbf is missing", ["garbled.shp"] = "GDAL cannot read its projection",
          ["cut.gpkg"] = "as a GeoPackage", ["open.gpkg"] = "its latest changes may be only in open.gpkg-wal",
          ["cut.geojson"] = "this is not JSON", ["plain.json"] = "as GeoJSON", ["words.geojson"] = "GDAL cannot read",
          ["half.geojson"] = "of feature 1 do not suit its", ["blob.geojson"] = "of feature 2 do not suit its",
          ["hole.geojson"] = "of feature 1 do not suit its", ["case.geojson"] = 'must be "Feature"',
          ["a.zip"] = "Unpack it first", ["a.tif"] = "a GeoTIFF is read by sk.raster", ["none.shp"] = "No such file",
        } do
          fails(words, sk.read_features, file)
        end
        assert(#sk.read_features("garbled.shp", { crs = "EPSG:32632" }) == 2)
    """)


def test_without_gdal_only_what_needs_it_fails(files, holds, error):
    files.geojson("a.geojson", STREETS)
    without = {**os.environ, "SKEIN_GDAL": "./libgdal.so"}
    holds('town("EPSG:32632") assert(sk.read_json("a.geojson").features[2].properties.lanes == 1)', env=without)
    said = error('\nsk.read_features("a.geojson")', env=without)
    assert "model.lua:2: error: reading this file needs GDAL" in said
    assert "apt-get install libgdal32" in said


def test_a_recording_keeps_files_with_their_sidecars(files, skein, model, tmp_path):
    (tmp_path / "in").mkdir()
    files.geojson("in/a.geojson", STREETS)
    files.convert("in/a.geojson", "in/a.shp", "-t_srs", "EPSG:4326", "-lco", "ENCODING=UTF-8")
    files.raster("in/dem.tif", [[[1, 2, 3], [4, 5, 6]]], options=["PROFILE=BASELINE", "TFW=YES"])
    skein("run", model("""
        local Ground = sk.raster("ground", "in/dem.tif")
        local Sign = sk.kind("sign", { pos = Ground.space, name = "string", at = "vec2" })
        sk.setup(function()
          local street = sk.read_features("in/a.shp")[1]
          Sign:spawn { pos = Ground.space:random_point(), name = street.properties.name, at = street.pos }
        end)
        sk.module "rise" { each = Ground, compiled = false, run = function(me) me.value = me.value * 2 end }
    """), "--ticks", 2, "--record", "run.db", "--dump", "ground=first.csv")
    shutil.rmtree(tmp_path / "in")
    skein("replay", "run.db")
    skein("export", "run.db", "--dump", "ground=again.csv", "--dump", "sign=sign.csv")
    assert skein.read("again.csv") == skein.read("first.csv")
    assert skein.read("again.csv").splitlines()[1] == "1,500005,5200005,false,16"
    assert skein.read("sign.csv").splitlines()[1].endswith("500250,5200300,Zürichstraße")
