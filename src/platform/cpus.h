#pragma once

#include <optional>
#include <string>

/// What the machine has to compute with. Any thread may call these, and none of them fails.
namespace skein::platform {

/// The most doubles that this processor handles at once: 2, 4 or 8.
[[nodiscard]] int native_lanes();

/// How many threads this process can keep busy, and at least 1. It counts the CPUs that the process may run on, and
/// no more than its container's quota pays for.
[[nodiscard]] int usable_cpus();

/// The tightest CPU quota on this process's control group and those above it, rounded up to whole CPUs.
/// `root` stands in front of every path that is read.
[[nodiscard]] std::optional<int> cpu_quota(const std::string& root = "");

/// The forms for any processor and system.
namespace portable {

[[nodiscard]] int native_lanes();
[[nodiscard]] int usable_cpus();

}  // namespace portable
}  // namespace skein::platform
