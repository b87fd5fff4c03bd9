#include "capi/arrow_table.h"

#include <algorithm>
#include <array>
#include <climits>

#include "base/fault.h"
#include "capi/values.h"
#include "platform/memory.h"
#include "protocol/field_parts.h"
#include "protocol/type_name.h"

namespace skein::capi {
namespace {

using protocol::Element;
using world::NumberType;

// In the order of NumberType.
constexpr auto kFormats = std::to_array<const char*>({"g", "f", "l", "i", "C"});

std::shared_ptr<void> allocate(size_t bytes) {
  std::shared_ptr<void> block(::operator new(bytes), [](void* start) { ::operator delete(start); });
  platform::prefer_huge_pages(block.get(), bytes);
  return block;
}

// Ids have the type of refs.
protocol::FieldInfo field_of(const std::string& name, const skein_column& description, std::span<const size_t> shape) {
  protocol::FieldInfo field{.name = name,
                            .element = protocol::type_named(description.type).value_or(Element::ref),
                            .components = static_cast<int>(description.components)};
  if (!shape.empty()) field.length = static_cast<int>(description.width / description.components);
  if (shape.size() > 1) field.shape.assign(shape.begin(), shape.end());
  return field;
}

std::shared_ptr<const ArrowTable::Dictionary> dictionary_of(const std::vector<std::string>& labels) {
  auto dictionary = std::make_shared<ArrowTable::Dictionary>();
  for (const std::string& label : labels) {
    dictionary->text += valid_utf8(label);
    if (dictionary->text.size() > INT32_MAX) throw Fault("the strings of one column are over Arrow's limit of 2 GB");
    dictionary->offsets.push_back(static_cast<int32_t>(dictionary->text.size()));
  }
  return dictionary;
}

// One number of each row.
std::shared_ptr<void> take_part(const world::Room& all, size_t part, size_t width) {
  const size_t rows = all.count / width;
  std::shared_ptr<void> block = allocate(rows * world::bytes_of(all.type));
  world::with_number_type(all.type, [&]<class T>(T /*zero*/) {
    const T* const from = static_cast<const T*>(all.data) + part;
    T* const to = static_cast<T*>(block.get());
    for (size_t row = 0; row < rows; ++row) to[row] = from[row * width];
  });
  return block;
}

// Arrow has eight booleans to a byte, the first in the lowest bit.
std::shared_ptr<void> pack_bits(std::span<const uint8_t> truths) {
  const size_t bytes = (truths.size() + CHAR_BIT - 1) / CHAR_BIT;
  std::shared_ptr<void> block = allocate(bytes);
  for (size_t byte = 0; byte < bytes; ++byte) {
    const size_t first = byte * CHAR_BIT;
    const size_t count = std::min<size_t>(CHAR_BIT, truths.size() - first);
    unsigned bits = 0;
    for (size_t bit = 0; bit < count; ++bit) bits |= unsigned{truths[first + bit]} << bit;
    static_cast<uint8_t*>(block.get())[byte] = static_cast<uint8_t>(bits);
  }
  return block;
}

}  // namespace

void ArrowTable::add(const std::string& field, const skein_column& description, std::span<const size_t> shape,
                     const Filler& fill) {
  const protocol::FieldInfo info = field_of(field, description, shape);
  const bool has_labels = info.element == Element::string || info.element == Element::enumeration;
  const NumberType type = has_labels ? NumberType::i32 : world::native_type(info);
  rows_ = description.rows;
  const size_t count = rows_ * description.width;
  const std::shared_ptr<void> all = allocate(count * world::bytes_of(type));
  const world::Room room{type, all.get(), count};

  std::vector<std::string> labels = fill(room);
  labels.insert(labels.end(), description.labels, description.labels + description.label_count);
  const auto dictionary = has_labels ? dictionary_of(labels) : nullptr;

  const std::vector<std::string> names = protocol::number_names(info);
  for (size_t part = 0; part < description.width; ++part) {
    Column column{.name = valid_utf8(names.at(part)),
                  .format = kFormats.at(static_cast<size_t>(type)),
                  .values = description.width == 1 ? all : take_part(room, part, description.width),
                  .dictionary = dictionary};
    if (info.element == Element::boolean) {
      column.format = "b";
      column.values = pack_bits({static_cast<const uint8_t*>(column.values.get()), rows_});
    }
    columns_.push_back(std::move(column));
  }
}

}  // namespace skein::capi
