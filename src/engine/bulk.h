#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/executor.h"
#include "engine/simulation.h"
#include "protocol/command.h"
#include "world/transfer.h"

namespace skein::engine {

/// What a host does to many agents of one kind at once. It points into the host's memory.
struct BulkChange {
  enum class Verb : uint8_t { set_column, spawn, kill };
  struct Array {
    std::string field;
    world::Numbers numbers;
    std::optional<std::vector<std::string>> labels;
  };

  Verb verb = Verb::set_column;
  std::string kind;
  std::optional<std::span<const int64_t>> ids;  ///< Whom to set or to kill. A column without them is everyone's.
  size_t births = 0;
  std::vector<Array> arrays;  ///< The column to set, or the fields of the newborn.
};

/// Makes one such change, between ticks, in two steps.
/// Threads:  the simulation's.
/// Lifetime: the simulation outlives it, and nothing else touches that between the steps.
class Bulk {
 public:
  explicit Bulk(Simulation& simulation) : simulation_(simulation), state_(*simulation.state_) {}

  /// Throws Fault, and changes nothing, if anything in the change is wrong. Returns the first id that a spawn gives.
  int64_t begin(const BulkChange& change);
  /// Lets minds hear of it. The deferred functions of those who were killed run, so this may throw the model's Fault.
  void end();

 private:
  [[nodiscard]] int64_t spawn(world::Kind& kind, const BulkChange& change);
  void fill_newborn(world::Kind& kind, int32_t first_row, const BulkChange& change);
  void kill(world::Kind& kind, std::span<const int64_t> ids);

  Simulation& simulation_;
  Simulation::State& state_;
  std::vector<Touch> touches_;
};

/// The index of a kind of agents or cells, or of the globals. Throws Fault if there is none.
[[nodiscard]] int kind_named(const protocol::Schema& schema, const std::string& name);

/// The change as a recording keeps it, with a copy of its arrays. See docs/recording-format.md.
[[nodiscard]] protocol::Command as_command(const BulkChange& change);
/// Makes the change that such a command stands for. Throws Fault if it is damaged, or as Bulk does.
void apply_bulk_command(Simulation& simulation, const protocol::Command& command);

}  // namespace skein::engine
