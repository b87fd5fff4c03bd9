"""Real places from Python, beside a GDAL that the host uses for itself."""

import os
import subprocess
import sys

HOST = """
from osgeo import gdal, osr
from skein import Recording, Simulation

osr.SetPROJEnableNetwork(True)
with Simulation("model.lua") as simulation:
    assert simulation.table("ground")["pos.y"].tolist() == [5200005] * 3 + [5200015] * 3
assert osr.GetPROJEnableNetwork()
osr.SetPROJEnableNetwork(False)
assert gdal.Open("hill.tif").ReadAsArray().sum() == 21 and not gdal.ReadDirRecursive("/vsimem/")
assert Recording("run.db").table("ground")["pos.x"].tolist() == [500005, 500015, 500025] * 2
"""


def test_cells_are_where_they_should_be_and_the_host_keeps_its_gdal(files, skein, model, root, build, tmp_path):
    files.raster("hill.tif", [[[1, 2, 3], [4, 5, 6]]])
    skein("run", model('sk.raster("ground", "hill.tif")'), "--ticks", 0, "--record", "run.db")
    environment = {**os.environ, "PYTHONPATH": root / "python/src", "SKEIN_LIBRARY": build / "libskein.so",
                   "LD_PRELOAD": os.environ.get("SKEIN_PRELOAD", ""), "LSAN_OPTIONS": "detect_leaks=0"}
    subprocess.run([sys.executable, "-B", "-c", HOST], cwd=tmp_path, env=environment, check=True, timeout=120)
