#include "engine/snapshot_size.h"

#include <map>

#include "engine/snapshot.h"

namespace skein::engine {
namespace {

// What the allocator and a shared pointer add to each object.
constexpr size_t kOverhead = 64;

// The bytes of each part of an image, by its address.
std::map<const void*, size_t> parts_of(const world::Image& image) {
  std::map<const void*, size_t> parts;
  const auto add = [&](const world::Block& block) {
    if (block) parts[block.get()] = block->as<std::byte>().size() + kOverhead;
  };
  for (const world::Image::Kind& kind : image.kinds) {
    for (const world::Block& block : {kind.ids, kind.slots, kind.order, kind.free_slots}) add(block);
    for (const world::Image::Field& field : kind.fields) {
      for (const world::Block& block : field.columns) add(block);
      if (!field.texts) continue;
      size_t& bytes = parts[field.texts.get()];
      for (const auto& [number, text] : *field.texts) bytes += text.size() + sizeof text + kOverhead;
    }
  }
  return parts;
}

size_t bytes_of(const graph::Node& node) {
  return sizeof node + kOverhead + node.text.size() + (node.items.capacity() * sizeof(graph::Value)) +
         (node.entries.capacity() * sizeof(graph::Entry));
}

template <class T>
size_t bytes_of(const minds::Slab<T>& slab) {
  return slab.size() * sizeof(T);
}

size_t bytes_of(const minds::Records& records) { return records.words().size() * sizeof(double); }

// All of it counts, though the entries of its tables may be shared with another.
size_t bytes_of(const script::MindImage& image, size_t kinds) {
  const minds::Store& store = image.store;
  size_t bytes =
      bytes_of(store.tickets) + bytes_of(store.conditions) + bytes_of(store.waiters) + bytes_of(store.frames);
  for (size_t kind = 0; kind < kinds; ++kind) bytes += store.minds.of_kind(int(kind)).size_bytes();
  return bytes + bytes_of(image.kept.records) + bytes_of(image.kept.tables) + (image.kept.entries.size() * kOverhead);
}

}  // namespace

size_t bytes_beyond(const Snapshot& snapshot, const Snapshot* earlier) {
  const Snapshot nothing;
  const Snapshot& other = earlier != nullptr ? *earlier : nothing;
  const minds::Appointments& appointments = snapshot.standing.appointments;
  size_t bytes = std::span(appointments.alarms).size_bytes() + std::span(appointments.watches).size_bytes();

  const std::map<const void*, size_t> shared = parts_of(other.world);
  for (const auto& [address, size] : parts_of(snapshot.world)) {
    if (!shared.contains(address)) bytes += size;
  }
  if (const auto& image = snapshot.standing.lua.minds) bytes += bytes_of(*image, snapshot.world.kinds.size());
  // Any page of places may have been copied for the sake of one node.
  bytes += snapshot.standing.lua.graph.size() * sizeof(graph::Graph::NodePointer);
  for (const graph::Index place : snapshot.standing.lua.graph.places_that_differ(other.standing.lua.graph)) {
    if (const graph::Node* const node = snapshot.standing.lua.graph.find(place)) bytes += bytes_of(*node);
  }
  return bytes;
}

}  // namespace skein::engine
