#include "serve/public_url.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/fault.h"

namespace skein::serve {
namespace {

constexpr std::string_view kHostLetters = "abcdefghijklmnopqrstuvwxyz0123456789-._:[]";

// A proxy may write "@" for "%40", or the other way round.
bool same_path(std::string_view a, std::string_view b) {
  try {
    return percent_decoded(a) == percent_decoded(b);
  } catch (const Fault&) {
    return false;
  }
}

// "/a/b/c" and 2 give "/a/b".
std::string_view first_parts(std::string_view path, ptrdiff_t count) {
  size_t end = 0;
  for (ptrdiff_t part = 0; part < count && end != std::string_view::npos; ++part) end = path.find('/', end + 1);
  return path.substr(0, end);
}

bool is_fit_for_a_path(char letter) { return letter > ' ' && letter <= '~' && letter != '\\'; }

}  // namespace

void PublicUrl::take_off_prefix(Request& request) const {
  if (prefix.empty()) return;
  const std::string_view path = request.path();
  const std::string_view start = first_parts(path, std::ranges::count(prefix, '/'));
  if (start.size() < path.size() && same_path(start, prefix)) request.target.erase(0, start.size());
}

std::optional<Response> PublicUrl::redirection(const Request& request) const {
  if (prefix.empty() || !same_path(request.path(), prefix)) return std::nullopt;
  return Response{.status = kLookThere, .body = "{}", .location = fmt::format("{}/{}", prefix, request.query())};
}

PublicUrl parse_public_url(const std::string& text) {
  if (text.empty()) return {};
  const auto require = [&](bool holds, std::string_view cause) {
    if (holds) return;
    throw Fault(
        fmt::format("--public-url: '{}' {}\nGive the address as the browser shows it, such as "
                    "https://portal.example.org/node/n12/7533/",
                    text, cause));
  };
  const std::string lower = lower_case(text);
  const bool secure = lower.starts_with("https://");
  require(secure || lower.starts_with("http://"), "does not start with http:// or https://");
  require(text.find_first_of("?#") == std::string::npos, "may not hold ? or #");

  const size_t host_start = text.find("//") + 2;
  const size_t path_start = std::min(text.find('/', host_start), text.size());
  const std::string host = lower.substr(host_start, path_start - host_start);
  require(!host.empty() && host.find_first_not_of(kHostLetters) == std::string::npos, "has no proper host");

  PublicUrl url{.origin = lower.substr(0, path_start), .prefix = text.substr(path_start)};
  const std::string_view default_port = secure ? ":443" : ":80";
  if (url.origin.ends_with(default_port)) url.origin.resize(url.origin.size() - default_port.size());
  while (url.prefix.ends_with('/')) url.prefix.pop_back();

  const bool escapes_are_sound = same_path(url.prefix, url.prefix);
  require(escapes_are_sound && std::ranges::all_of(url.prefix, is_fit_for_a_path),
          "has a letter that needs a % escape");
  require(url.prefix.find("//") == std::string::npos, "has an empty part in its path");
  require(url.prefix != "/api" && url.prefix != "/page", "has a path that the viewer's own routes start with");
  return url;
}

}  // namespace skein::serve
