#pragma once

#include <deque>
#include <exception>
#include <mutex>
#include <optional>
#include <span>

#include "capi/catalogue.h"
#include "capi/history.h"
#include "capi/snapshot.h"
#include "engine/inbox.h"
#include "engine/simulation.h"

namespace skein::capi {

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
  Session(engine::Options options, bool keeps_history);

  void step(int64_t ticks);
  [[nodiscard]] int64_t tick();
  [[nodiscard]] bool stopped();
  [[nodiscard]] uint64_t hash();
  [[nodiscard]] std::optional<std::string> next_warning();

  void command(const std::string& json);
  [[nodiscard]] std::string get(const std::string& key);
  void set(const std::string& key, const std::string& json);
  /// No list takes every column.
  [[nodiscard]] std::unique_ptr<Snapshot> take(const std::optional<std::vector<std::string>>& names);

 private:
  [[nodiscard]] std::unique_lock<std::mutex> enter();
  void run_tick();
  void apply(const protocol::Command& command);
  void warn(const std::string& text);

  std::mutex warnings_mutex_;
  std::deque<std::string> warnings_;

  std::mutex mutex_;
  engine::Simulation simulation_;
  engine::Inbox inbox_;
  Catalogue catalogue_;
  std::optional<History> history_;
  std::exception_ptr failure_;
};

}  // namespace skein::capi
