#pragma once

#include <functional>
#include <memory>
#include <string>

#include "data/csv_writer.h"
#include "protocol/observer.h"

namespace skein::run {

/// Makes a file of what `write` writes.
void write_csv_file(const std::string& file, const std::function<void(CsvWriter&)>& write);

/// The header, and one frame's rows, of a kind or log whose first column is the tick.
void write_names_after_tick(CsvWriter& csv, const protocol::Schema& schema, int kind);
void write_rows_after_tick(CsvWriter& csv, const protocol::Frame& frame, int kind);

/// Makes a file of a kind's agents in one frame.
void write_dump(const std::string& file, const protocol::Frame& frame, int kind);

/// Writes a row a tick. The file is made at once, and keeps its rows if the run fails.
[[nodiscard]] std::unique_ptr<protocol::Observer> metrics_output(const protocol::Schema& schema,
                                                                 const std::string& file);

/// Writes a log's rows as they come, each with its tick. The file is made at once, and keeps them if the run fails.
[[nodiscard]] std::unique_ptr<protocol::Observer> log_output(const protocol::Schema& schema, int log,
                                                             const std::string& file);

/// Writes a kind's last state. The file is not touched before then, nor if the run fails.
[[nodiscard]] std::unique_ptr<protocol::Observer> dump_output(const protocol::Schema& schema, int kind,
                                                              const std::string& file);

}  // namespace skein::run
