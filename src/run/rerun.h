#pragma once

#include <cstdint>
#include <memory>

#include "engine/runner.h"
#include "record/recording.h"
#include "record/verifier.h"
#include "run/remote.h"

namespace skein::run {

/// A recorded run, done again from the recording alone, with each tick's hash checked.
/// Lifetime: the recording and the remote outlive every call of `advance_to`.
/// Failure:  throws a Fault that says where the two runs part, or that the remote stopped it.
class Rerun {
 public:
  enum class Then : uint8_t { go_on, finish };

  /// Loads the recorded model. Of `options`, only what cannot change a result is used.
  Rerun(const record::Recording& recording, engine::Options options, Remote& remote);

  /// Runs the recorded commands and ticks up to `tick`, which is in the recording. The first call sets up.
  protocol::RunStats advance_to(int64_t tick, Then then);

  [[nodiscard]] engine::Simulation& simulation() { return *simulation_; }

 private:
  const record::Recording& recording_;
  Remote& remote_;
  record::Verifier verifier_;
  std::unique_ptr<engine::Simulation> simulation_;
  bool is_set_up_ = false;
};

}  // namespace skein::run
