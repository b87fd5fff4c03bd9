#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace skein::space {

/// The most squares along either side of a map.
inline constexpr int kLongestMapSide = 8192;

/// What a map's file holds.
struct MapFile {
  int width = 0;
  int height = 0;
  std::vector<uint8_t> blocked;  ///< 1 or 0, row by row from the first letter or the top left pixel.
};

/// Reads a Moving AI map or a PNG image, whichever `bytes` is. A pixel is a wall if, laid over white, it is darker
/// than middle grey.
/// Failure: a Fault placed in the file `name`.
[[nodiscard]] MapFile read_map(const std::string& name, std::string_view bytes);

}  // namespace skein::space
