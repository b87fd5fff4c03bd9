#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "serve/feed.h"
#include "serve/host.h"

namespace skein::serve {

inline constexpr uint16_t kDefaultPort = 7533;
inline constexpr size_t kLargestHeader = size_t{16} << 10U;
inline constexpr size_t kLargestBody = size_t{64} << 10U;
inline constexpr int kMostConnections = 256;

struct ServerOptions {
  std::string address = "127.0.0.1";
  std::optional<uint16_t> port;  ///< 0 is any free one. Empty: the first that is free from the default up.
  std::string public_url;      ///< Where a proxy shows the viewer, if one does. It names a port, so no other is tried.
  std::string token;           ///< See `needs_token`.
  std::string folder = ".";    ///< The model's.
  bool may_be_framed = false;  ///< By a notebook: a page of this machine's, or one from the site of `public_url`.
  std::chrono::milliseconds patience{10'000};  ///< For a request to arrive, and for any more of its answer to be taken.
};

/// Whether other machines could reach such a server, directly or through a proxy. It then refuses to start without one.
[[nodiscard]] bool needs_token(const ServerOptions& options);

/// The page, its stream of frames and the JSON routes, on one thread of its own from construction to destruction.
/// Lifetime: the feed and the host outlive it. An Answer may be called after it has gone.
/// Failure:  throws Fault if it cannot listen, or an option is wrong. Nothing that a client does ends it.
class Server {
 public:
  Server(Feed& feed, Host& host, const ServerOptions& options);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  [[nodiscard]] uint16_t port() const;
  /// What to open in a browser, with the token if there is one.
  [[nodiscard]] std::string url() const;

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace skein::serve
