#pragma once

#include <functional>
#include <set>
#include <span>
#include <vector>

namespace skein::schedule {

/// The numbered resources that a job uses.
struct Access {
  std::set<int> reads;
  std::set<int> writes;
  bool everything = false;

  /// Whether either writes what the other uses.
  [[nodiscard]] bool conflicts_with(const Access& other) const;
};

/// Jobs that must act as if they ran in the order given.
class TaskGraph {
 public:
  explicit TaskGraph(std::span<const Access* const> jobs);

  /// The earlier jobs that it conflicts with, less those that it already waits for through another.
  [[nodiscard]] const std::vector<size_t>& waits_for(size_t job) const { return waits_for_[job]; }
  /// Whether any two jobs may run side by side.
  [[nodiscard]] bool has_width() const;

  /// Runs each job once those it waits for have ended. If jobs throw, those after them do not start, and the
  /// exception of the earliest is thrown on.
  void run(const std::function<void(size_t)>& job) const;

 private:
  std::vector<std::vector<size_t>> waits_for_;
  std::vector<std::vector<size_t>> followers_;  ///< Those that wait for each job.
};

}  // namespace skein::schedule
