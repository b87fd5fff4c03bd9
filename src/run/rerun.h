#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>

#include "engine/runner.h"
#include "record/recording.h"
#include "record/verifier.h"
#include "run/remote.h"

namespace skein::run {

/// The checkpoint from which a tick of a recording is soonest reached. Empty if the run must be set up and replayed.
[[nodiscard]] std::optional<int64_t> checkpoint_before(const record::Recording& recording, int64_t tick);

/// A stretch of a recorded run, done again from the recording alone, with each tick's hash checked.
/// Lifetime: the recording outlives the call of `go`.
/// Failure:  throws a Fault that says what is damaged, or where the two runs part, or that the remote stopped it.
class Rerun {
 public:
  enum class Then : uint8_t { go_on, finish };

  /// Loads the recorded model, to go from a checkpoint, or else from setup, to `last_tick`. Of `options`, only what
  /// cannot change a result is used. Its `host` answers only what the model asks after `go`.
  Rerun(const record::Recording& recording, std::optional<int64_t> checkpoint, int64_t last_tick,
        engine::Options options);

  /// Call it once.
  protocol::RunStats go(Then then, Remote& remote);

  [[nodiscard]] engine::Simulation& simulation() { return *simulation_; }
  [[nodiscard]] std::unique_ptr<engine::Simulation> release() { return std::move(simulation_); }

 private:
  /// The host's answers that are still to be given again. Empty once the stretch is over.
  using Answers = std::optional<std::deque<protocol::HostAnswer>>;

  [[nodiscard]] int64_t first_tick() const { return checkpoint_.value_or(0); }
  void restore_checkpoint();

  const record::Recording& recording_;
  const std::optional<int64_t> checkpoint_;
  const int64_t last_tick_;
  record::Verifier verifier_;
  const std::shared_ptr<Answers> answers_ = std::make_shared<Answers>();
  std::unique_ptr<engine::Simulation> simulation_;
};

}  // namespace skein::run
