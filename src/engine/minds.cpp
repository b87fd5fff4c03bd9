#include "engine/minds.h"

#include <algorithm>

#include "base/random.h"
#include "base/timeline.h"

namespace skein::engine {
namespace {

void run_lua(Context& context, const char* entry) {
  const Timeline::Span span("minds");
  static const uint64_t name = hash_text("minds");
  const auto key = [&](int pass) { return rule_key(context.options.seed, name, int64_t(context.runtime.tick), pass); };
  context.script.run_minds(entry, key(0), key(1));
  if (context.runtime.halt != runtime::Halt::none) throw Fault(context.halt_cause());
  context.publish(context.take_lua_touches());
}

}  // namespace

void run_minds(Context& context) {
  minds::Agenda& agenda = context.runtime.agenda;
  if (agenda.any_minds() && agenda.begin(int64_t(context.runtime.tick))) run_lua(context, "take_turns");
}

bool concerns_minds(Context& context, std::span<const Touch> touches) {
  const minds::Agenda& agenda = context.runtime.agenda;
  return std::ranges::any_of(touches, [&](const Touch& touch) {
    return (touch.bits & runtime::kOrder) != 0 ||
           ((touch.bits & runtime::kDeath) != 0 && agenda.has_mind(context.world().kind_of(touch.resource).index)) ||
           ((touch.bits & runtime::kChangesField) != 0 && agenda.chain.may_circle(touch.resource));
  });
}

void tell_minds(Context& context, std::span<const Touch> by_lua, std::span<const Touch> by_kernel) {
  world::World& world = context.world();
  bool news = !world.orders.empty();
  // Indexes must know that they are out of date, though the dead keep their rows for now.
  for (const std::span<const Touch> touches : {by_lua, by_kernel}) {
    for (const Touch& touch : touches) {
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
