#pragma once

#include "run/outputs.h"
#include "run/remote.h"
#include "run/request.h"
#include "run/summary.h"

namespace skein::run {

/// One run of a model, with the files that it writes.
/// Order:   construct it, `open_outputs`, then `go`; each once.
/// Threads: those on one. The runner may be steered from any.
/// Failure: throws Fault or UsageError.
class Run {
 public:
  /// Loads the model.
  explicit Run(Request request);

  /// Checks every name and file, and only then makes any.
  void open_outputs();
  /// Sets up, runs to the end and closes the outputs.
  [[nodiscard]] Summary go(Remote& remote);
  /// After `go`: warns of the first command in the file whose tick never came.
  void warn_of_unused_commands() const;

  [[nodiscard]] engine::Simulation& simulation() { return simulation_; }
  [[nodiscard]] engine::Runner& runner() { return runner_; }

 private:
  const Request request_;
  engine::Simulation simulation_;
  Outputs outputs_;
  engine::Runner runner_;
};

}  // namespace skein::run
