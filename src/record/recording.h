#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "protocol/frame.h"
#include "record/origin.h"

namespace skein::record {

class Database;

/// Whether the file starts as every recording does. False if it cannot be read.
[[nodiscard]] bool is_recording(const std::string& path);

/// Reads a recording from any release (docs/recording-format.md), as far as it went when it was opened.
/// Threads: any number at once.
/// Failure: a file that is missing, damaged or in a newer format throws a Fault that names it, from any call.
class Recording {
 public:
  using Visitor = std::function<void(const protocol::Frame&)>;

  explicit Recording(const std::string& path);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const Origin& origin() const { return origin_; }
  [[nodiscard]] const std::shared_ptr<const protocol::Schema>& schema() const { return schema_; }
  /// Every tick from 0 to this one is here.
  [[nodiscard]] int64_t last_tick() const { return last_tick_; }
  /// The ticks that have a stored frame, ascending. The first is 0.
  [[nodiscard]] const std::vector<int64_t>& frame_ticks() const { return frame_ticks_; }

  /// The last stored frame at or before `tick`: every field, params, metrics and the hash.
  [[nodiscard]] std::shared_ptr<const protocol::Frame> frame(int64_t tick) const;
  /// Visits every tick in order, as a frame that has only its tick, schema and metrics.
  void for_each_metrics(const Visitor& visit) const;
  /// Visits in order each tick at which a log gained rows, as a frame that has only its tick, schema and those rows.
  void for_each_logged(size_t kind, const Visitor& visit) const;

  /// The values of all params, after each tick from 1 to `last` at which one changed.
  [[nodiscard]] std::vector<std::vector<protocol::ParamValue>> changed_params(int64_t last) const;
  /// By tick.
  [[nodiscard]] std::vector<uint64_t> hashes() const;
  /// Those that were tried, in their order, each with its tick.
  [[nodiscard]] std::vector<protocol::Command> commands() const;
  [[nodiscard]] Files files() const;

 private:
  void read_origin();
  void visit_metrics(int64_t first, int64_t last, const Visitor& visit) const;

  std::string path_;
  std::unique_ptr<Database> database_;
  Origin origin_;
  std::shared_ptr<const protocol::Schema> schema_;
  int64_t last_tick_ = 0;
  std::vector<int64_t> frame_ticks_;
};

}  // namespace skein::record
