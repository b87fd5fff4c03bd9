#pragma once

#include <memory>
#include <vector>

#include "protocol/frame.h"
#include "run/rows.h"

namespace skein::run {

/// The metrics and log rows of a series of frames. Copying one costs the same however long it is.
class History {
 public:
  /// In place of a log's index among the kinds.
  static constexpr int kMetrics = -1;

  enum class Keeps : uint8_t {
    all,
    /// No metrics, and only the rows that `drain` has yet to give. Until a log is first drained, only about so many
    /// of its numbers, since nobody may ever ask.
    undrained,
  };
  static constexpr size_t kMostUnaskedNumbers = size_t{1} << 20U;

  History(std::shared_ptr<const protocol::Schema> schema, Keeps keeps);

  [[nodiscard]] Keeps keeps() const { return keeps_; }
  /// Whether `add` has any use for a frame.
  [[nodiscard]] bool wants_frames() const;
  void add(const protocol::Frame& frame);
  void add_metrics(const protocol::Frame& frame);
  void add_logs(const protocol::Frame& frame);
  void add_rows(const protocol::Frame& frame, int log);

  [[nodiscard]] protocol::FieldValues ticks(int table) const;
  /// One metric, or one field of a log. A blank metric is NaN.
  [[nodiscard]] protocol::FieldValues column(int table, int index) const;

  struct Drained;
  /// The rows that a log has gained since the last call.
  [[nodiscard]] Drained drain(int log);

  /// The same past, for an edited form of the model. Metrics and logs go by name: a new metric is blank, and a log
  /// whose fields have changed starts again.
  [[nodiscard]] History carried_over_to(std::shared_ptr<const protocol::Schema> schema) const;

 private:
  struct Table {
    Rows rows;          ///< Each starts with its tick.
    size_t hidden = 0;  ///< How many of the first are not shown.
    size_t drained = 0;
    size_t dropped = 0;
    bool is_asked_for = false;
  };

  [[nodiscard]] const Table& table(int index) const { return index == kMetrics ? metrics_ : logs_.at(index); }
  [[nodiscard]] protocol::FieldValues slice(int index, size_t first, size_t width, bool are_strings) const;

  std::shared_ptr<const protocol::Schema> schema_;
  Keeps keeps_;
  Table metrics_;
  std::vector<Table> logs_;  // As the schema's kinds.
};

struct History::Drained {
  History rows;        ///< It has nothing else.
  size_t dropped = 0;  ///< How many came before those, and were not kept.
};

/// A frame that has only the rows which the logs have gained between two frames of one tick. They count as the next
/// tick's. Null if there are none.
[[nodiscard]] std::shared_ptr<const protocol::Frame> late_rows(const protocol::Frame& before,
                                                               const protocol::Frame& after);

}  // namespace skein::run
