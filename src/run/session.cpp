#include "run/session.h"

#include <fmt/core.h>

#include "engine/commands.h"

namespace skein::run {
namespace {

constexpr size_t kMostCommands = 1 << 16;
constexpr size_t kMostWarnings = 100;

engine::Options warning_to(engine::Options options, std::function<void(const std::string&)> warn) {
  options.warn = std::move(warn);
  return options;
}

std::string failure_text(const protocol::Outcome& outcome) {
  const protocol::Command& command = outcome.command;
  return fmt::format("warning: {} failed at tick {}: {}", command.json, command.tick.value_or(0), outcome.error);
}

}  // namespace

Session::Session(engine::Options options, bool keeps_history) try
    : simulation_(warning_to(std::move(options), [this](const std::string& text) { warn(text); })),
      inbox_({}, kMostCommands),
      stepper_(simulation_, inbox_, [this](const protocol::Outcome& outcome) { warn(failure_text(outcome)); }) {
  simulation_.setup();
  if (keeps_history) {
    history_.emplace(schema());
    history_->add(*simulation_.frame());
  }
} catch (const Fault& fault) {
  throw ModelFault(fault);
}

std::unique_lock<std::mutex> Session::enter() {
  std::unique_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  return lock;
}

void Session::check_sound() { const auto lock = enter(); }

void Session::step(int64_t ticks) {
  const auto lock = enter();
  if (ticks < 0) throw Fault(fmt::format("cannot step {} ticks: time only goes forward", ticks));
  try {
    for (int64_t done = 0; done < ticks && !simulation_.stopped(); ++done) run_tick();
  } catch (const Fault& fault) {
    failure_ = std::make_exception_ptr(ModelFault(fault));
  } catch (const std::exception&) {
    failure_ = std::current_exception();
  }
  if (failure_) std::rethrow_exception(failure_);
}

void Session::run_tick() {
  stepper_.step();
  if (history_) history_->add(*simulation_.frame());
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

void Session::submit(const protocol::Command& command) {
  const auto lock = enter();
  engine::check_command(simulation_, command);
  const engine::Admission admission = inbox_.submit({command, {}});
  if (admission == engine::Admission::late) {
    throw Fault(fmt::format("tick {} has begun already; the next is {}", *command.tick, simulation_.tick() + 1));
  }
  if (admission == engine::Admission::full) throw Fault(fmt::format("{} commands are waiting already", kMostCommands));
}

std::string Session::get(const std::string& key) {
  const auto lock = enter();
  return engine::read_key(simulation_, key);
}

void Session::apply(const protocol::Command& command) {
  const auto lock = enter();
  const std::string error = engine::apply_command(simulation_, command);
  if (!error.empty()) throw Fault(error);
}

void Session::look(const protocol::FrameRequest& request, const Viewer& viewer) {
  const auto lock = enter();
  const std::shared_ptr<const protocol::Frame> frame = simulation_.frame(request);
  if (history_) {
    viewer(frame, *history_);
    return;
  }
  History latest(schema());
  latest.add(*frame);
  viewer(frame, latest);
}

}  // namespace skein::run
