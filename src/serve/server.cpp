#include "serve/server.h"

#include <fmt/core.h>

#include <atomic>
#include <boost/asio/ip/host_name.hpp>
#include <boost/asio/steady_timer.hpp>
#include <thread>

#include "serve/connection.h"
#include "serve/guard.h"

namespace skein::serve {
namespace {

constexpr int kPortsTried = 100;
constexpr std::chrono::milliseconds kAfterFailedAccept{100};

// As it goes into a URL.
std::string host_of(const asio::ip::address& address) {
  if (address.is_unspecified()) return asio::ip::host_name();
  return address.is_v6() ? "[" + address.to_string() + "]" : address.to_string();
}

}  // namespace

// Owns the server's thread, on which it accepts connections and serves the audience.
class Server::Listener {
 public:
  Listener(Feed& feed, Host& host, const ServerOptions& options)
      : feed_(feed),
        hall_{options, parse_public_url(options.public_url), Routes(feed, host, options.folder), Audience(feed, host)} {
    open(options);
    hall_.mailbox = std::make_shared<Mailbox>(io_);
    hall_.wake = [this] {
      const bool posted_already = awake_.exchange(true);
      if (!posted_already) asio::post(io_, [this] { serve(); });
    };
    feed_.listen(hall_.wake);
    accept();
    thread_ = std::thread([this] { work(); });
  }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

  ~Listener() {
    feed_.listen({});
    hall_.mailbox->close();
    io_.stop();
    thread_.join();
  }

  uint16_t port = 0;
  std::string url;

 private:
  void open(const ServerOptions& options) {
    Error error;
    const asio::ip::address address = asio::ip::make_address(options.address, error);
    if (error) throw Fault(fmt::format("'{}' is not an IP address", options.address));
    if (needs_token(options) && options.token.empty()) {
      throw Fault(fmt::format("other machines could reach {}, so it needs a token", options.address));
    }

    port = options.port.value_or(kDefaultPort);
    const bool may_move = !options.port && options.public_url.empty();
    const int last_port = may_move ? port + kPortsTried : port;
    error = bind({address, port});
    while (error == asio::error::address_in_use && port < last_port) {
      ++port;
      error = bind({address, port});
    }
    if (error) {
      throw Fault(fmt::format("cannot listen on port {} of {}: {}\nChoose another with --port, or 0 for any.", port,
                              options.address, error.message()));
    }

    port = acceptor_.local_endpoint().port();
    if (options.public_url.empty()) {
      url = fmt::format("http://{}:{}/", host_of(address), port);
    } else {
      url = hall_.public_url.origin + hall_.public_url.prefix + "/";
    }
    if (!options.token.empty()) url += "?token=" + options.token;
  }

  Error bind(const Tcp::endpoint& endpoint) {
    Error error;
    std::ignore = acceptor_.close(error);
    std::ignore = acceptor_.open(endpoint.protocol(), error);
    if (error) return error;
    acceptor_.set_option(Tcp::acceptor::reuse_address(true));
    std::ignore = acceptor_.bind(endpoint, error);
    if (error) return error;
    std::ignore = acceptor_.listen(Tcp::acceptor::max_listen_connections, error);
    return error;
  }

  void accept() {
    acceptor_.async_accept(io_, [this](Error error, Socket socket) {
      if (error) {
        retry_.expires_after(kAfterFailedAccept);
        return retry_.async_wait([this](Error) { accept(); });
      }
      accept();
      if (hall_.pass.use_count() > kMostConnections) return;
      std::ignore = socket.set_option(Tcp::no_delay(true), error);
      start_connection(hall_, std::move(socket));
    });
  }

  void serve() {
    awake_ = false;
    const auto again = hall_.audience.serve(Audience::Clock::now());
    if (!again) return;
    budget_.expires_at(*again);
    budget_.async_wait([this](Error error) {
      if (!error) hall_.wake();
    });
  }

  void work() {
    while (!io_.stopped()) {
      try {
        io_.run();
      } catch (const std::exception& error) {
        fmt::print(stderr, "warning: the viewer's server dropped a request: {}\n", error.what());
      }
    }
  }

  Feed& feed_;
  Hall hall_;
  asio::io_context io_{1};
  Tcp::acceptor acceptor_{io_};
  asio::steady_timer budget_{io_};  // Wakes the audience when it may send again.
  asio::steady_timer retry_{io_};   // Spaces out accepts that fail, as when no descriptor is free.
  std::atomic<bool> awake_{false};
  std::thread thread_;
};

bool needs_token(const ServerOptions& options) { return !is_loopback(options.address) || !options.public_url.empty(); }

Server::Server(Feed& feed, Host& host, const ServerOptions& options)
    : listener_(std::make_unique<Listener>(feed, host, options)) {}

Server::~Server() = default;

uint16_t Server::port() const { return listener_->port; }

std::string Server::url() const { return listener_->url; }

}  // namespace skein::serve
