#pragma once

#include <filesystem>

#include "serve/feed.h"
#include "serve/host.h"
#include "serve/http.h"

namespace skein::serve {

/// Answers HTTP requests. Those under /api are public; those under /page are the page's own.
class Routes {
 public:
  /// Shapes are read from `folder`.
  Routes(Feed& feed, Host& host, std::filesystem::path folder) : feed_(feed), host_(host), folder_(std::move(folder)) {}

  /// Does not throw.
  void handle(const Request& request, const Reply& reply);

 private:
  void route(const Request& request, const Reply& reply);
  [[nodiscard]] Response shape(const std::string& name) const;

  Feed& feed_;
  Host& host_;
  std::filesystem::path folder_;
};

}  // namespace skein::serve
