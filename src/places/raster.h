#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "places/bundle.h"
#include "places/projection.h"
#include "world/stop_flag.h"

namespace skein::places {

/// The most pixels of a raster that may lie under one grid of cells.
inline constexpr int64_t kMostPixels = 100'000'000;

/// Each is "" where there is none.
struct RasterProjections {
  std::string crs;  ///< Overrules the file's own.
  std::string space_crs;
};

struct RasterInfo {
  std::array<int, 2> pixels{};
  int bands = 0;  ///< Less a last one that only says what is transparent.
  ProjectionName projection;
  bool is_converted = false;  ///< Whether its projection is not the space's.
  Bounds bounds;              ///< In its own projection.
  double side = 0;            ///< Of a pixel, or 0 unless they are upright squares.
  double side_in_space = 0;   ///< About that of a square of a pixel's area, in the space's projection.
};

/// Throws Fault. `centre` is where in the space a pixel is measured.
[[nodiscard]] RasterInfo describe_raster(Bundle bundle, const RasterProjections& projections, const Point& centre);

/// Cells, numbered along x first from the least corner, with the columns that a raster fills.
struct Grid {
  struct Column {
    int band;  ///< From 1.
    std::span<double> values;
  };

  Point origin;
  double side;
  std::array<int, 2> squares;
  std::vector<Column> columns;
  std::span<uint8_t> missing;
};

/// Gives each cell the values of the pixel under its centre. Where there is none, or it has no data, the value is NaN
/// and the cell is missing. Returns whether any cell lies on the raster. Throws Fault, or world::Stopped.
bool sample_raster(Bundle bundle, const RasterProjections& projections, const Grid& grid, const world::StopFlag& stop);

}  // namespace skein::places
