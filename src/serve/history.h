#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace skein::serve {

/// A run's metrics in bounded memory: when it is full it drops every other row, and takes half as many from then on.
class History {
 public:
  static constexpr size_t kMostRows = 2048;

  struct Row {
    int64_t tick = 0;
    std::vector<std::optional<double>> metrics;
  };

  /// How much a reader has been given.
  struct Cursor {
    int64_t spacing = 0;
    size_t rows = 0;
  };

  /// Rows that replace the reader's from `from` on.
  struct News {
    size_t from = 0;
    std::vector<Row> rows;
  };

  /// Ignores a tick that is not past the last row by the present spacing.
  void add(int64_t tick, const std::vector<std::optional<double>>& metrics);
  [[nodiscard]] News read(Cursor& cursor) const;

 private:
  std::vector<Row> rows_;
  int64_t spacing_ = 1;
};

}  // namespace skein::serve
