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

// A string's number is only an index into its own frame's strings, so it says nothing; for other types, equal bits save
// making the text.
bool is_same(const Side& first, size_t here, const Side& second, size_t there) {
  const bool same_bits = first.field.element != Element::string && first.bits(here) == second.bits(there);
  return same_bits || first.text(here) == second.text(there);
}

// The first of so many numbers to mean something else now.
std::optional<size_t> first_changed(const Side& was, const Side& now, size_t numbers) {
  for (size_t at = 0; at < numbers; ++at) {
    if (!is_same(was, at, now, at)) return at;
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

// Adds the names that only one of two lists has.
template <class Info>
void add_unmatched(const std::string& prefix, const std::vector<Info>& first, const std::vector<Info>& second,
                   std::vector<FieldDifference>& found) {
  for (const Info& info : first) {
    if (!index_of(second, info.name)) found.push_back({prefix + info.name, "declared", "not declared"});
  }
  for (const Info& info : second) {
    if (!index_of(first, info.name)) found.push_back({prefix + info.name, "not declared", "declared"});
  }
}

// One kind in each of two frames, with its agents paired by id.
class KindComparison {
 public:
  KindComparison(const protocol::KindInfo& info, const protocol::KindFrame& first, const protocol::KindFrame& second)
      : info_(info), first_(first), second_(second) {
    const std::vector<double>& others = *second.ids;
    auto other = others.begin();
    for (size_t row = 0; row < first.count; ++row) {
      const double id = (*first.ids)[row];
      other = std::find_if(other, others.end(), [&](double each) { return each >= id; });
      if (other != others.end() && *other == id) rows_.emplace_back(row, other - others.begin());
    }
  }

  void add_members(std::vector<FieldDifference>& found) const {
    const auto [first, second] = std::ranges::mismatch(*first_.ids, *second_.ids);
    const bool first_has_more = first != first_.ids->end();
    const bool second_has_more = second != second_.ids->end();
    if (first_has_more && (!second_has_more || *first < *second)) {
      found.push_back({key_of(*first), "alive", "not alive"});
    } else if (second_has_more) {
      found.push_back({key_of(*second), "not alive", "alive"});
    } else if (first_.next_id != second_.next_id) {
      found.push_back({info_.name + ": the next id", std::to_string(first_.next_id), std::to_string(second_.next_id)});
    }
  }

  [[nodiscard]] std::optional<FieldDifference> in_field(const Side& first, const Side& second) const {
    if (first.field.width() != second.field.width()) {
      return FieldDifference{info_.name + "/" + first.field.name, fmt::format("{} numbers", first.field.width()),
                             fmt::format("{} numbers", second.field.width())};
    }
    const auto width = static_cast<size_t>(first.field.width());
    for (const auto& [first_row, second_row] : rows_) {
      for (size_t part = 0; part < width; ++part) {
        const size_t here = (first_row * width) + part;
        const size_t there = (second_row * width) + part;
        if (is_same(first, here, second, there)) continue;
        std::string name = number_names(first.field)[part];
        std::ranges::replace(name, '.', '/');
        return FieldDifference{key_of((*first_.ids)[first_row]) + "/" + name, first.text(here), second.text(there)};
      }
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] std::string key_of(double id) const {
    return info_.role == protocol::Role::globals ? info_.name : info_.name + "/" + number_text(id);
  }

  const protocol::KindInfo& info_;
  const protocol::KindFrame& first_;
  const protocol::KindFrame& second_;
  std::vector<std::pair<size_t, size_t>> rows_;  // In each, of the agents that both have.
};

}  // namespace

std::vector<FieldDifference> field_differences(const Frame& first, const Frame& second) {
  std::vector<FieldDifference> found;
  add_unmatched("", first.schema->kinds, second.schema->kinds, found);
  for (size_t kind = 0; kind < first.kinds.size(); ++kind) {
    const protocol::KindInfo& info = first.schema->kinds[kind];
    const std::optional<size_t> other_kind = index_of(second.schema->kinds, info.name);
    if (!other_kind) continue;
    const std::vector<FieldInfo>& other_fields = second.schema->kinds[*other_kind].fields;
    add_unmatched(info.name + "/", info.fields, other_fields, found);

    const KindComparison comparison(info, first.kinds[kind], second.kinds[*other_kind]);
    comparison.add_members(found);
    for (size_t field = 0; field < info.fields.size(); ++field) {
      const std::optional<size_t> other = index_of(other_fields, info.fields[field].name);
      if (!other) continue;
      const Side here{info.fields[field], *first.kinds[kind].fields[field]};
      const Side there{other_fields[*other], *second.kinds[*other_kind].fields[*other]};
      if (auto difference = comparison.in_field(here, there)) found.push_back(std::move(*difference));
    }
  }
  return found;
}

std::vector<FieldDifference> param_differences(const Frame& first, const Frame& second) {
  std::vector<FieldDifference> found;
  add_unmatched("params/", first.schema->params, second.schema->params, found);
  for (size_t param = 0; param < first.params.size(); ++param) {
    const std::string& name = first.schema->params[param].name;
    const std::optional<size_t> other = index_of(second.schema->params, name);
    if (!other) continue;
    const FieldDifference values{"params/" + name, protocol::as_typed(first.params[param]),
                                 protocol::as_typed(second.params[*other])};
    if (values.first != values.second) found.push_back(values);
  }
  return found;
}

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
    const std::string was = protocol::as_typed(recorded.params[param]);
    const std::string is = index ? protocol::as_typed(now.params[*index]) : "gone";
    if (was != is) return fmt::format("param '{}' was {} and is now {}", name, was, is);
  }
  return "";
}

}  // namespace skein::record
