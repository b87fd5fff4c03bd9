#include "world/image.h"

#include "platform/assert.h"

namespace skein::world {
namespace {

size_t bytes_in(const Column& column, const Kind& kind) { return column.row_bytes() * size_t(kind.count()); }

std::span<int32_t> numbers_in(const Field& strings) {
  const Column& column = strings.columns[0];
  return {column.as<int32_t>(), size_t(strings.kind.count()) * column.stride};
}

std::map<int32_t, std::string> texts_in(const Field& field, const StringPool& pool) {
  std::map<int32_t, std::string> texts;
  std::vector<bool> is_listed(pool.size());
  for (const int32_t number : numbers_in(field)) {
    if (is_listed[number]) continue;
    is_listed[number] = true;
    texts.emplace(number, pool.text(number));
  }
  return texts;
}

void renumber_strings(const Field& field, const std::map<int32_t, std::string>& texts, StringPool& pool) {
  if (texts.empty()) return;
  std::vector<int32_t> new_numbers(texts.rbegin()->first + 1);
  for (const auto& [number, text] : texts) new_numbers[number] = pool.intern(text);
  for (int32_t& number : numbers_in(field)) number = new_numbers[number];
}

}  // namespace

void Imager::make_places() {
  if (!stamps_.empty()) return;
  for (const auto& kind : world_.kinds) {
    stamps_.emplace_back().fields.resize(kind->fields.size());
    last_.kinds.emplace_back().fields.resize(kind->fields.size());
  }
}

void Imager::note_versions(const Kind& kind) {
  Stamps& stamps = stamps_[kind.index];
  stamps.members = kind.members_version;
  stamps.layout = kind.layout_version;
  for (size_t i = 0; i < kind.fields.size(); ++i) stamps.fields[i] = kind.fields[i].version;
}

void Imager::take_members(const Kind& kind) {
  Image::Kind& image = last_.kinds[kind.index];
  image.ids = copier_.copy_of(kind.ids.as(), bytes_in(kind.ids, kind));
  image.slots = copier_.copy_of(kind.slots.as(), bytes_in(kind.slots, kind));

  // Moving rows about changes neither of these.
  const bool has_same_members = stamps_[kind.index].members == kind.members_version;
  if (!has_same_members) image.free_slots = copier_.copy_of(kind.free_slots().data(), kind.free_slots().size_bytes());
  if (kind.state.in_id_order != 0) {
    image.order = nullptr;
  } else if (!has_same_members || image.order == nullptr) {
    image.order = copier_.copy_of(kind.order.as(), bytes_in(kind.slots, kind));
  }
}

void Imager::take_field(const Field& field, Image::Field& image) {
  image.columns.clear();
  for (const Column& column : field.columns)
    image.columns.push_back(copier_.copy_of(column.as(), bytes_in(column, field.kind)));
  if (field.info.element == protocol::Element::string)
    image.texts = std::make_shared<const std::map<int32_t, std::string>>(texts_in(field, world_.strings));
}

Image Imager::take() {
  make_places();
  for (const auto& kind : world_.kinds) {
    SKEIN_ASSERT(kind->state.dying == 0);
    const Stamps& stamps = stamps_[kind->index];
    Image::Kind& image = last_.kinds[kind->index];
    const bool rows_moved = stamps.layout != kind->layout_version;
    if (rows_moved) take_members(*kind);
    image.state = kind->state;
    image.next_id = kind->next_id;
    for (size_t i = 0; i < kind->fields.size(); ++i) {
      if (rows_moved || stamps.fields[i] != kind->fields[i].version) take_field(kind->fields[i], image.fields[i]);
    }
    note_versions(*kind);
  }
  return last_;
}

void Imager::restore_members(Kind& kind, const Image::Kind& image) {
  const Image::Kind& last = last_.kinds[kind.index];
  const bool has_same_members = stamps_[kind.index].members == kind.members_version &&
                                last.free_slots == image.free_slots && last.order == image.order;
  image.ids->copy_to(kind.ids.as());
  image.slots->copy_to(kind.slots.as());
  if (image.order != nullptr && !has_same_members) image.order->copy_to(kind.order.as());
  kind.adopt_rows(image.state, image.free_slots->as<int32_t>());
}

void Imager::restore_field(Field& field, const Image::Field& image) {
  for (size_t i = 0; i < field.columns.size(); ++i) image.columns[i]->copy_to(field.columns[i].as());
  if (image.texts != nullptr) renumber_strings(field, *image.texts, world_.strings);
  ++field.version;
}

void Imager::restore(const Image& image) {
  SKEIN_ASSERT(image.kinds.size() == world_.kinds.size());
  make_places();
  for (const auto& kind : world_.kinds) {
    const Image::Kind& wanted = image.kinds[kind->index];
    const size_t slots = wanted.slots->as<int32_t>().size() + wanted.free_slots->as<int32_t>().size();
    if (kind->make_room(double(slots) - kind->count()) != Kind::Growth::fine) throw std::bad_alloc();
  }

  for (const auto& kind : world_.kinds) {
    const Stamps& stamps = stamps_[kind->index];
    const Image::Kind& wanted = image.kinds[kind->index];
    Image::Kind& last = last_.kinds[kind->index];
    const bool rows_differ = stamps.layout != kind->layout_version || last.ids != wanted.ids;
    if (rows_differ) restore_members(*kind, wanted);
    kind->next_id = wanted.next_id;
    kind->settled_next_id = wanted.next_id;
    for (size_t i = 0; i < kind->fields.size(); ++i) {
      Field& field = kind->fields[i];
      const bool differs = stamps.fields[i] != field.version || last.fields[i].columns != wanted.fields[i].columns;
      if (rows_differ || differs) restore_field(field, wanted.fields[i]);
    }
    last = wanted;
    note_versions(*kind);
  }
}

}  // namespace skein::world
