#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "serve/http.h"

namespace skein::serve {

/// Where a reverse proxy shows the viewer. Only the user can say: headers such as X-Forwarded-Host are never believed.
/// Both parts are empty when there is no proxy.
struct PublicUrl {
  std::string origin;  ///< As a browser sends it: "https://portal.example.org", in lower case and with no default port.
  std::string prefix;  ///< Such as "/node/n12/7533", with no slash at its end.

  /// Takes the prefix off a request's target, if the proxy has left it on.
  void take_off_prefix(Request& request) const;
  /// The page finds its files by relative addresses, so a request for the bare prefix is sent on to it with a slash.
  [[nodiscard]] std::optional<Response> redirection(const Request& request) const;
};

/// Throws Fault unless the text is empty, or an http or https address with no user, query or fragment.
[[nodiscard]] PublicUrl parse_public_url(const std::string& text);

}  // namespace skein::serve
