#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/simulation.h"
#include "protocol/command.h"

namespace skein::run {

/// All that a run is at one tick, in a form that outlives it.
struct Moment {
  std::shared_ptr<const protocol::Frame> frame;  ///< With every field.
  std::optional<std::string> checkpoint;         ///< A recording may have none at that tick.
  std::vector<protocol::Command> waiting;
};

/// Throws Fault if something cannot be saved.
[[nodiscard]] Moment moment_of(engine::Simulation& simulation, std::vector<protocol::Command> waiting);

/// The first few of each sort: the tick, fields, what the checkpoints hold, and the commands that wait.
[[nodiscard]] std::vector<engine::Difference> differences(const Moment& first, const Moment& second);

/// One line each, indented.
[[nodiscard]] std::string differences_text(const std::vector<engine::Difference>& found);

/// What two saves or recordings have that is not the same.
struct Comparison {
  std::optional<int64_t> parting_tick;  ///< The first that both have, and at which their hashes differ.
  int64_t first_tick = 0;               ///< Of the stored frames that were compared.
  int64_t second_tick = 0;
  bool has_checkpoints = false;  ///< Otherwise only fields, params and waiting commands were compared.
  std::vector<engine::Difference> differences;
};

/// Compares the stored frames of `tick`. With none, it takes the first that both have once their hashes have parted,
/// or else the last of each. It runs none of either model. Throws a Fault that names a file that is wrong.
[[nodiscard]] Comparison compare_files(const std::string& first, const std::string& second,
                                       std::optional<int64_t> tick);

}  // namespace skein::run
