"""Files of real places, made with GDAL's own Python bindings, and models that read them."""

import json

import numpy
import pytest
from osgeo import gdal, osr

gdal.UseExceptions()

# GDAL takes a while to load, so one model checks many things. `fails` is for those that must be refused.
PRELUDE = " ".join("""
    local sk = require "skein"
    local vec2 = sk.vec2
    local function fails(words, f, ...)
      local ok, message = pcall(f, ...)
      if ok or not message:find(words, 1, true) then error(words .. " / " .. (ok and "none" or message), 2) end
    end
    local function town(crs) return sk.space { origin = { 500000, 5200000 }, size = { 1000, 1000 }, crs = crs } end
""".split()) + " "


class Files:
    def __init__(self, folder):
        self.folder = folder

    def geojson(self, name, features, crs="EPSG:32632"):
        """Each feature is a type of geometry, its coordinates, and its properties."""
        collection = {"type": "FeatureCollection", "features": [
            {"type": "Feature", "geometry": shape and {"type": shape, "coordinates": points}, "properties": properties}
            for shape, points, properties in features]}
        if crs:
            collection["crs"] = {"type": "name", "properties": {"name": crs}} if isinstance(crs, str) else crs
        (self.folder / name).write_text(json.dumps(collection, ensure_ascii=False))

    def convert(self, source, name, *options):
        """As ogr2ogr."""
        gdal.VectorTranslate(str(self.folder / name), str(self.folder / source), options=list(options))

    def raster(self, name, bands, placement=(500000, 10, 0, 5200020, 0, -10), crs="EPSG:32632", no_data=None,
               driver="GTiff", options=(), change=None):
        """Each band is a list of rows, the northernmost first."""
        bands = numpy.array(bands, float)
        made = gdal.GetDriverByName("MEM").Create("", bands.shape[2], bands.shape[1], len(bands), gdal.GDT_Float32)
        if placement:
            made.SetGeoTransform(placement)
        if crs:
            projection = osr.SpatialReference()
            projection.SetFromUserInput(crs)
            made.SetSpatialRef(projection)
        for number, rows in enumerate(bands, 1):
            made.GetRasterBand(number).WriteArray(rows)
            if no_data is not None:
                made.GetRasterBand(number).SetNoDataValue(no_data)
        if change:
            change(made)
        gdal.GetDriverByName(driver).CreateCopy(str(self.folder / name), made, options=list(options))


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path)


@pytest.fixture
def model(skein):
    return lambda source: skein.write("model.lua", PRELUDE + source)


@pytest.fixture
def holds(skein, model):
    """The model's asserts hold, and nothing is printed beside."""
    def run(source, **options):
        assert skein("run", model(source), "--ticks", 1, **options).stderr == ""
    return run


@pytest.fixture
def error(skein, model):
    """What a model that must fail prints."""
    return lambda source, **options: skein("run", model(source), "--ticks", 1, status=1, **options).stderr
