#pragma once

#include <optional>
#include <string>

#include "serve/http.h"
#include "serve/public_url.h"

namespace skein::serve {

/// Whether this is an IPv4 or IPv6 address that only the same machine can reach.
[[nodiscard]] bool is_loopback(const std::string& address);

/// 128 random bits, in hex.
[[nodiscard]] std::string make_token();

/// The answer to a request that may not come in, if it is one.
/// Another site's page is known by its Origin or, if its name has been pointed at this machine, by the Host.
/// With a token any Host will do, and all but the page's own script, style and icon need the token.
/// A page at the public URL's origin is no other site's. The request must have had the prefix taken off.
[[nodiscard]] std::optional<Response> turn_away(const Request& request, const std::string& token,
                                                const PublicUrl& public_url = {});

}  // namespace skein::serve
