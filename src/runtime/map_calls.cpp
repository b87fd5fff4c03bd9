// Ways across maps, for lua/skein/private/declare/maps.lua. A trip is given as a map, a measure and a side (see
// Map::guide), whether the nearest place will do, and its two ends.
#include "runtime/calls.h"
#include "runtime/maps.h"
#include "space/sight.h"

namespace skein::runtime {
namespace {

Map& map_at(Worker* worker, int map) { return *worker->runtime.routing.maps[map]; }

// kBadLink or kBadSquare if a cost is not one, and otherwise 0.
int fault_in(const Map& map, const Map::Guide& guide) {
  if (map.links() != nullptr && map.links()->bad_slot() != world::kNoSlot) return kBadLink;
  return guide.bad_rows.empty() ? 0 : kBadSquare;
}

// Pairs of numbers: how many points and the length; each point; how many links and nothing; and for each link, the
// number of the point that it starts from and its slot. If there is no path it has only 0, or the code of a fault.
const double* path(Worker* worker, int scratch, int index, int measure, int side, int nearest, double x, double y,
                   double to_x, double to_y) noexcept {
  return listed(worker, scratch, [&](std::vector<double>& list) {
    Map& map = map_at(worker, index);
    Map::Guide& guide = map.guide(measure, side);
    const int fault = fault_in(map, guide);
    const auto found = fault == 0 ? guide.navigator->path({{x, y}, {to_x, to_y}, nearest != 0}) : std::nullopt;
    if (!found) {
      list = {static_cast<double>(fault)};
      return;
    }
    const auto add = [&](double first, double second) { list.insert(list.end(), {first, second}); };
    list.clear();
    add(static_cast<double>(found->squares.size()), found->length);
    for (const space::Square square : found->squares) {
      const space::MapPoint centre = guide.navigator->layer().centre(square);
      add(centre.x, centre.y);
    }
    add(static_cast<double>(found->jumps.size()), 0);
    for (const auto [after, link] : found->jumps) add(static_cast<double>(after + 1), map.links()->slot_of(link));
  });
}

// The row of the top left square of the block to go to next, or one of the codes in lists.h.
int next_square(Worker* worker, int index, int measure, int side, int nearest, double x, double y, double to_x,
                double to_y) noexcept {
  return guarded(worker, kNoPath, [&] {
    Map& map = map_at(worker, index);
    Map::Guide& guide = map.guide(measure, side);
    const int fault = fault_in(map, guide);
    if (fault != 0) return fault;
    const space::Step step = guide.navigator->first_step({{x, y}, {to_x, to_y}, nearest != 0});
    switch (step.kind) {
      case space::Step::Kind::walk: return (step.block.y * map.width()) + step.block.x;
      case space::Step::Kind::hop: return kByLink;
      case space::Step::Kind::last: return kSameSquare;
      case space::Step::Kind::nearest: return kNearestSquare;
      case space::Step::Kind::no_way: break;
    }
    return kNoPath;
  });
}

// After kByLink: five numbers, which are the link's slot, the point where it starts and that where it ends.
const double* next_hop(Worker* worker, int scratch, int index, int measure, int side, int nearest, double x, double y,
                       double to_x, double to_y) noexcept {
  return listed(worker, scratch, [&](std::vector<double>& list) {
    Map& map = map_at(worker, index);
    space::Navigator& navigator = *map.guide(measure, side).navigator;
    const space::Hop& hop = *navigator.first_step({{x, y}, {to_x, to_y}, nearest != 0}).hop;
    const space::MapPoint from = navigator.layer().centre(hop.from);
    const space::MapPoint to = navigator.layer().centre(hop.to);
    list = {5, static_cast<double>(map.links()->slot_of(hop.link)), from.x, from.y, to.x, to.y};
  });
}

// After kBadLink, its slot.
int bad_map_link(Worker* worker, int index) noexcept { return map_at(worker, index).links()->bad_slot(); }

// After kBadSquare, its row.
int bad_square(Worker* worker, int index, int measure, int side) noexcept {
  return guarded(worker, 0, [&] { return map_at(worker, index).guide(measure, side).bad_rows.begin()->second; });
}

int sees(Worker* worker, int index, double x, double y, double to_x, double to_y) noexcept {
  const Map& map = map_at(worker, index);
  return space::sees(map.blocked(), map.width(), map.height(), {x, y}, {to_x, to_y}) ? 1 : 0;
}

// A version rises by itself only as a rule ends, which is too late for one that writes and then asks.
void raise_version(Worker* worker, int resource) noexcept { ++field_at(worker, resource).version; }

// The same, and a map then knows where to look.
void note_write(Worker* worker, int resource, int row) noexcept {
  world::Field& field = field_at(worker, resource);
  ++field.version;
  worker->runtime.routing.note_rise(field, row);
}

}  // namespace

std::vector<Intrinsic> map_intrinsics() {
  return {
      intrinsic("path", path),
      intrinsic("next_square", next_square, Purity::pure),
      intrinsic("next_hop", next_hop),
      intrinsic("bad_map_link", bad_map_link, Purity::pure),
      intrinsic("bad_square", bad_square, Purity::pure),
      intrinsic("sees", sees, Purity::pure),
      intrinsic("raise_version", raise_version),
      intrinsic("note_write", note_write),
  };
}

}  // namespace skein::runtime
