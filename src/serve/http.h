#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace skein::serve {

/// The statuses that the server itself gives. A host's are in `Verdict`.
inline constexpr int kOk = 200;
inline constexpr int kLookThere = 307;
inline constexpr int kBadRequest = 400;
inline constexpr int kUnauthorized = 401;
inline constexpr int kForbidden = 403;
inline constexpr int kNotFound = 404;
inline constexpr int kWrongMethod = 405;
inline constexpr int kBodyTooLarge = 413;
inline constexpr int kHeaderTooLarge = 431;
inline constexpr int kOurFault = 500;

/// As much of a request as matters here.
struct Request {
  std::string method;
  std::string target;  ///< The path and the query, as sent.
  std::string host;
  std::optional<std::string> origin;
  std::string authorization;
  std::string body;

  [[nodiscard]] std::string_view path() const { return std::string_view(target).substr(0, target.find('?')); }
  /// With its "?", or empty.
  [[nodiscard]] std::string_view query() const { return std::string_view(target).substr(path().size()); }
};

struct Response {
  int status = kOk;
  std::string body;
  std::string_view type = "application/json";
  std::string_view allow;  ///< The method that a 405 asks for.
  std::string location;    ///< Where a 307 points.
};

/// Call it once, from any thread.
using Reply = std::function<void(Response)>;

/// A response whose body is `{"error": reason}`.
[[nodiscard]] Response refusal(int status, std::string_view reason);

/// Only ASCII letters change, as in schemes and hosts.
[[nodiscard]] std::string lower_case(const std::string& text);

/// Undoes %XX. Throws Fault if one is cut short or is a zero byte.
[[nodiscard]] std::string percent_decoded(std::string_view text);

}  // namespace skein::serve
