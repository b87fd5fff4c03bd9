#include "protocol/geojson.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <span>

#include "protocol/cell_centre.h"
#include "protocol/field_parts.h"

namespace skein::protocol {
namespace {

std::string json_string(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

// The two ref fields that a link joins, or none: "from" and "to", or else the only two whose agents have a place.
std::vector<int> ends_of(const Schema& schema, const KindInfo& kind) {
  if (kind.space >= 0) return {};
  std::vector<int> refs;
  std::vector<int> named;
  for (int index = 0; index < std::ssize(kind.fields); ++index) {
    const FieldInfo& field = kind.fields[index];
    if (field.element != Element::ref || field.length > 0 || schema.kinds[field.target].position < 0) continue;
    refs.push_back(index);
    if (field.name == "from" || field.name == "to") named.push_back(index);
  }
  std::vector<int> ends = named.size() == 2 ? named : refs;
  if (ends.size() != 2) return {};
  const auto space_of = [&](int end) { return schema.kinds[kind.fields[end].target].space; };
  if (space_of(ends[0]) != space_of(ends[1])) return {};
  return ends;
}

// The standard has only longitudes and latitudes. GDAL, and so QGIS, still reads the member that its draft had.
std::string crs_member(const std::string& crs) {
  constexpr std::string_view kEpsg = "EPSG:";
  if (crs.empty() || crs == "EPSG:4326") return "";
  const bool is_code = crs.starts_with(kEpsg) && crs.find_first_not_of("0123456789", kEpsg.size()) == std::string::npos;
  const std::string name = is_code ? "urn:ogc:def:crs:EPSG::" + crs.substr(kEpsg.size()) : crs;
  return fmt::format(R"("crs":{{"type":"name","properties":{{"name":{}}}}},)", json_string(name));
}

class FeatureWriter {
 public:
  FeatureWriter(const Frame& frame, int kind)
      : frame_(frame),
        schema_(*frame.schema),
        kind_(kind),
        info_(schema_.kinds.at(kind)),
        ends_(ends_of(schema_, info_)),
        space_(schema_.spaces.at(ends_.empty() ? info_.space : schema_.kinds[info_.fields[ends_[0]].target].space)) {
    for (const FieldInfo& field : info_.fields) {
      std::vector<std::string>& keys = keys_.emplace_back(number_names(field));
      for (std::string& key : keys) key = fmt::format(",{}:", json_string(key));
    }
  }

  [[nodiscard]] const SpaceInfo& space() const { return space_; }

  void add(size_t row, std::string& out) const {
    const auto id = int64_t(frame_.kinds[kind_].ids->at(row));
    out += fmt::format(R"({{"type":"Feature","id":{},"geometry":{},"properties":{{"id":{})", id, geometry(row), id);
    for (size_t index = 0; index < info_.fields.size(); ++index) {
      if (int(index) == info_.position) continue;
      const FieldInfo& field = info_.fields[index];
      const FieldValues& values = *frame_.kinds[kind_].fields.at(index);
      const auto width = size_t(field.width());
      const size_t used = numbers_in_use(frame_, kind_, index, row);
      for (size_t at = 0; at < width; ++at) {
        out += keys_[index][at];
        out += at < used ? value(field, values, values.numbers.at(row * width + at)) : "null";
      }
    }
    out += "}}";
  }

 private:
  // A whole double keeps its point, so that a reader gives the column one type in every dump.
  static std::string value(const FieldInfo& field, const FieldValues& values, double number) {
    switch (field.element) {
      case Element::boolean: return number != 0 ? "true" : "false";
      case Element::string: return json_string(values.strings.at(size_t(number)));
      case Element::enumeration: return json_string(field.names.at(size_t(number)));
      case Element::ref: return number == 0 ? "null" : std::to_string(int64_t(number));
      case Element::i32:
      case Element::u8: return std::to_string(int64_t(number));
      default: break;
    }
    if (!std::isfinite(number)) return "null";
    const std::string text = number_text(number);
    return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
  }

  static std::string coordinates(std::span<const double> numbers) {
    std::string text = "[";
    for (const double number : numbers) text += number_text(number) + ",";
    text.back() = ']';
    return text;
  }

  [[nodiscard]] std::string position(int kind, size_t row) const {
    const std::vector<double>& numbers = frame_.kinds[kind].fields.at(schema_.kinds[kind].position)->numbers;
    return coordinates(std::span(numbers).subspan(row * space_.dimensions, space_.dimensions));
  }

  // "" if the ref is nil.
  [[nodiscard]] std::string position_of_end(int field, size_t row) const {
    const int target = info_.fields[field].target;
    const double id = frame_.kinds[kind_].fields.at(field)->numbers.at(row);
    const std::vector<double>& ids = *frame_.kinds[target].ids;
    const auto found = std::ranges::lower_bound(ids, id);
    return found != ids.end() && *found == id ? position(target, found - ids.begin()) : "";
  }

  // Against the clock, as the standard asks. Neighbours get the very same corners.
  [[nodiscard]] std::string square(size_t row) const {
    const size_t x = row % info_.squares[0];
    const size_t y = row / info_.squares[0];
    const auto corner = [&](size_t column, size_t line) {
      return coordinates(
          std::array{space_.origin[0] + double(column) * info_.side, space_.origin[1] + double(line) * info_.side});
    };
    return fmt::format("[[{0},{1},{2},{3},{0}]]", corner(x, y), corner(x + 1, y), corner(x + 1, y + 1),
                       corner(x, y + 1));
  }

  [[nodiscard]] std::string geometry(size_t row) const {
    const auto shape = [](std::string_view type, const std::string& coordinates) {
      return fmt::format(R"({{"type":"{}","coordinates":{}}})", type, coordinates);
    };
    if (info_.position >= 0) return shape("Point", position(kind_, row));
    if (info_.role == Role::cells && space_.dimensions == 2) return shape("Polygon", square(row));
    if (info_.role == Role::cells) return shape("Point", coordinates(cell_centre(schema_, info_, row)));

    const std::string from = position_of_end(ends_[0], row);
    const std::string to = position_of_end(ends_[1], row);
    return from.empty() || to.empty() ? "null" : shape("LineString", fmt::format("[{},{}]", from, to));
  }

  const Frame& frame_;
  const Schema& schema_;
  const int kind_;
  const KindInfo& info_;
  const std::vector<int> ends_;
  const SpaceInfo& space_;
  std::vector<std::vector<std::string>> keys_;  // For each number of each field, all that goes before its value.
};

}  // namespace

void check_has_shape(const Schema& schema, int kind) {
  const KindInfo& info = schema.kinds.at(kind);
  if (info.space >= 0 || !ends_of(schema, info).empty()) return;
  throw Fault(
      fmt::format("--dump: '{}' has no position, and is no link between two agents that have, so it cannot be "
                  "written as GeoJSON\nWrite it to a .csv file.",
                  info.name));
}

void request_ends(FrameRequest& request, const Schema& schema, int kind) {
  constexpr int kIds = -1;
  for (const int end : ends_of(schema, schema.kinds.at(kind))) {
    const int target = schema.kinds[kind].fields[end].target;
    request.fields.push_back({target, kIds});
    request.fields.push_back({target, schema.kinds[target].position});
  }
}

void write_geojson(const Frame& frame, int kind, const std::function<void(std::string_view)>& write) {
  constexpr size_t kBytesTogether = size_t{1} << 16;
  const FeatureWriter writer(frame, kind);
  std::string text = fmt::format(R"({{"type":"FeatureCollection","name":{},{}"features":[)",
                                 json_string(frame.schema->kinds[kind].name), crs_member(writer.space().crs));
  for (size_t row = 0; row < frame.kinds[kind].count; ++row) {
    text += row == 0 ? "\n" : ",\n";
    writer.add(row, text);
    if (text.size() < kBytesTogether) continue;
    write(text);
    text.clear();
  }
  write(text + "\n]}\n");
}

}  // namespace skein::protocol
