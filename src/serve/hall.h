#pragma once

// What the server's listener, connections and streams share. Only those three include it, because it brings in Asio.

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <chrono>
#include <functional>
#include <memory>
#include <mutex>

#include "serve/audience.h"
#include "serve/public_url.h"
#include "serve/routes.h"
#include "serve/server.h"

namespace skein::serve {

namespace asio = boost::asio;
using Tcp = asio::ip::tcp;
using Socket = asio::basic_stream_socket<Tcp, asio::io_context::executor_type>;
using Error = boost::system::error_code;
/// With one type of handler, each of Beast's operations is compiled once.
using Then = std::function<void(Error, size_t)>;

/// How long a host may take over an answer, and a stream may go without a sign of life.
inline constexpr std::chrono::seconds kSilenceAllowed{120};

/// Lets other threads hand work to the server's, and drops it once the server has gone.
/// Threads: any.
class Mailbox {
 public:
  explicit Mailbox(asio::io_context& io) : io_(&io) {}

  void post(std::function<void()> work) {
    const std::scoped_lock lock(mutex_);
    if (io_ != nullptr) asio::post(*io_, std::move(work));
  }

  void close() {
    const std::scoped_lock lock(mutex_);
    io_ = nullptr;
  }

 private:
  std::mutex mutex_;
  asio::io_context* io_;
};

/// Threads:  the server's, but for `mailbox` and `wake`.
/// Lifetime: it outlives every connection and stream.
struct Hall {
  ServerOptions options;
  PublicUrl public_url;
  Routes routes;
  Audience audience;
  std::shared_ptr<Mailbox> mailbox;
  std::function<void()> wake;                           ///< Has the audience served soon.
  std::shared_ptr<int> pass = std::make_shared<int>();  ///< Each connection holds a copy, which counts them.
};

}  // namespace skein::serve
