#include "record/kind_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "record/column_codec.h"
#include "record/format.h"

namespace skein::record {
namespace {

using protocol::Element;
using protocol::FieldInfo;
using protocol::FieldValues;

// Readers of frames use these numbers as indexes and ids without looking.
void check_range(std::span<const double> numbers, double end) {
  const auto is_index = [&](double each) { return each >= 0 && each < end && each == std::floor(each); };
  if (!std::ranges::all_of(numbers, is_index)) throw std::invalid_argument("a value is out of range");
}

constexpr double kIdsEnd = 0x1p53;  // Up to here, a double holds every whole number.

void check_values(const FieldInfo& field, const FieldValues& values) {
  if (field.element == Element::string) check_range(values.numbers, static_cast<double>(values.strings.size()));
  if (field.element == Element::enumeration) check_range(values.numbers, static_cast<double>(field.names.size()));
  if (field.element == Element::ref) check_range(values.numbers, kIdsEnd);
}

// A column is stored only when it changes, so the latest up to this tick is the one.
FieldValues read_column(const Database& database, std::string_view kind, std::string_view field, int64_t tick,
                        size_t count) {
  const Statement row = one_row(
      database, "a column",
      "SELECT numbers, strings FROM columns WHERE kind = ? AND field = ? AND tick <= ? ORDER BY tick DESC LIMIT 1",
      kind, field, tick);
  FieldValues values{.numbers = unpack_numbers(row.bytes(0), count)};
  if (!row.is_null(1)) values.strings = unpack_strings(row.bytes(1));
  return values;
}

}  // namespace

protocol::KindFrame read_kind(const Database& database, const protocol::KindInfo& info, int64_t tick) try {
  const Statement row =
      one_row(database, "a count", "SELECT count, next_id FROM counts WHERE tick = ? AND kind = ?", tick, info.name);
  if (row.integer(0) < 0 || row.integer(0) > UINT32_MAX) throw std::invalid_argument("the count is impossible");
  protocol::KindFrame kind;
  kind.count = static_cast<size_t>(row.integer(0));
  kind.next_id = row.integer(1);

  kind.ids = std::make_shared<const std::vector<double>>(
      read_column(database, info.name, kIdsField, tick, kind.count).numbers);
  check_range(*kind.ids, static_cast<double>(kind.next_id));
  const bool ids_rise = std::ranges::adjacent_find(*kind.ids, std::greater_equal()) == kind.ids->end();
  if (!ids_rise) throw std::invalid_argument("the ids do not rise");

  for (const FieldInfo& field : info.fields) {
    FieldValues values =
        read_column(database, info.name, field.name, tick, kind.count * static_cast<size_t>(field.width()));
    check_values(field, values);
    kind.fields.push_back(std::make_shared<const FieldValues>(std::move(values)));
  }
  return kind;
} catch (const std::invalid_argument& error) {
  throw database.damaged(fmt::format("in '{}' at tick {}, {}", info.name, tick, error.what()));
}

}  // namespace skein::record
