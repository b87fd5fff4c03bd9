#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/simulation.h"
#include "protocol/command.h"
#include "record/recording.h"

namespace skein::run {

/// A run as a save or a recording had it at one tick. It needs no `setup`.
struct Loaded {
  std::unique_ptr<engine::Simulation> simulation;
  std::vector<protocol::Command> waiting;  ///< Those for later ticks, by tick: a script for an Inbox.
};

/// Goes to `tick`, or to the last: from the nearest checkpoint, and from there by replaying. The file is left alone.
/// The model, seed, settings and files of `how` are not used.
/// Failure: throws a Fault that names the file if it is damaged, lacks that tick or no longer replays.
[[nodiscard]] Loaded load(const std::string& file, std::optional<int64_t> tick, const engine::Options& how);
[[nodiscard]] Loaded load(const record::Recording& recording, std::optional<int64_t> tick, const engine::Options& how);

/// Throws a Fault that says which ticks it has, unless this is one.
void check_has_tick(const record::Recording& recording, int64_t tick);

}  // namespace skein::run
