#pragma once

#include <functional>

namespace skein::platform {

/// Runs `prepare` and then `work` on a new thread, and waits for them. In between, the kernel takes from that thread,
/// and from any that it starts, the means to open a file or a socket, to change a folder and to start a program. What
/// `prepare` has opened stays open. No other thread is affected.
/// It is for a library that would follow the paths and addresses in what it is given to read.
/// Failure: throws what either throws, or std::system_error, without running `work`, if the thread cannot be confined.
void run_confined(const std::function<void()>& prepare, const std::function<void()>& work);

}  // namespace skein::platform
