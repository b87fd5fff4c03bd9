#pragma once

#include <memory>
#include <vector>

#include "engine/simulation.h"
#include "protocol/command.h"

namespace skein::sweep {

struct Plan;

/// The moment of an earlier run that a sweep's runs branch from. It is read once, and any thread may go to it.
struct Start {
  engine::Options options;  ///< They load a simulation that takes the snapshot.
  std::shared_ptr<const engine::Snapshot> snapshot;
  std::vector<protocol::Command> waiting;
  std::shared_ptr<const protocol::Schema> schema;
  uint64_t seed = 0;
  uint64_t key = 0;  ///< Stands for all of the above.
};

/// Null if the plan's runs begin with setup. Throws Fault if the file is wrong, or does not suit the plan.
[[nodiscard]] std::shared_ptr<const Start> load_start(const Plan& plan);

}  // namespace skein::sweep
