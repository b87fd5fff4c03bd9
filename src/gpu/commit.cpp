// First comes all that can still go wrong, in second buffers: effects are sorted by their element and then by their
// source, and one thread applies each element's in that order; births are sorted by their source. Only then are the
// buffers swapped, the newborn given rows, and the dead closed up.
#include "gpu/commit.h"

#include "base/timeline.h"
#include "platform/assert.h"

namespace skein::gpu {

std::vector<int> Commit::touched(int bits) const {
  std::vector<int> resources;
  for (const auto& [resource, touch] : program_.lowered().touched)
    if ((touch.bits & bits) != 0) resources.push_back(resource);
  return resources;
}

bool Commit::apply_effects(world::Field& field, bool is_written) {
  const world::Kind& kind = field.kind;
  const device::Effects& log = gpu_.logs.effects;
  const Mirror::Members& members = gpu_.mirror.members(kind);
  const bool is_position = &field == kind.position();
  const protocol::SpaceInfo space = is_position ? world_.spaces[kind.info.space] : protocol::SpaceInfo();
  const auto effects = int64_t(report_.effects);

  for (int component = 0; component < std::ssize(field.columns); ++component) {
    const world::Column& column = field.columns[component];
    const int64_t elements = int64_t{kind.count()} * column.stride;
    if (elements > INT32_MAX) return false;
    Mirror::Twin& twin = gpu_.mirror.columns(field)[component];
    const size_t bytes = bytes_of(kind, column);
    if (!is_written) gpu_.device.copy(twin.next.room_for<std::byte>(bytes), twin.now.as(), bytes);

    const device::Tickets tickets = gpu_.sorter.begin(effects, elements, gpu_.effect_groups);
    gpu_.device.run(effects, device::CountEffects{log, device::Effects::column(field.resource, component), tickets});
    if (gpu_.sorter.finish(log.sources).sum == 0) continue;
    gpu_.device.run(elements, device::ApplyEffects{.log = log,
                                                   .start = tickets.counts,
                                                   .sorted = gpu_.effect_groups.sorted.as<int32_t>(),
                                                   .elements = twin.next.as(),
                                                   .stride = column.stride,
                                                   .element = field.info.element,
                                                   .is_position = is_position,
                                                   .coordinate = {space, component},
                                                   .dead = members.dead.as<uint8_t>(),
                                                   .ids = members.ids.now.as<double>(),
                                                   .key = turn_.key,
                                                   .report = on_gpu_});
  }
  return true;
}

void Commit::look_for_change(const world::Field& field) {
  if (field.kind.info.role == protocol::Role::log) return;
  const world::Column& column = field.columns[0];
  for (const Mirror::Twin& twin : gpu_.mirror.columns(field)) {
    gpu_.device.run(int64_t{field.kind.count()} * column.stride,
                    device::FindChange{{twin.now.as(), column.storage}, twin.next.as(), on_gpu_});
  }
}

// There are as many groups as births, each a range of the ids that a parent may have.
Commit::Litter Commit::sort_births(world::Kind& kind) {
  const device::Births& log = gpu_.logs.births;
  const auto births = int64_t(report_.births);
  Groups& newborns = gpu_.newborns.try_emplace(kind.index, gpu_.device).first->second;
  const device::Tickets tickets = gpu_.sorter.begin(births, births + 1, newborns);
  gpu_.device.run(births, device::CountBirths{log, kind.index, double(births) / turn_.kind->next_id, tickets});
  return {&kind, gpu_.sorter.finish(log.sources).sum};
}

void Commit::note_members_changed(world::Kind& kind) {
  ++kind.members_version;
  has_changed_ = has_changed_ || kind.info.role != protocol::Role::log;
}

void Commit::give_birth(const Litter& litter) {
  world::Kind& kind = *litter.kind;
  gpu_.mirror.make_room(kind, litter.size);
  const Mirror::Members& members = gpu_.mirror.members(kind);
  gpu_.device.run(litter.size, device::NameNewborn{.first_row = kind.count(),
                                                   .slot_count = kind.slot_count(),
                                                   .first_id = kind.next_id,
                                                   .free_slots = members.free_slots.as<int32_t>(),
                                                   .ids = members.ids.now.as<double>(),
                                                   .slots = members.slots.now.as<int32_t>(),
                                                   .order = members.order.now.as<int32_t>()});
  device::FillNewborn fill{gpu_.logs.births, gpu_.newborns.at(kind.index).sorted.as<int32_t>(), kind.count()};
  for (const world::Field& field : kind.fields) {
    for (const Mirror::Twin& twin : gpu_.mirror.columns(field)) {
      fill.stride = field.columns[0].stride;
      fill.column = {twin.now.as(), field.columns[0].storage};
      gpu_.device.run(litter.size, fill);
      fill.offset += fill.stride;
    }
  }

  world::Kind::State rows = kind.state;
  rows.count += litter.size;
  gpu_.mirror.note_rows(kind, rows, std::max(kind.slot_count(), rows.count));
  kind.next_id += litter.size;
  kind.settled_next_id = kind.next_id;
  note_members_changed(kind);
}

// A mind may be waiting for one of them to die.
void Commit::tell_minds(const world::Kind& kind, const int32_t* freed, int32_t deaths) {
  minds::Agenda& agenda = gpu_.runtime.agenda;
  if (!agenda.any_minds()) return;
  SKEIN_ASSERT(!agenda.has_mind(kind.index));
  std::vector<int32_t> slots(deaths);
  gpu_.device.download(slots.data(), freed, slots.size() * sizeof(int32_t));
  for (const int32_t slot : slots) agenda.note_death({kind.index, slot});
}

void Commit::bury(world::Kind& kind) {
  Device& device = gpu_.device;
  Mirror& mirror = gpu_.mirror;
  Mirror::Members& members = mirror.members(kind);
  Groups& room = gpu_.effect_groups;
  const int32_t count = kind.count();
  int32_t* counts = gpu_.sorter.begin_counts(count, room.start);
  device.run(count, device::CountLiving{members.dead.as<uint8_t>(), counts});
  const int32_t living = gpu_.sorter.add_up(counts, count);
  if (living == count) return;

  // All the memory is taken before anything moves, so that a world can still be read if there is too little.
  const std::vector<world::Field*> refs = world_.refs_to(kind);
  const size_t already_free = kind.slot_count() - count;
  for (const world::Field* field : refs) std::ignore = mirror.columns(*field);
  std::ignore = mirror.row_of_slot(kind);
  mirror.make_room_to_move(kind);
  members.order.next.reserve(bytes_of(kind, kind.slots));
  members.free_slots.reserve((kind.slot_count() - living) * sizeof(int32_t), already_free * sizeof(int32_t));
  auto* survivors = room.sorted.room_for<int32_t>(living);

  int32_t* freed = members.free_slots.as<int32_t>() + already_free;
  device.run(count, device::SortOutDead{members.dead.as<uint8_t>(), counts, members.slots.now.as<int32_t>(), survivors,
                                        freed});
  tell_minds(kind, freed, count - living);
  mirror.move_rows(kind, survivors, living);
  mirror.note_rows(kind, {.count = living, .in_id_order = kind.state.in_id_order, .rows_are_slots = 0},
                   kind.slot_count());
  note_members_changed(kind);

  if (kind.state.in_id_order == 0) {
    counts = gpu_.sorter.begin_counts(count, room.start);
    device.run(count, device::CountHeldSlots{members.order.now.as<int32_t>(), mirror.row_of_slot(kind), counts});
    gpu_.sorter.add_up(counts, count);
    device.run(count, device::KeepHeldSlots{members.order.now.as<int32_t>(), counts, members.order.next.as<int32_t>()});
    members.order.now.swap(members.order.next);
  }
  for (world::Field* field : refs) {
    device.run(int64_t{field->kind.count()} * field->columns[0].stride,
               device::ClearRefsToDead{mirror.columns(*field)[0].now.as<int32_t>(), mirror.row_of_slot(kind)});
    mirror.note_written(*field);
  }
}

bool Commit::run() {
  const Timeline::Span span("committing on the GPU");
  const bool has_effects = report_.effects > 0;
  const std::vector<int> changed = touched(runtime::kWriteOwn | (has_effects ? runtime::kEffect : 0));
  for (const int resource : changed) {
    world::Field& field = *world_.field_of(resource);
    const int bits = program_.lowered().touched.at(resource).bits;
    const bool has_own_effects = has_effects && (bits & runtime::kEffect) != 0;
    if (has_own_effects && !apply_effects(field, (bits & runtime::kWriteOwn) != 0)) return false;
    if (turn_.looks_for_change) look_for_change(field);
  }
  if (has_effects || turn_.looks_for_change) {
    gpu_.device.begin_fetch(on_gpu_, sizeof(device::Report));
    const auto& after = *static_cast<const device::Report*>(gpu_.device.end_fetch());
    if (after.has_failed != 0) return false;
    has_changed_ = after.any_changed != 0;
  }

  std::vector<Litter> litters;
  for (const int resource : report_.births > 0 ? touched(runtime::kBirth) : std::vector<int>()) {
    const Litter litter = sort_births(world_.kind_of(resource));
    if (litter.kind->make_room(litter.size) != world::Kind::Growth::fine) return false;
    if (litter.size > 0) litters.push_back(litter);
  }

  for (const int resource : changed) gpu_.mirror.commit(*world_.field_of(resource));
  for (const Litter& litter : litters) give_birth(litter);
  for (const int resource : touched(runtime::kDeath)) {
    world::Kind& kind = world_.kind_of(resource);
    if (report_.any_died != 0) bury(kind);
    gpu_.mirror.members(kind).may_have_dead = false;
  }
  return true;
}

}  // namespace skein::gpu
