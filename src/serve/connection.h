#pragma once

#include "serve/hall.h"

namespace skein::serve {

/// Answers the HTTP requests that come over a socket, one at a time, until it closes, times out or becomes a stream.
/// Returns at once.
void start_connection(Hall& hall, Socket socket);

}  // namespace skein::serve
