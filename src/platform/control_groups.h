#pragma once

#include <string>
#include <vector>

namespace skein::platform {

/// One of Linux's control groups, by which containers and batch systems limit a process.
struct ControlGroup {
  std::string folder;
  int version;  ///< 1 or 2. They name their files differently.
};

/// The groups that may limit this process's use of `controller`, such as "cpu": its own, and each above it that can be
/// seen from here. There are none on other systems. `root` stands in front of every path.
[[nodiscard]] std::vector<ControlGroup> control_groups(const std::string& controller, const std::string& root = "");

}  // namespace skein::platform
