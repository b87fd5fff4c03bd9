#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>

#include "runtime/link_table.h"
#include "runtime/square_watch.h"
#include "space/navigator.h"
#include "world/world.h"

namespace skein::runtime {

/// Keeps a navigator for each sort of unit in step with a map's fields and links, by their versions.
/// Threads: any number may ask while nothing writes the walls, the links, or the costs that they ask by. Everything is
///          declared before that.
class Map {
 public:
  /// How units of one width find their way by one measure.
  struct Guide {
    std::optional<space::Navigator> navigator;
    std::map<int, int32_t> bad_rows;  ///< By tile, the first open square whose cost is not one.
    uint64_t walls_seen = SquareWatch::kNothingSeen;
    uint64_t costs_seen = SquareWatch::kNothingSeen;
  };

  Map(const world::Field& blocked, world::StopFlag stop);

  /// Lets a number field of the map be asked for as a cost.
  void add_cost(const world::Field& field);
  void add_links(world::World& world, LinkFields fields);
  /// See SquareWatch::note_rise. The field may be of any kind.
  void note_rise(const world::Field& field, std::optional<int32_t> row) noexcept;

  /// It knows the map as it is now. `measure` is the resource of a cost, or that of the walls for plain length.
  [[nodiscard]] Guide& guide(int measure, int side);
  /// Null if there are none. They are as fresh as the last guide.
  [[nodiscard]] const LinkTable* links() const { return links_.get(); }
  [[nodiscard]] std::span<const uint8_t> blocked() const;
  [[nodiscard]] const world::Field& blocked_field() const { return blocked_; }
  [[nodiscard]] int width() const { return blocked_.kind.info.squares[0]; }
  [[nodiscard]] int height() const { return blocked_.kind.info.squares[1]; }

 private:
  struct Slot {
    std::unique_ptr<Guide> guide;
    std::atomic<uint64_t> versions{UINT64_MAX};  ///< The sum of those for which it is right.
    std::mutex updating;
  };
  struct Measure {
    explicit Measure(const world::Field& field) : watch(field) {}

    SquareWatch watch;
    std::array<Slot, space::kWidestBody> by_side;
  };

  void update(Guide& guide, Measure& measure, int side);
  void find_bad_rows(Guide& guide, const world::Field& cost, std::span<const int> tiles) const;

  const world::Field& blocked_;
  world::StopFlag stop_;
  space::FlowCache cache_;
  std::map<int, Measure> measures_;  ///< By resource.
  std::unique_ptr<LinkTable> links_;
};

}  // namespace skein::runtime
