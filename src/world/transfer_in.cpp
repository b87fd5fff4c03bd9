#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <ranges>

#include "platform/assert.h"
#include "protocol/field_parts.h"
#include "world/fitting.h"
#include "world/transfer.h"
#include "world/transfer_blocks.h"

namespace skein::world {
namespace {

using protocol::Element;

constexpr int32_t kNoRow = -1;

std::string label_of(const Field& field) {
  return fmt::format("field '{}' of {}", field.info.name, field.kind.info.name);
}

// Ids rise by at least one from rank to rank. So an agent's rank is less than its id, and lower than that by no more
// than the number that have died. Where none has, there is nothing to search. Call `index_slots` first.
int32_t row_with_id(const Kind& kind, double id) {
  if (!(id >= 1 && id < kind.next_id)) return kNoRow;
  const double died = kind.next_id - 1 - kind.count();
  const auto end = int32_t(std::min<double>(id, kind.count()));
  const auto ranks = std::views::iota(int32_t(std::clamp<double>(id - 1 - died, 0, end)), end);
  const auto id_at = [&](int32_t rank) { return kind.id(kind.row_by_id(rank)); };
  const auto found = std::ranges::lower_bound(ranks, id, {}, id_at);
  return found != ranks.end() && id_at(*found) == id ? kind.row_by_id(*found) : kNoRow;
}

// The elements that fitting.h lacks, since no effect adds to them.

struct Ref {
  using Raw = int32_t;
  const Kind& target;

  [[nodiscard]] bool fits(double id) const { return id == 0 || row_with_id(target, id) != kNoRow; }
  [[nodiscard]] int32_t raw_of(double id) const { return id == 0 ? kNoSlot : target.slot_of(row_with_id(target, id)); }
};

// An index into labels, each of which has a raw number or is kUnknown.
template <class T>
struct Labelled {
  using Raw = T;
  static constexpr int32_t kUnknown = -1;
  std::span<const int32_t> raws;

  [[nodiscard]] bool fits(double index) const {
    const bool is_index = index >= 0 && index < double(raws.size()) && index == std::floor(index);
    return is_index && raws[size_t(index)] != kUnknown;
  }
  [[nodiscard]] T raw_of(double index) const { return T(raws[size_t(index)]); }
};

enum class Purpose : bool { checking, storing };

// Strings enter the world only once they are sure to be stored.
std::vector<int32_t> raws_of_labels(World& world, const Field& field, std::span<const std::string> labels,
                                    Purpose purpose) {
  const std::vector<std::string>& names = field.info.names;
  std::vector<int32_t> raws;
  for (const std::string& label : labels) {
    if (field.info.element == Element::string) {
      raws.push_back(purpose == Purpose::storing ? world.strings.intern(label) : 0);
      continue;
    }
    const auto found = std::ranges::find(names, label);
    raws.push_back(found == names.end() ? Labelled<int32_t>::kUnknown : int32_t(found - names.begin()));
  }
  return raws;
}

// The field after this one, if this holds its lengths.
Field* list_counted_by(const Field& field) {
  if (!protocol::is_list_length(field.info)) return nullptr;
  const auto at = std::ranges::find(field.kind.fields, field.resource, &Field::resource);
  return &*std::next(at);
}

Field* lengths_of(const Field& field) {
  if (field.info.length == 0) return nullptr;
  const auto at = std::ranges::find(field.kind.fields, field.resource, &Field::resource);
  const bool is_list = at != field.kind.fields.begin() && protocol::is_list_length(std::prev(at)->info);
  return is_list ? &*std::prev(at) : nullptr;
}

// Calls `visit` with the type of element that the given numbers are fitted by.
template <class Visit>
void with_element(World& world, const Field& field, int component, const ColumnValues& values, Purpose purpose,
                  const Visit& visit) {
  const bool in_bytes = field.columns[0].storage == Storage::u8;
  if (values.labels) {
    const std::vector<int32_t> raws = raws_of_labels(world, field, *values.labels, purpose);
    return in_bytes ? visit(Labelled<uint8_t>{raws}) : visit(Labelled<int32_t>{raws});
  }
  if (&field == field.kind.position())
    return visit(fitting::Coordinate(world.spaces[field.kind.info.space], component));

  const auto whole_from_0 = [&](double most) {
    return in_bytes ? visit(fitting::Whole<uint8_t>{.most = most})
                    : visit(fitting::Whole<int32_t>{.least = 0, .most = most});
  };
  switch (field.info.element) {
    case Element::f64: return visit(fitting::Double{});
    case Element::f32: return visit(fitting::Float{});
    case Element::q16: return visit(fitting::FixedPoint{});
    case Element::u8: return whole_from_0(UINT8_MAX);
    case Element::boolean: return whole_from_0(1);
    case Element::enumeration: return whole_from_0(double(field.info.names.size() - 1));
    case Element::ref: return visit(Ref{*world.kinds[field.info.target]});
    default: SKEIN_ASSERT(field.info.element == Element::i32);
  }
  const Field* const list = list_counted_by(field);
  return list != nullptr ? whole_from_0(list->info.length) : visit(fitting::Whole<int32_t>{});
}

std::string what_it_holds(const World& world, const Field& field) {
  if (&field == field.kind.position()) return "a position";
  if (const Field* list = list_counted_by(field)) return fmt::format("a length from 0 to {}", list->info.length);
  switch (field.info.element) {
    case Element::f32: return "an f32, up to about 3.4e38";
    case Element::i32: return "an i32: a whole number from -2147483648 to 2147483647";
    case Element::u8: return "a u8: a whole number from 0 to 255";
    case Element::q16: return "a q16: a number from -32768 up to 32768";
    case Element::boolean: return "true or false, as 1 or 0";
    case Element::enumeration:
      return fmt::format("one of \"{}\", counted from 0", fmt::join(field.info.names, "\", \""));
    case Element::ref: return fmt::format("the id of a living {}, or 0", world.kinds[field.info.target]->info.name);
    default: return "a string, as the index of a label";
  }
}

double number_at(const Numbers& numbers, size_t index) {
  return with_number_type(numbers.type, [&]<class T>(T) { return double(static_cast<const T*>(numbers.data)[index]); });
}

// Calls `visit(first, values)` for one component of all items, a block at a time.
template <class Visit>
void for_each_block(const Numbers& numbers, size_t component, size_t components, const Visit& visit) {
  const size_t items = numbers.count / components;
  if (numbers.type == NumberType::f64 && components == 1) {
    visit(size_t{0}, std::span(static_cast<const double*>(numbers.data), items));
    return;
  }
  blocks::Block block;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled as far as it is used
  for (size_t first = 0; first < items; first += blocks::kSize) {
    const size_t count = std::min(blocks::kSize, items - first);
    with_number_type(numbers.type, [&]<class T>(T) {
      blocks::widen(static_cast<const T*>(numbers.data) + first * components + component, components, count,
                    block.data());
    });
    visit(first, std::span<const double>(block.data(), count));
  }
}

template <class Type>
SKEIN_VECTORISED size_t count_fitting(const Type type, const double* values, size_t count) {
  size_t fitting = 0;
  for (size_t i = 0; i < count; ++i) fitting += type.fits(values[i]) ? 1 : 0;
  return fitting;
}

template <class Type>
SKEIN_VECTORISED void store_all(const Type type, const double* values, size_t count,
                                typename Type::Raw* __restrict to) {
  for (size_t i = 0; i < count; ++i) to[i] = blocks::canonical(type.raw_of(values[i]));
}

SKEIN_VECTORISED uint8_t greatest(const uint8_t* values, size_t count) {
  uint8_t most = 0;
  for (size_t i = 0; i < count; ++i) most = std::max(most, values[i]);
  return most;
}

template <class T>
SKEIN_VECTORISED size_t count_finite(const T* values, size_t count) {
  size_t finite = 0;
  for (size_t i = 0; i < count; ++i) finite += std::abs(values[i]) <= std::numeric_limits<T>::max() ? 1 : 0;
  return finite;
}

bool are_finite(const Numbers& numbers) {
  if (numbers.type == NumberType::f64)
    return count_finite(static_cast<const double*>(numbers.data), numbers.count) == numbers.count;
  if (numbers.type == NumberType::f32)
    return count_finite(static_cast<const float*>(numbers.data), numbers.count) == numbers.count;
  return true;
}

// Whether every number fits, if that is plain from its type or quick to see.
bool plainly_fits(const Field& field, const ColumnValues& values) {
  const Numbers& numbers = values.numbers;
  if (values.labels) return false;
  if (&field == field.kind.position()) return are_finite(numbers);
  const auto are_bytes_below = [&](size_t limit) {
    return numbers.type == NumberType::u8 && greatest(static_cast<const uint8_t*>(numbers.data), numbers.count) < limit;
  };
  switch (field.info.element) {
    case Element::f64: return true;
    case Element::f32: return numbers.type != NumberType::f64;
    case Element::i32: return numbers.type == NumberType::i32 && !protocol::is_list_length(field.info);
    case Element::u8: return numbers.type == NumberType::u8;
    case Element::boolean: return are_bytes_below(2);
    case Element::enumeration: return are_bytes_below(field.info.names.size());
    default: return false;
  }
}

}  // namespace

int32_t row_of_living(const Kind& kind, int64_t id) {
  const int32_t row = row_with_id(kind, double(id));
  if (row == kNoRow) throw Fault(fmt::format("there is no living {} with id {}", kind.info.name, id));
  return row;
}

ColumnWrite::ColumnWrite(World& world, Field& field, const ColumnValues& values)
    : world_(world), field_(field), values_(values) {
  const protocol::KindInfo& kind = field.kind.info;
  if (kind.role == protocol::Role::log) throw Fault(fmt::format("'{}' is a log, whose rows cannot be set", kind.name));
  const bool holds_strings = field.info.element == Element::string;
  if (holds_strings && !values.labels) throw Fault(fmt::format("{} holds strings, not numbers", label_of(field)));
  if (values.labels && !holds_strings && field.info.element != Element::enumeration)
    throw Fault(fmt::format("{} does not hold strings", label_of(field)));

  field.kind.index_slots();
  if (field.holds_slots()) world.kinds[field.info.target]->index_slots();
  if (values.ids) find_rows();
  check_size();
  if (!plainly_fits(field, values)) check_values();
}

void ColumnWrite::find_rows() {
  const Kind& kind = field_.kind;
  std::vector<bool> is_named(kind.count());
  rows_.reserve(values_.ids->size());
  for (const int64_t id : *values_.ids) {
    const int32_t row = row_of_living(kind, id);
    if (is_named[row]) throw Fault(fmt::format("{}/{} is given twice", kind.info.name, id));
    is_named[row] = true;
    rows_.push_back(row);
  }
}

void ColumnWrite::check_size() const {
  const size_t width = field_.info.width();
  if (values_.numbers.count == agents() * width) return;
  throw Fault(fmt::format("{} needs {} numbers, {} for each of {} {}, and not {}", label_of(field_), agents() * width,
                          width, agents(), values_.ids ? "ids" : "agents", values_.numbers.count));
}

void ColumnWrite::check_values() const {
  const size_t components = field_.info.components;
  size_t first_misfit = SIZE_MAX;
  for (size_t component = 0; component < components; ++component) {
    with_element(world_, field_, int(component), values_, Purpose::checking, [&](const auto& type) {
      for_each_block(values_.numbers, component, components, [&](size_t first, std::span<const double> values) {
        if (count_fitting(type, values.data(), values.size()) == values.size()) return;
        const auto misfit = std::ranges::find_if(values, [&](double value) { return !type.fits(value); });
        const size_t item = first + size_t(misfit - values.begin());
        first_misfit = std::min(first_misfit, item * components + component);
      });
    });
  }
  if (first_misfit != SIZE_MAX) refuse(first_misfit);
}

void ColumnWrite::refuse(size_t number) const {
  const double value = number_at(values_.numbers, number);
  const bool has_label =
      values_.labels && value >= 0 && value < double(values_.labels->size()) && value == std::floor(value);
  const std::string shown = has_label ? fmt::format("\"{}\"", (*values_.labels)[size_t(value)]) : number_text(value);
  const Kind& kind = field_.kind;
  Fault fault(
      fmt::format("{} does not fit in {}, which holds {}", shown, label_of(field_), what_it_holds(world_, field_)));
  fault.agent = fmt::format("{}/{}", kind.info.name, int64_t(kind.id(row_of(number / field_.info.width()))));
  throw fault;
}

bool ColumnWrite::is_plain_copy() const {
  const protocol::FieldInfo& info = field_.info;
  const bool is_stored_as_given = info.element != Element::q16 && info.element != Element::ref && !values_.labels;
  return is_stored_as_given && info.components == 1 && goes_row_by_row() && values_.numbers.type == native_type(info);
}

template <class Type>
void ColumnWrite::store(const Type& type, int component) const {
  using Raw = typename Type::Raw;
  const Column& column = field_.columns[component];
  SKEIN_ASSERT(column.row_bytes() == sizeof(Raw) * column.stride);
  Raw* const raws = column.as<Raw>();
  const auto length = size_t(column.stride);
  for_each_block(values_.numbers, component, field_.info.components, [&](size_t first, std::span<const double> values) {
    if (goes_row_by_row()) {
      store_all(type, values.data(), values.size(), raws + values_.skipped * length + first);
      return;
    }
    for (size_t item = first; item < first + values.size(); ++item) {
      const size_t place = length == 1 ? row_of(item) : row_of(item / length) * length + item % length;
      raws[place] = blocks::canonical(type.raw_of(values[item - first]));
    }
  });
}

// Past its end a list is as it was at birth, so that equal lists have equal bits.
void ColumnWrite::clear_past_ends() const {
  Field* const counted = list_counted_by(field_);
  Field& list = counted != nullptr ? *counted : field_;
  const Field* const lengths = lengths_of(list);
  if (lengths == nullptr) return;
  const auto most = size_t(list.info.length);
  for (size_t agent = 0; agent < agents(); ++agent) {
    const size_t row = row_of(agent);
    for (size_t item = lengths->columns[0].as<int32_t>()[row]; item < most; ++item)
      for (Column& column : list.columns) column.set(row * most + item, column.initial);
  }
  ++list.version;
}

void ColumnWrite::apply() const {
  const Numbers& numbers = values_.numbers;
  if (numbers.count == 0) return;
  if (is_plain_copy()) {
    const size_t first = size_t(values_.skipped) * field_.columns[0].stride;
    field_.columns[0].visit(
        [&]<class T>(T* raws) { blocks::copy(static_cast<const T*>(numbers.data), numbers.count, raws + first); });
  } else {
    for (int component = 0; component < field_.info.components; ++component)
      with_element(world_, field_, component, values_, Purpose::storing,
                   [&](const auto& type) { store(type, component); });
  }
  clear_past_ends();
  ++field_.version;
}

}  // namespace skein::world
