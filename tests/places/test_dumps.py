"""--dump KIND=FILE.geojson, as GDAL reads it, which is how QGIS does."""

import json

from osgeo import gdal

TOWN = """
    local land = town(%s)
    sk.cells("lot", land, { rent = 1 }, { side = 500 })
    local Stop = sk.kind("stop", {
      pos = land, name = "string", busy = false, size = sk.enum { "small", "large" }, queue = sk.list("i32", 2),
      wait = 0, way = "vec2", next = sk.ref "stop",
    })
    local Route = sk.kind("route", { from = sk.ref "stop", to = sk.ref "stop", last = sk.ref "stop", minutes = 0 })
    sk.kind("idea", {})
    sk.setup(function()
      Stop:spawn { pos = land.origin }:die()
      local a = Stop:spawn { pos = vec2(500100.1, 5200100), name = 'Zü"rich\\n', size = "large", queue = { 7 } }
      a.wait = 0 / 0
      local b = Stop:spawn { pos = vec2(500900, 5200200), next = a, busy = true, wait = 2 }
      Route:spawn { from = b, to = a, minutes = 1.5 }
      Route:spawn { from = a }
    end)
"""


def opened(path):
    dataset = gdal.OpenEx(str(path))
    layer = dataset.GetLayer()
    shapes = [feature.geometry() and feature.geometry().ExportToWkt() for feature in layer]
    return layer.GetSpatialRef().ExportToProj4(), shapes


def test_points_squares_and_lines(skein, model, tmp_path):
    dumps = [f"--dump={kind}={kind}.geojson" for kind in ["lot", "stop", "route"]]
    skein("run", model(TOWN % '"EPSG:32632"'), "--ticks", 1, *dumps, "--record", "run.db")
    utm = "+proj=utm +zone=32 +datum=WGS84 +units=m +no_defs"
    assert opened(tmp_path / "stop.geojson") == (utm, ["POINT (500100.1 5200100.0)", "POINT (500900 5200200)"])
    assert opened(tmp_path / "route.geojson") == (utm, ["LINESTRING (500900 5200200,500100.1 5200100.0)", None])
    assert opened(tmp_path / "lot.geojson")[1][2] == (
        "POLYGON ((500000 5200500,500500 5200500,500500 5201000,500000 5201000,500000 5200500))")
    first, second = (feature["properties"] for feature in json.loads(skein.read("stop.geojson"))["features"])
    assert first == {"id": 2, "busy": False, "name": 'Zü"rich\n', "next": None, "queue.length": 1, "queue.1": 7,
                     "queue.2": None, "size": "large", "wait": None, "way.x": 0, "way.y": 0}
    assert (second["next"], repr(second["wait"])) == (2, "2.0")

    skein("export", "run.db", "--dump", "route=again.GeoJSON")
    assert skein.read("again.GeoJSON") == skein.read("route.geojson")
    skein("run", model(TOWN % '"EPSG:32632"'), "--ticks", 1, "--dump", "route=alone.geojson")
    assert skein.read("alone.geojson") == skein.read("route.geojson")


def test_a_projection_without_a_code_is_spelt_out(skein, model, tmp_path):
    crs = "+proj=tmerc +lat_0=0 +lon_0=10 +k=1 +x_0=500000 +y_0=0 +datum=WGS84 +units=m +no_defs"
    skein("run", model(TOWN % repr(crs)), "--ticks", 0, "--dump", "stop=stop.geojson")
    assert opened(tmp_path / "stop.geojson")[0] == crs


def test_a_kind_with_no_shape_is_refused_before_the_run(skein, model, tmp_path):
    source = TOWN % "" + 'sk.module "never" { compiled = false, run = function() error("it ran") end }'
    said = skein("run", model(source), "--ticks", 1, "--dump", "idea=out.geojson", status=1).stderr
    assert "'idea' has no position, and is no link" in said
    assert not (tmp_path / "out.geojson").exists()


def test_the_commute_runs_on_the_streets_that_it_wrote(skein, root, tmp_path):
    commute = root / "examples/commute/commute.lua"
    skein("run", commute, "--ticks=0", "--set=blocks=5", "--set=people=0", "--dump=road=roads.geojson")
    gdal.VectorTranslate(str(tmp_path / "roads.gpkg"), str(tmp_path / "roads.geojson"))
    end = skein.summary(commute, "--ticks=500", f"--set=streets={tmp_path}/roads.gpkg", "--set=people=40",
                        "--set=rush=1", "--dump=junction=junctions.csv")
    assert end["metrics"] == {"driving": 0, "at_work": 40}
    assert len(skein.read("junctions.csv").splitlines()) == 1 + 6 * 6
