#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>

#include "ir/spread.h"
#include "kernels/launch.h"

namespace skein::kernels {

/// Turns kernels into code that can be run. The cache calls it from one thread at a time.
/// Failure: only for a bug, with std::logic_error.
class BackEnd {
 public:
  virtual ~BackEnd() = default;

  /// Differs between any two back ends whose objects may differ: by their sources, or by their processors.
  [[nodiscard]] virtual std::string identity() const = 0;
  /// An object that holds no address, and defines the function `name`.
  [[nodiscard]] virtual std::string generate(const ir::Kernel& kernel, const ir::Spreads& spreads, Target target,
                                             const std::string& name) = 0;
  /// Keeps the object's code for the life of the process.
  [[nodiscard]] virtual Entry load(const std::string& object, const std::string& name) = 0;
};

/// Finds a kernel's code in memory, or else on disk, and only then has it generated. Both are keyed by a hash of the
/// kernel's text, its target and the back end's identity.
/// Threads: any number may call.
class Cache {
 public:
  explicit Cache(BackEnd& back_end) : back_end_(back_end) {}

  [[nodiscard]] Code code_for(const ir::Kernel& kernel, Target target);
  /// How many kernels it has had to generate.
  [[nodiscard]] int64_t generated() const { return generated_; }

 private:
  BackEnd& back_end_;
  std::mutex mutex_;
  std::map<std::string, Code> loaded_;
  std::atomic<int64_t> generated_{0};
};

}  // namespace skein::kernels
