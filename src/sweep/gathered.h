#pragma once

#include "data/csv_writer.h"
#include "protocol/frame.h"
#include "sweep/journal.h"

// The rows of logs and kinds, which each run keeps as CSV in its result until all are written as one table.
namespace skein::sweep {

/// Adds one run's rows to its result. A table that the model lacks under this run's params has none.
/// Failure: throws Fault once they are too many to send between ranks.
class Gatherer {
 public:
  Gatherer(const Plan& plan, const protocol::Schema& schema, Result& result);

  [[nodiscard]] bool wants_every_tick() const { return has_logs_; }
  /// Takes the logs' rows.
  void add_tick(const protocol::Frame& frame);
  /// What the frame for `add_end` must hold.
  [[nodiscard]] const protocol::FrameRequest& closing_request() const { return closing_request_; }
  /// Takes the kinds' rows.
  void add_end(const protocol::Frame& frame);

 private:
  void add_rows(const protocol::Frame& frame, bool of_logs);

  const Plan& plan_;
  Result& result_;
  std::vector<int> kinds_;  // By gathering. Negative where there is none.
  protocol::FrameRequest closing_request_;
  bool has_logs_ = false;
  size_t bytes_ = 0;
};

/// Writes one of the plan's gatherings: the varied params, `seed`, and the columns that `skein run` would write.
void write_gathered(CsvWriter& csv, const Plan& plan, size_t gathering, const protocol::Schema& schema,
                    const Journal& journal);

}  // namespace skein::sweep
