#pragma once

#include "space/map_file.h"

namespace skein::space {

/// The walls of a PNG image: see `read_map`.
[[nodiscard]] MapFile read_map_image(const std::string& name, std::string_view bytes);

}  // namespace skein::space
