#include "places/text_checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <map>
#include <optional>
#include <vector>

#include "base/fault.h"
#include "data/json_reader.h"

namespace skein::places {
namespace {

// The words of a text, one by one.
class Words {
 public:
  explicit Words(std::string_view text) : rest_(text) {}

  /// Empty at the end.
  std::string_view next() {
    const auto is_space = [](char letter) { return letter == ' ' || letter == '\t' || letter == '\n'; };
    for (; !rest_.empty() && is_space(rest_.front()); rest_.remove_prefix(1)) line_ += rest_.front() == '\n' ? 1 : 0;
    const std::string_view word(rest_.begin(), std::ranges::find_if(rest_, is_space));
    rest_.remove_prefix(word.size());
    return word;
  }

  [[nodiscard]] int line() const { return line_; }

 private:
  std::string_view rest_;
  int line_ = 1;
};

// ArcGIS writes a decimal comma where that is the custom, and GDAL reads it.
std::optional<double> number_in(std::string_view word) {
  std::string plain(word.starts_with('+') ? word.substr(1) : word);
  std::ranges::replace(plain, ',', '.');
  double number = 0;
  const char* const end = plain.data() + plain.size();
  const auto [stop, error] = std::from_chars(plain.data(), end, number);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

std::string lower_case(std::string_view word) {
  std::string lower;
  for (const unsigned char letter : word) lower += char(std::tolower(letter));
  return lower;
}

// Follows the members that the standard defines, and passes over the rest, such as a feature's properties.
class Outliner final : public JsonListener {
 public:
  void begin(bool is_list) override {
    const Part part = next_part();
    if (part == Part::features && !is_list) outline.points.push_back(0);
    open_.push_back({part, is_list});
  }

  void end() override { open_.pop_back(); }
  void key(const std::string& name) override { key_ = name; }

  void value(const JsonValue& value) override {
    if (open_.empty()) return;
    Open& within = open_.back();
    if (within.part == Part::coordinates && !within.is_point) {
      within.is_point = true;
      if (outline.points.empty()) outline.points.push_back(0);  // The file is a lone feature, or a lone shape.
      ++outline.points.back();
    }
    if (within.part == Part::crs) read_crs(value);
    const bool is_type = within.part == Part::features && !within.is_list && key_ == "type";
    if (is_type && value != JsonValue(std::string_view("Feature")))
      throw Fault(R"(the "type" of a feature must be "Feature", spelt just so)");
  }

  GeoJsonOutline outline;

 private:
  enum class Part : uint8_t { top, features, geometry, coordinates, crs, other };
  struct Open {
    Part part;
    bool is_list;
    bool is_point = false;  // It has a value that is no list.
  };

  // What a list or an object that begins here is part of.
  [[nodiscard]] Part next_part() const {
    if (open_.empty()) return Part::top;
    const Open& within = open_.back();
    if (within.is_list || within.part == Part::crs || within.part == Part::other) return within.part;
    if (key_ == "features" && within.part == Part::top) return Part::features;
    if (key_ == "geometry" || key_ == "geometries") return Part::geometry;
    if (key_ == "coordinates" && within.part != Part::features) return Part::coordinates;
    return key_ == "crs" ? Part::crs : Part::other;
  }

  // Old files may name a projection for each shape. All must be the same.
  void read_crs(const JsonValue& value) {
    const auto* const text = std::get_if<std::string_view>(&value);
    const auto* const number = std::get_if<double>(&value);
    std::string name;
    if (key_ == "name" && text != nullptr) name = *text;
    if (key_ == "code" && number != nullptr) name = fmt::format("EPSG:{}", *number);
    if (key_ == "code" && text != nullptr) name = fmt::format("EPSG:{}", *text);
    if (key_ == "urn" && text != nullptr) name = *text;
    if (key_ == "href" || key_ == "url") outline.has_link = true;
    if (name.empty()) return;
    if (!outline.crs.empty() && name != outline.crs)
      throw Fault(fmt::format("it names two projections, {:.80} and {:.80}", outline.crs, name));
    outline.crs = name;
  }

  std::vector<Open> open_;
  std::string key_;  // The latest.
};

}  // namespace

void check_ascii_grid(std::string_view text, const std::string& shown) {
  constexpr std::array<std::string_view, 10> kKeys{"ncols",     "nrows",    "xllcorner", "yllcorner", "xllcenter",
                                                   "yllcenter", "cellsize", "dx",        "dy",        "nodata_value"};
  Words words(text);
  const auto number = [&](std::string_view word) {
    const std::optional<double> found = number_in(word);
    if (!found) throw Fault(fmt::format("an ESRI grid has a number here, not \"{:.40}\"", word), {shown, words.line()});
    return *found;
  };

  std::map<std::string, double> header;
  std::string_view word = words.next();
  for (; std::ranges::count(kKeys, lower_case(word)) > 0; word = words.next())
    header[lower_case(word)] = number(words.next());
  if (!header.contains("ncols") || !header.contains("nrows"))
    throw Fault("an ESRI grid starts with lines such as \"ncols 100\" and \"nrows 80\"", {shown, words.line()});

  double count = 0;
  for (; !word.empty(); word = words.next()) {
    number(word);
    ++count;
  }
  if (count == header["ncols"] * header["nrows"]) return;
  throw Fault(fmt::format("its header says {} columns and {} rows, but it holds {} numbers", header["ncols"],
                          header["nrows"], count),
              {shown});
}

GeoJsonOutline outline_geojson(const std::string& text, const std::string& shown) {
  Outliner outliner;
  read_json(text, shown, outliner);
  return std::move(outliner.outline);
}

}  // namespace skein::places
