#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "engine/inbox.h"
#include "engine/simulation.h"
#include "engine/stepper.h"
#include "run/history.h"

namespace skein::run {

/// A Fault of the model's, as against one about the caller's arguments.
class ModelFault : public Fault {
 public:
  explicit ModelFault(const Fault& fault) : Fault(fault) {}
};

/// A simulation that its host steps by hand, with what waits for it and what it has had to say.
/// Threads: any; calls take turns.
/// Failure: wrong arguments throw Fault and change nothing. Once a tick has failed, all but `next_warning` throw
///          what it threw.
class Session {
 public:
  using Viewer = std::function<void(const std::shared_ptr<const protocol::Frame>&, const History&)>;

  /// Loads the model and sets it up. Throws ModelFault.
  Session(engine::Options options, bool keeps_history);

  [[nodiscard]] const protocol::Schema& schema() const { return *simulation_.schema(); }
  /// Throws what a tick threw, if one has failed.
  void check_sound();

  void step(int64_t ticks);
  [[nodiscard]] int64_t tick();
  [[nodiscard]] bool stopped();
  [[nodiscard]] uint64_t hash();
  [[nodiscard]] std::optional<std::string> next_warning();

  /// Checks a command, and keeps it for its tick.
  void submit(const protocol::Command& command);
  /// Applies a command at once.
  void apply(const protocol::Command& command);
  /// The value of a key, as JSON.
  [[nodiscard]] std::string get(const std::string& key);
  /// Shows `viewer` the present tick, with the metrics and log rows that are kept. No tick runs meanwhile.
  void look(const protocol::FrameRequest& request, const Viewer& viewer);

 private:
  [[nodiscard]] std::unique_lock<std::mutex> enter();
  void run_tick();
  void warn(const std::string& text);

  std::mutex warnings_mutex_;
  std::deque<std::string> warnings_;

  std::mutex mutex_;  // Guards the rest.
  engine::Simulation simulation_;
  engine::Inbox inbox_;
  engine::Stepper stepper_;
  std::optional<History> history_;
  std::exception_ptr failure_;
};

}  // namespace skein::run
