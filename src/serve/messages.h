#pragma once

// The JSON that the server sends. All but the status and errors is private to it and viewer/src/protocol.ts.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "serve/columns.h"
#include "serve/feed.h"
#include "serve/host.h"

namespace skein::serve {

/// All that goes into one frame for one viewer.
struct FrameParts {
  uint64_t run = 0;
  std::vector<int> strides;
  std::optional<protocol::RunStats> stats;
  std::map<int, History::News> plots;
  std::vector<std::shared_ptr<const Column>> columns;
};

[[nodiscard]] std::string run_message(uint64_t run, const protocol::Schema& schema, const ParamNotes& notes);
[[nodiscard]] std::string state_message(const State& state);
/// Says that the next frame comes as so many binary messages, to be joined.
[[nodiscard]] std::string pieces_message(size_t count);
/// What goes before the columns' bytes: the length of some JSON in four bytes, that JSON, and padding.
[[nodiscard]] std::string frame_head(const protocol::Frame& frame, const FrameParts& parts);

/// The body of `GET /api/status`.
[[nodiscard]] std::string status_json(const Feed::Snapshot& now, const std::optional<protocol::RunStats>& stats);
[[nodiscard]] std::string error_json(std::string_view reason);
/// Text as a JSON string. Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string quoted_json(std::string_view text);

}  // namespace skein::serve
