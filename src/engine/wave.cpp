#include "engine/wave.h"

#include <algorithm>

#include "base/timeline.h"
#include "engine/compiled_rule.h"
#include "platform/assert.h"
#include "world/parallel.h"

namespace skein::engine {
namespace {

constexpr size_t kTurnsAPiece = 256;

}  // namespace

std::vector<runtime::Worker*> Wave::workers() {
  std::vector<runtime::Worker*> all{&serial_.worker};
  for (Thread& thread : threads_) all.push_back(&thread.worker);
  return all;
}

void Wave::detach(const Part& part, world::Field& field) {
  for (world::Column& column : field.columns) {
    if (part.is_dense) column.detach(part.kind->count());
    if (!part.is_dense) column.detach_rows(part.rows);
  }
}

void Wave::prepare_kernels() {
  if (running_ == nullptr) return;
  for (const auto& kernel : compiler_.kernels()) {
    if (!kernel->kinds.contains(running_->kind->index)) continue;
    kernel->has_run = true;
    build_indexes(context_, kernel->touches);
    for (const Touch& touch : kernel->touches) {
      world::Field* field = context_.world().field_of(touch.resource);
      if ((touch.bits & runtime::kWriteOwn) != 0 && &field->kind == running_->kind) detach(*running_, *field);
    }
  }
}

// Whether all that a mind can come to in this wave is. Nothing joins its queue before the wave ends.
bool Wave::is_all_compiled(const minds::Brain& brain, const minds::Mind& mind, bool may_compile) {
  const minds::Store& store = context_.runtime.minds.store;
  bool is_so = mind.point != minds::kOnLuaJit;
  const auto look_at = [&](int32_t number) {
    const minds::Ticket& ticket = store.tickets[number];
    if (may_compile && brain.start_of(ticket) == minds::kNoPoint)
      compiler_.settle(brain.kind->index, minds::Variant::of(ticket));
    is_so = is_so && brain.start_of(ticket) >= minds::kFirstCompiled;
  };
  if (mind.first == minds::kNothing) return is_so;
  store.for_each_queued(mind, look_at);
  if (store.tickets[mind.running].is_open()) look_at(mind.running);
  return is_so;
}

// Whether all that the turns can come to is compiled. It compiles what has yet to be.
bool Wave::compile_for(const Part& part) {
  const int kind = part.kind->index;
  const minds::Brain& brain = context_.runtime.minds.brains[kind];
  if (brain.idles && brain.idle_start == minds::kNoPoint) compiler_.settle(kind, {});
  bool is_compiled = brain.idle_start != minds::kOnLuaJit;
  if (!brain.takes_orders() && !compiler_.may_have_thawed()) return is_compiled;

  const std::span<const minds::Mind> all = context_.runtime.minds.store.minds.of_kind(kind);
  std::atomic<bool> has_doubt{false};
  world::for_pieces(part.turns.size(), minds::Agenda::kTurnsAPiece, [&](size_t begin, size_t end) {
    for (const minds::Agenda::Turn& turn : part.turns.subspan(begin, end - begin)) {
      const minds::Mind& mind = all[turn.slot];
      const bool is_plain = mind.first == minds::kNothing && mind.point != minds::kOnLuaJit;
      if (!is_plain && !is_all_compiled(brain, mind, false)) has_doubt.store(true, std::memory_order_relaxed);
    }
  });
  for (const minds::Agenda::Turn& turn : has_doubt ? part.turns : Turns())
    is_compiled = is_all_compiled(brain, all[turn.slot], true) && is_compiled;
  return is_compiled;
}

// Finds the rows, and compiles what the turns need. Gives whether they may be spread over threads.
bool Wave::look_through(Part& part) {
  const int kind = part.kind->index;
  for (const auto& kernel : std::vector(compiler_.kernels()))
    if (kernel->kinds.contains(kind)) std::ignore = compiler_.refresh(*kernel);
  context_.runtime.minds.store.minds.cover(kind, part.kind->slot_count());
  part.is_dense = 2 * part.turns.size() >= size_t(part.kind->count());
  part.rows.clear();
  for (const minds::Agenda::Turn& turn : part.is_dense ? Turns() : part.turns)
    part.rows.push_back(part.kind->row_of(turn.slot));

  const bool is_compiled = compile_for(part);
  const auto changes_given = [&](const auto& kernel) { return kernel->kinds_changing.contains(kind); };
  return is_compiled && std::ranges::none_of(compiler_.kernels(), changes_given);
}

// It goes on as if the run survived that. Whether it does is seen afterwards. False if the run has been told to stop.
bool Wave::note_mistake(Thread& thread) {
  thread.mistakes.push_back(thread.runner.mistake());
  if (context_.runtime.halt != runtime::Halt::none) return false;
  thread.turn.end_step(minds::Ending::failed);
  return true;
}

// Nothing can end a pause in the wave in which it began. False if the run has been told to stop.
[[gnu::noinline]] bool Wave::finish_turn(Thread& thread) {
  minds::Turn& turn = thread.turn;
  for (minds::Step step = turn.peek(); step.what != minds::Step::What::none; step = turn.peek()) {
    SKEIN_ASSERT(step.point >= minds::kFirstCompiled);
    const StepRunner::Result result = thread.runner.run(*compiler_.at(step.point), step);
    if (result == StepRunner::Result::paused) break;
    if (result == StepRunner::Result::mistake && !note_mistake(thread)) return false;
  }
  return true;
}

void Wave::take_turns(Thread& thread, Turns turns) {
  minds::Turn& turn = thread.turn;
  const int kind = turns.front().who().kind;
  minds::Store& store = context_.runtime.minds.store;
  const std::span<minds::Mind> all = store.minds.of_kind(kind);
  const double tick = context_.runtime.agenda.now();
  turn.set_kind(kind);
  for (const minds::Agenda::Turn& entry : turns) {
    minds::Mind& mind = all[entry.slot];
    turn.begin(entry.slot, entry.id(), mind);
    if (store.is_up_from_timer(mind, tick)) {
      const StepRunner::Result result = thread.runner.run_from_timer(*compiler_.at(mind.point), turn);
      if (result == StepRunner::Result::paused) continue;
      if (result == StepRunner::Result::mistake && !note_mistake(thread)) return;
    }
    if (!finish_turn(thread)) return;
  }
  context_.runtime.minds.rest_apart(turns, thread.restless);
}

void Wave::run_shared(const Part& part) {
  while (std::ssize(threads_) < world::thread_count()) threads_.emplace_back(context_.runtime);
  for (Thread& thread : threads_) {
    thread.turn.words.is_apart = 1;
    thread.turn.words.key = double(context_.runtime.round.keys().of_turns);
    thread.runner.forget_totals();
  }
  context_.runtime.minds.share(world::thread_count() > 1);
  world::for_pieces(part.turns.size(), kTurnsAPiece, [&](size_t begin, size_t end) {
    const Timeline::Span span("minds", true);
    if (context_.runtime.halt == runtime::Halt::none)
      take_turns(threads_[world::thread_index()], part.turns.subspan(begin, end - begin));
  });
  context_.runtime.minds.share(false);

  std::vector<Mistake> mistakes;
  for (Thread& thread : threads_) {
    thread.runner.give_warnings(context_.warnings);
    restless_.insert(restless_.end(), thread.restless.begin(), thread.restless.end());
    thread.restless.clear();
    std::ranges::copy(std::exchange(thread.mistakes, {}), std::back_inserter(mistakes));
  }
  std::ranges::stable_sort(mistakes, {}, [](const Mistake& mistake) { return mistake.culprit.id; });
  for (const Mistake& mistake : mistakes) take_mistake(context_, mistake);
  context_.stop_if_halted();
  for (Thread& thread : threads_) thread.runner.collect_garbage();
}

// The kind's logs are set aside, since they go by ids and the next kind has the same.
void Wave::run_part(Part& part, const std::function<void()>& take_steps) {
  minds::Round& round = context_.runtime.round;
  minds::Brain& brain = context_.runtime.minds.brains[part.kind->index];
  round.spend_time_on(part.kind->index);
  const bool may_share = look_through(part);
  running_ = &part;
  if (brain.takes_orders()) {
    detach(part, *brain.doing);
    detach(part, *brain.queued);
  }
  prepare_kernels();
  if (may_share) {
    run_shared(part);
  } else {
    serial_.forget_totals();
    round.begin_part_of_wave(part.turns);
    take_steps();
    context_.runtime.minds.rest_apart(part.turns, restless_);
  }
  running_ = nullptr;
  context_.stop_if_halted();

  const std::vector<runtime::Worker*> all = workers();
  while (part.logs.size() < all.size()) part.logs.emplace_back();
  part.posts.clear();
  for (size_t number = 0; number < all.size(); ++number) {
    std::swap(all[number]->log, part.logs[number]);
    std::ranges::copy(std::exchange(all[number]->turn->posts, {}), std::back_inserter(part.posts));
  }
}

void Wave::show_own_writes(const Part& part) {
  for (world::Field& field : part.kind->fields) {
    if (field.columns[0].is_detached()) ++field.version;
    for (world::Column& column : field.columns) {
      if (part.is_dense) column.commit();
      if (!part.is_dense) column.commit_rows(part.rows);
    }
  }
}

// A log's births know it by its address, so it goes back to its worker to be applied.
void Wave::apply_logs(Part& part) {
  const std::vector<runtime::Worker*> all = workers();
  std::vector<world::EffectLog*> logs;
  for (size_t number = 0; number < std::min(all.size(), part.logs.size()); ++number) {
    std::swap(all[number]->log, part.logs[number]);
    logs.push_back(&all[number]->log);
  }
  const int64_t key = context_.runtime.round.keys().of_turns;
  const std::optional<world::EffectFailure> failure = applier_.apply(context_.world(), logs, key);
  if (!failure) return;

  Fault fault(failure->cause);
  fault.agent = agent_name(*part.kind, failure->source);
  fault.rule = "a mind";
  if (failure->site && *failure->site <= script::Script::kFirstSite)
    fault.place = context_.script.sites[script::Script::kFirstSite - *failure->site];
  throw fault;
}

void Wave::deliver(Part& part) {
  minds::Minds& minds = context_.runtime.minds;
  std::ranges::stable_sort(part.posts, {}, &minds::Post::source);
  for (const minds::Post& post : part.posts) {
    const minds::Ticket& ticket = minds.store.tickets[post.ticket];
    const world::Kind& kind = *context_.world().kinds[ticket.mind.kind];
    if (post.does == minds::Post::Does::cancel) {
      minds.cancel(post.ticket);
    } else if (ticket.is_open() && kind.is_dead(kind.row_of(ticket.mind.slot))) {
      minds.finish(post.ticket, minds::Status::failed);
    } else {
      minds.deliver(post.ticket, post.does == minds::Post::Does::replace);
    }
    minds.release(post.ticket);
  }
}

void Wave::commit(std::span<Part* const> parts) {
  minds::Minds& minds = context_.runtime.minds;
  for (const Part* part : parts) show_own_writes(*part);
  minds.rest_after_wave(restless_);
  restless_.clear();
  for (Part* part : parts) apply_logs(*part);
  for (const auto& kind : context_.world().kinds) kind->index_slots();

  // Whoever is woken from here on is placed by the chain of command as the wave has left it.
  context_.add_touches(compiler_.take_touches());
  const std::vector<Touch> touches = context_.take_lua_touches();
  context_.raise_versions(touches);
  context_.add_touches(touches);
  if (minds.agenda.chain.has_leaders()) {
    minds.agenda.chain.refuse_circles();
    minds.agenda.rerank(true);
  }
  minds.end_wave();
  if (std::exchange(context_.script.has_survived, false)) minds.kill_unplaced();
  for (Part* part : parts) deliver(*part);
  minds.agenda.look_at_watches();
}

void Wave::run(const std::function<void()>& take_steps) {
  minds::Minds& minds = context_.runtime.minds;
  for (const auto& kind : context_.world().kinds) kind->index_slots();
  const Turns turns = minds.agenda.next_wave();
  minds.begin_wave();
  context_.script.has_survived = false;
  std::vector<Part*> parts;
  for (Turns left = turns; !left.empty();) {
    const int kind = left.front().who().kind;
    const auto is_of_kind = [&](const minds::Agenda::Turn& entry) { return entry.who().kind == kind; };
    Part& part = parts_[kind];
    part.kind = context_.world().kinds[kind].get();
    part.turns = left.first(std::ranges::partition_point(left, is_of_kind) - left.begin());
    left = left.subspan(part.turns.size());
    parts.push_back(&part);
    run_part(part, take_steps);
  }
  commit(parts);
}

void Wave::drop() {
  running_ = nullptr;
  threads_.clear();
  parts_.clear();
  restless_.clear();
}

}  // namespace skein::engine
