#include "serve/guard.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/asio/ip/address.hpp>
#include <random>

namespace skein::serve {
namespace {

// Any port will do, so that a tunnel works.
bool names_this_machine(std::string host) {
  const size_t last = host.find_last_not_of("0123456789");
  if (last != std::string::npos && host[last] == ':') host.erase(last);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return host == "localhost" || is_loopback(host);
}

// Takes the same time wherever the first difference is.
bool same_secret(std::string_view given, std::string_view secret) {
  size_t difference = given.size() ^ secret.size();
  for (size_t at = 0; at < std::min(given.size(), secret.size()); ++at) {
    difference |= static_cast<unsigned char>(given[at] ^ secret[at]);
  }
  return difference == 0;
}

std::string_view token_in_header(const Request& request) {
  constexpr std::string_view kBearer = "Bearer ";
  if (!request.authorization.starts_with(kBearer)) return {};
  return std::string_view(request.authorization).substr(kBearer.size());
}

std::string_view token_in_query(const Request& request) {
  const std::string_view query = request.query();
  for (const std::string_view lead : {"?token=", "&token="}) {
    const size_t at = query.find(lead);
    if (at == std::string_view::npos) continue;
    const std::string_view rest = query.substr(at + lead.size());
    return rest.substr(0, rest.find('&'));
  }
  return {};
}

// Either place will do, because a proxy may put a token of its own in the header.
bool has_token(const Request& request, const std::string& token) {
  return same_secret(token_in_header(request), token) || same_secret(token_in_query(request), token);
}

// Some proxies pass the browser's Host on. Others put ours in its place, and then only the public URL names the site.
bool is_own_origin(const std::string& origin, const std::string& host, const PublicUrl& public_url) {
  if (!public_url.origin.empty() && origin == public_url.origin) return true;
  return origin == "http://" + host || origin == "https://" + host;
}

}  // namespace

bool is_loopback(const std::string& address) {
  boost::system::error_code error;
  const boost::asio::ip::address parsed = boost::asio::ip::make_address(address, error);
  const bool has_zone = address.find('%') != std::string::npos;  // Asio would take any text after it.
  return !error && !has_zone && parsed.is_loopback();
}

std::string make_token() {
  std::random_device source("/dev/urandom");
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", source(), source(), source(), source());
}

std::optional<Response> turn_away(const Request& request, const std::string& token, const PublicUrl& public_url) {
  const std::string host = lower_case(request.host);
  if (token.empty() && !names_this_machine(host)) {
    return refusal(kForbidden, "the Host must be localhost; behind a proxy, start skein view with --public-url");
  }
  if (request.origin && !is_own_origin(lower_case(*request.origin), host, public_url)) {
    return refusal(
        kForbidden,
        "a page from another site may not use this server; behind a proxy, start skein view with --public-url");
  }
  const std::string_view path = request.path();
  const bool is_public = path == "/main.js" || path == "/style.css" || path == "/icon.svg";
  if (token.empty() || is_public || has_token(request, token)) return std::nullopt;
  return refusal(kUnauthorized,
                 "this needs the token that skein printed: add ?token=... or 'Authorization: Bearer ...'");
}

}  // namespace skein::serve
