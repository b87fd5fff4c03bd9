#pragma once

#include "engine/simulation.h"
#include "world/transfer.h"

namespace skein::engine {

/// A simulation's columns, read into a host's memory and written from it, between ticks. No frame is made, and no Lua
/// runs. Kinds, fields and metrics are numbered as in the schema; world/transfer.h says what the numbers mean.
/// Threads:  the simulation's.
/// Lifetime: the simulation outlives it. It holds nothing else, so make one when it is needed.
/// Failure:  wrong arguments throw Fault and change nothing. After the model's own Fault it only reads.
class Columns {
 public:
  explicit Columns(Simulation& simulation) : state_(*simulation.state_) {}

  /// How many agents a kind has, or how many rows a log got in this tick.
  [[nodiscard]] size_t count(int kind) const;
  /// Nothing if it was not taken in this tick.
  [[nodiscard]] std::optional<double> metric(int metric) const;
  /// `field` may be world::kIdColumn.
  void read(int kind, int field, world::Room room, world::Labels* labels = nullptr) const;
  /// Checks the values. They are written by the result's `apply`, before anything else is done to the simulation.
  [[nodiscard]] world::ColumnWrite prepare_write(int kind, int field, const world::ColumnValues& values) const;
  void write(int kind, int field, const world::ColumnValues& values) const;

 private:
  Simulation::State& state_;
};

}  // namespace skein::engine
