#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

namespace skein::places {

/// Where a model's files come from, by their names.
struct Shelf {
  std::function<bool(const std::string&)> has;
  std::function<const std::string&(const std::string&)> read;
  std::function<std::string(const std::string&)> shown;  ///< The path that errors give.
};

enum class Content : uint8_t { raster, features };
enum class Format : uint8_t { geotiff, esri_ascii, esri_binary, geojson, shapefile, geopackage };

/// A file and its sidecars, in memory. GDAL sees nothing else.
struct Bundle {
  std::string shown;
  Content content;
  Format format;
  const char* driver;                          ///< The only one of GDAL's that may look at it.
  const char* noun;                            ///< Such as "a shapefile".
  std::string ending;                          ///< Of the file itself, in lower case.
  std::map<std::string, std::string> members;  ///< By ending. Text is in UTF-8.
};

/// Reads a file and whichever sidecars it has. Its ending gives its format. Throws Fault.
[[nodiscard]] Bundle gather(const Shelf& shelf, const std::string& name, Content content);

}  // namespace skein::places
