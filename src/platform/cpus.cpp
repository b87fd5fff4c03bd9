#include "platform/cpus.h"

#ifdef __linux__
#include <sched.h>
#endif

#include <algorithm>
#include <climits>
#include <cstdint>
#include <fstream>
#include <thread>

#include "platform/control_groups.h"

namespace skein::platform {
namespace {

// A group may use `quota` microseconds of CPU time in each `period`. No limit is written "max" or -1.
std::optional<int> quota_of(const ControlGroup& group) {
  int64_t quota = 0;
  int64_t period = 0;
  if (group.version == 2) {
    std::ifstream(group.folder + "/cpu.max") >> quota >> period;
  } else {
    std::ifstream(group.folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(group.folder + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return int(std::min<int64_t>((quota - 1) / period + 1, INT_MAX));
}

int allowed_cpus() {
#ifdef __linux__
  cpu_set_t cpus;
  if (sched_getaffinity(0, sizeof cpus, &cpus) == 0) return CPU_COUNT(&cpus);
#endif
  return portable::usable_cpus();
}

}  // namespace

// Every 64-bit processor has vectors of 128 bits.
int portable::native_lanes() { return 2; }

int portable::usable_cpus() { return std::max(int(std::thread::hardware_concurrency()), 1); }

int native_lanes() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512dq")) return 8;
  if (__builtin_cpu_supports("avx2")) return 4;
#endif
  return portable::native_lanes();
}

std::optional<int> cpu_quota(const std::string& root) {
  std::optional<int> tightest;
  for (const ControlGroup& group : control_groups("cpu", root)) {
    const std::optional<int> quota = quota_of(group);
    if (quota) tightest = std::min(*quota, tightest.value_or(INT_MAX));
  }
  return tightest;
}

int usable_cpus() { return std::min(allowed_cpus(), cpu_quota().value_or(INT_MAX)); }

}  // namespace skein::platform
