#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "cli/subcommand.h"
#include "cli/terminal.h"
#include "engine/runner.h"
#include "record/recording.h"
#include "record/verifier.h"

// What `replay` and `resume` share.
namespace skein::cli {

struct RerunOptions {
  std::string recording;
  engine::Options model;  ///< Only what cannot change a result.
  bool json = false;
};

/// Adds RECORDING, --threads, --no-compile, --timeout and --json.
void add_rerun_options(Subcommand& subcommand, RerunOptions& options);

/// A recorded run, done again from the recording alone, with each tick's hash checked.
/// Failure: throws a Fault that says where the two runs part.
class Rerun {
 public:
  /// Loads the recorded model. The recording and the terminal outlive it.
  Rerun(const record::Recording& recording, const RerunOptions& options, Terminal& terminal);

  /// Runs the recorded commands and ticks up to `tick`, which is in the recording.
  protocol::RunStats advance_to(int64_t tick);

  [[nodiscard]] engine::Simulation& simulation() { return *simulation_; }

 private:
  const record::Recording& recording_;
  Terminal& terminal_;
  record::Verifier verifier_;
  std::unique_ptr<engine::Simulation> simulation_;
  bool set_up_ = false;
};

}  // namespace skein::cli
