#include "record/schema_json.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "protocol/type_name.h"

namespace skein::record {
namespace {

using nlohmann::json;
using namespace protocol;

// Names, so that the order of the enumerations is no part of the format.
using NamedRole = std::pair<Role, const char*>;
constexpr auto kRoles = std::to_array<NamedRole>(
    {{Role::agents, "agents"}, {Role::cells, "cells"}, {Role::globals, "globals"}, {Role::log, "log"}});

void require(bool holds, const char* what) {
  if (!holds) throw std::invalid_argument(what);
}

const char* role_name(Role role) { return std::ranges::find(kRoles, role, &NamedRole::first)->second; }

Role role_from(const std::string& name) {
  const auto* const found = std::ranges::find(kRoles, name, &NamedRole::second);
  require(found != kRoles.end(), "a type has an unknown name");
  return found->first;
}

Element element_from(const std::string& name) {
  const std::optional<Element> element = type_named(name);
  require(element.has_value(), "a type has an unknown name");
  return *element;
}

// JSON has no infinity, and a plain string would be taken for a string.
json number_json(double value) { return std::isfinite(value) ? json(value) : json{{"number", number_text(value)}}; }

double number_from(const json& value) {
  if (!value.is_object()) return value.get<double>();
  const auto text = value.at("number").get<std::string>();
  return std::strtod(text.c_str(), nullptr);
}

json value_json(const ParamValue& value) {
  if (const auto* number = std::get_if<double>(&value)) return number_json(*number);
  return std::visit([](const auto& other) { return json(other); }, value);
}

ParamValue value_from(const json& value) {
  if (value.is_boolean()) return value.get<bool>();
  if (value.is_string()) return value.get<std::string>();
  return number_from(value);
}

template <class Item, class Convert>
json list_json(const std::vector<Item>& items, Convert convert) {
  json list = json::array();
  for (const Item& item : items) list.push_back(convert(item));
  return list;
}

template <class Item>
std::vector<Item> list_from(const json& list, Item (*convert)(const json&)) {
  std::vector<Item> items;
  for (const json& item : list) items.push_back(convert(item));
  return items;
}

json param_json(const ParamInfo& param) {
  json out{{"name", param.name},
           {"initial", value_json(param.initial)},
           {"doc", param.doc},
           {"choices", list_json(param.choices, value_json)}};
  if (param.min) out["min"] = number_json(*param.min);
  if (param.max) out["max"] = number_json(*param.max);
  if (param.step) out["step"] = number_json(*param.step);
  if (const auto& place = param.read_while_loading) {
    out["read_while_loading"] = {{"file", place->file}, {"line", place->line}};
  }
  return out;
}

ParamInfo param_from(const json& in) {
  ParamInfo param;
  in.at("name").get_to(param.name);
  in.at("doc").get_to(param.doc);
  param.initial = value_from(in.at("initial"));
  param.choices = list_from(in.at("choices"), value_from);
  if (in.contains("min")) param.min = number_from(in["min"]);
  if (in.contains("max")) param.max = number_from(in["max"]);
  if (in.contains("step")) param.step = number_from(in["step"]);
  if (const auto place = in.find("read_while_loading"); place != in.end()) {
    param.read_while_loading = Place{place->at("file"), place->at("line")};
  }
  return param;
}

json space_json(const SpaceInfo& space) {
  json out = {{"dimensions", space.dimensions}, {"size", space.size}, {"wraps", space.wraps}};
  if (space.north_up) out["origin"] = space.origin;
  if (!space.crs.empty()) out["crs"] = space.crs;
  return out;
}

SpaceInfo space_from(const json& in) {
  SpaceInfo space;
  in.at("dimensions").get_to(space.dimensions);
  in.at("size").get_to(space.size);
  in.at("wraps").get_to(space.wraps);
  space.north_up = in.contains("origin");
  space.origin = in.value("origin", space.origin);
  space.crs = in.value("crs", "");
  require(space.dimensions == 2 || space.dimensions == 3, "a space is neither flat nor solid");
  return space;
}

json field_json(const FieldInfo& field) {
  return {{"name", field.name},
          {"type", type_name(field.element)},
          {"components", field.components},
          {"length", field.length},
          {"shape", field.shape},
          {"names", field.names},
          {"target", field.target},
          {"meaning", field.meaning}};
}

bool shape_fits(const FieldInfo& field) {
  constexpr size_t kDeepestArray = 8;
  double items = 1;
  for (const int side : field.shape) items *= std::max(side, 0);
  return field.shape.empty() || (field.shape.size() <= kDeepestArray && items > 0 && items == field.length);
}

FieldInfo field_from(const json& in) {
  constexpr int kLongestArray = 1 << 20;
  FieldInfo field;
  in.at("name").get_to(field.name);
  field.element = element_from(in.at("type"));
  in.at("components").get_to(field.components);
  in.at("length").get_to(field.length);
  in.at("names").get_to(field.names);
  in.at("target").get_to(field.target);
  in.at("meaning").get_to(field.meaning);
  if (in.contains("shape")) in.at("shape").get_to(field.shape);
  const bool fair_components = field.components >= 1 && field.components <= 3;
  const bool fair_length = field.length >= 0 && field.length <= kLongestArray;
  require(fair_components && fair_length && shape_fits(field), "a field has an impossible width");
  return field;
}

json kind_json(const KindInfo& kind) {
  return {{"name", kind.name},   {"role", role_name(kind.role)}, {"fields", list_json(kind.fields, field_json)},
          {"space", kind.space}, {"position", kind.position},    {"squares", kind.squares},
          {"side", kind.side}};
}

KindInfo kind_from(const json& in) {
  KindInfo kind;
  in.at("name").get_to(kind.name);
  kind.role = role_from(in.at("role"));
  kind.fields = list_from(in.at("fields"), field_from);
  in.at("space").get_to(kind.space);
  in.at("position").get_to(kind.position);
  in.at("squares").get_to(kind.squares);
  in.at("side").get_to(kind.side);
  return kind;
}

// Whether an index points into a list, or is -1 for none where none is `needed`.
template <class Item>
bool points_into(const std::vector<Item>& list, int index, bool needed) {
  if (index == -1) return !needed;
  return index >= 0 && index < std::ssize(list);
}

void check_references(const Schema& schema) {
  for (const KindInfo& kind : schema.kinds) {
    const bool needs_space = kind.position >= 0 || kind.role == Role::cells;
    const bool fair_position = points_into(kind.fields, kind.position, false);
    const bool fair_space = points_into(schema.spaces, kind.space, needs_space);
    const bool fair_squares = std::ranges::min(kind.squares) >= 1;
    require(fair_position && fair_space && fair_squares, "a kind has no proper space");
    for (const FieldInfo& field : kind.fields) {
      require(points_into(schema.kinds, field.target, field.element == Element::ref), "a ref points to no kind");
    }
  }
}

}  // namespace

std::string schema_to_json(const Schema& schema) {
  const json out{{"params", list_json(schema.params, param_json)},
                 {"spaces", list_json(schema.spaces, space_json)},
                 {"kinds", list_json(schema.kinds, kind_json)},
                 {"metrics", schema.metrics},
                 {"modules", schema.modules},
                 {"view", schema.view}};
  return out.dump(-1, ' ', false, json::error_handler_t::replace);
}

Schema schema_from_json(std::string_view text) try {
  const json in = json::parse(text);
  Schema schema;
  schema.params = list_from(in.at("params"), param_from);
  schema.spaces = list_from(in.at("spaces"), space_from);
  schema.kinds = list_from(in.at("kinds"), kind_from);
  in.at("metrics").get_to(schema.metrics);
  in.at("modules").get_to(schema.modules);
  in.at("view").get_to(schema.view);
  require(json::accept(schema.view), "the view is not JSON");
  check_references(schema);
  return schema;
} catch (const json::exception& error) {
  throw std::invalid_argument(error.what());
}

}  // namespace skein::record
