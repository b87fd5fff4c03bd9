#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace skein::serve {

/// A run's metrics in bounded memory: when it is full it drops every other row, and takes half as many from then on.
class History {
 public:
  /// As many as a plot can show.
  static constexpr size_t kMostRows = 2048;

  struct Row {
    int64_t tick = 0;
    std::vector<std::optional<double>> metrics;  ///< As `names`. It lacks those that were named after it was added.
  };

  /// How much a reader has been given.
  struct Cursor {
    int64_t spacing = 0;
    size_t rows = 0;
    size_t names = 0;
  };

  /// Rows that replace the reader's from `from` on.
  struct News {
    size_t from = 0;
    std::vector<Row> rows;
    std::vector<std::string> names;  ///< Only if `from` is 0.
  };

  History() = default;
  explicit History(size_t most_rows) : most_rows_(most_rows) {}

  /// Says which metrics `add` is given from now on. Those of an earlier form of the model keep their columns.
  void expect(const std::vector<std::string>& names);
  /// Ignores a tick that is not past the last row by the present spacing.
  void add(int64_t tick, const std::vector<std::optional<double>>& metrics);
  /// A copy of the rows as far as a tick.
  [[nodiscard]] History until(int64_t tick, size_t most_rows) const;
  /// Takes out the rows from a tick on. Readers must then start again.
  void cut_from(int64_t tick);

  [[nodiscard]] News read(Cursor& cursor) const;
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
  [[nodiscard]] size_t most_rows() const { return most_rows_; }

 private:
  /// Whether there is now a place for a row of this tick.
  [[nodiscard]] bool make_room(int64_t tick);

  size_t most_rows_ = kMostRows;
  std::vector<std::string> names_;
  std::vector<size_t> columns_;  // Of each metric that is expected.
  std::vector<Row> rows_;
  int64_t spacing_ = 1;
};

}  // namespace skein::serve
