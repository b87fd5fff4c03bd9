#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace skein::serve {

/// As much of a request as matters here.
struct Request {
  std::string method;
  std::string target;  ///< The path and the query, as sent.
  std::string host;
  std::optional<std::string> origin;
  std::string authorization;
  std::string body;

  [[nodiscard]] std::string_view path() const { return std::string_view(target).substr(0, target.find('?')); }
};

struct Response {
  int status = 200;
  std::string body;
  std::string_view type = "application/json";
  std::string_view allow;  ///< The method that a 405 asks for.
};

/// Call it once, from any thread.
using Reply = std::function<void(Response)>;

[[nodiscard]] Response refusal(int status, std::string_view reason);

/// Undoes %XX. Throws Fault if one is cut short or is a zero byte.
[[nodiscard]] std::string percent_decoded(std::string_view text);

}  // namespace skein::serve
