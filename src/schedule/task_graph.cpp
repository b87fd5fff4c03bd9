#include "schedule/task_graph.h"

#include <tbb/task_group.h>

#include <algorithm>
#include <atomic>

#include "base/handover.h"

namespace skein::schedule {

bool Access::conflicts_with(const Access& other) const {
  const auto disturbs = [](const Access& a, const Access& b) {
    return std::ranges::any_of(a.writes,
                               [&](int resource) { return b.reads.contains(resource) || b.writes.contains(resource); });
  };
  return everything || other.everything || disturbs(*this, other) || disturbs(other, *this);
}

// Earlier jobs are looked at from the latest back. So by the time one is reached, it is known whether a later one that
// is waited for already waits for it.
TaskGraph::TaskGraph(std::span<const Access* const> jobs) : waits_for_(jobs.size()), followers_(jobs.size()) {
  for (size_t job = 0; job < jobs.size(); ++job) {
    std::vector<bool> already_awaited(job);
    for (size_t back = 1; back <= job; ++back) {
      const size_t earlier = job - back;
      if (!already_awaited[earlier]) {
        if (!jobs[job]->conflicts_with(*jobs[earlier])) continue;
        waits_for_[job].insert(waits_for_[job].begin(), earlier);
        followers_[earlier].push_back(job);
      }
      for (const size_t before : waits_for_[earlier]) already_awaited[before] = true;
    }
  }
}

bool TaskGraph::has_width() const {
  for (size_t job = 1; job < waits_for_.size(); ++job)
    if (waits_for_[job].empty() || waits_for_[job].back() != job - 1) return true;
  return false;
}

void TaskGraph::run(const std::function<void(size_t)>& job) const {
  std::vector<std::atomic<size_t>> ended(waits_for_.size());  // How many of those that each job waits for.
  std::vector<std::exception_ptr> failures(waits_for_.size());
  std::vector<Handover> done(waits_for_.size());
  Handover fork;
  tbb::task_group group;
  const std::function<void(size_t)> start = [&](size_t index) {
    group.run([&, index] {
      fork.take();
      for (const size_t earlier : waits_for_[index]) done[earlier].take();
      try {
        job(index);
      } catch (...) {
        failures[index] = std::current_exception();
      }
      done[index].give();
      if (failures[index]) return;
      for (const size_t follower : followers_[index]) {
        const size_t ended_so_far = ended[follower].fetch_add(1) + 1;
        if (ended_so_far == waits_for_[follower].size()) start(follower);
      }
    });
  };

  fork.give();
  for (size_t index = 0; index < waits_for_.size(); ++index)
    if (waits_for_[index].empty()) start(index);
  group.wait();
  for (Handover& each : done) each.take();
  for (const std::exception_ptr& failure : failures)
    if (failure) std::rethrow_exception(failure);
}

}  // namespace skein::schedule
