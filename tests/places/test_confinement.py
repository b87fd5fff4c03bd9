"""GDAL reaches no address and no other file, whatever a file or a model tells it. Each lure points at a server or a
folder that the test has made, and GDAL on its own is first shown to take it."""

import contextlib
import ctypes
import http.server
import os
import subprocess
import sys
import threading

import pytest
from osgeo import osr

POINT = [("Point", [500100, 5200100], {})]


def wkt_of(code):
    projection = osr.SpatialReference()
    projection.ImportFromEPSG(code)
    return projection.ExportToWkt()


@pytest.fixture
def server():
    """Notes each request in `asked`, and answers it with a projection."""
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.asked.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(wkt_of(32632).encode())

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as made:
        made.asked, made.url = [], f"http://127.0.0.1:{made.server_port}"
        made.environment = {**os.environ, "no_proxy": "127.0.0.1", "PROJ_NETWORK": "ON",
                            "PROJ_NETWORK_ENDPOINT": made.url}
        threading.Thread(target=made.serve_forever, args=[0.01]).start()
        yield made
        made.shutdown()


@pytest.fixture
def secrets(tmp_path):
    """A folder, and a function that says whether anything in it has been opened since it was last asked."""
    in_open = 0x20
    folder = tmp_path / "secrets"
    folder.mkdir()
    (folder / "crs.wkt").write_text(wkt_of(32632))
    (folder / "init").write_text("<1> +proj=utm +zone=32 +datum=WGS84 <>\n")
    (folder / "grid.gsb").write_text("no grid")
    libc = ctypes.CDLL(None)
    with open(libc.inotify_init1(os.O_NONBLOCK), "rb", buffering=0) as events:
        assert libc.inotify_add_watch(events.fileno(), bytes(folder), in_open) >= 0
        yield folder, lambda: bool(events.read(65536))


def let_gdal_loose(code, folder, environment=None):
    environment = {**(environment or os.environ), "PROJ_USER_WRITABLE_DIRECTORY": str(folder)}
    subprocess.run([sys.executable, "-c", "from osgeo import gdal, osr\n" + code], cwd=folder, env=environment,
                   check=True, capture_output=True, timeout=60)


def vrt_of(source):
    return f"""<VRTDataset rasterXSize="1" rasterYSize="1"><GeoTransform>500000, 1, 0, 5200001, 0, -1</GeoTransform>
        <VRTRasterBand dataType="Float32" band="1"><SimpleSource><SourceFilename>{source}</SourceFilename>
        </SimpleSource></VRTRasterBand></VRTDataset>"""


def test_no_address_is_reached(files, holds, server, tmp_path):
    link = f'{{"type": "link", "properties": {{"href": "{server.url}/%s", "type": "ogcwkt"}}}}'
    (tmp_path / "top.geojson").write_text(f'{{"type": "FeatureCollection", "crs": {link % "top"}, "features": []}}')
    (tmp_path / "inner.geojson").write_text(f"""{{"type": "FeatureCollection", "features": [{{"type": "Feature",
        "properties": {{}}, "geometry": {{"type": "Point", "coordinates": [1, 2], "crs": {link % "inner"}}}}}]}}""")
    (tmp_path / "vrt.tif").write_text(vrt_of(f"/vsicurl/{server.url}/vrt.tif"))
    files.geojson("utm.geojson", POINT)
    files.geojson("british.geojson", [("Point", [530000, 180000], {})], crs="EPSG:27700")
    let_gdal_loose(f"""
for name in ["top.geojson", "inner.geojson"]:
    opened = gdal.OpenEx(name)
    list(opened.GetLayer())
gdal.Open("vrt.tif").ReadRaster()
osr.SpatialReference().SetFromUserInput("{server.url}/named")
gdal.VectorTranslate("", "british.geojson", format="Memory", dstSRS="EPSG:32631")
""", tmp_path, server.environment)
    assert {"/top", "/inner", "/vrt.tif", "/named"} <= set(server.asked)
    assert any("OSTN15" in path for path in server.asked)

    server.asked.clear()
    holds(f"""
        local london = sk.space {{ origin = {{ 280000, 5700000 }}, size = {{ 20000, 20000 }}, crs = "EPSG:32631" }}
        for _, file in ipairs {{ "top.geojson", "inner.geojson" }} do
          fails("no link is followed", sk.read_features, file)
          pcall(sk.read_features, file, {{ crs = "EPSG:32632" }})
        end
        fails("as a GeoTIFF", sk.raster, "a", "vrt.tif")
        fails("No such file", sk.raster, "a", "/vsicurl/{server.url}/direct.tif")
        fails("No such file", sk.read_features, "{server.url}/direct.geojson")
        fails("no projection that GDAL knows", sk.read_features, "utm.geojson", {{ crs = "{server.url}/named" }})
        local point = sk.read_features("british.geojson")[1].pos
        assert((point - vec2(282900, 5710500)):length() < 500, tostring(point))
    """, env=server.environment)
    assert server.asked == []


def test_no_other_file_is_opened(files, holds, secrets, tmp_path):
    folder, was_opened = secrets
    lures = [f"{folder}/crs.wkt", "secrets/crs.wkt", f"+init={folder}/init:1",
             f"+proj=utm +zone=32 +ellps=bessel +nadgrids={folder}/grid.gsb"]
    for number, lure in enumerate(lures):
        files.geojson(f"{number}.geojson", POINT, crs=lure)
    files.geojson("utm.geojson", POINT)
    (tmp_path / "vrt.tif").write_text(vrt_of(folder / "grid.gsb"))
    was_opened()
    for lure in lures:
        named, plain = osr.SpatialReference(), osr.SpatialReference(wkt_of(32632))
        with contextlib.chdir(tmp_path), contextlib.suppress(RuntimeError, TypeError):
            named.SetFromUserInput(lure)
            osr.CoordinateTransformation(named, plain).TransformPoint(500100, 5200100)
        assert was_opened(), lure

    holds(f"""
        town("EPSG:32632")
        for number, lure in ipairs {{ {", ".join(map(repr, lures))} }} do
          assert(not pcall(sk.read_features, "utm.geojson", {{ crs = lure }}), lure)
          assert(not pcall(sk.read_features, (number - 1) .. ".geojson"), lure)
        end
        fails("as a GeoTIFF", sk.raster, "a", "vrt.tif")
        fails("no projection that GDAL knows", sk.read_features, "utm.geojson", {{ crs = " /vsistdin/" }})
        assert(#sk.read_features("utm.geojson") == 1 and #sk.read_text("vrt.tif") > 0)
    """, input=wkt_of(32632))
    assert not was_opened()
