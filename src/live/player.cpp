// The part of a Player that runs ticks, writes their files and shows them.
#include "live/player.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/commands.h"
#include "live/answers.h"
#include "live/numbering.h"
#include "run/save.h"
#include "serve/tables.h"
#include "serve/wishes.h"

namespace skein::live {
namespace {

using serve::Phase;
using serve::Verdict;

serve::FutureInfo info_of(const Future& future) {
  serve::FutureInfo info{.number = future.number, .cause = future.cause, .fork = future.fork, .last = future.head};
  if (!future.marks.empty()) info.first = future.marks.begin()->first;
  for (const auto& [tick, mark] : future.marks) {
    if (mark->is_seam && tick > future.fork) info.edits.push_back(tick);
  }
  return info;
}

}  // namespace

Player::Player(const Surroundings& around, size_t timeline_bytes, std::function<void(const run::Summary&)> on_summary)
    : around_(around),
      on_summary_(std::move(on_summary)),
      timeline_(timeline_bytes),
      loader_(around.request, around.files, around.brake),
      traveller_(timeline_, loader_, around.brake, around.request.plan.ticks,
                 [&feed = around.feed](const std::string& text) { feed.notify(text); }) {}

void Player::warn(const std::string& text) const {
  if (around_.request.model.warn) around_.request.model.warn(text);
}

void Player::attempt(const std::function<void()>& work) {
  try {
    work();
  } catch (const Overtaken&) {
    fault_ = Fault("interrupted");  // What has overtaken it comes next.
    drop_writer();
    return;
  } catch (const Fault& fault) {
    fail(fault);
  } catch (const std::exception& error) {
    fail(Fault(error.what()));
  }
  show_frame();
  show_state();
}

void Player::fail(const Fault& fault) {
  fault_ = fault;
  try {
    if (writer_) writer_->abandon();
  } catch (const std::exception& error) {
    fault_ = Fault(error.what());
  }
  drop_writer();
  traveller_.go_astray();
  warn(fault_->what());
}

void Player::set_aside(const Fault& fault) {
  set_aside_ = fault;
  warn(fault.what());
}

bool Player::can_tick() const {
  return traveller_.is_loaded() && !fault_ && !set_aside_ && !is_aside_ && !traveller_.is_at_end();
}

void Player::tick(Tally::Duration period) {
  if (!can_tick()) return;
  const bool is_new = traveller_.is_at_head();
  const Edition* const edition = traveller_.production().edition.get();
  try {
    if (is_new && !writer_) open_writer(false);
    const auto begun = Traveller::Clock::now();
    const double compile_ms = traveller_.simulation().compile_ms();
    traveller_.step([&](const std::vector<protocol::Outcome>& commands) {
      const Tally::Duration held = writer_->write(commands);
      report_failures(commands);
      keep_tick();
      const std::chrono::duration<double, std::milli> compiling(traveller_.simulation().compile_ms() - compile_ms);
      const auto spent = std::chrono::duration_cast<Tally::Duration>(Traveller::Clock::now() - begun - compiling);
      tally_.add(std::max(spent, Tally::Duration{}), held, period);
    });
    vigil_.after_tick(traveller_.simulation());
    if (!is_new) show_frame();
    if (is_new && traveller_.is_at_end()) end_run();
  } catch (const std::exception&) {
    attempt([] { throw; });
    return;
  }
  if (traveller_.take_news() || !can_tick() || edition != traveller_.production().edition.get()) show_state();
}

void Player::keep_tick() {
  const std::shared_ptr<const protocol::Frame> frame = traveller_.simulation().frame(around_.feed.demand());
  Future& present = timeline_.present();
  present.records.add(*frame);
  around_.feed.extend_plot(present.number, *frame);
  around_.feed.publish(frame);
}

void Player::report_failures(const std::vector<protocol::Outcome>& commands) {
  for (const protocol::Outcome& outcome : commands) {
    if (outcome.error.empty()) continue;
    around_.feed.notify("A command failed: " + outcome.error);
    run::warn_of_failed_commands([this](const std::string& text) { warn(text); })(outcome);
  }
}

void Player::end_run() {
  close_writer();
  run::Summary summary = run::summarise(traveller_.simulation(), tally_.stats());
  summary.first_tick = timeline_.present().beginning.tick;
  summary.stats.rate = around_.feed.snapshot().state->rate;
  on_summary_(summary);
}

bool Player::close() {
  if (can_tick() || writer_) {
    const bool is_sound = !set_aside_ && !is_aside_;
    attempt([&] {
      if (writer_) traveller_.go_to(timeline_.present().head);
      traveller_.simulation().finish();
      if (is_sound) end_run();
      close_writer();
    });
  }
  return !fault_ && !set_aside_;
}

void Player::open_writer(bool is_at_start) {
  run::Request request = around_.request;
  files_number_ = next_free_number(request.outputs, last_written_);
  request.outputs = numbered(request.outputs, files_number_);
  request.from = timeline_.present().beginning.is_from_save ? save_ : run::StartingPoint{};
  request.plan.set_up = is_at_start;
  std::vector<protocol::Command> script = *timeline_.present().beginning.script;
  std::erase_if(script, [&](const protocol::Command& command) { return command.tick <= traveller_.tick(); });
  writer_ = std::make_unique<Writer>(std::move(request), traveller_.production().stage, std::move(script));
  if (!is_at_start) writer_->write({});
}

// The files end with the head. Ending them takes the metrics that were not due there, which the future must not keep.
void Player::close_writer() {
  if (!writer_) return;
  if (around_.request.outputs.names().empty()) return drop_writer();
  const int64_t shown = traveller_.tick();
  const int64_t head = timeline_.present().head;
  traveller_.go_to(head);
  const bool must_go_back = !traveller_.is_at_end() && !around_.remote.was_stopped();
  if (must_go_back) traveller_.mark_here();
  traveller_.simulation().finish();

  around_.remote.set_closing_outputs(true);
  writer_->close();
  drop_writer();
  if (must_go_back && timeline_.present().mark_before(shown) != nullptr) traveller_.go_astray();
  traveller_.go_to(shown);
}

void Player::drop_writer() {
  if (writer_ && writer_->has_written()) last_written_ = files_number_;
  writer_.reset();
  around_.remote.set_closing_outputs(false);
}

std::string Player::answer(serve::Question question, const std::string& key) {
  if (!traveller_.is_loaded()) throw Refusal(Verdict::unavailable, "the model did not load");
  engine::Simulation& simulation = traveller_.simulation();
  const Future& present = timeline_.present();
  if (question == serve::Question::fate) return vigil_.fate_of(simulation, key);
  if (question == serve::Question::save) {
    if (fault_) throw Refusal(Verdict::unavailable, "this tick has failed; go back one to save the run");
    return run::save_bytes(simulation, present.waiting_at(traveller_.tick()));
  }
  if (question != serve::Question::futures)
    return answer_from(simulation, present.records, around_.feed, question, key);

  std::map<int, const serve::History*> histories;
  for (const Future& future : timeline_.futures()) {
    histories[future.number] = &future.records.metrics();
    if (const std::string gaps = future.records.gaps_in_metrics(); !gaps.empty()) around_.feed.notify(gaps);
  }
  return serve::futures_csv(histories);
}

int64_t Player::submit(protocol::Command command) {
  if (!traveller_.is_loaded()) throw Refusal(Verdict::unavailable, "the model did not load");
  if (fault_) throw Refusal(Verdict::unavailable, "the run has failed");
  engine::check_command(traveller_.simulation(), command);
  if (traveller_.is_at_end()) throw Refusal(Verdict::unavailable, "the run has ended");
  const int64_t turn = command.tick.value_or(traveller_.tick() + 1);
  if (turn <= traveller_.tick()) throw Refusal(Verdict::bad, fmt::format("tick {} has passed", turn));
  command.tick = turn;

  const serve::Gist gist = serve::gist_of(command);
  if (!traveller_.is_at_head()) {
    attempt([&] {
      fork_if_past("");
      timeline_.present().subject = gist.subject;
    });
    if (fault_) throw Refusal(Verdict::unavailable, fault_->cause);
  }
  Future& present = timeline_.present();
  if (!present.admit(std::move(command))) throw Refusal(Verdict::busy, "too many commands are waiting for their tick");
  // A slider sends many values, and the last is the one that was meant.
  if (present.subject == gist.subject) present.cause = gist.subject + gist.rest;
  has_new_pending_ = true;
  return turn;
}

std::vector<protocol::Command> Player::pending() const {
  std::vector<protocol::Command> commands;
  if (!traveller_.is_at_head()) return commands;
  for (auto [each, end] = timeline_.present().given.equal_range(traveller_.tick() + 1); each != end; ++each)
    commands.push_back(each->second.command);
  return commands;
}

void Player::show_pending() {
  if (has_new_pending_) show_state();
}

void Player::refresh() {
  if (around_.feed.is_lacking()) show_frame();
}

void Player::show_frame() {
  if (!traveller_.is_loaded() || is_aside_) return;
  const Edition& edition = *traveller_.production().edition;
  if (shown_ != edition.schema) around_.feed.begin(edition.schema, edition.notes);
  shown_ = edition.schema;
  try {
    around_.feed.publish(traveller_.simulation().frame(around_.feed.demand()));
  } catch (const Fault&) {
    return;  // A simulation that was cut short has nothing to show.
  }
}

void Player::show_loading() {
  is_aside_ = false;
  around_.feed.update([](serve::State& state) {
    state.phase = Phase::loading;
    state.mode = serve::Mode::live;
    state.fault.reset();
    state.offer.clear();
  });
}

void Player::show_state() {
  has_new_pending_ = false;
  around_.feed.update([&](serve::State& state) {
    state.futures.clear();
    for (const Future& future : timeline_.futures()) state.futures.push_back(info_of(future));
    std::ranges::sort(state.futures, {}, &serve::FutureInfo::number);
    state.seeking.reset();
    if (is_aside_) return;

    const bool is_loaded = traveller_.is_loaded();
    state.mode = serve::Mode::live;
    state.fault = set_aside_ ? set_aside_ : fault_;
    state.is_set_aside = set_aside_ && is_loaded && !fault_;
    state.phase = around_.paused ? Phase::paused : Phase::running;
    if (!can_tick()) state.phase = state.fault ? Phase::failed : Phase::ended;
    state.offer = offer_;
    state.tried = tried_ ? tried_->settings : serve::Settings{};
    if (tried_) state.seed = tried_->seed;
    if (!is_loaded) return;

    if (!tried_) state.seed = traveller_.simulation().seed();
    state.future = timeline_.present().number;
    state.pending = pending();
    state.is_outdated = traveller_.production().edition->version != loader_.version();
    state.is_from_save = timeline_.present().beginning.is_from_save && loader_.version() == 0;
  });
}

}  // namespace skein::live
