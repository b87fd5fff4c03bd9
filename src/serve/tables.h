#pragma once

#include <map>
#include <string>

#include "protocol/frame.h"
#include "serve/history.h"

// The CSV that the page saves, in the forms that --metrics and --dump write.
namespace skein::serve {

[[nodiscard]] std::string metrics_csv(const History& history);
/// The same for several futures, with a first column for their numbers.
[[nodiscard]] std::string futures_csv(const std::map<int, const History*>& futures);

/// The index of a kind or a log. Throws Fault if there is none of that name.
[[nodiscard]] int table_named(const protocol::Schema& schema, const std::string& name);
/// The frame must hold the whole kind.
[[nodiscard]] std::string kind_csv(const protocol::Frame& frame, int kind);

/// Joins a log's rows from many frames, each row after its tick, as --log does.
class LogCsv {
 public:
  LogCsv(const protocol::Schema& schema, int log);

  /// Passes over a frame of another form of the model, unless its log of that name has the same columns.
  void add(const protocol::Frame& frame);
  [[nodiscard]] std::string take() { return std::move(text_); }

 private:
  std::string name_;
  std::string header_;
  std::string text_;
};

}  // namespace skein::serve
