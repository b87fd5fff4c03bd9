#pragma once

// The JSON that the page sends. It is private to the server and viewer/src.

#include <cstdint>
#include <string_view>
#include <vector>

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

/// These throw Fault for anything that the page would not send.
[[nodiscard]] Wish parse_wish(std::string_view text);
[[nodiscard]] Control parse_control(std::string_view text);

}  // namespace skein::serve
