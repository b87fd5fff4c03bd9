#include "record/difference.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "protocol/field_parts.h"

namespace skein::record {
namespace {

using protocol::Element;
using protocol::FieldInfo;
using protocol::Frame;

template <class Info>
std::optional<size_t> index_of(const std::vector<Info>& infos, const std::string& name) {
  const auto found = std::ranges::find(infos, name, &Info::name);
  return found == infos.end() ? std::nullopt : std::optional<size_t>(found - infos.begin());
}

std::string value_text(const FieldInfo& field, const protocol::FieldValues& values, size_t at) {
  const double number = values.numbers[at];
  switch (field.element) {
    case Element::boolean: return number != 0 ? "true" : "false";
    case Element::string: return fmt::format("\"{}\"", values.strings[static_cast<size_t>(number)]);
    case Element::enumeration: return fmt::format("\"{}\"", field.names[static_cast<size_t>(number)]);
    case Element::ref: return number == 0 ? "nil" : "agent " + number_text(number);
    default: return number_text(number);
  }
}

std::string id_difference(const std::vector<double>& was, const std::vector<double>& now) {
  const auto [old_id, new_id] = std::ranges::mismatch(was, now);
  if (old_id == was.end() && new_id == now.end()) return "";
  const bool gone = new_id == now.end() || (old_id != was.end() && *old_id < *new_id);
  return gone ? fmt::format("agent {} was alive and now is not", *old_id)
              : fmt::format("agent {} is alive now and was not", *new_id);
}

// One field, as one of the two frames has it.
struct Side {
  const FieldInfo& field;
  const protocol::FieldValues& values;

  [[nodiscard]] std::string text(size_t at) const { return value_text(field, values, at); }
  [[nodiscard]] uint64_t bits(size_t at) const { return std::bit_cast<uint64_t>(values.numbers[at]); }
};

// The first of so many numbers to mean something else now. A string's number is only an index into its own frame's
// strings, so it says nothing; for other types, equal bits save making the text.
std::optional<size_t> first_changed(const Side& was, const Side& now, size_t numbers) {
  for (size_t at = 0; at < numbers; ++at) {
    if (was.field.element != Element::string && was.bits(at) == now.bits(at)) continue;
    if (was.text(at) != now.text(at)) return at;
  }
  return std::nullopt;
}

// The lowest id that differs, and its first field that does. Each find cuts short the search of the later fields.
std::string kind_difference(const protocol::KindInfo& old_info, const protocol::KindFrame& was,
                            const protocol::KindInfo& info, const protocol::KindFrame& now) {
  std::string found = id_difference(*was.ids, *now.ids);
  size_t rows_to_search = found.empty() ? was.count : 0;
  for (size_t old_index = 0; old_index < old_info.fields.size(); ++old_index) {
    const FieldInfo& field = old_info.fields[old_index];
    const std::optional<size_t> index = index_of(info.fields, field.name);
    if (!index || info.fields[*index].width() != field.width()) {
      return fmt::format("field '{}' is declared differently", field.name);
    }

    const Side before{field, *was.fields[old_index]};
    const Side after{info.fields[*index], *now.fields[*index]};
    const auto width = static_cast<size_t>(field.width());
    const std::optional<size_t> at = first_changed(before, after, rows_to_search * width);
    if (!at) continue;
    const size_t row = *at / width;
    found = fmt::format("agent {}, field '{}' was {} and is now {}", (*was.ids)[row], number_names(field)[*at % width],
                        before.text(*at), after.text(*at));
    rows_to_search = row;
  }
  return found;
}

std::string param_text(const protocol::ParamValue& value) {
  return std::visit([](const auto& each) { return fmt::format("{}", each); }, value);
}

}  // namespace

std::string first_difference(const Frame& recorded, const Frame& now) {
  for (size_t kind = 0; kind < recorded.kinds.size(); ++kind) {
    const protocol::KindInfo& info = recorded.schema->kinds[kind];
    const std::optional<size_t> index = index_of(now.schema->kinds, info.name);
    if (!index || now.schema->kinds[*index].role != info.role) {
      return fmt::format("kind '{}' is declared differently", info.name);
    }
    const std::string found = kind_difference(info, recorded.kinds[kind], now.schema->kinds[*index], now.kinds[*index]);
    if (!found.empty()) return fmt::format("kind '{}', {}", info.name, found);
  }
  for (size_t param = 0; param < recorded.params.size(); ++param) {
    const std::string& name = recorded.schema->params[param].name;
    const std::optional<size_t> index = index_of(now.schema->params, name);
    const std::string was = param_text(recorded.params[param]);
    const std::string is = index ? param_text(now.params[*index]) : "gone";
    if (was != is) return fmt::format("param '{}' was {} and is now {}", name, was, is);
  }
  return "";
}

}  // namespace skein::record
