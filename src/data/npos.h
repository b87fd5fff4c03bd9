#pragma once

#include <string_view>

namespace skein {

/// What a search of text gives when it finds nothing.
inline constexpr size_t npos = std::string_view::npos;

}  // namespace skein
