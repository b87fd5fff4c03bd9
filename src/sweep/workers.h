#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "sweep/plan.h"
#include "sweep/run_source.h"

namespace skein::sweep {

/// Threads that each do one run after another, until the source has no more. A run that fails is a result like any.
/// Each file is read from the disk once, and each of the model's warnings is given once.
/// Lifetime: the plan and the source outlive it. Its destructor waits for the threads.
class Workers {
 public:
  /// If there are fewer `runs` than threads, each run gets several.
  Workers(const Plan& plan, RunSource& source, int threads, size_t runs);

  [[nodiscard]] bool busy() const { return busy_ > 0; }

 private:
  /// What a thread keeps from its last run, to go back to the start and not load the model again.
  using Loaded = std::optional<engine::Simulation>;

  void work(RunSource& source, int threads);
  void warn_once(const std::string& warning);
  [[nodiscard]] engine::Options options_of(size_t run, int threads);
  /// Leaves `loaded` with that run's simulation: not yet set up, or else at the plan's start.
  void make_ready(size_t run, int threads, Loaded& loaded);
  /// One try at a run. If only its last row is wanted, it takes no metric before that if it can help it.
  [[nodiscard]] Result attempt(size_t run, int threads, Loaded& loaded);
  [[nodiscard]] Result perform(size_t run, int threads, Loaded& loaded);

  const Plan& plan_;
  const bool has_runs_to_spare_;  // Whether a thread may get more than one.
  std::mutex mutex_;              // Guards the files and the warnings.
  std::map<std::string, std::string> files_;
  std::set<std::string> warnings_;
  std::atomic<bool> needs_every_metric_ = false;  // A run has shown that the model depends on them.
  std::atomic<int> busy_;
  std::vector<std::jthread> threads_;
};

}  // namespace skein::sweep
