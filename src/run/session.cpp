#include "run/session.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/unknown_name.h"
#include "engine/commands.h"
#include "engine/stepper.h"

namespace skein::run {
namespace {

constexpr size_t kMostCommands = 1 << 16;
constexpr size_t kMostWarnings = 100;

std::string failure_text(const protocol::Outcome& outcome) {
  const protocol::Command& command = outcome.command;
  return fmt::format("warning: {} failed at tick {}: {}", command.json, command.tick.value_or(0), outcome.error);
}

int log_named(const protocol::Schema& schema, const std::string& name) {
  std::vector<std::string> logs;
  for (int kind = 0; kind < std::ssize(schema.kinds); ++kind) {
    if (schema.kinds[kind].role != protocol::Role::log) continue;
    if (schema.kinds[kind].name == name) return kind;
    logs.push_back(schema.kinds[kind].name);
  }
  throw unknown_name("the model", "log", name, logs);
}

}  // namespace

Session::Session(engine::Options options, bool keeps_history) try
    : host_(options.host),
      source_(options.model.empty() ? "" : std::filesystem::absolute(options.model)),
      inbox_({}, kMostCommands) {
  simulation_ = std::make_unique<engine::Simulation>(tied_here(std::move(options)));
  prepare_for_resets();
  simulation_->setup();
  begin_history(keeps_history);
} catch (const Fault& fault) {
  throw ModelFault(fault);
}

Session::Session(const record::Recording& recording, std::optional<int64_t> tick, engine::Options how,
                 bool keeps_history, const engine::Branch& changes)
    : host_(how.host), inbox_({}, kMostCommands), is_as_set_up_(false) {
  Loaded loaded = load(recording, tick, tied_here(std::move(how)));
  simulation_ = std::move(loaded.simulation);
  simulation_->branch(changes);
  inbox_.start_over(simulation_->tick(), std::move(loaded.waiting));
  begin_history(keeps_history);
}

Session::Session(Session& original, const engine::Branch& changes) : inbox_({}, kMostCommands), is_as_set_up_(false) {
  engine::Options options;
  std::shared_ptr<const engine::Snapshot> state;
  {
    const Lock lock = original.enter();
    state = original.simulation_->snapshot();
    options = original.simulation_->options_as_loaded();
    host_ = original.host_;
    source_ = original.source_;
    history_ = original.history_;
    inbox_.start_over(original.simulation_->tick(), original.inbox_.waiting());
  }
  simulation_ =
      std::make_unique<engine::Simulation>(tied_here(std::move(options)), engine::Simulation::Before::restore);
  simulation_->restore(*state);
  simulation_->branch(changes);
  warnings_.clear();  // The original has given those of loading.
}

Session::~Session() {
  try {
    end_recording();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): whoever wants to know calls it first.
  }
}

engine::Options Session::tied_here(engine::Options options) {
  options.warn = [this](const std::string& text) { warn(text); };
  options.host = [this](const std::string& name, const std::string& json) { return ask_host(name, json); };
  return options;
}

void Session::begin_history(bool keeps_all) {
  history_.emplace(simulation_->schema(), keeps_all ? History::Keeps::all : History::Keeps::undrained);
  history_->add(*simulation_->frame());
}

std::string Session::ask_host(const std::string& name, const std::string& json) {
  protocol::HostAnswer answer{.name = name};
  is_as_set_up_ = false;
  in_host_ = std::this_thread::get_id();
  try {
    answer.text = engine::ask_host(host_, name, json);
  } catch (const std::exception& error) {
    const auto* const fault = dynamic_cast<const Fault*>(&error);
    answer.text = fault != nullptr ? fault->cause : error.what();
    answer.failed = true;
  }
  in_host_ = std::thread::id();

  if (tape_) tape_->add_answer(answer);
  if (answer.failed) throw Fault(answer.text);
  return answer.text;
}

Session::Lock Session::enter_to_read() {
  if (in_host_ == std::this_thread::get_id()) {
    throw Fault(
        "a host's function cannot use the simulation that is waiting for it\nHave the model pass what it needs.");
  }
  return Lock(mutex_);
}

Session::Lock Session::enter() {
  Lock lock = enter_to_read();
  if (failure_) std::rethrow_exception(failure_);
  return lock;
}

void Session::check_sound() { const Lock lock = enter(); }

std::shared_ptr<const protocol::Schema> Session::schema() {
  const Lock lock = enter_to_read();
  return simulation_->schema();
}

void Session::run_model(const std::function<void()>& job) {
  is_as_set_up_ = false;
  try {
    job();
  } catch (const Fault& fault) {
    failure_ = std::make_exception_ptr(ModelFault(fault));
  } catch (const std::exception&) {
    failure_ = std::current_exception();
  }
  if (failure_) std::rethrow_exception(failure_);
}

void Session::step(int64_t ticks) {
  const Lock lock = enter();
  if (ticks < 0) throw Fault(fmt::format("cannot step {} ticks: time only goes forward", ticks));
  for (int64_t done = 0; done < ticks && !simulation_->stopped(); ++done) run_model([this] { run_tick(); });
}

void Session::run_tick() {
  engine::Stepper stepper(*simulation_, inbox_, [this](const auto& outcome) { warn(failure_text(outcome)); });
  stepper.step();
  if (history_->wants_frames()) history_->add(*simulation_->frame());
  tell_watcher();
  if (!tape_) return;
  try {
    tape_->add_tick(stepper.outcomes());
  } catch (const std::exception&) {
    tape_.reset();
    throw;
  }
}

int64_t Session::tick() {
  const Lock lock = enter_to_read();
  return simulation_->tick();
}

bool Session::stopped() {
  const Lock lock = enter_to_read();
  return simulation_->stopped();
}

uint64_t Session::hash() {
  const Lock lock = enter();
  return simulation_->hash();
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

int64_t Session::submit(const protocol::Command& command) {
  const Lock lock = enter();
  const int64_t next_tick = simulation_->tick() + 1;
  engine::check_command(*simulation_, command);
  const engine::Admission admission = inbox_.submit({command, {}});
  if (admission == engine::Admission::late) {
    throw Fault(fmt::format("tick {} has begun already; the next is {}", *command.tick, next_tick));
  }
  if (admission == engine::Admission::full) throw Fault(fmt::format("{} commands are waiting already", kMostCommands));
  if (tape_) tape_->add_waiting(command);
  return command.tick.value_or(next_tick);
}

void Session::apply(const protocol::Command& command) {
  const Lock lock = enter();
  apply_and_record(command);
}

int64_t Session::give_orders(const protocol::Command& orders) {
  const Lock lock = enter();
  const int64_t given_before = std::stoll(simulation_->call("count_tickets", "null"));
  apply_and_record(orders);
  return given_before + 1;
}

void Session::apply_and_record(const protocol::Command& command) {
  if (tape_) tape_->expect_change();
  const std::string error = engine::apply_command(*simulation_, command);
  if (!error.empty()) throw Fault(error);
  is_as_set_up_ = false;
  if (tape_) tape_->add_change(command);
  tell_watcher();
}

int64_t Session::apply(const engine::BulkChange& change) {
  const Lock lock = enter();
  if (tape_) tape_->expect_change();
  // The deferred functions of minds that are killed may add to logs, or fail.
  const bool may_run_lua = change.verb == engine::BulkChange::Verb::kill;
  const std::shared_ptr<const protocol::Frame> before = may_run_lua ? simulation_->frame() : nullptr;
  engine::Bulk bulk(*simulation_);
  const int64_t first_id = bulk.begin(change);
  run_model([&] { bulk.end(); });

  const auto logged = before ? late_rows(*before, *simulation_->frame()) : nullptr;
  if (logged) history_->add_logs(*logged);
  if (logged && tape_) tape_->add_late_rows(logged);
  if (tape_) tape_->add_change(engine::as_command(change));
  tell_watcher();
  return first_id;
}

std::string Session::get(const std::string& key) {
  const Lock lock = enter_to_read();
  return engine::read_key(*simulation_, key);
}

void Session::look(const Chooser& choose, const Viewer& viewer) {
  const Lock lock = enter_to_read();
  const std::shared_ptr<const protocol::Frame> frame = simulation_->frame(choose(simulation_->schema()));
  if (history_->keeps() == History::Keeps::all) {
    viewer(frame, *history_);
    return;
  }
  History latest(frame->schema, History::Keeps::all);
  latest.add(*frame);
  viewer(frame, latest);
}

void Session::drain(const std::string& log, const Viewer& viewer) {
  const Lock lock = enter_to_read();
  const History::Drained drained = history_->drain(log_named(*simulation_->schema(), log));
  if (drained.dropped > 0) {
    warn(fmt::format("warning: the first {} rows of '{}' were not kept; drain a log once at the start to have them all",
                     drained.dropped, log));
  }
  viewer(simulation_->frame(), drained.rows);
}

void Session::read(const Reader& reader) {
  const Lock lock = enter_to_read();
  if (failure_) std::ignore = simulation_->frame();  // That puts a half-done tick's rows in order.
  reader(*simulation_);
}

void Session::watch(Reader watcher) {
  const Lock lock = enter_to_read();
  watcher_ = std::move(watcher);
  tell_watcher();
}

void Session::tell_watcher() {
  if (watcher_) watcher_(*simulation_);
}

}  // namespace skein::run
