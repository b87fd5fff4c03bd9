#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>

#include "ir/spread.h"
#include "kernels/launch.h"
#include "platform/optional_library.h"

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

/// What a kernel's function is called, on any processor: a hash of its text and its target.
[[nodiscard]] std::string name_of(const ir::Kernel& kernel, Target target);

/// Finds a kernel's code in memory, in a pack's library or on disk, and only then has it generated.
/// Threads: any number may call.
class Cache {
 public:
  /// With no back end it has only the kernels of packs.
  explicit Cache(BackEnd* back_end) : back_end_(back_end) {}

  /// Its `run` is null if it is not to be found and cannot be generated.
  [[nodiscard]] Code code_for(const ir::Kernel& kernel, Target target);
  /// How many kernels it has had to generate.
  [[nodiscard]] int64_t generated() const { return generated_; }
  [[nodiscard]] bool can_generate() const { return back_end_ != nullptr; }

  /// Keeps a pack's library for the life of the process. Throws Fault if it cannot be loaded.
  void add_library(const std::string& file);
  [[nodiscard]] bool has_libraries();

 private:
  [[nodiscard]] Entry find_packed(const std::string& name) const;

  BackEnd* const back_end_;
  std::mutex mutex_;
  std::map<std::string, Code> loaded_;
  std::map<std::string, platform::OptionalLibrary> libraries_;  ///< By file.
  std::atomic<int64_t> generated_{0};
};

}  // namespace skein::kernels
