#pragma once

#include <memory>
#include <string>

#include "protocol/observer.h"

namespace skein::cli {

/// Writes a row a tick. The file is made at once, and keeps its rows if the run fails.
[[nodiscard]] std::unique_ptr<protocol::Observer> metrics_output(const protocol::Schema& schema,
                                                                 const std::string& file);

/// Writes a log's rows as they come, each with its tick. The file is made at once, and keeps them if the run fails.
[[nodiscard]] std::unique_ptr<protocol::Observer> log_output(const protocol::Schema& schema, int log,
                                                             const std::string& file);

/// Writes a kind's last state. The file is not touched before then, nor if the run fails.
[[nodiscard]] std::unique_ptr<protocol::Observer> dump_output(const protocol::Schema& schema, int kind,
                                                              const std::string& file);

}  // namespace skein::cli
