#include "places/bundle.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <optional>
#include <vector>

#include "base/fault.h"
#include "data/text_file.h"

namespace skein::places {
namespace {

using Endings = std::vector<std::string>;

struct Description {
  Content content;
  Format format;
  const char* driver;
  const char* noun;
  Endings endings;
  Endings needed;      // Sidecars whose endings replace the file's.
  Endings optional;    // The same.
  Endings additional;  // Optional sidecars whose endings follow the file's.
};

std::vector<Description> descriptions() {
  using enum Content;
  return {
      {raster, Format::geotiff, "GTiff", "a GeoTIFF", {".tif", ".tiff"}, {}, {".tfw", ".wld"}, {".aux.xml", ".msk"}},
      {raster, Format::esri_ascii, "AAIGrid", "an ESRI grid", {".asc", ".txt", ".grd"}, {}, {".prj"}, {".aux.xml"}},
      {raster, Format::esri_binary, "EHdr", "an ESRI grid", {".flt", ".bil"}, {".hdr"}, {".prj"}, {".aux.xml"}},
      {features, Format::geojson, "GeoJSON", "GeoJSON", {".geojson", ".json"}},
      {features, Format::shapefile, "ESRI Shapefile", "a shapefile", {".shp"}, {".shx", ".dbf"}, {".prj", ".cpg"}},
      {features, Format::geopackage, "GPKG", "a GeoPackage", {".gpkg"}},
  };
}

bool has(const Endings& endings, const std::string& ending) { return std::ranges::count(endings, ending) > 0; }

std::string in_case(std::string text, int (*change)(int)) {
  for (char& letter : text) letter = char(change(static_cast<unsigned char>(letter)));
  return text;
}

Description describe(const std::string& ending, Content content, const std::string& shown) {
  const bool wants_raster = content == Content::raster;
  const char* const call = wants_raster ? "sk.raster" : "sk.read_features";
  Endings known;
  for (const Description& format : descriptions()) {
    if (format.content == content) known.insert(known.end(), format.endings.begin(), format.endings.end());
    if (!has(format.endings, ending)) continue;
    if (format.content == content) return format;
    const char* const other_call = wants_raster ? "sk.read_features" : "sk.raster";
    throw Fault(fmt::format("{} is read by {}, not by {}", format.noun, other_call, call), {shown});
  }
  const char* const way_out = ending == ".zip" ? "Unpack it first." : "QGIS or GDAL's own programs can convert it.";
  throw Fault(fmt::format("{} reads only files that end in {}\n{}", call, fmt::join(known, ", "), way_out), {shown});
}

// Programs on Windows write endings in either case.
std::optional<std::string> find_sidecar(const Shelf& shelf, const std::string& start, const std::string& ending) {
  for (const std::string& name : {start + ending, start + in_case(ending, std::toupper)})
    if (shelf.has(name)) return name;
  return std::nullopt;
}

std::string contents(const Shelf& shelf, const std::string& name, const std::string& ending) {
  const bool is_text =
      has({".asc", ".txt", ".grd", ".geojson", ".json", ".prj", ".cpg", ".hdr", ".tfw", ".wld"}, ending);
  return is_text ? decode_text(shelf.read(name), shelf.shown(name)) : shelf.read(name);
}

// SQLite keeps the latest changes in a file of their own, for as long as a program has the database open.
void check_is_closed(const Shelf& shelf, const std::string& name) {
  const std::string log = name + "-wal";
  if (!shelf.has(log) || shelf.read(log).empty()) return;
  throw Fault(
      fmt::format("its latest changes may be only in {}\nClose it in the program that has it open, such as QGIS.",
                  shelf.shown(log)),
      {shelf.shown(name)});
}

}  // namespace

Bundle gather(const Shelf& shelf, const std::string& name, Content content) {
  const std::string ending = in_case(std::filesystem::path(name).extension(), std::tolower);
  const std::string stem = name.substr(0, name.size() - ending.size());
  const Description format = describe(ending, content, shelf.shown(name));
  Bundle bundle{shelf.shown(name), content, format.format, format.driver, format.noun, ending};
  bundle.members[ending] = contents(shelf, name, ending);
  if (format.format == Format::geopackage) check_is_closed(shelf, name);

  const auto add = [&](const std::string& start, const std::string& sidecar, const std::string& key) {
    const std::optional<std::string> found = find_sidecar(shelf, start, sidecar);
    if (found) bundle.members[key] = contents(shelf, *found, sidecar);
    return found.has_value();
  };
  for (const std::string& sidecar : format.needed) {
    if (add(stem, sidecar, sidecar)) continue;
    throw Fault(fmt::format("{} comes in several files, and {} is missing", format.noun, shelf.shown(stem + sidecar)),
                {bundle.shown});
  }
  for (const std::string& sidecar : format.optional) add(stem, sidecar, sidecar);
  for (const std::string& sidecar : format.additional) add(name, sidecar, ending + sidecar);
  return bundle;
}

}  // namespace skein::places
