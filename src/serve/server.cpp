// The only file that sees Beast and Asio.
#include "serve/server.h"

#include <fmt/core.h>

#include <atomic>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/host_name.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <thread>

#include "serve/audience.h"
#include "serve/guard.h"
#include "serve/routes.h"

namespace skein::serve {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
using Tcp = asio::ip::tcp;
using Socket = asio::basic_stream_socket<Tcp, asio::io_context::executor_type>;
using Error = boost::system::error_code;
// With one type of handler, each of Beast's operations is compiled once.
using Then = std::function<void(Error, size_t)>;

constexpr int kPortsTried = 100;
constexpr std::chrono::seconds kSilenceAllowed{120};
constexpr std::chrono::milliseconds kAfterFailedAccept{100};
constexpr const char* kContentPolicy =
    "default-src 'self'; connect-src 'self' data: blob:; img-src 'self' data: blob:; frame-ancestors 'none'";

// Lets other threads hand work to the server's, and drops it once the server has gone.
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

// What all connections share.
struct Hall {
  ServerOptions options;
  Routes routes;
  Audience audience;
  std::shared_ptr<Mailbox> mailbox;
  std::function<void()> wake;
  std::shared_ptr<int> pass = std::make_shared<int>();  // Each connection holds a copy, which counts them.
};

class Stream : public std::enable_shared_from_this<Stream> {
 public:
  Stream(Hall& hall, Socket socket) : hall_(hall), pass_(hall.pass), socket_(std::move(socket)) {}

  void accept(const http::request<http::string_body>& request) {
    socket_.set_option(beast::websocket::stream_base::timeout{hall_.options.patience, kSilenceAllowed, true});
    socket_.read_message_max(kLargestBody);
    socket_.auto_fragment(false);
    socket_.async_accept(request, [self = shared_from_this()](Error error) {
      if (error) return;
      self->seat_ =
          self->hall_.audience.join([stream = self.get()](Message message) { stream->send(std::move(message)); });
      self->listen();
    });
  }

 private:
  // A read is always waiting while there is a seat, and that keeps this alive.
  void listen() {
    hall_.wake();
    socket_.async_read(heard_, Then([self = shared_from_this()](Error error, size_t size) {
                         if (!error && self->hear(size)) return self->listen();
                         if (self->seat_) self->hall_.audience.leave(*self->seat_);
                         self->seat_.reset();
                         self->hang_up();
                       }));
  }

  bool hear(size_t size) {
    try {
      if (seat_) hall_.audience.hear(*seat_, {static_cast<const char*>(heard_.data().data()), size});
    } catch (const Fault&) {
      return false;
    }
    heard_.clear();
    return true;
  }

  void send(Message message) {
    sending_ = std::move(message);
    std::vector<asio::const_buffer> parts{asio::buffer(sending_.head)};
    for (const auto& column : sending_.columns) parts.emplace_back(asio::buffer(column->bytes));
    socket_.binary(sending_.binary);
    socket_.async_write(parts, Then([self = shared_from_this()](Error error, size_t) {
                          self->sending_ = {};
                          if (error) return self->hang_up();
                          if (self->seat_) Audience::sent(*self->seat_);
                          self->hall_.wake();
                        }));
  }

  void hang_up() {
    Error ignored;
    std::ignore = socket_.next_layer().close(ignored);
    hall_.wake();
  }

  Hall& hall_;
  std::shared_ptr<int> pass_;
  beast::websocket::stream<Socket, false> socket_;
  beast::flat_buffer heard_;
  Message sending_;
  std::optional<Audience::Seat> seat_;
};

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Hall& hall, Socket socket)
      : hall_(hall), pass_(hall.pass), socket_(std::move(socket)), deadline_(socket_.get_executor()) {}

  void read() {
    parser_.emplace();
    parser_->header_limit(kLargestHeader);
    parser_->body_limit(kLargestBody);
    close_after(hall_.options.patience);
    http::async_read(socket_, buffer_, *parser_, Then([self = shared_from_this()](Error error, size_t) {
                       if (!error) return self->handle(self->parser_->get());
                       self->complain(error);
                     }));
  }

 private:
  // The wait also keeps this alive while the host is working out an answer.
  void close_after(std::chrono::milliseconds time) {
    deadline_.expires_after(time);
    deadline_.async_wait([self = shared_from_this()](Error error) {
      if (!error) std::ignore = self->socket_.close(error);
    });
  }

  void complain(Error error) {
    if (error == http::error::body_limit) {
      write(refusal(413, fmt::format("a request's body may be {} bytes at most", kLargestBody)), false);
    } else if (error == http::error::header_limit) {
      write(refusal(431, fmt::format("a request's header may be {} bytes at most", kLargestHeader)), false);
    } else if (error.category() == Error(http::error::bad_method).category() && error != http::error::end_of_stream) {
      write(refusal(400, "this is not HTTP: " + error.message()), false);
    } else {
      deadline_.cancel();
    }
  }

  void handle(const http::request<http::string_body>& message) {
    Request request{.method = message.method_string(),
                    .target = message.target(),
                    .host = message[http::field::host],
                    .authorization = message[http::field::authorization],
                    .body = message.body()};
    if (message.count(http::field::origin) > 0) request.origin = message[http::field::origin];
    if (std::optional<Response> no = turn_away(request, hall_.options.token)) return write(std::move(*no), false);
    if (request.path() == "/page/stream" && beast::websocket::is_upgrade(message)) {
      deadline_.cancel();
      return std::make_shared<Stream>(hall_, std::move(socket_))->accept(message);
    }
    close_after(kSilenceAllowed);
    const bool again = message.keep_alive() && message.method() != http::verb::head;
    hall_.routes.handle(request, [mailbox = hall_.mailbox, weak = weak_from_this(), again](Response response) {
      mailbox->post([weak, again, response = std::move(response)]() mutable {
        if (const auto self = weak.lock()) self->write(std::move(response), again);
      });
    });
  }

  void write(Response response, bool again) {
    response_ = {static_cast<http::status>(response.status), 11, std::move(response.body)};
    response_.set(http::field::content_type, response.type);
    response_.set(http::field::cache_control, "no-store");
    response_.set("Content-Security-Policy", kContentPolicy);
    response_.set("Cross-Origin-Resource-Policy", "same-origin");
    response_.set("X-Content-Type-Options", "nosniff");
    if (!response.allow.empty()) response_.set(http::field::allow, response.allow);
    response_.keep_alive(again);
    response_.prepare_payload();
    close_after(hall_.options.patience);
    http::async_write(socket_, response_, Then([self = shared_from_this(), again](Error error, size_t) {
                        self->response_ = {};
                        if (again && !error) return self->read();
                        std::ignore = self->socket_.shutdown(Socket::shutdown_send, error);
                        self->drain();
                      }));
  }

  // Closing with bytes unread would reset the connection, and the client might never see why it was refused.
  void drain() {
    buffer_.clear();
    socket_.async_read_some(buffer_.prepare(kLargestHeader), Then([self = shared_from_this()](Error error, size_t) {
                              if (!error) return self->drain();
                              self->deadline_.cancel();
                            }));
  }

  Hall& hall_;
  std::shared_ptr<int> pass_;
  Socket socket_;
  asio::steady_timer deadline_;
  beast::flat_buffer buffer_;
  std::optional<http::request_parser<http::string_body>> parser_;
  http::response<http::string_body> response_;
};

}  // namespace

class Server::Listener {
 public:
  Listener(Feed& feed, Host& host, const ServerOptions& options)
      : feed_(feed), hall_{options, Routes(feed, host, options.folder), Audience(feed, host)} {
    open(options);
    hall_.mailbox = std::make_shared<Mailbox>(io_);
    hall_.wake = [this] {
      if (!awake_.exchange(true)) asio::post(io_, [this] { serve(); });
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
    if (!is_loopback(options.address) && options.token.empty()) {
      throw Fault(fmt::format("other machines could reach {}, so it needs a token", options.address));
    }
    port = options.port.value_or(kDefaultPort);
    while ((error = bind({address, port})) == asio::error::address_in_use) {
      if (options.port || port == kDefaultPort + kPortsTried) break;
      ++port;
    }
    if (error) {
      throw Fault(fmt::format("cannot listen on port {} of {}: {}\nChoose another with --port, or 0 for any.", port,
                              options.address, error.message()));
    }
    port = acceptor_.local_endpoint().port();
    std::string name = address.is_v6() ? "[" + address.to_string() + "]" : address.to_string();
    if (address.is_unspecified()) name = asio::ip::host_name();
    url = fmt::format("http://{}:{}/{}{}", name, port, options.token.empty() ? "" : "?token=", options.token);
  }

  Error bind(const Tcp::endpoint& endpoint) {
    Error error;
    std::ignore = acceptor_.close(error);
    // Asio's own sockets would be inherited by the browser that we start, which would keep the port busy.
    const int handle = ::socket(endpoint.protocol().family(), SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (handle < 0) return {errno, boost::system::system_category()};
    acceptor_.assign(endpoint.protocol(), handle);
    acceptor_.set_option(Tcp::acceptor::reuse_address(true));
    if (!acceptor_.bind(endpoint, error)) return acceptor_.listen(Tcp::acceptor::max_listen_connections, error);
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
      std::make_shared<Connection>(hall_, std::move(socket))->read();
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
  asio::steady_timer budget_{io_}, retry_{io_};
  std::atomic<bool> awake_{false};
  std::thread thread_;
};

Server::Server(Feed& feed, Host& host, const ServerOptions& options)
    : listener_(std::make_unique<Listener>(feed, host, options)) {}

Server::~Server() = default;

uint16_t Server::port() const { return listener_->port; }

std::string Server::url() const { return listener_->url; }

}  // namespace skein::serve
