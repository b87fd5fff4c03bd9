#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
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
  /// From a file's bytes, which must outlive it. `name` stands for its path.
  Recording(std::string_view bytes, std::string name);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const Origin& origin() const { return origin_; }
  [[nodiscard]] const std::shared_ptr<const protocol::Schema>& schema() const { return schema_; }
  /// Every tick from the first to the last is here.
  [[nodiscard]] int64_t first_tick() const { return first_tick_; }
  [[nodiscard]] int64_t last_tick() const { return last_tick_; }
  /// The ticks that have a stored frame, ascending. The first tick is one.
  [[nodiscard]] const std::vector<int64_t>& frame_ticks() const { return frame_ticks_; }
  /// Those of them that have a checkpoint too.
  [[nodiscard]] const std::vector<int64_t>& checkpoint_ticks() const { return checkpoint_ticks_; }
  [[nodiscard]] int64_t version() const { return version_; }

  /// The last stored frame at or before `tick`: every field, params, metrics and the hash.
  [[nodiscard]] std::shared_ptr<const protocol::Frame> frame(int64_t tick) const;
  /// The bytes of the checkpoint that goes with a stored frame.
  [[nodiscard]] std::string checkpoint(const protocol::Frame& frame) const;
  /// Visits every tick in order, as a frame that has only its tick, schema and metrics.
  void for_each_metrics(const Visitor& visit) const;
  /// Visits in order each tick at which a log gained rows, as a frame that has only its tick, schema and those rows.
  void for_each_logged(size_t kind, const Visitor& visit) const;

  /// Of the ticks from `first` to `last`, as the next two are.
  [[nodiscard]] std::vector<uint64_t> hashes(int64_t first, int64_t last) const;
  /// Those that were tried, in their order, each with its tick. Their `data` needs the recording to be open.
  [[nodiscard]] std::vector<protocol::Command> commands(int64_t first, int64_t last) const;
  [[nodiscard]] std::vector<protocol::HostAnswer> answers(int64_t first, int64_t last) const;
  /// The commands that were waiting at the end of a tick, by their own ticks.
  [[nodiscard]] std::vector<protocol::Command> waiting(int64_t tick) const;
  [[nodiscard]] Files files() const;

  /// Throws unless the origin, the files and the commands that wait are as they were written. Format 1 cannot tell.
  void check_inputs() const;
  [[nodiscard]] Fault damaged(std::string_view how) const;

 private:
  void open();
  void read_origin();
  void visit_metrics(int64_t first, int64_t last, const Visitor& visit) const;

  std::string path_;
  std::unique_ptr<Database> database_;
  Origin origin_;
  std::shared_ptr<const protocol::Schema> schema_;
  int64_t version_ = 0;
  int64_t first_tick_ = 0;
  int64_t last_tick_ = 0;
  std::vector<int64_t> frame_ticks_;
  std::vector<int64_t> checkpoint_ticks_;
};

}  // namespace skein::record
