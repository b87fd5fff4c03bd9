#pragma once

#include "data/csv_writer.h"
#include "protocol/frame.h"

namespace skein::protocol {

// Frames as CSV. The calls that write names or cells leave the row open, so that columns can stand before them.

/// Asks for all of one kind or log.
void request_kind(FrameRequest& request, const Schema& schema, int kind);

/// `id,pos.x,pos.y,...`. An array's items are `name.1`, `name.2`. A log has no `id`.
void write_column_names(CsvWriter& csv, const Schema& schema, int kind);

/// The cells under those names, for one row of a frame that holds the whole kind. A ref is an id, or blank for nil.
void write_cells(CsvWriter& csv, const Frame& frame, int kind, size_t row);

/// Whole rows: `tick,NAME,...`, and a frame's values under them.
void write_metric_names(CsvWriter& csv, const Schema& schema);
void write_metrics(CsvWriter& csv, const Frame& frame);

}  // namespace skein::protocol
