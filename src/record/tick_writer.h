#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "protocol/observer.h"
#include "record/column_codec.h"
#include "record/database.h"
#include "record/origin.h"

namespace skein::record {

/// Makes the tables of a new recording in an empty database, and stores how the model was loaded.
void write_origin(const Database& database, const Origin& origin, const protocol::Schema& schema);

/// Gives a recording of an earlier format the tables of this one.
void upgrade(const Database& database);

/// Turns updates into a recording's rows. Transactions are the caller's.
/// Lifetime: the database outlives it.
class TickWriter {
 public:
  TickWriter(const Database& database, const protocol::Schema& schema);

  void add_files(const Files& files);
  /// Commands that wait for their tick, and have done so since the tick `known`.
  void add_to_script(const std::vector<protocol::Command>& commands, int64_t known);
  void add_answers(const std::vector<protocol::HostAnswer>& answers);
  /// The hash, metrics, commands, log rows and whichever params changed.
  void add_tick(const protocol::Update& update);
  void add_logs(const protocol::Frame& frame);
  /// Takes a frame with every field, and leaves out the columns that the one before had too.
  void add_frame(const std::shared_ptr<const protocol::Frame>& frame);
  /// Takes a frame that has a checkpoint, and has been added.
  void add_checkpoint(const protocol::Frame& frame);
  /// Takes out every tick after this one.
  void cut_back(int64_t tick);
  /// Takes this frame as stored already, by an earlier writer.
  void go_on_from(const std::shared_ptr<const protocol::Frame>& frame);

 private:
  void add_metrics(const protocol::Frame& frame);
  void add_command(int64_t tick, const protocol::Outcome& outcome);
  void bind_data(Statement& insert, const protocol::Command& command);
  void add_to_checksum(uint64_t change);
  void cut_frames(int64_t tick);
  void add_params(const protocol::Frame& frame);
  void add_log_rows(const protocol::Frame& frame, size_t kind, Statement& insert);
  void add_columns(const protocol::Frame& frame, size_t kind);

  const Database& database_;
  const protocol::Schema schema_;

  // Each inserts a row into one table.
  Statement file_;
  Statement script_;
  Statement answer_;
  Statement checkpoint_;
  Statement tick_;
  Statement metrics_;
  Statement nan_metric_;
  Statement command_;
  Statement param_;
  Statement frame_;
  Statement count_;
  Statement column_;
  std::vector<std::optional<Statement>> logs_;  // By kind.

  ColumnPacker packer_;
  std::vector<protocol::ParamValue> params_;       // As last stored.
  std::shared_ptr<const protocol::Frame> stored_;  // The last frame.
};

}  // namespace skein::record
