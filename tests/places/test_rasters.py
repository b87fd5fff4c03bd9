"""sk.raster."""

import os

import numpy
from osgeo import gdal

HILL = [[[1.5, 2, 3], [4, -9999, 6]]]
GRID = "ncols 3\nnrows 2\nxllcorner 500000\nyllcorner 5200000\ncellsize 10\nNODATA_value -9999\n1.5 2 3\n4 -9999 6\n"
VALUES = """
    local function values_are(Cells, expected, field)
      sk.setup(function()
        local all = {}
        for cell in Cells:all() do
          local value = cell[field or "value"]
          assert(cell.missing == (value ~= value))
          table.insert(all, cell.missing and "-" or value)
        end
        assert(table.concat(all, " ") == expected, Cells.name .. " has " .. table.concat(all, " "))
      end)
    end
"""


def test_every_format_reads_alike_with_north_up(files, holds, tmp_path):
    files.raster("plain.tif", HILL, no_data=-9999, options=["COMPRESS=DEFLATE", "TILED=YES"])
    files.raster("nan.tif", [[[1.5, 2, 3], [4, numpy.nan, 6]]])
    files.raster("world.tif", HILL, no_data=-9999, options=["PROFILE=BASELINE", "TFW=YES"])
    files.raster("upside.tif", [HILL[0][::-1]], (500000, 10, 0, 5200000, 0, 10), no_data=-9999)
    files.raster("packed.tif", [[[1, 2, 4], [6, 0, 10]]], no_data=0,
                 change=lambda made: (made.GetRasterBand(1).SetScale(0.5), made.GetRasterBand(1).SetOffset(1)))
    files.raster("grid.asc", HILL, no_data=-9999, driver="AAIGrid")
    files.raster("grid.flt", HILL, no_data=-9999, driver="EHdr")
    (tmp_path / "german.txt").write_bytes(GRID.replace(".", ",").replace("\n", "\r\n").upper().encode("utf-8-sig"))
    (tmp_path / "centre.asc").write_text(GRID.replace("corner 500000", "center 500005")
                                         .replace("corner 5200000", "center 5200005").replace("\n4", " 4"))
    holds(VALUES + """
        for i, file in ipairs { "plain.tif", "nan.tif", "world.tif", "upside.tif", "packed.tif", "grid.asc", "grid.flt",
                                "german.txt", "centre.asc" } do
          local Ground = sk.raster(file:gsub("%.", "_"), file, { wet = false }, { space = false })
          assert(Ground.space.origin == vec2(500000, 5200000) and Ground.space.size == vec2(30, 20), file)
          assert(Ground.space.crs == (i <= 7 and "EPSG:32632"), file)
          values_are(Ground, "4 - 6 1.5 2 3")
          sk.setup(function() assert(Ground:at(vec2(500001, 5200019)).value == 1.5) end)
        end
    """)


def test_bands_and_pixels_that_are_not_the_cells(files, holds, tmp_path):
    files.raster("hill.tif", HILL, no_data=-9999)
    files.raster("two.tif", [[[1, 2]], [[3, 4]]], (500010, 10, 0, 5200010, 0, -10))
    files.raster("oblong.tif", [[[1, 2, 3]]], (500000, 10, 0, 5200020, 0, -20))
    files.raster("turned.tif", [[[1, 2], [3, 4], [5, 6]]], (500000, 0, 10, 5200000, 10, 0))
    (tmp_path / "fine.asc").write_text(GRID.replace("1.5", "0.1234567890123"))
    holds(VALUES + """
        local Hill = sk.raster("hill", "hill.tif")
        fails("two.tif has 2 bands", sk.raster, "two", "two.tif")
        fails("two.tif has no band 3 for 'rain'", sk.raster, "two", "two.tif", {}, { bands = { rain = 3 } })
        fails("come after its fields", sk.raster, "two", "two.tif", { space = Hill.space })
        fails("field 'value' comes from its file", sk.raster, "two", "hill.tif", { value = 0 })
        local Two = sk.raster("two", "two.tif", {}, { bands = { heat = 1, rain = 2 } })
        assert(Two.space == Hill.space)
        values_are(Two, "- 1 2 - - -", "heat")
        values_are(Two, "- 3 4 - - -", "rain")
        values_are(sk.raster("fine", "fine.asc"), "4 - 6 0.1234567890123 2 3")
        values_are(sk.raster("coarse", "hill.tif", {}, { side = 15 }), "4 6 - -")
        values_are(sk.raster("turned", "turned.tif"), "1 3 5 2 4 6")
        fails("the pixels of oblong.tif are not upright squares", sk.raster, "a", "oblong.tif", {}, { space = false })
        values_are(sk.raster("oblong", "oblong.tif", {}, { space = false, side = 10 }), "1 2 3 1 2 3")
    """)


def test_another_projection_is_sampled_as_gdal_warps_it(files, skein, model, tmp_path):
    heights = numpy.random.default_rng(1).integers(1, 1000, (1, 30, 40))
    files.raster("degrees.tif", heights, (9.002, 0.0004, 0, 46.9612, 0, -0.0003), "EPSG:4326")
    warped = gdal.Warp("", str(tmp_path / "degrees.tif"), format="MEM", dstSRS="EPSG:32632", xRes=25, yRes=25,
                       outputBounds=(500000, 5200000, 501000, 5201000), errorThreshold=0, dstNodata=numpy.nan)
    skein("run", model("""
        town("EPSG:32632")
        sk.raster("ground", "degrees.tif", {}, { side = 25 })
        local Natural = sk.raster("natural", "degrees.tif")
        sk.setup(function() assert(Natural:get(1).pos == vec2(500016, 5200016)) end)
    """), "--ticks", 0, "--dump", "ground=ground.csv")
    found = numpy.genfromtxt(tmp_path / "ground.csv", delimiter=",", skip_header=1, usecols=-1).reshape(40, 40)
    assert 100 < numpy.isnan(found).sum() < 800
    numpy.testing.assert_array_equal(found[::-1], warped.ReadAsArray())


def test_a_broken_or_misplaced_raster_is_refused(files, holds, error, tmp_path):
    files.raster("photo.tif", HILL, placement=None, crs=None)
    files.raster("far.tif", HILL, (600000, 10, 0, 5200020, 0, -10))
    files.raster("degrees.tif", HILL, (9, 0.001, 0, 46.955, 0, -0.001), "EPSG:4326")
    files.raster("cut.tif", numpy.ones((1, 100, 100)))
    os.truncate(tmp_path / "cut.tif", 20000)
    vast = gdal.GetDriverByName("GTiff").Create(str(tmp_path / "vast.tif"), 200000, 200000, options=[
        "SPARSE_OK=YES", "TILED=YES", "BLOCKXSIZE=8192", "BLOCKYSIZE=8192"])
    vast.SetGeoTransform((500000, 0.005, 0, 5201000, 0, -0.005))
    del vast
    (tmp_path / "short.asc").write_text(GRID[:-3])
    (tmp_path / "long.asc").write_text(GRID + "7 8 9\n")
    (tmp_path / "word.asc").write_text(GRID.replace("-9999 6", "n/a 6"))
    (tmp_path / "table.txt").write_text("x,y\n1,2\n")
    holds("""
        local known, unknown = town("EPSG:32632"), town()
        local function refused(words, file, options)
          fails(words, sk.raster, file:gsub("%.", ""), file, {}, options)
        end
        local own = { space = false }
        refused("it does not say where on the ground it lies", "photo.tif", own)
        refused("GDAL cannot read its pixels", "cut.tif", own)
        refused("its header says 3 columns and 2 rows, but it holds 5 numbers", "short.asc", own)
        refused("but it holds 9 numbers", "long.asc", own)
        refused('an ESRI grid starts with lines such as "ncols 100"', "table.txt", own)
        refused("far.tif is in WGS 84 / UTM zone 32N (EPSG:32632), and lies outside", "far.tif", { space = known })
        refused("degrees.tif is in WGS 84 (EPSG:4326), and lies outside", "degrees.tif", { space = unknown })
        refused("pixels lie under the space, and the most is 100000000", "vast.tif", { space = known, side = 10 })
    """)
    assert 'word.asc:8: error: an ESRI grid has a number here, not "n/a"' in error('sk.raster("a", "word.asc")')
