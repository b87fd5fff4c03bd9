#include "engine/commit.h"

#include "engine/minds.h"

namespace skein::engine {
namespace {

bool may_have_logged(std::span<const Outcome> outcomes) {
  constexpr int kLogged = runtime::kEffect | runtime::kChangesMembers | runtime::kOrder;
  for (const Outcome& outcome : outcomes) {
    for (const Touch& touch : outcome.touches)
      if ((touch.bits & kLogged) != 0) return true;
  }
  return false;
}

Place place_of(int32_t site, std::span<const Outcome> outcomes) {
  for (const Outcome& outcome : outcomes) {
    const std::optional<Place> place = outcome.executor->place_of(site);
    if (place) return *place;
  }
  return {};
}

}  // namespace

void Commit::show_own_writes(std::span<const Outcome> outcomes) {
  for (const Outcome& outcome : outcomes) {
    for (const Touch& touch : outcome.touches) {
      if ((touch.bits & runtime::kWriteOwn) == 0) continue;
      for (world::Column& column : context_.world().field_of(touch.resource)->columns) column.commit();
    }
  }
}

void Commit::apply_logs(int64_t key, std::span<const Outcome> outcomes) {
  logs_.clear();
  for (const Outcome& outcome : outcomes) logs_.insert(logs_.end(), outcome.logs.begin(), outcome.logs.end());
  const std::optional<world::EffectFailure> failure = applier_.apply(context_.world(), logs_, key);
  if (!failure) return;

  Fault fault(failure->cause);
  fault.agent = agent_name(*context_.world().kinds[rule_.kind], failure->source);
  if (failure->site) fault.place = place_of(*failure->site, outcomes);
  throw fault;
}

void Commit::run(int64_t key, std::span<const Outcome> outcomes, bool concerns_minds) {
  if (rule_.all_at_once()) {
    show_own_writes(outcomes);
    if (may_have_logged(outcomes)) apply_logs(key, outcomes);
  }
  if (concerns_minds) context_.minds->tell(outcomes);
  for (const Outcome& outcome : outcomes) publish(context_, outcome.touches);
}

void publish(Context& context, std::span<const Touch> touches) {
  world::World& world = context.world();
  for (const Touch& touch : touches) {
    if ((touch.bits & runtime::kChangesField) != 0) ++world.field_of(touch.resource)->version;
    // Only code that takes turns has this bit, and it tells of each write to a map as it is made.
    if ((touch.bits & runtime::kChangesField) == runtime::kWrite)
      context.runtime.routing.note_rise(*world.field_of(touch.resource), std::nullopt);
    if ((touch.bits & runtime::kChangesMembers) == 0) continue;
    world::Kind& kind = world.kind_of(touch.resource);
    context.runtime.agenda.note_deaths(kind);
    world.settle(kind);
  }
}

}  // namespace skein::engine
