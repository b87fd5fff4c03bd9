#include "serve/frame_keys.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <span>
#include <vector>

#include "protocol/cell_centre.h"
#include "protocol/field_parts.h"
#include "serve/messages.h"

namespace skein::serve {
namespace {

using protocol::Element;
using Entries = std::vector<std::pair<std::string, std::string>>;  // Names, and their values as JSON.

std::string number_json(double number) { return std::isfinite(number) ? number_text(number) : "null"; }

std::string list_json(const std::vector<std::string>& items) { return fmt::format("[{}]", fmt::join(items, ",")); }

// One list for each level of an array; with no sides, its only item.
std::string nested_json(std::span<const std::string> items, std::span<const int> sides) {
  if (sides.empty()) return items.front();
  if (sides.size() == 1) return list_json({items.begin(), items.end()});
  const size_t size = items.size() / sides.front();
  std::vector<std::string> parts;
  for (size_t first = 0; first < items.size(); first += size) {
    parts.push_back(nested_json(items.subspan(first, size), sides.subspan(1)));
  }
  return list_json(parts);
}

std::string vector_json(std::span<const double> parts) {
  std::vector<std::string> items;
  for (const double part : parts) items.push_back(number_json(part));
  return list_json(items);
}

std::string enumeration_json(const protocol::FieldInfo& field, double index) {
  const std::string& name = field.names.at(static_cast<size_t>(index));
  // A mind's `doing` is stored as an enumeration, whose empty name stands for no order.
  const bool is_idle = field.name == "doing" && name.empty();
  return is_idle ? "null" : quoted_json(name);
}

std::string ref_json(const protocol::KindInfo& target, double id) {
  if (id == 0) return "null";
  const std::string key = fmt::format("{}/{:.0f}", target.name, id);
  return fmt::format(R"({{"agent":{}}})", quoted_json(key));
}

std::string param_value_json(const protocol::ParamValue& value) {
  if (const auto* const number = std::get_if<double>(&value)) return number_json(*number);
  if (const auto* const text = std::get_if<std::string>(&value)) return quoted_json(*text);
  return std::get<bool>(value) ? "true" : "false";
}

std::string item_json(const protocol::Schema& schema, const protocol::FieldInfo& field,
                      const protocol::FieldValues& values, size_t at) {
  if (field.components > 1) return vector_json(std::span(values.numbers).subspan(at, field.components));
  const double number = values.numbers[at];
  switch (field.element) {
    case Element::boolean: return number != 0 ? "true" : "false";
    case Element::string: return quoted_json(values.strings.at(static_cast<size_t>(number)));
    case Element::enumeration: return enumeration_json(field, number);
    case Element::ref: return ref_json(schema.kinds.at(field.target), number);
    default: return number_json(number);
  }
}

Entries fields_of(const protocol::Frame& frame, size_t kind, size_t row) {
  const protocol::Schema& schema = *frame.schema;
  const protocol::KindInfo& info = schema.kinds[kind];
  Entries entries;
  if (info.role == protocol::Role::cells) {
    const auto centre = protocol::cell_centre(schema, info, row);
    entries.emplace_back("pos", vector_json(std::span(centre).first(schema.spaces[info.space].dimensions)));
  }
  for (size_t index = 0; index < info.fields.size(); ++index) {
    const protocol::FieldInfo& field = info.fields[index];
    if (protocol::is_list_length(field)) continue;
    const size_t used = protocol::numbers_in_use(frame, kind, index, row);
    std::vector<std::string> items;
    for (size_t at = 0; at < used; at += field.components) {
      items.push_back(item_json(schema, field, *frame.kinds[kind].fields[index], (row * field.width()) + at));
    }
    entries.emplace_back(field.name, nested_json(items, protocol::sides_of(field)));
  }
  return entries;
}

Entries params_of(const protocol::Frame& frame) {
  Entries entries;
  for (size_t index = 0; index < frame.params.size(); ++index) {
    entries.emplace_back(frame.schema->params[index].name, param_value_json(frame.params[index]));
  }
  return entries;
}

Entries metrics_of(const protocol::Frame& frame) {
  Entries entries;
  for (size_t index = 0; index < frame.metrics.size(); ++index) {
    entries.emplace_back(frame.schema->metrics[index], number_json(frame.metrics[index].value_or(NAN)));
  }
  return entries;
}

// Takes the first part off a key.
std::string_view next_part(std::string_view& key) {
  const std::string_view part = key.substr(0, key.find('/'));
  key.remove_prefix(std::min(key.size(), part.size() + 1));
  return part;
}

// The entries of the group or agent with which `key` begins. That part is taken off the key.
Entries entries_of(const protocol::Frame& frame, std::string_view& key) {
  const std::string_view name = next_part(key);
  if (name == "params") return params_of(frame);
  if (name == "metrics") return metrics_of(frame);
  const auto& kinds = frame.schema->kinds;
  const auto info = std::ranges::find(kinds, name, &protocol::KindInfo::name);
  if (info == kinds.end() || info->role == protocol::Role::log) throw Fault(fmt::format("there is no kind '{}'", name));
  const size_t kind = info - kinds.begin();
  if (info->role == protocol::Role::globals) return fields_of(frame, kind, 0);

  const std::string_view digits = next_part(key);
  uint64_t id = 0;
  const bool whole = std::from_chars(digits.begin(), digits.end(), id).ptr == digits.end();
  const std::vector<double>& ids = *frame.kinds[kind].ids;
  const auto found = std::ranges::lower_bound(ids, static_cast<double>(id));
  if (!whole || found == ids.end() || *found != static_cast<double>(id)) {
    throw Fault(fmt::format("there is no {}/{} at tick {}", name, digits, frame.tick));
  }
  Entries entries = fields_of(frame, kind, found - ids.begin());
  entries.emplace_back("id", std::to_string(id));
  return entries;
}

std::string advice(std::string_view key, const std::vector<std::string>& names) {
  if (names.empty()) return "there are none";
  const std::string guess = nearest_name(key, names);
  if (!guess.empty()) return fmt::format("did you mean '{}'?", guess);
  return fmt::format("the keys are {}", fmt::join(names, ", "));
}

}  // namespace

std::string value_at(const protocol::Frame& frame, std::string_view key) {
  const Entries entries = entries_of(frame, key);
  std::vector<std::string> names;
  std::vector<std::string> members;
  for (const auto& [name, json] : entries) {
    if (name == key) return json;
    names.push_back(name);
    members.push_back(quoted_json(name) + ":" + json);
  }
  if (key.empty()) return fmt::format("{{{}}}", fmt::join(members, ","));
  throw Fault(fmt::format("there is no key '{}' here; {}", key, advice(key, names)));
}

}  // namespace skein::serve
