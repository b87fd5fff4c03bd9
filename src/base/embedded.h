#pragma once

#include <span>
#include <string_view>

namespace skein {

/// A file built into the binary by `skein_embed` (cmake/embed.cmake).
struct EmbeddedFile {
  std::string_view name;
  std::string_view bytes;
};

}  // namespace skein
