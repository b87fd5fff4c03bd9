#include "sweep/exchange.h"

#include <fmt/core.h>

#include <chrono>
#include <thread>

namespace skein::sweep {
namespace {

// First rank 0 sends each of the others this and its news, or nothing if the sweep cannot begin.
constexpr std::string_view kBegin = "begin ";
// To rank 0 goes one of these, or a run's number, a space and its result. Back comes a run's number, or nothing.
constexpr std::string_view kAsk = "ask";
constexpr std::string_view kDone = "done";

constexpr auto kPoll = std::chrono::microseconds(200);
constexpr auto kRest = std::chrono::milliseconds(5);

}  // namespace

RemoteSource::~RemoteSource() { ranks_.send(0, kDone); }

std::optional<std::string> RemoteSource::await_beginning() {
  const std::string message = next_message();
  if (!message.starts_with(kBegin)) return std::nullopt;
  return message.substr(kBegin.size());
}

std::optional<size_t> RemoteSource::take() {
  const std::scoped_lock lock(mutex_);
  ranks_.send(0, kAsk);
  const std::string answer = next_message();
  if (answer.empty()) return std::nullopt;
  return std::stoul(answer);
}

std::string RemoteSource::next_message() {
  while (true) {
    std::optional<Ranks::Message> message = ranks_.receive();
    if (message) return std::move(message->bytes);
    std::this_thread::sleep_for(kPoll);
  }
}

void RemoteSource::give(size_t run, const Result& result) {
  const std::string message = fmt::format("{} {}", run, encode(result));
  const std::scoped_lock lock(mutex_);
  ranks_.send(0, message);
}

Dispatcher::~Dispatcher() {
  if (!begun_) tell_all("");
  while (busy()) serve(nullptr);
}

void Dispatcher::begin(std::string_view news) {
  tell_all(fmt::format("{}{}", kBegin, news));
  begun_ = true;
}

void Dispatcher::tell_all(std::string_view message) {
  if (ranks_ == nullptr) return;
  for (int rank = 1; rank < ranks_->size(); ++rank) ranks_->send(rank, message);
}

void Dispatcher::serve(RunSource* source) {
  const std::optional<Ranks::Message> message = busy() ? ranks_->receive() : std::nullopt;
  if (!message) {
    std::this_thread::sleep_for(busy() ? kPoll : kRest);
  } else if (message->bytes == kDone) {
    --working_;
  } else if (message->bytes == kAsk) {
    const std::optional<size_t> run = source == nullptr ? std::nullopt : source->take();
    ranks_->send(message->from, run ? std::to_string(*run) : "");
  } else if (source != nullptr) {
    const size_t run = std::stoul(message->bytes);
    const std::string_view encoded = std::string_view(message->bytes).substr(message->bytes.find(' ') + 1);
    // What cannot be read has no key, and the journal refuses it as another release's.
    source->give(run, decode(encoded).value_or(Result{}));
  }
}

}  // namespace skein::sweep
