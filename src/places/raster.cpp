// A raster is sampled backwards: each cell's centre is taken into the raster's projection, and then to a pixel. That
// one way serves cells that are the raster's own pixels, cells of another size, and pixels that are oblong or turned.
#include "places/raster.h"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <cmath>

#include "places/text_checks.h"

namespace skein::places {
namespace {

using Handle = Gdal::Handle;

struct Pixel {
  int column;
  int row;
};
constexpr Pixel kNoPixel{-1, -1};

// An open raster, and where it lies.
class Raster {
 public:
  Raster(Job& job, Bundle& bundle, const std::string& crs) : dataset(job.open(bundle, open_options(bundle.format))) {
    const Gdal& gdal = job.gdal;
    pixels = {gdal.raster_width(dataset), gdal.raster_height(dataset)};
    std::array<double, 6> placement{};
    const bool is_placed = gdal.raster_placement(dataset, placement.data()) == 0;
    corner = {placement[0], placement[3]};
    across = {placement[1], placement[4]};
    down = {placement[2], placement[5]};
    if (!is_placed || !std::isnormal(signed_area()) || !std::isfinite(corner.x + corner.y))
      job.fail("it does not say where on the ground it lies\nA plain TIFF needs a world file, .tfw, beside it.");
    projection = Projection::of_file(job, bundle, gdal.raster_crs(dataset), crs);
  }

  [[nodiscard]] double signed_area() const { return across.x * down.y - across.y * down.x; }

  [[nodiscard]] Point point_at(double column, double row) const {
    return {corner.x + column * across.x + row * down.x, corner.y + column * across.y + row * down.y};
  }

  // The inverse of that, by Cramer's rule. NaN is on no pixel.
  [[nodiscard]] Pixel pixel_at(const Point& point) const {
    const Point offset{point.x - corner.x, point.y - corner.y};
    const double column = (offset.x * down.y - offset.y * down.x) / signed_area();
    const double row = (across.x * offset.y - across.y * offset.x) / signed_area();
    const bool is_on = column >= 0 && column < pixels[0] && row >= 0 && row < pixels[1];
    return is_on ? Pixel{int(column), int(row)} : kNoPixel;
  }

  Handle dataset;
  std::array<int, 2> pixels{};
  Point corner{};
  Point across{};  // The step to the next pixel of a row.
  Point down{};    // And to the next row.
  std::optional<Projection> projection;

 private:
  // GDAL would round a grid's numbers to floats.
  static std::vector<const char*> open_options(Format format) {
    if (format == Format::esri_ascii) return {"DATATYPE=Float64"};
    return {};
  }
};

double square_side(const Raster& raster) {
  constexpr double kMostMisfit = 1e-3;  // In pixels, over the whole raster. Files round their sizes.
  const double width = std::abs(raster.across.x);
  const bool is_upright = raster.across.y == 0 && raster.down.x == 0;
  const bool is_square = std::abs(std::abs(raster.down.y) - width) * raster.pixels[1] <= width * kMostMisfit;
  return is_upright && is_square ? width : 0;
}

// From the area of a square of many pixels, which the rounding of its corners hardly changes.
double side_in_space(Job& job, const Raster& raster, const std::optional<Projection>& space, const Point& centre) {
  constexpr double kPixels = 100;
  std::array<Point, 3> corners{centre};
  Conversion(job, space, raster.projection).apply(std::span(corners).first(1));
  corners[1] = {corners[0].x + raster.across.x * kPixels, corners[0].y + raster.across.y * kPixels};
  corners[2] = {corners[0].x + raster.down.x * kPixels, corners[0].y + raster.down.y * kPixels};
  Conversion(job, raster.projection, space).apply(corners);
  const auto [origin, right, below] = corners;
  const double area = (right.x - origin.x) * (below.y - origin.y) - (right.y - origin.y) * (below.x - origin.x);
  return std::sqrt(std::abs(area)) / kPixels;
}

// The pixel under each cell, and the least rectangle of pixels that holds those.
struct Footprint {
  std::vector<Pixel> pixels;
  Pixel first{INT_MAX, INT_MAX};
  Pixel last = kNoPixel;

  [[nodiscard]] int width() const { return last.column - first.column + 1; }
  [[nodiscard]] int height() const { return last.row - first.row + 1; }
};

Footprint find_footprint(const Raster& raster, const Conversion& to_raster, const Grid& grid,
                         const world::StopFlag& stop) {
  Footprint footprint;
  footprint.pixels.reserve(grid.missing.size());
  std::vector<Point> centres(grid.squares[0]);
  for (int y = 0; y < grid.squares[1]; ++y) {
    stop.check();
    for (int x = 0; x < grid.squares[0]; ++x)
      centres[x] = {grid.origin.x + (x + 0.5) * grid.side, grid.origin.y + (y + 0.5) * grid.side};
    to_raster.apply(centres);

    for (const Point& centre : centres) {
      const Pixel pixel = raster.pixel_at(centre);
      footprint.pixels.push_back(pixel);
      if (pixel.row < 0) continue;
      footprint.first = {std::min(footprint.first.column, pixel.column), std::min(footprint.first.row, pixel.row)};
      footprint.last = {std::max(footprint.last.column, pixel.column), std::max(footprint.last.row, pixel.row)};
    }
  }
  return footprint;
}

// A band's values in the footprint's rectangle, row by row, with NaN for no data. The mask stands for all the ways in
// which a file can say that: a special value, a transparent pixel, or a mask of its own.
std::vector<double> read_band(Job& job, Handle band, const Footprint& footprint, const world::StopFlag& stop) {
  const Gdal& gdal = job.gdal;
  const double scale = gdal.band_scale(band, nullptr);
  const double offset = gdal.band_offset(band, nullptr);
  const int width = footprint.width();
  std::vector<double> values(size_t(width) * footprint.height());
  std::vector<uint8_t> has_data(width);
  for (int row = 0; row < footprint.height(); ++row) {
    stop.check();
    const auto read_row = [&](Handle from, void* out, int type) {
      const int error = gdal.transfer(from, 0, footprint.first.column, footprint.first.row + row, width, 1, out, width,
                                      1, type, 0, 0);
      if (error != 0) job.fail("GDAL cannot read its pixels: " + job.take_error());
    };
    double* const line = values.data() + size_t(row) * width;
    read_row(band, line, Gdal::kFloat64);
    read_row(gdal.mask(band), has_data.data(), Gdal::kByte);
    for (int column = 0; column < width; ++column)
      line[column] = has_data[column] != 0 ? line[column] * scale + offset : NAN;
  }
  return values;
}

void fill(const Grid& grid, const Grid::Column& column, const Footprint& footprint, const std::vector<double>& values) {
  for (size_t cell = 0; cell < footprint.pixels.size(); ++cell) {
    const Pixel pixel = footprint.pixels[cell];
    double value = NAN;
    if (pixel.row >= 0)
      value =
          values[size_t(pixel.row - footprint.first.row) * footprint.width() + pixel.column - footprint.first.column];
    column.values[cell] = std::isnan(value) ? NAN : value;  // A file's NaN may have any bits.
    if (std::isnan(value)) grid.missing[cell] = 1;
  }
}

}  // namespace

RasterInfo describe_raster(Bundle bundle, const RasterProjections& projections, const Point& centre) {
  if (bundle.format == Format::esri_ascii) check_ascii_grid(bundle.members.at(bundle.ending), bundle.shown);
  RasterInfo info;
  Job::run(bundle.shown, [&](Job& job) {
    const Gdal& gdal = job.gdal;
    const Raster raster(job, bundle, projections.crs);
    info.pixels = raster.pixels;
    info.bands = gdal.band_count(raster.dataset);
    if (info.bands > 1 && gdal.band_meaning(gdal.band(raster.dataset, info.bands)) == Gdal::kAlphaBand) --info.bands;
    if (raster.projection) info.projection = raster.projection->name();
    for (const int column : {0, raster.pixels[0]}) {
      for (const int row : {0, raster.pixels[1]}) info.bounds.add(raster.point_at(column, row));
    }
    info.side = square_side(raster);

    const std::optional<Projection> space = projection_of_space(job, projections.space_crs);
    info.is_converted = Conversion(job, raster.projection, space).changes_points();
    info.side_in_space = side_in_space(job, raster, space, centre);
  });
  return info;
}

bool sample_raster(Bundle bundle, const RasterProjections& projections, const Grid& grid, const world::StopFlag& stop) {
  bool overlaps = false;
  Job::run(bundle.shown, [&](Job& job) {
    const Raster raster(job, bundle, projections.crs);
    const Conversion to_raster(job, projection_of_space(job, projections.space_crs), raster.projection);
    const Footprint footprint = find_footprint(raster, to_raster, grid, stop);
    overlaps = footprint.last.row >= 0;
    if (!overlaps) return;
    if (int64_t(footprint.width()) * footprint.height() > kMostPixels) {
      job.fail(
          fmt::format("{} by {} of its pixels lie under the space, and the most is {} in all\n"
                      "Make it coarser first, as QGIS and gdalwarp can.",
                      footprint.width(), footprint.height(), kMostPixels));
    }
    for (const Grid::Column& column : grid.columns)
      fill(grid, column, footprint, read_band(job, job.gdal.band(raster.dataset, column.band), footprint, stop));
  });
  return overlaps;
}

}  // namespace skein::places
