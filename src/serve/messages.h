#pragma once

// All the JSON between the server and the page, whose end is viewer/src/protocol.ts. It is private to the two.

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

/// The columns that a page draws of one kind.
struct Watch {
  int kind = 0;
  std::vector<int> fields;
  bool whole = false;  ///< Not to be thinned.
};

/// What a page says on its stream: that it has drawn some frames, or what it watches of a run.
struct Wish {
  int drawn = 0;
  uint64_t run = 0;
  std::vector<Watch> watches;
};

/// All that goes into one frame for one viewer.
struct FrameParts {
  uint64_t run = 0;
  std::vector<int> strides;
  std::optional<protocol::RunStats> stats;
  History::News history;
  std::vector<std::shared_ptr<const Column>> columns;
};

[[nodiscard]] std::string run_message(uint64_t run, const protocol::Schema& schema);
[[nodiscard]] std::string state_message(const State& state);
/// What goes before the columns' bytes.
[[nodiscard]] std::string frame_head(const protocol::Frame& frame, const FrameParts& parts);

/// The body of `GET /api/status`.
[[nodiscard]] std::string status_json(const Feed::Snapshot& now, const std::optional<protocol::RunStats>& stats);
[[nodiscard]] std::string error_json(std::string_view reason);
/// Text as a JSON string. Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string quoted_json(std::string_view text);

/// These throw Fault for anything else.
[[nodiscard]] Wish parse_wish(std::string_view text);
[[nodiscard]] Control parse_control(std::string_view text);

}  // namespace skein::serve
