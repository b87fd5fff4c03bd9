#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/fault.h"

namespace skein::protocol {

using ParamValue = std::variant<double, bool, std::string>;

/// As `--set` takes it.
[[nodiscard]] inline std::string as_typed(const ParamValue& value) {
  if (const auto* number = std::get_if<double>(&value)) return number_text(*number);
  if (const auto* truth = std::get_if<bool>(&value)) return *truth ? "true" : "false";
  return std::get<std::string>(value);
}

struct ParamInfo {
  std::string name;
  ParamValue initial;  ///< After `--set`.
  std::optional<double> min, max, step;
  std::vector<ParamValue> choices;
  std::string doc;
  std::optional<Place> read_while_loading;  ///< If so, it cannot change during a run.
};

struct SpaceInfo {
  int dimensions = 2;
  std::array<double, 3> size{1, 1, 1};
  std::array<bool, 3> wraps{};
  std::array<double, 3> origin{};  ///< The least position. Positions are held as the model sees them, not from here.
  bool north_up = false;           ///< Whether it is a real place, whose y is drawn upwards.
  std::string crs;                 ///< The projection of a real place, such as "EPSG:32632", or empty if unknown.
};

/// What one number of a field means.
enum class Element : uint8_t { f64, f32, i32, u8, q16, boolean, string, enumeration, ref };

struct FieldInfo {
  std::string name;
  Element element = Element::f64;
  int components = 1;              ///< 2 or 3 for a vector.
  int length = 0;                  ///< Above 0 for an array: how many items it has in all.
  std::vector<std::string> names;  ///< Of an enumeration.
  int target = -1;                 ///< The kind that a ref points to.
  std::string meaning;
  std::vector<int> shape;  ///< Only of an array of arrays: their lengths, the outermost first.

  /// How many numbers one agent has in this field.
  [[nodiscard]] int width() const { return components * (length > 0 ? length : 1); }
};

enum class Role : uint8_t { agents, cells, globals, log };

struct KindInfo {
  std::string name;
  Role role = Role::agents;
  std::vector<FieldInfo> fields;  ///< The position first, the rest by name, then those that modules create.
  int space = -1;
  int position = -1;                    ///< The field that is the position. Cells have none: see `squares`.
  std::array<int, 3> squares{1, 1, 1};  ///< Of cells, along each axis. Ids run along x first.
  double side = 1;                      ///< Of a cell.
};

/// All that a model declared. It does not change once the model has loaded.
struct Schema {
  std::vector<ParamInfo> params;  ///< By name.
  std::vector<SpaceInfo> spaces;
  std::vector<KindInfo> kinds;  ///< As declared, with logs and the globals (a kind named "globals", of one agent).
  std::vector<std::string> metrics;
  std::vector<std::string> modules;
  std::string view = "{}";  ///< What `sk.view` was given, as JSON.
};

}  // namespace skein::protocol
