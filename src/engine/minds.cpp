#include "engine/minds.h"

#include <algorithm>

#include "base/random.h"
#include "base/timeline.h"
#include "engine/commit.h"

namespace skein::engine {
namespace {

using What = minds::Step::What;

// Work in C++ may run out of memory or be stopped, as a model's code may.
template <class Work>
void naming_halts(const Context& context, Work work) {
  try {
    work();
  } catch (const std::bad_alloc&) {
    throw Fault("there is not enough memory to go on");
  } catch (const world::Stopped&) {
    throw Fault(context.halt_cause());
  }
}

}  // namespace

minds::Round::Keys MindRunner::keys() const {
  static const uint64_t name = hash_text("minds");
  const auto key = [&](int pass) { return int64_t(rule_key(context_.options.seed, name, context_.tick(), pass)); };
  return {key(0), key(1)};
}

// Many minds in a row may each go from one timer to the next in the same kernel. Gives how the last one's step ended.
[[gnu::noinline]] StepRunner::Result MindRunner::take_steps_from_timers(const CompiledMinds& kernel) {
  runtime::Runtime& runtime = context_.runtime;
  const minds::Point first = kernel.program->first_point;
  const minds::Point end = first + kernel.program->point_count;
  while (runtime.halt == runtime::Halt::none) {
    if (kernel.keeps_things) runner_.collect_garbage();
    if (!runtime.round.pass_to_mind_from_timer(first, end)) break;
    const StepRunner::Result result = runner_.run_from_timer(kernel, runtime.round.turn);
    if (result != StepRunner::Result::paused) return result;
  }
  return StepRunner::Result::paused;
}

// If its kernel turns out to have been retired, the step is not taken, and the round gives another in its place.
[[gnu::always_inline]] inline void MindRunner::take_compiled_step(minds::Step step) {
  CompiledMinds& kernel = *compiler.at(step.point);
  if (kernel.epoch != context_.script.epoch() && !compiler.refresh(kernel)) return;
  kernel.has_run = true;
  StepRunner::Result result = runner_.run(kernel, step);
  if (result == StepRunner::Result::paused) result = take_steps_from_timers(kernel);
  if (result == StepRunner::Result::mistake) {
    take_mistake(context_, runner_.mistake());
    context_.runtime.round.turn.end_step(minds::Ending::failed);
  }
  if (kernel.keeps_things) runner_.collect_garbage();
}

bool MindRunner::take_steps() {
  minds::Round& round = context_.runtime.round;
  while (true) {
    context_.stop_if_halted();
    const minds::Step step = round.peek();
    if (step.point >= minds::kFirstCompiled) {
      take_compiled_step(step);
    } else if (step.point == minds::kOnLuaJit) {
      runner_.give_warnings(context_.warnings);
      context_.script.take_steps(round.turn.words.is_apart != 0);
    } else if (step.what == What::start) {
      const minds::Ticket& first = context_.runtime.minds.store.tickets[round.turn.mind().first];
      compiler.settle(round.turn.who().kind, minds::Variant::of(first));
      wave_.prepare_kernels();
    } else {
      runner_.give_warnings(context_.warnings);
      return step.what == What::wave;
    }
  }
}

void MindRunner::publish_all() {
  context_.add_touches(compiler.take_touches());
  publish(context_, context_.take_lua_touches());
}

void MindRunner::finish() {
  context_.runtime.round.spend_time_on(minds::Round::kNoKind);
  publish_all();
}

void MindRunner::take_turns() {
  minds::Agenda& agenda = context_.runtime.agenda;
  minds::Round& round = context_.runtime.round;
  if (!agenda.any_minds()) return;
  const Clock::time_point start = Clock::now();
  const double compile_ms_before = context_.compile_ms;
  const bool any_turns = agenda.begin(context_.tick());
  if (!any_turns) return;

  const Timeline::Span span("minds");
  naming_halts(context_, [&] {
    round.begin_turns(keys());
    while (take_steps()) {
      publish_all();
      wave_.run([&] { take_steps(); });
      round.begin_burials_of_wave();
      take_steps();
      publish_all();
      for (const auto& kind : context_.world().kinds) kind->index_slots();
      round.go_on_with_turns();
    }
    finish();
  });
  compiler.weigh_starts();
  context_.minds_ms += ms_since(start) - (context_.compile_ms - compile_ms_before);
}

void MindRunner::tell(std::span<const Outcome> outcomes) {
  world::World& world = context_.world();
  bool any_dead = false;
  for (const Outcome& outcome : outcomes) {
    context_.raise_versions(outcome.touches);
    for (const Touch& touch : outcome.touches) {
      const world::Kind& kind = world.kind_of(touch.resource);
      any_dead = any_dead || (kind.state.dying > 0 && context_.runtime.agenda.has_mind(kind.index));
    }
  }
  context_.runtime.agenda.chain.refuse_circles();
  if (!any_dead && world.orders.empty()) return;

  const Timeline::Span span("minds");
  for (const auto& kind : world.kinds) kind->index_slots();
  if (!world.orders.empty()) context_.script.deliver_orders();
  context_.runtime.round.begin_burials(keys());
  take_steps();
  finish();
}

void MindRunner::drop() {
  context_.runtime.round.drop();
  context_.runtime.minds.drop_turn();
  wave_.drop();
}

bool concerns_minds(Context& context, std::span<const Touch> touches) {
  const minds::Agenda& agenda = context.runtime.agenda;
  return std::ranges::any_of(touches, [&](const Touch& touch) {
    if ((touch.bits & runtime::kOrder) != 0) return true;
    const bool kills = (touch.bits & runtime::kDeath) != 0;
    if (kills && agenda.has_mind(context.world().kind_of(touch.resource).index)) return true;
    const bool writes = (touch.bits & runtime::kChangesField) != 0;
    return writes && agenda.chain.may_circle(touch.resource);
  });
}

}  // namespace skein::engine
