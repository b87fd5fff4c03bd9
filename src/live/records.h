#pragma once

#include <deque>
#include <memory>
#include <string>

#include "protocol/frame.h"
#include "serve/history.h"

namespace skein::live {

/// The metrics and log rows of one future, for the page to save. Each has `kMostBytes`. Past that, metrics are kept for
/// every 2nd tick, then every 4th, and logs lose their oldest rows.
class Records {
 public:
  static constexpr size_t kMostBytes = size_t{16} << 20U;

  /// Its tick takes the place of any that are as late.
  void add(const protocol::Frame& frame);
  [[nodiscard]] Records until(int64_t tick) const;

  [[nodiscard]] const serve::History& metrics() const { return metrics_; }
  [[nodiscard]] std::string log_csv(const protocol::Schema& schema, int log) const;
  /// What the user should be told is missing from each, or "".
  [[nodiscard]] std::string gaps_in_metrics() const;
  [[nodiscard]] std::string gaps_in_logs() const;

 private:
  struct Logged {
    std::shared_ptr<const protocol::Frame> rows;  // It has nothing else.
    size_t bytes = 0;
  };

  void add_logs(const protocol::Frame& frame);
  void cut_logs_from(int64_t tick);

  std::shared_ptr<const protocol::Schema> schema_;  // Of the latest frame.
  serve::History metrics_;
  std::deque<Logged> logged_;
  size_t logged_bytes_ = 0;
  std::optional<int64_t> lost_until_;  // The last tick whose log rows were let go.
};

}  // namespace skein::live
