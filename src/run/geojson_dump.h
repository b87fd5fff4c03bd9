#pragma once

#include <string>

#include "protocol/frame.h"

namespace skein::run {

/// Whether a dump to this file is GeoJSON, which its ending says.
[[nodiscard]] bool is_geojson(const std::string& file);

/// Makes a whole file of a kind's agents in one frame. See protocol/geojson.h.
void write_geojson_dump(const std::string& file, const protocol::Frame& frame, int kind);

}  // namespace skein::run
