#include "gpu/mirror.h"

#include "base/timeline.h"
#include "device/steps.h"
#include "platform/assert.h"

namespace skein::gpu {
namespace {

constexpr std::string_view kUploading = "copying to the GPU";
constexpr std::string_view kDownloading = "copying from the GPU";

size_t free_count(const world::Kind& kind) { return size_t(kind.slot_count() - kind.count()); }

}  // namespace

// A log is emptied at home as each tick begins, wherever its rows are. Nothing else changes what is only on the GPU.
std::deque<Mirror::Twin>& Mirror::columns(const world::Field& field) {
  FieldCopy& copy = fields_[field.resource];
  if (copy.stamp == stamp(field)) return copy.columns;
  SKEIN_ASSERT(!copy.is_only_on_gpu || field.kind.count() == 0);
  const Timeline::Span span(kUploading);
  copy.is_only_on_gpu = false;
  while (copy.columns.size() < field.columns.size()) copy.columns.emplace_back(device_);
  for (size_t i = 0; i < field.columns.size(); ++i) {
    const size_t bytes = bytes_of(field.kind, field.columns[i]);
    device_.upload(copy.columns[i].now.room_for<std::byte>(bytes), field.columns[i].as(), bytes);
  }
  copy.stamp = stamp(field);
  return copy.columns;
}

Mirror::Members& Mirror::members(const world::Kind& kind) {
  KindCopy& copy = copy_of(kind);
  Members& members = copy.members;
  if (copy.stamp == kind.layout_version) return members;
  SKEIN_ASSERT(!copy.is_only_on_gpu || kind.count() == 0);
  const Timeline::Span span(kUploading);
  copy.is_only_on_gpu = false;
  const auto count = size_t(kind.count());
  const auto put = [&]<class T>(Memory& to, const T* from, size_t size) {
    device_.upload(to.room_for<T>(size), from, size * sizeof(T));
  };
  put(members.ids.now, kind.ids.as<double>(), count);
  put(members.slots.now, kind.slots.as<int32_t>(), count);
  put(members.free_slots, kind.free_slots().data(), free_count(kind));
  members.order.now.reserve(count * sizeof(int32_t));
  if (kind.state.in_id_order == 0) put(members.order.now, kind.order.as<int32_t>(), count);
  device_.fill(members.dead.room_for<uint8_t>(count), world::kAlive, count);
  copy.stamp = kind.layout_version;
  return members;
}

// A model may hold an agent that is long gone, whose slot is anywhere in the kind's room.
const int32_t* Mirror::row_of_slot(const world::Kind& kind) {
  constexpr uint8_t kByteOfMinusOne = 0xFF;
  const Members& rows = members(kind);
  KindCopy& copy = copy_of(kind);
  if (copy.slots_indexed_at == kind.layout_version) return copy.row_of_slot.as<int32_t>();
  auto* table = copy.row_of_slot.room_for<int32_t>(kind.capacity() + 1);
  device_.fill(table, kByteOfMinusOne, (kind.capacity() + 1) * sizeof(int32_t));
  device_.run(kind.count(), device::Invert{rows.slots.now.as<int32_t>(), table});
  copy.slots_indexed_at = kind.layout_version;
  return table;
}

bool Mirror::is_on_gpu(const world::Field& field) const {
  const auto found = fields_.find(field.resource);
  return found != fields_.end() && found->second.stamp == stamp(field);
}

void Mirror::commit(world::Field& field) {
  for (Twin& twin : fields_.at(field.resource).columns) twin.now.swap(twin.next);
  note_written(field);
}

void Mirror::note_written(world::Field& field) {
  SKEIN_ASSERT(is_on_gpu(field));
  FieldCopy& copy = fields_.at(field.resource);
  ++field.version;
  copy.stamp = stamp(field);
  copy.is_only_on_gpu = true;
}

template <class Visit>
void Mirror::for_moving(const world::Kind& kind, Visit visit) {
  Members& rows = members(kind);
  visit(kind.ids, rows.ids);
  visit(kind.slots, rows.slots);
  for (const world::Field& field : kind.fields) {
    std::deque<Twin>& twins = columns(field);
    for (size_t i = 0; i < twins.size(); ++i) visit(field.columns[i], twins[i]);
  }
}

void Mirror::make_room(const world::Kind& kind, int32_t more) {
  const auto count = size_t(kind.count());
  for_moving(kind, [&](const world::Column& column, Twin& twin) {
    twin.now.reserve((count + more) * column.row_bytes(), bytes_of(kind, column));
  });
  Members& rows = members(kind);
  rows.order.now.reserve((count + more) * sizeof(int32_t), count * sizeof(int32_t));
  rows.dead.reserve(count + more, count);
  device_.fill(rows.dead.as<uint8_t>() + count, world::kAlive, more);
}

void Mirror::make_room_to_move(const world::Kind& kind) {
  for_moving(kind, [&](const world::Column& column, Twin& twin) { twin.next.reserve(bytes_of(kind, column)); });
}

// Columns go together whose rows are alike.
void Mirror::move_rows(const world::Kind& kind, const int32_t* from, int32_t count) {
  struct Batch {
    device::GatherRows step;
    int columns = 0;
  };
  std::map<std::pair<size_t, int>, Batch> batches;
  for_moving(kind, [&](const world::Column& column, Twin& twin) {
    const size_t element_bytes = column.row_bytes() / column.stride;
    Batch& batch = batches[{element_bytes, column.stride}];
    if (batch.columns == 0) batch.step = {from, int32_t(element_bytes), column.stride};
    batch.step.old_columns[batch.columns] = twin.now.as();
    batch.step.new_columns[batch.columns] = twin.next.as();
    twin.now.swap(twin.next);
    batch.columns = (batch.columns + 1) % device::GatherRows::kMostColumns;
    if (batch.columns == 0) device_.run(count, batch.step);
  });
  for (const auto& [shape, batch] : batches)
    if (batch.columns > 0) device_.run(count, batch.step);
}

void Mirror::note_rows(world::Kind& kind, const world::Kind::State& rows, int32_t slot_count) {
  for ([[maybe_unused]] const world::Field& field : kind.fields) SKEIN_ASSERT(is_on_gpu(field));
  kind.count_rows_elsewhere(rows, slot_count);
  ++kind.layout_version;
  static_cast<Standing&>(copy_of(kind)) = {kind.layout_version, true};
  for (const world::Field& field : kind.fields)
    static_cast<Standing&>(fields_.at(field.resource)) = {stamp(field), true};
}

void Mirror::revive() {
  for (auto& [index, copy] : kinds_) {
    const world::Kind& kind = *world_.kinds[index];
    const bool is_current = copy.stamp == kind.layout_version;
    if (copy.members.may_have_dead && is_current) device_.fill(copy.members.dead.as(), world::kAlive, kind.count());
    copy.members.may_have_dead = false;
  }
}

void Mirror::bring_members_home(world::Kind& kind) {
  const auto found = kinds_.find(kind.index);
  if (found == kinds_.end() || !found->second.is_only_on_gpu) return;
  KindCopy& copy = found->second;
  SKEIN_ASSERT(copy.stamp == kind.layout_version || kind.count() == 0);
  const Timeline::Span span(kDownloading);
  const Members& rows = copy.members;
  std::vector<int32_t> free_slots(free_count(kind));
  device_.download(free_slots.data(), rows.free_slots.as(), free_slots.size() * sizeof(int32_t));
  device_.download(kind.ids.as(), rows.ids.now.as(), bytes_of(kind, kind.ids));
  device_.download(kind.slots.as(), rows.slots.now.as(), bytes_of(kind, kind.slots));
  if (kind.state.in_id_order == 0) device_.download(kind.order.as(), rows.order.now.as(), bytes_of(kind, kind.slots));
  kind.take_rows_home(free_slots);
  copy.is_only_on_gpu = false;
}

void Mirror::bring_home(int resource) {
  bring_members_home(world_.kind_of(resource));
  const world::Field* field = world_.field_of(resource);
  if (field == nullptr) return;
  if (field->holds_slots()) bring_members_home(*world_.kinds[field->info.target]);

  const auto found = fields_.find(resource);
  if (found == fields_.end() || !found->second.is_only_on_gpu) return;
  FieldCopy& copy = found->second;
  SKEIN_ASSERT(copy.stamp == stamp(*field) || field->kind.count() == 0);
  const Timeline::Span span(kDownloading);
  for (size_t i = 0; i < field->columns.size(); ++i)
    device_.download(field->columns[i].as(), copy.columns[i].now.as(), bytes_of(field->kind, field->columns[i]));
  copy.is_only_on_gpu = false;
}

}  // namespace skein::gpu
