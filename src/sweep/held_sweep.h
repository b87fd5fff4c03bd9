#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <stop_token>

#include "sweep/journal.h"
#include "sweep/survey.h"
#include "sweep/workers.h"

namespace skein::sweep {

/// A sweep for a host program: it runs on threads of its own, and holds its results in memory.
/// Threads:  any.
/// Lifetime: its destructor interrupts the runs that are under way.
class HeldSweep final : private RunSource {
 public:
  /// Starts the runs. Throws what `survey_model` does.
  explicit HeldSweep(Plan plan);
  ~HeldSweep() override;

  /// Returns once every run is done, or after that long.
  [[nodiscard]] Progress wait(std::chrono::duration<double> longest);
  [[nodiscard]] std::optional<std::string> next_warning();
  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] const protocol::Schema& schema() const { return *survey_.schema; }
  /// By run. It waits until every run is done.
  [[nodiscard]] const std::vector<Result>& results();

 private:
  [[nodiscard]] std::optional<size_t> take() override;
  void give(size_t run, const Result& result) override;

  Plan plan_;
  Survey survey_;
  std::stop_source stop_;
  std::mutex mutex_;  // Guards the next four.
  std::deque<std::string> warnings_;
  std::vector<Result> results_;
  size_t next_ = 0;
  Progress progress_;
  std::condition_variable all_done_;
  std::optional<Workers> workers_;
};

}  // namespace skein::sweep
