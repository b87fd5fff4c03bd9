#include "capi/session.h"

#include <fmt/core.h>

#include "capi/values.h"

namespace skein::capi {
namespace {

constexpr size_t kMostCommands = 1 << 16;
constexpr size_t kMostWarnings = 100;

engine::Options warning_to(engine::Options options, std::function<void(const std::string&)> warn) {
  options.warn = std::move(warn);
  return options;
}

}  // namespace

Session::Session(engine::Options options, bool keeps_history) try
    : simulation_(warning_to(std::move(options), [this](const std::string& text) { warn(text); })),
      inbox_({}, kMostCommands),
      catalogue_(*simulation_.schema()) {
  simulation_.setup();
  if (keeps_history) history_.emplace(*simulation_.schema()).add(*simulation_.frame());
} catch (const Fault& fault) {
  throw ModelFault(fault);
}

std::unique_lock<std::mutex> Session::enter() {
  std::unique_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  return lock;
}

void Session::step(int64_t ticks) {
  const auto lock = enter();
  if (ticks < 0) throw Fault(fmt::format("cannot step {} ticks: time only goes forward", ticks));
  try {
    for (; ticks > 0 && !simulation_.stopped(); --ticks) run_tick();
  } catch (const Fault& fault) {
    failure_ = std::make_exception_ptr(ModelFault(fault));
  } catch (const std::exception&) {
    failure_ = std::current_exception();
  }
  if (failure_) std::rethrow_exception(failure_);
}

void Session::run_tick() {
  const std::vector<engine::Inbox::Letter> batch = inbox_.take(simulation_.tick() + 1);
  simulation_.step([&] {
    for (const engine::Inbox::Letter& letter : batch) apply(letter.command);
  });
  if (history_) history_->add(*simulation_.frame());
}

void Session::apply(const protocol::Command& command) {
  std::string error;
  try {
    error = engine::apply_command(simulation_, command);
  } catch (const Fault& fault) {
    error = fault.cause;
  }
  if (!error.empty()) warn(fmt::format("warning: {} failed at tick {}: {}", command.json, simulation_.tick(), error));
}

int64_t Session::tick() {
  const auto lock = enter();
  return simulation_.tick();
}

bool Session::stopped() {
  const auto lock = enter();
  return simulation_.stopped();
}

uint64_t Session::hash() {
  const auto lock = enter();
  return simulation_.hash();
}

void Session::warn(const std::string& text) {
  const std::scoped_lock lock(warnings_mutex_);
  if (warnings_.size() < kMostWarnings) {
    warnings_.push_back(text);
  } else {
    warnings_.back() = "warning: there were more warnings, which were dropped because these had not been read";
  }
}

std::optional<std::string> Session::next_warning() {
  const std::scoped_lock lock(warnings_mutex_);
  if (warnings_.empty()) return std::nullopt;
  std::string oldest = std::move(warnings_.front());
  warnings_.pop_front();
  return oldest;
}

void Session::command(const std::string& json) {
  const auto lock = enter();
  const protocol::Command command = protocol::parse_command(json);
  engine::check_command(simulation_, command);
  const engine::Admission admission = inbox_.submit({command, {}});
  if (admission == engine::Admission::late) {
    throw Fault(fmt::format("tick {} has begun already; the next is {}", *command.tick, simulation_.tick() + 1));
  }
  if (admission == engine::Admission::full) throw Fault(fmt::format("{} commands are waiting already", kMostCommands));
}

std::string Session::get(const std::string& key) {
  const auto lock = enter();
  return simulation_.call("get", json_string(key));
}

void Session::set(const std::string& key, const std::string& json) {
  const auto lock = enter();
  const std::string error = engine::apply_command(simulation_, set_command(key, json));
  if (!error.empty()) throw Fault(error);
}

std::unique_ptr<Snapshot> Session::take(const std::optional<std::vector<std::string>>& names) {
  const auto lock = enter();
  std::vector<Offer> offers = names ? catalogue_.select(*names) : catalogue_.all();
  std::shared_ptr<const protocol::Frame> frame = simulation_.frame(Snapshot::request_for(offers));
  std::optional<History> latest;
  if (!history_) latest.emplace(*frame->schema).add(*frame);
  return std::make_unique<Snapshot>(std::move(offers), std::move(frame), history_ ? *history_ : *latest);
}

}  // namespace skein::capi
