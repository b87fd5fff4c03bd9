#pragma once

#include <boost/beast/http/message.hpp>
#include <boost/beast/http/string_body.hpp>

#include "serve/hall.h"

namespace skein::serve {

using HttpRequest = boost::beast::http::request<boost::beast::http::string_body>;

/// Turns a connection into a WebSocket with a seat in the audience, until the viewer leaves or falls silent.
/// `upgrade` is the request that asked for it, and has passed the guard. Returns at once.
void start_stream(Hall& hall, Socket socket, const HttpRequest& upgrade);

}  // namespace skein::serve
