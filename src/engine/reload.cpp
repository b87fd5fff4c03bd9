// The part of a Simulation that takes over from a run of an earlier form of its model.
#include <algorithm>

#include "engine/frame_to_world.h"
#include "engine/simulation_state.h"
#include "graph/merge.h"

namespace skein::engine {
namespace {

// Lua's state as the model's files left it.
graph::Graph state_when_loaded(Options options) {
  options.warn = nullptr;
  options.gpu = GpuUse::none;
  Context context(std::move(options));
  context.script.load();
  return script::flatten(context.script.read_state(), context.world());
}

}  // namespace

void Simulation::take_over(Simulation& earlier) {
  State& state = *state_;
  world::World& world = state.context.world();
  const Standing before = earlier.state_->standing();
  const std::shared_ptr<const protocol::Frame> frame = earlier.frame({.all_fields = true});

  // A mind's own fields follow its orders, which are numbered anew.
  const auto follows_orders = [&](const world::Field& field) {
    return state.context.runtime.agenda.has_mind(field.kind.index) &&
           (field.info.name == "doing" || field.info.name == "queued");
  };
  const auto agent_now = [&](const graph::Agent& agent) -> graph::Value {
    const auto has_its_name = [&](const auto& kind) {
      return kind->info.name == frame->schema->kinds[agent.kind].name;
    };
    const auto kind = std::ranges::find_if(world.kinds, has_its_name);
    if (kind == world.kinds.end()) return {};
    return graph::Agent{(*kind)->index, slot_by_id(**kind, agent.id), agent.id};
  };

  Standing standing = state.standing();
  standing.tick = before.tick;
  standing.seed = before.seed;
  standing.stopped = before.stopped;
  for (size_t i = 0; i < standing.metrics.size(); ++i) {
    const std::vector<std::string>& names = frame->schema->metrics;
    const auto name = std::ranges::find(names, state.schema->metrics[i]);
    if (name != names.end()) standing.metrics[i] = before.metrics[name - names.begin()];
  }

  state.advance([&] {
    const graph::Graph edit = script::flatten(standing.lua, world);
    carry_over_world(world, *state.schema, *frame, follows_orders);
    const auto has_name = [&](const std::string& name) { return state.context.script.has_object_named(name); };
    const auto has_mind = [&](int32_t kind) { return state.context.runtime.agenda.has_mind(kind); };
    standing.lua = {graph::merge({.base = state_when_loaded(earlier.options_as_loaded()),
                                  .run = script::flatten(before.lua, earlier.state_->context.world()),
                                  .edit = edit,
                                  .agent_now = agent_now,
                                  .has_name = has_name,
                                  .has_mind = has_mind})};
    state.stand_at(standing);
    state.context.runtime.minds.start_again();
  });
}

}  // namespace skein::engine
