#pragma once

#include <string>
#include <string_view>

#include "protocol/frame.h"

namespace skein::serve {

/// A key's value as JSON, as a live run would give it, from a frame that has every field. Throws Fault if unknown.
[[nodiscard]] std::string value_at(const protocol::Frame& frame, std::string_view key);

}  // namespace skein::serve
