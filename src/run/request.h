#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/runner.h"
#include "engine/simulation.h"
#include "run/tables.h"

namespace skein::run {

class Trace;

/// Takes one warning, with its place and the word "warning" but no line end. An empty one drops it.
using Warn = std::function<void(const std::string&)>;

/// What a run is to write. An empty name asks for nothing.
struct OutputFiles {
  std::string metrics;
  TableFiles dumps;
  TableFiles logs;
  std::string recording;
  std::optional<int64_t> record_every;
  bool replace_recording = false;
  std::string save;
  std::string trace;

  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] bool use_standard_output() const;
};

/// A save or a recording that a run goes on from. The run's settings then change that run's params.
struct StartingPoint {
  std::string file;             ///< Empty: the run is set up.
  std::optional<int64_t> tick;  ///< Empty: the file's last.
  bool reseeds = false;         ///< Whether later draws are of the request's seed, and not of the file's.
};

/// A run of a model from its files, or from a save. Every warning goes to `model.warn`.
struct Request {
  engine::Options model;
  StartingPoint from;
  engine::RunPlan plan;
  int64_t check_rollback = 0;  ///< How many ticks to go back after each, as RollbackCheck does.
  std::string commands_file;   ///< Where `plan.script` came from, if from a file.
  OutputFiles outputs;
  Trace* trace = nullptr;  ///< `with_trace` sets it, for `outputs.trace`.
};

/// Reads the request's file of commands, if it has one, into its plan. Throws Fault if the file is wrong.
void read_commands(Request& request);

/// For a plan's `on_failed_command`.
[[nodiscard]] engine::OnOutcome warn_of_failed_commands(Warn warn);

}  // namespace skein::run
