#pragma once

#include <functional>
#include <string_view>

#include "protocol/frame.h"

// A kind as GeoJSON, in its space's own coordinates. An agent is a point, and a cell a square. A link, which has no
// position but two refs to agents that do, is the line between them. The other fields are properties, named as in CSV.
namespace skein::protocol {

/// Throws a Fault if a kind has no shape.
void check_has_shape(const Schema& schema, int kind);

/// Asks for all that `write_geojson` reads, beyond the kind itself.
void request_ends(FrameRequest& request, const Schema& schema, int kind);

/// Gives the text to `write`, piece by piece.
void write_geojson(const Frame& frame, int kind, const std::function<void(std::string_view)>& write);

}  // namespace skein::protocol
