#include "engine/minds.h"

#include <algorithm>

#include "base/random.h"
#include "base/timeline.h"
#include "engine/commit.h"

namespace skein::engine {
namespace {

void run_lua(Context& context, const char* entry) {
  const Timeline::Span span("minds");
  static const uint64_t name = hash_text("minds");
  const auto key = [&](int pass) { return rule_key(context.options.seed, name, context.tick(), pass); };
  context.script.run_minds(entry, key(0), key(1));
  context.stop_if_halted();
  publish(context, context.take_lua_touches());
}

}  // namespace

void run_minds(Context& context) {
  minds::Agenda& agenda = context.runtime.agenda;
  if (!agenda.any_minds()) return;
  const bool any_turns = agenda.begin(context.tick());
  if (!any_turns) return;

  const Clock::time_point start = Clock::now();
  const double compile_ms_before = context.compile_ms;
  run_lua(context, "take_turns");
  context.minds_ms += ms_since(start) - (context.compile_ms - compile_ms_before);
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

void tell_minds(Context& context, std::span<const Outcome> outcomes) {
  world::World& world = context.world();
  bool news = !world.orders.empty();
  // Indexes must know that they are out of date, though the dead keep their rows for now.
  for (const Outcome& outcome : outcomes) {
    for (const Touch& touch : outcome.touches) {
      world::Kind& kind = world.kind_of(touch.resource);
      if ((touch.bits & runtime::kChangesField) != 0) ++world.field_of(touch.resource)->version;
      if ((touch.bits & runtime::kBirth) != 0 && kind.next_id != kind.settled_next_id) ++kind.layout_version;
      news = news || (kind.state.dying > 0 && context.runtime.agenda.has_mind(kind.index));
    }
  }
  context.runtime.agenda.chain.refuse_circles();
  if (news) run_lua(context, "tell_minds");
}

}  // namespace skein::engine
