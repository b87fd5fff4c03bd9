#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace skein::run {

/// A table of numbers that only grows. A copy shares all but its last few rows with the original, so copying costs the
/// same however long it is, and each may then grow in its own way.
/// Threads: one at a time for each copy.
class Rows {
 public:
  /// Some rows, one after another. A number that stands for a string indexes `strings`.
  struct Segment {
    std::vector<double> numbers;
    std::vector<std::string> strings;
  };
  using Visitor = std::function<void(std::span<const double> row, const std::vector<std::string>& strings)>;

  explicit Rows(size_t width) : width_(width) {}

  [[nodiscard]] size_t width() const { return width_; }
  [[nodiscard]] size_t count() const { return sealed_count() + (open_.numbers.size() / width_); }
  /// `fill` adds whole rows to the end of a segment.
  void add(const std::function<void(Segment&)>& fill);
  /// Visits the rows in order, but for the first `skipped`.
  void for_each(size_t skipped, const Visitor& visit) const;

 private:
  struct Sealed;

  [[nodiscard]] size_t sealed_count() const;

  size_t width_;
  std::shared_ptr<Sealed> sealed_;  // The latest, which leads to those before it. None changes while it is shared.
  Segment open_;
};

}  // namespace skein::run
