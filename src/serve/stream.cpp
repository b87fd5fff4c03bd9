#include "serve/stream.h"

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <deque>

namespace skein::serve {
namespace {

namespace websocket = boost::beast::websocket;
using Buffers = std::vector<asio::const_buffer>;

// Jupyter's proxy hangs up on a message of over 10 MiB.
constexpr size_t kLargestPiece = size_t{4} << 20U;

// The same bytes in the same order, with at most kLargestPiece in each list.
std::deque<Buffers> in_pieces(const Buffers& whole) {
  std::deque<Buffers> pieces;
  size_t room = 0;
  for (asio::const_buffer rest : whole) {
    while (rest.size() > 0) {
      if (room == 0) {
        pieces.emplace_back();
        room = kLargestPiece;
      }
      const size_t size = std::min(room, rest.size());
      pieces.back().emplace_back(rest.data(), size);
      rest += size;
      room -= size;
    }
  }
  return pieces;
}

// Each waiting operation holds a pointer to it. A read is always waiting while it has a seat.
class Stream : public std::enable_shared_from_this<Stream> {
 public:
  Stream(Hall& hall, Socket socket) : hall_(hall), pass_(hall.pass), socket_(std::move(socket)) {}

  void accept(const HttpRequest& upgrade) {
    socket_.set_option(websocket::stream_base::timeout{
        .handshake_timeout = hall_.options.patience, .idle_timeout = kSilenceAllowed, .keep_alive_pings = true});
    socket_.read_message_max(kLargestBody);
    socket_.auto_fragment(false);
    socket_.async_accept(upgrade, [self = shared_from_this()](Error error) {
      if (!error) self->take_seat();
    });
  }

 private:
  void take_seat() {
    seat_ = hall_.audience.join([this](Message message) { send(std::move(message)); });
    listen();
  }

  void listen() {
    hall_.wake();
    socket_.async_read(heard_, Then([self = shared_from_this()](Error error, size_t) { self->after_read(error); }));
  }

  void after_read(Error error) {
    if (error) return leave();
    try {
      const std::string_view text(static_cast<const char*>(heard_.data().data()), heard_.size());
      if (seat_) hall_.audience.hear(*seat_, text);
    } catch (const Fault&) {
      return leave();
    }
    heard_.clear();
    listen();
  }

  void send(Message message) {
    sending_ = std::move(message);
    Buffers whole{asio::buffer(sending_.head)};
    for (const auto& column : sending_.columns) whole.emplace_back(asio::buffer(column->bytes));

    const bool behind_proxy = !hall_.public_url.origin.empty();
    if (!sending_.binary || !behind_proxy || asio::buffer_size(whole) <= kLargestPiece) {
      return write(whole, sending_.binary);
    }
    pieces_ = in_pieces(whole);
    notice_ = pieces_message(pieces_.size());
    write({asio::buffer(notice_)}, /*binary=*/false);
  }

  void write(const Buffers& buffers, bool binary) {
    socket_.binary(binary);
    socket_.async_write(buffers, Then([self = shared_from_this()](Error error, size_t) { self->after_write(error); }));
  }

  void after_write(Error error) {
    if (!error && !pieces_.empty()) {
      const Buffers piece = std::move(pieces_.front());
      pieces_.pop_front();
      return write(piece, /*binary=*/true);
    }
    pieces_.clear();
    sending_ = {};
    if (error) return hang_up();  // That fails the waiting read, which gives up the seat.
    if (seat_) Audience::sent(*seat_);
    hall_.wake();
  }

  void leave() {
    if (seat_) hall_.audience.leave(*seat_);
    seat_.reset();
    hang_up();
  }

  void hang_up() {
    Error ignored;
    std::ignore = socket_.next_layer().close(ignored);
    hall_.wake();
  }

  Hall& hall_;
  std::shared_ptr<int> pass_;
  websocket::stream<Socket, /*deflateSupported=*/false> socket_;
  boost::beast::flat_buffer heard_;
  Message sending_;             // Owns the bytes that are on their way.
  std::deque<Buffers> pieces_;  // Those of `sending_` that have not set out yet.
  std::string notice_;
  std::optional<Audience::Seat> seat_;
};

}  // namespace

void start_stream(Hall& hall, Socket socket, const HttpRequest& upgrade) {
  std::make_shared<Stream>(hall, std::move(socket))->accept(upgrade);
}

}  // namespace skein::serve
