#include "world/kind.h"

#include <algorithm>

#include "platform/assert.h"
#include "platform/memory.h"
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
    case Element::enumeration: return field.info.names.size() <= UINT8_MAX + 1 ? Storage::u8 : Storage::i32;
    case Element::ref: return field.holds_slots() ? Storage::i32 : Storage::f64;
    default: return Storage::i32;
  }
}

// The system promises memory that it lacks, and kills the process later. So it is asked first, though only about large
// amounts, since asking is slow.
bool can_afford(size_t bytes) {
  constexpr size_t kAlwaysAffordable = size_t{64} << 20;
  return bytes <= kAlwaysAffordable || bytes <= platform::available_memory();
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
    if (!can_afford(capacity_ * column.row_bytes())) throw std::bad_alloc();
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

  size_t row_bytes = sizeof(uint8_t) + 2 * sizeof(int32_t);  // For `dead`, `row_of_slot` and `order`.
  for (const Column* column : moving_) row_bytes += column->row_bytes();
  // One row may take megabytes. Cells and the globals get their fields later, and never grow.
  constexpr size_t kSpareRows = 64;
  constexpr size_t kSpareBytes = size_t{4} << 20;
  const bool may_grow = info.role == protocol::Role::agents || info.role == protocol::Role::log;
  const size_t spare = may_grow ? std::min(kSpareRows, kSpareBytes / row_bytes) : 0;
  const size_t capacity = std::clamp<size_t>(capacity_ + capacity_ / 2 + spare, size_t(needed), kMaxAgents);
  // A module may need each column twice.
  if (!can_afford(2 * (capacity - capacity_) * row_bytes)) return Growth::out_of_memory;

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

inline int32_t Kind::take_slot() {
  if (free_slots_.empty()) {
    ++slot_count_;
    return slot_count_ - 1;
  }
  const int32_t slot = free_slots_.back();
  free_slots_.pop_back();
  return slot;
}

int32_t Kind::append() {
  SKEIN_ASSERT(size_t(count()) < capacity_);
  const int32_t row = state.count;
  const int32_t slot = take_slot();
  ++state.count;
  ids.as<double>()[row] = next_id;
  ++next_id;
  slots.as<int32_t>()[row] = slot;
  order.as<int32_t>()[row] = slot;  // The newest has the highest id.
  row_of_slot.as<int32_t>()[slot] = row;

  for (const Column* column : columns_) {
    column->visit([&]<class T>(T* data) {
      if (column->stride == 1) {
        data[row] = T(column->initial);
      } else {
        std::fill_n(data + size_t(row) * column->stride, column->stride, T(column->initial));
      }
    });
  }
  return row;
}

// Slots are given just as `append` would: the last to be freed first, and then new ones.
int32_t Kind::append_unfilled(int32_t more) {
  constexpr size_t kPiece = 4096;
  SKEIN_ASSERT(size_t(count()) + size_t(more) <= capacity_);
  const int32_t first_row = count();
  const size_t reused = std::min(size_t(more), free_slots_.size());
  for_pieces(more, kPiece, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      const int32_t row = first_row + int32_t(i);
      const int32_t slot = i < reused ? free_slots_[free_slots_.size() - 1 - i] : slot_count_ + int32_t(i - reused);
      ids.as<double>()[row] = next_id + double(i);
      slots.as<int32_t>()[row] = slot;
      order.as<int32_t>()[row] = slot;
      row_of_slot.as<int32_t>()[slot] = row;
    }
  });

  free_slots_.resize(free_slots_.size() - reused);
  slot_count_ += more - int32_t(reused);
  state.count += more;
  next_id += more;
  return first_row;
}

void Kind::kill(int32_t row) {
  SKEIN_ASSERT(row >= 0 && row < count());
  if (is_dead(row)) return;
  dead.as<uint8_t>()[row] = kDying;
  ++state.dying;
}

void Kind::clear() {
  if (count() == 0) return;
  state.count = 0;
  slot_count_ = 0;
  ++members_version;
  ++layout_version;
}

void Kind::adopt_rows(const State& rows, std::span<const int32_t> free_slots) {
  count_rows_elsewhere(rows, rows.count + int32_t(free_slots.size()));
  take_rows_home(free_slots);
  ++members_version;
  ++layout_version;
}

void Kind::count_rows_elsewhere(const State& rows, int32_t slot_count) {
  SKEIN_ASSERT(rows.dying == 0 && state.dying == 0 && size_t(slot_count) <= capacity_);
  state.count = rows.count;
  state.in_id_order = rows.in_id_order;
  state.rows_are_slots = rows.rows_are_slots;
  slot_count_ = slot_count;
}

void Kind::take_rows_home(std::span<const int32_t> free_slots) {
  SKEIN_ASSERT(count() + std::ssize(free_slots) == slot_count_);
  free_slots_.assign(free_slots.begin(), free_slots.end());
  for (const int32_t slot : free_slots) row_of_slot.as<int32_t>()[slot] = -1;
  slots_indexed_ = false;
  if (state.in_id_order != 0) index_slots();  // Only `arrange` may put that off.
  // Lua may look for one of the dead in slot 0, and must not find what an abandoned future left there.
  if (count() == 0) ids.as<double>()[0] = 0;
}

void Kind::arrange(std::span<const int32_t> rows, const StopFlag& stop) {
  SKEIN_ASSERT(std::ssize(rows) == count() && state.dying == 0);
  constexpr size_t kPieces = 16;
  constexpr size_t kSmallestPiece = 4096;
  constexpr size_t kLargestPiece = 32768;
  if (state.in_id_order != 0) std::copy_n(slots.as<int32_t>(), count(), order.as<int32_t>());

  for (Column* column : moving_) column->detach(0);
  const size_t piece = std::clamp(rows.size() / kPieces, kSmallestPiece, kLargestPiece);
  for_pieces(rows.size(), piece, [&](size_t begin, size_t end) {
    stop.check();
    for (Column* column : moving_) column->gather(rows.subspan(begin, end - begin), begin);
  });
  for (Column* column : moving_) column->commit();

  state.in_id_order = 0;
  state.rows_are_slots = 0;
  slots_indexed_ = false;
  ++layout_version;
}

void Kind::index_slots() {
  constexpr size_t kPiece = 16384;
  if (slots_indexed_.load(std::memory_order_acquire)) return;
  const std::scoped_lock lock(indexing_);
  if (slots_indexed_) return;
  for_pieces(count(), kPiece, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row) row_of_slot.as<int32_t>()[slots.as<int32_t>()[row]] = int32_t(row);
  });
  slots_indexed_ = true;
}

}  // namespace skein::world
