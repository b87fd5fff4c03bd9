#include "serve/connection.h"

#include <fmt/core.h>

#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket/rfc6455.hpp>

#include "serve/guard.h"
#include "serve/stream.h"

namespace skein::serve {
namespace {

namespace beast = boost::beast;
namespace http = beast::http;
using Clock = std::chrono::steady_clock;
using HttpResponse = http::response<http::string_body>;

constexpr unsigned kHttp11 = 11;
constexpr const char* kContentPolicy = "default-src 'self'; connect-src 'self' data: blob:; img-src 'self' data: blob:";
constexpr const char* kNotebooks = "'self' http://localhost:* http://127.0.0.1:* vscode-webview: vscode-file:";

// What becomes of a connection once a response has gone.
enum class Afterwards : uint8_t { close, read_again };

Request request_of(const HttpRequest& message) {
  Request request{.method = message.method_string(),
                  .target = message.target(),
                  .host = message[http::field::host],
                  .authorization = message[http::field::authorization],
                  .body = message.body()};
  if (message.count(http::field::origin) > 0) request.origin = message[http::field::origin];
  return request;
}

HttpResponse message_of(Response response, Afterwards afterwards, bool may_be_framed) {
  HttpResponse message(static_cast<http::status>(response.status), kHttp11, std::move(response.body));
  message.set(http::field::content_type, response.type);
  message.set(http::field::cache_control, "no-store");
  const char* const ancestors = may_be_framed ? kNotebooks : "'none'";
  message.set("Content-Security-Policy", fmt::format("{}; frame-ancestors {}", kContentPolicy, ancestors));
  message.set("Cross-Origin-Resource-Policy", "same-origin");
  message.set("X-Content-Type-Options", "nosniff");
  if (!response.allow.empty()) message.set(http::field::allow, response.allow);
  if (!response.location.empty()) message.set(http::field::location, response.location);
  message.keep_alive(afterwards == Afterwards::read_again);
  message.prepare_payload();
  return message;
}

// What to tell a client whose request could not be read. Nothing if it has gone.
std::optional<Response> complaint(Error error) {
  if (error == http::error::body_limit) {
    return refusal(kBodyTooLarge, fmt::format("a request's body may be {} bytes at most", kLargestBody));
  }
  if (error == http::error::header_limit) {
    return refusal(kHeaderTooLarge, fmt::format("a request's header may be {} bytes at most", kLargestHeader));
  }
  const bool from_parser = error.category() == Error(http::error::bad_method).category();
  if (!from_parser || error == http::error::end_of_stream) return std::nullopt;
  return refusal(kBadRequest, "this is not HTTP: " + error.message());
}

// Each waiting operation holds a pointer to it. While the host works out an answer, only the deadline does.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Hall& hall, Socket socket)
      : hall_(hall), pass_(hall.pass), socket_(std::move(socket)), deadline_(socket_.get_executor()) {}

  void read() {
    parser_.emplace();
    parser_->header_limit(kLargestHeader);
    parser_->body_limit(kLargestBody);
    close_after(hall_.options.patience);
    Then then = [self = shared_from_this()](Error error, size_t) { self->after_read(error); };
    http::async_read(socket_, buffer_, *parser_, std::move(then));
  }

 private:
  void close_after(std::chrono::milliseconds time) { at_deadline(Clock::now() + time, &Connection::close); }

  // Replaces whatever deadline there was.
  void at_deadline(Clock::time_point time, void (Connection::*act)()) {
    deadline_.expires_at(time);
    deadline_.async_wait([self = shared_from_this(), act](Error error) {
      // The deadline may have been moved on after this call was queued.
      if (!error && self->deadline_.expiry() <= Clock::now()) std::invoke(act, *self);
    });
  }

  void close() {
    Error ignored;
    std::ignore = socket_.close(ignored);
    deadline_.cancel();
  }

  void stop_waiting() {
    Error ignored;
    std::ignore = socket_.cancel(ignored);
  }

  void after_read(Error error) {
    if (!error) return handle(parser_->get());
    std::optional<Response> response = complaint(error);
    if (response) return write(std::move(*response), Afterwards::close);
    deadline_.cancel();
  }

  void handle(const HttpRequest& message) {
    Request request = request_of(message);
    hall_.public_url.take_off_prefix(request);
    std::optional<Response> refused = turn_away(request, hall_.options.token, hall_.public_url);
    if (refused) return write(std::move(*refused), Afterwards::close);
    std::optional<Response> moved = hall_.public_url.redirection(request);
    if (moved) return write(std::move(*moved), Afterwards::close);

    if (request.path() == "/page/stream" && beast::websocket::is_upgrade(message)) {
      deadline_.cancel();
      return start_stream(hall_, std::move(socket_), message);
    }

    // HEAD is refused with a body, which its client would take for the start of the next response.
    const bool reusable = message.keep_alive() && message.method() != http::verb::head;
    close_after(kSilenceAllowed);
    hall_.routes.handle(request, reply(reusable ? Afterwards::read_again : Afterwards::close));
  }

  // A host may answer from any thread, and after the connection or the whole server has gone.
  Reply reply(Afterwards afterwards) {
    return [mailbox = hall_.mailbox, weak = weak_from_this(), afterwards](Response response) {
      mailbox->post([weak, afterwards, response = std::move(response)]() mutable {
        if (const auto self = weak.lock()) self->write(std::move(response), afterwards);
      });
    };
  }

  void write(Response response, Afterwards afterwards) {
    response_ = message_of(std::move(response), afterwards, hall_.options.may_be_framed);
    serializer_.emplace(response_);
    last_progress_ = Clock::now();
    write_more();
  }

  // Writes all that the socket will take, and gives up only if it has taken nothing for the length of our patience.
  // The system calls a socket ready only when much of its buffer is free, and a slow client may need longer than that
  // to free so much. So the deadline does not close the connection, but tries a write.
  void write_more() {
    Error error;
    std::ignore = socket_.non_blocking(true, error);
    while (!error && !serializer_->is_done()) {
      const size_t written = http::write_some(socket_, *serializer_, error);
      if (written > 0) last_progress_ = Clock::now();
    }
    if (!error) return after_write();

    const Clock::time_point limit = last_progress_ + hall_.options.patience;
    if (error != asio::error::would_block || Clock::now() >= limit) return close();
    at_deadline(limit, &Connection::stop_waiting);
    socket_.async_wait(Socket::wait_write, [self = shared_from_this()](Error) { self->write_more(); });
  }

  void after_write() {
    const bool again = response_.keep_alive();
    serializer_.reset();
    response_ = {};
    if (again) return read();
    Error ignored;
    std::ignore = socket_.shutdown(Socket::shutdown_send, ignored);
    close_after(hall_.options.patience);
    drain();
  }

  // Closing with bytes unread would reset the connection, and the client might never see why it was refused.
  void drain() {
    buffer_.clear();
    Then then = [self = shared_from_this()](Error error, size_t) {
      if (!error) return self->drain();
      self->deadline_.cancel();
    };
    socket_.async_read_some(buffer_.prepare(kLargestHeader), std::move(then));
  }

  Hall& hall_;
  std::shared_ptr<int> pass_;
  Socket socket_;
  asio::steady_timer deadline_;
  beast::flat_buffer buffer_;
  std::optional<http::request_parser<http::string_body>> parser_;
  HttpResponse response_;
  std::optional<http::response_serializer<http::string_body>> serializer_;  // Of `response_`, while it is being sent.
  Clock::time_point last_progress_;
};

}  // namespace

void start_connection(Hall& hall, Socket socket) { std::make_shared<Connection>(hall, std::move(socket))->read(); }

}  // namespace skein::serve
