#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <span>

namespace skein::world {

/// Thrown by long work that finds its StopFlag raised. What the work was changing is left part way.
class Stopped : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "the run was told to stop"; }
};

/// A view of the word that tells a run to stop, for work that may take seconds. Any thread may use it.
class StopFlag {
 public:
  /// So many small steps take a few milliseconds at most, and hide the cost of one check.
  static constexpr size_t kStepsACheck = 16384;

  /// One that is never raised.
  StopFlag() = default;
  /// It is raised while `word` is not zero. The word must outlive it.
  template <class Word>
  explicit StopFlag(const std::atomic<Word>& word) : word_(&word), is_raised_(is_raised<Word>) {}

  /// Throws Stopped if it is raised.
  void check() const {
    if (word_ != nullptr && is_raised_(word_)) throw Stopped();
  }

  /// Calls `visit` on each of `items` in order, with checks in between.
  template <class Items, class Visit>
  void for_each(Items&& items, Visit visit) const {
    for (std::span rest(items); !rest.empty();) {
      check();
      const size_t count = std::min(rest.size(), kStepsACheck);
      for (auto& item : rest.first(count)) visit(item);
      rest = rest.subspan(count);
    }
  }

 private:
  template <class Word>
  static bool is_raised(const void* word) {
    return static_cast<const std::atomic<Word>*>(word)->load(std::memory_order_relaxed) != Word{};
  }

  const void* word_ = nullptr;
  bool (*is_raised_)(const void*) = nullptr;
};

}  // namespace skein::world
