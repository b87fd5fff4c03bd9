// Ways across maps, for lua/skein/private/declare/maps.lua.
#include "runtime/calls.h"

namespace skein::runtime {
namespace {

// How many squares, the length, then the centre of each square.
const double* path(Worker* worker, int scratch, int map, double x, double y, double to_x, double to_y) noexcept {
  return listed(worker, scratch, [&](std::vector<double>& list) {
    const auto found = worker->runtime.maps[map].navigator().path({x, y}, {to_x, to_y});
    if (!found) {
      list = {0};
      return;
    }
    list = {static_cast<double>(found->squares.size()), found->length};
    for (const space::Square square : found->squares) list.insert(list.end(), {square.x + 0.5, square.y + 0.5});
  });
}

// The row of the square to go to next, or kNoPath or kSameSquare.
int next_square(Worker* worker, int map, double x, double y, double to_x, double to_y) noexcept {
  return guarded(worker, kNoPath, [&] {
    Map& ground = worker->runtime.maps[map];
    const auto step = ground.navigator().first_step({x, y}, {to_x, to_y});
    if (!step) return kNoPath;
    if (*step == space::Square{}) return kSameSquare;
    const int column = static_cast<int>(x) + step->x;
    const int line = static_cast<int>(y) + step->y;
    return (line * ground.width()) + column;
  });
}

// A version rises by itself only as a rule ends, which is too late for one that writes and then asks.
void raise_version(Worker* worker, int resource) noexcept { ++field_at(worker, resource).version; }

}  // namespace

std::vector<Intrinsic> map_intrinsics() {
  return {
      intrinsic("path", path),
      intrinsic("next_square", next_square, Purity::pure),
      intrinsic("raise_version", raise_version),
  };
}

}  // namespace skein::runtime
