#include <fmt/core.h>

#include <algorithm>

#include "platform/assert.h"
#include "protocol/type_name.h"
#include "world/transfer.h"
#include "world/transfer_blocks.h"

namespace skein::world {
namespace {

using protocol::Element;

bool can_hold(NumberType room, NumberType native) {
  if (room == native || room == NumberType::f64) return true;
  if (room == NumberType::f32) return native != NumberType::i64;
  if (room == NumberType::i64) return native == NumberType::i32 || native == NumberType::u8;
  return room == NumberType::i32 && native == NumberType::u8;
}

void check_room(const Kind& kind, const Field* field, const Room& room) {
  const auto name = [&] { return kind.info.name + "." + (field == nullptr ? "id" : field->info.name); };
  const size_t numbers = size_t(kind.count()) * (field == nullptr ? 1 : field->info.width());
  if (room.count != numbers) throw Fault(fmt::format("'{}' has {} numbers, not {}", name(), numbers, room.count));
  if (can_hold(room.type, field == nullptr ? NumberType::i64 : native_type(field->info))) return;
  const char* const type = field == nullptr ? "id" : protocol::type_name(field->info.element);
  throw Fault(fmt::format("'{}' is of type {}, which an array of that type cannot hold", name(), type));
}

// Reads one component of a field, or the ids, and gives the numbers the meaning that they have outside.
class Reader {
 public:
  Reader(World& world, const Kind& kind, const Field* field, const Column& column, Labels* labels)
      : world_(world), kind_(kind), field_(field), column_(column), labels_(labels) {}

  // Fills every `step`th place.
  template <class T>
  void read(T* to, size_t step) const {
    const size_t items = size_t(kind_.count()) * column_.stride;
    const bool is_stored_so = column_.visit([]<class Raw>(Raw*) { return std::is_same_v<Raw, T>; });
    if (is_stored_so && step == 1 && kind_.state.in_id_order != 0 && !needs_decoding()) {
      blocks::copy(column_.as<T>(), items, to);
      return;
    }
    blocks::Block block;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled as far as it is used
    for (size_t first = 0; first < items; first += blocks::kSize) {
      const size_t count = std::min(blocks::kSize, items - first);
      blocks::narrow(values(first, {block.data(), count}), count, to + first * step, step);
    }
  }

 private:
  [[nodiscard]] bool needs_decoding() const {
    if (field_ == nullptr) return false;
    return field_->info.element == Element::q16 || field_->info.element == Element::string || field_->holds_slots();
  }

  // Those of as many items as the block has room for: there, or in the column itself.
  [[nodiscard]] const double* values(size_t first, std::span<double> block) const {
    const bool in_order = kind_.state.in_id_order != 0;
    if (in_order && column_.storage == Storage::f64) return column_.as<double>() + first;
    column_.visit([&](const auto* raw) {
      if (in_order) {
        blocks::widen(raw + first, 1, block.size(), block.data());
      } else {
        gather(raw, first, block);
      }
    });
    if (needs_decoding()) decode(block);
    return block.data();
  }

  template <class Raw>
  void gather(const Raw* raw, size_t first, std::span<double> block) const {
    const auto length = size_t(column_.stride);
    if (length == 1) {
      for (size_t i = 0; i < block.size(); ++i) block[i] = raw[kind_.row_by_id(int32_t(first + i))];
      return;
    }
    for (size_t item = first; item < first + block.size(); ++item)
      block[item - first] = raw[kind_.row_by_id(int32_t(item / length)) * length + item % length];
  }

  void decode(std::span<double> block) const {
    if (field_->info.element == Element::q16) {
      for (double& value : block) value /= kFixedPointOne;
    } else if (field_->info.element == Element::string) {
      SKEIN_ASSERT(labels_ != nullptr);
      for (double& value : block) value = double(labels_->number_of(world_.strings.text(int32_t(value))));
    } else {
      Kind& target = *world_.kinds[field_->info.target];
      target.index_slots();
      for (double& value : block) value = value == kNoSlot ? 0 : target.id(target.row_of(int32_t(value)));
    }
  }

  World& world_;
  const Kind& kind_;
  const Field* field_;  // Null for the ids.
  const Column& column_;
  Labels* labels_;
};

}  // namespace

size_t Labels::number_of(const std::string& text) {
  const auto [found, is_new] = numbers_.try_emplace(text, texts_.size());
  if (is_new) texts_.push_back(text);
  return found->second;
}

NumberType native_type(const protocol::FieldInfo& field) {
  switch (field.element) {
    case Element::f32: return NumberType::f32;
    case Element::u8:
    case Element::boolean: return NumberType::u8;
    case Element::enumeration: return field.names.size() <= UINT8_MAX + 1 ? NumberType::u8 : NumberType::i32;
    case Element::i32:
    case Element::string: return NumberType::i32;
    case Element::ref: return NumberType::i64;
    default: return NumberType::f64;
  }
}

void read_column(World& world, Kind& kind, int field, Room room, Labels* labels) {
  const Field* const chosen = field == kIdColumn ? nullptr : &kind.fields.at(field);
  check_room(kind, chosen, room);
  if (room.count == 0) return;
  kind.index_slots();

  const size_t components = chosen == nullptr ? 1 : chosen->info.components;
  for (size_t component = 0; component < components; ++component) {
    const Reader reader(world, kind, chosen, chosen == nullptr ? kind.ids : chosen->columns[component], labels);
    with_number_type(room.type, [&]<class T>(T) { reader.read(static_cast<T*>(room.data) + component, components); });
  }
}

}  // namespace skein::world
