#include "runtime/maps.h"

#include <array>
#include <vector>

#include "runtime/intrinsics.h"

namespace skein::runtime {
namespace {

// lua/skein/private/declare/maps.lua has the same.
constexpr int kNoPath = -1;
constexpr int kSameSquare = -2;

// How many squares, the length, then the centre of each.
const double* path(Worker* worker, int scratch, int map, double x, double y, double to_x, double to_y) noexcept {
  static constexpr std::array<double, 1> kNone{};
  return guarded(worker, kNone.data(), [&]() -> const double* {
    const auto found = worker->runtime.maps[map].navigator().path({x, y}, {to_x, to_y});
    if (!found) return kNone.data();
    std::vector<double>& list = worker->scratch(scratch);
    list = {static_cast<double>(found->squares.size()), found->length};
    for (const space::Square square : found->squares) list.insert(list.end(), {square.x + 0.5, square.y + 0.5});
    return list.data();
  });
}

int next_square(Worker* worker, int map, double x, double y, double to_x, double to_y) noexcept {
  return guarded(worker, kNoPath, [&] {
    Map& ground = worker->runtime.maps[map];
    const auto step = ground.navigator().first_step({x, y}, {to_x, to_y});
    if (!step) return kNoPath;
    if (*step == space::Square{}) return kSameSquare;
    return ((static_cast<int>(y) + step->y) * ground.width()) + static_cast<int>(x) + step->x;
  });
}

// A version rises by itself only as a rule ends, which is too late for one that writes and then asks.
void raise_version(Worker* worker, int resource) noexcept { ++worker->runtime.world.field_of(resource)->version; }

}  // namespace

Map::Map(const world::Field& blocked)
    : blocked_(blocked), navigator_(blocked.kind.info.squares[0], blocked.kind.info.squares[1]) {}

space::Navigator& Map::navigator() {
  if (version_ != blocked_.version) {
    const std::scoped_lock lock(updating_);
    if (version_ != blocked_.version) {
      navigator_.update({blocked_.columns[0].as<uint8_t>(), static_cast<size_t>(blocked_.kind.count())});
      version_ = blocked_.version;
    }
  }
  return navigator_;
}

std::vector<Intrinsic> map_intrinsics() {
  return {intrinsic("path", "p:iidddd", path), intrinsic("next_square", "=i:idddd", next_square),
          intrinsic("raise_version", "v:i", raise_version)};
}

}  // namespace skein::runtime
