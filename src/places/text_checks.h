#pragma once

#include <string>
#include <vector>

// GDAL makes the best of a text file that is wrong: it reads a word in a grid as 0, drops a shape that is
// malformed, and takes GeoJSON whose projection it does not know for degrees. So such files are looked over first. Both
// throw Fault.
namespace skein::places {

/// Checks that an ESRI ASCII grid has a number for each of its squares, and nothing else.
void check_ascii_grid(std::string_view text, const std::string& shown);

/// What GDAL should find in a GeoJSON file.
struct GeoJsonOutline {
  std::string crs;             ///< The projection that it names, or "".
  bool has_link = false;       ///< Whether it links to one.
  std::vector<size_t> points;  ///< How many each feature has.
};

/// Checks that the text is JSON.
[[nodiscard]] GeoJsonOutline outline_geojson(const std::string& text, const std::string& shown);

}  // namespace skein::places
