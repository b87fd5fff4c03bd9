#include "world/kind.h"

#include <algorithm>
#include <cstring>

#include "world/parallel.h"

namespace skein::world {
namespace {

using protocol::Element;

Storage storage_of(const Field& field) {
  switch (field.info.element) {
    case Element::f64: return Storage::f64;
    case Element::f32: return Storage::f32;
    case Element::u8:
    case Element::boolean: return Storage::u8;
    case Element::enumeration: return field.info.names.size() <= 256 ? Storage::u8 : Storage::i32;
    case Element::ref: return field.holds_slots() ? Storage::i32 : Storage::f64;
    default: return Storage::i32;
  }
}

}  // namespace

bool Field::holds_slots() const { return info.element == Element::ref && kind.info.role != protocol::Role::log; }

Kind::Kind(protocol::KindInfo info, int index, int resource)
    : info(std::move(info)), index(index), resource(resource), moving_{&ids, &slots} {}

Field& Kind::add_field(protocol::FieldInfo field, int field_resource, std::span<const double> initial) {
  Field& added = fields.emplace_back(*this, std::move(field), field_resource);
  if (info.position == std::ssize(fields) - 1) position_ = &added;
  for (const double value : initial) {
    Column& column = added.columns.emplace_back(storage_of(added), std::max(added.info.length, 1), value);
    if (capacity_ * column.row_bytes() > (size_t{64} << 20) && capacity_ * column.row_bytes() > available_memory())
      throw std::bad_alloc();
    column.reserve(capacity_);
    column.visit([&]<class T>(T* data) { std::fill_n(data, size_t(count()) * column.stride, T(value)); });
    columns_.push_back(&column);
    moving_.push_back(&column);
  }
  return added;
}

Kind::Growth Kind::make_room(double more) noexcept {
  const double needed = count() + more;
  if (needed <= double(capacity_)) return Growth::fine;
  if (needed > kMaxAgents) return Growth::past_limit;
  const size_t capacity = std::clamp<size_t>(capacity_ + capacity_ / 2 + 64, size_t(needed), kMaxAgents);
  size_t row_bytes = 1 + 2 * sizeof(int32_t);
  for (const Column* column : moving_) row_bytes += column->row_bytes();
  // The system promises memory that it lacks, and kills the process later. A module may need each column twice.
  const size_t bytes = 2 * (capacity - capacity_) * row_bytes;
  if (bytes > (size_t{64} << 20) && bytes > available_memory()) return Growth::out_of_memory;
  try {
    for (Column* column : moving_) column->reserve(capacity);
    dead.reserve(capacity);
    row_of_slot.reserve(capacity * sizeof(int32_t));
    order.reserve(capacity * sizeof(int32_t));
  } catch (const std::bad_alloc&) {
    return Growth::out_of_memory;
  }
  capacity_ = capacity;
  return Growth::fine;
}

int32_t Kind::append() {
  const int32_t row = state.count++;
  const int32_t slot = free_slots_.empty() ? slot_count_++ : free_slots_.back();
  if (!free_slots_.empty()) free_slots_.pop_back();
  ids.as<double>()[row] = next_id++;
  slots.as<int32_t>()[row] = order.as<int32_t>()[row] = slot;
  row_of_slot.as<int32_t>()[slot] = row;
  for (const Column* column : columns_) {
    column->visit([&]<class T>(T* data) {
      if (column->stride == 1)
        data[row] = T(column->initial);
      else
        std::fill_n(data + size_t(row) * column->stride, column->stride, T(column->initial));
    });
  }
  return row;
}

void Kind::kill(int32_t row) {
  if (is_dead(row)) return;
  dead.as<uint8_t>()[row] = 1;
  ++state.dying;
}

void Kind::remove_dead() {
  index_slots();
  const uint8_t* gone = dead.as<uint8_t>();
  auto* rows = row_of_slot.as<int32_t>();
  if (state.in_id_order == 0) {
    int32_t* kept = order.as<int32_t>();
    for (const int32_t slot : std::span(kept, count())) {
      *kept = slot;
      kept += gone[rows[slot]] == 0;
    }
  }
  // Without branches, since who dies is hard to predict.
  const auto first = int32_t(std::find_if(gone, gone + count(), [](uint8_t flag) { return flag != 0; }) - gone);
  const size_t already_free = free_slots_.size();
  free_slots_.resize(already_free + state.dying + 1);
  survivors_.resize(count() - first);
  int32_t *freed = &free_slots_[already_free], *kept = survivors_.data();
  const int32_t* slot_of = slots.as<int32_t>();
  for (int32_t row = first, to = first, end = count(); row < end; ++row) {
    const int32_t slot = *freed = slot_of[row], died = gone[row] != 0;
    rows[slot] = to | -died;
    kept[to - first] = row;
    freed += died;
    to += 1 - died;
  }
  free_slots_.pop_back();
  for (Column* column : moving_) column->close_up(std::span(survivors_).first(survivors_.size() - state.dying), first);
  std::memset(dead.as() + first, 0, count() - first);
  state.count -= std::exchange(state.dying, 0);
  state.rows_are_slots = 0;
}

void Kind::clear() {
  if (count() == 0) return;
  state.count = slot_count_ = 0;
  ++members_version;
  ++layout_version;
}

void Kind::start_over() {
  clear();
  state = {};
  free_slots_.clear();
  slot_count_ = 0;
  slots_indexed_ = true;
  next_id = settled_next_id = 1;
}

void Kind::arrange(std::span<const int32_t> rows) {
  if (state.in_id_order != 0) std::copy_n(slots.as<int32_t>(), count(), order.as<int32_t>());
  for (Column* column : moving_) column->detach(0);
  for_pieces(rows.size(), std::clamp<size_t>(rows.size() / 16, 4096, 32768), [&](size_t begin, size_t end) {
    for (Column* column : moving_) column->gather(rows.subspan(begin, end - begin), begin);
  });
  for (Column* column : moving_) column->commit();
  state.in_id_order = state.rows_are_slots = 0;
  slots_indexed_ = false;
  ++layout_version;
}

void Kind::index_slots() {
  if (slots_indexed_.load(std::memory_order_acquire)) return;
  const std::scoped_lock lock(indexing_);
  if (slots_indexed_) return;
  for_pieces(count(), 16384, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row) row_of_slot.as<int32_t>()[slots.as<int32_t>()[row]] = int32_t(row);
  });
  slots_indexed_ = true;
}

}  // namespace skein::world
