#include "record/schema_json.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <span>
#include <stdexcept>

namespace skein::record {
namespace {

using nlohmann::json;
using namespace protocol;

// Names, so that the order of the enumerations is no part of the format.
template <class Enum>
using Name = std::pair<Enum, const char*>;
constexpr auto kElements = std::to_array<Name<Element>>({{Element::f64, "f64"},
                                                         {Element::f32, "f32"},
                                                         {Element::i32, "i32"},
                                                         {Element::u8, "u8"},
                                                         {Element::q16, "q16"},
                                                         {Element::boolean, "bool"},
                                                         {Element::string, "string"},
                                                         {Element::enumeration, "enum"},
                                                         {Element::ref, "ref"}});
constexpr auto kRoles = std::to_array<Name<Role>>(
    {{Role::agents, "agents"}, {Role::cells, "cells"}, {Role::globals, "globals"}, {Role::log, "log"}});

void require(bool holds, const char* what) {
  if (!holds) throw std::invalid_argument(what);
}

template <class Enum, size_t N>
const char* name_of(const std::array<Name<Enum>, N>& names, Enum value) {
  return std::ranges::find(names, value, &Name<Enum>::first)->second;
}

template <class Enum, size_t N>
Enum named(const std::array<Name<Enum>, N>& names, const std::string& name) {
  const auto found = std::ranges::find(names, name, &Name<Enum>::second);
  require(found != names.end(), "a type has an unknown name");
  return found->first;
}

// JSON has no infinity, and a plain string would be taken for a string.
json number_json(double value) { return std::isfinite(value) ? json(value) : json{{"number", number_text(value)}}; }

double number_from(const json& value) {
  return value.is_object() ? std::strtod(value.at("number").get<std::string>().c_str(), nullptr) : value.get<double>();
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
  if (const auto& place = param.read_while_loading)
    out["read_while_loading"] = {{"file", place->file}, {"line", place->line}};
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
  return {{"dimensions", space.dimensions}, {"size", space.size}, {"wraps", space.wraps}};
}

SpaceInfo space_from(const json& in) {
  SpaceInfo space;
  in.at("dimensions").get_to(space.dimensions);
  in.at("size").get_to(space.size);
  in.at("wraps").get_to(space.wraps);
  require(space.dimensions == 2 || space.dimensions == 3, "a space is neither flat nor solid");
  return space;
}

json field_json(const FieldInfo& field) {
  return {{"name", field.name},
          {"type", name_of(kElements, field.element)},
          {"components", field.components},
          {"length", field.length},
          {"names", field.names},
          {"target", field.target},
          {"meaning", field.meaning}};
}

FieldInfo field_from(const json& in) {
  constexpr int kLongestArray = 1 << 20;
  FieldInfo field;
  in.at("name").get_to(field.name);
  field.element = named(kElements, in.at("type"));
  in.at("components").get_to(field.components);
  in.at("length").get_to(field.length);
  in.at("names").get_to(field.names);
  in.at("target").get_to(field.target);
  in.at("meaning").get_to(field.meaning);
  require(field.components >= 1 && field.components <= 3 && field.length >= 0 && field.length <= kLongestArray,
          "a field has an impossible width");
  return field;
}

json kind_json(const KindInfo& kind) {
  return {{"name", kind.name},   {"role", name_of(kRoles, kind.role)}, {"fields", list_json(kind.fields, field_json)},
          {"space", kind.space}, {"position", kind.position},          {"squares", kind.squares},
          {"side", kind.side}};
}

KindInfo kind_from(const json& in) {
  KindInfo kind;
  in.at("name").get_to(kind.name);
  kind.role = named(kRoles, in.at("role"));
  kind.fields = list_from(in.at("fields"), field_from);
  in.at("space").get_to(kind.space);
  in.at("position").get_to(kind.position);
  in.at("squares").get_to(kind.squares);
  in.at("side").get_to(kind.side);
  return kind;
}

void check_references(const Schema& schema) {
  const auto within = [](int index, const auto& list, bool needed) {
    return index >= (needed ? 0 : -1) && index < std::ssize(list);
  };
  for (const KindInfo& kind : schema.kinds) {
    require(within(kind.position, kind.fields, false) &&
                within(kind.space, schema.spaces, kind.position >= 0 || kind.role == Role::cells) &&
                std::ranges::min(kind.squares) >= 1,
            "a kind has no proper space");
    for (const FieldInfo& field : kind.fields) {
      require(within(field.target, schema.kinds, field.element == Element::ref), "a ref points to no kind");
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
