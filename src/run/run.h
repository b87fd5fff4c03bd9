#pragma once

#include "run/load.h"
#include "run/outputs.h"
#include "run/remote.h"
#include "run/request.h"
#include "run/rollback_check.h"
#include "run/summary.h"

namespace skein::run {

/// One run of a model, with the files that it writes.
/// Threads: one.
/// Failure: throws Fault or UsageError.
class Run {
 public:
  /// Loads the model, or the save.
  explicit Run(Request request);

  /// Checks every name and file of the outputs, and touches none. Call it before `go`.
  void prepare_outputs();
  /// Sets up, runs to the end and closes the outputs. Call it once.
  [[nodiscard]] Summary go(Remote& remote);
  /// After `go`: warns of the first command in the file whose tick never came.
  void warn_of_unused_commands() const;

  [[nodiscard]] engine::Simulation& simulation() { return *start_.simulation; }

 private:
  [[nodiscard]] engine::RunPlan plan();

  const Request request_;
  const Loaded start_;
  std::optional<RollbackCheck> rollback_check_;
  std::optional<Outputs> outputs_;
  engine::Runner runner_;
};

}  // namespace skein::run
