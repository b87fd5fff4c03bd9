// Puts a simulation back to a stored frame. Random numbers have no state, and nothing depends on rows or slots, so
// the columns, ids and next ids are all there is, unless Lua holds more.
#include <fmt/core.h>

#include <algorithm>

#include "engine/simulation_state.h"

namespace skein::engine {
namespace {

using protocol::Element;
using protocol::Frame;
using protocol::KindFrame;

Fault misfit(const std::string& what) {
  return Fault(fmt::format("the checkpoint does not fit the model: {} differ", what));
}

void check_shape(const protocol::Schema& ours, const protocol::Schema& theirs) {
  const auto same_field = [](const protocol::FieldInfo& a, const protocol::FieldInfo& b) {
    return std::tie(a.name, a.element, a.components, a.length, a.names, a.target) ==
           std::tie(b.name, b.element, b.components, b.length, b.names, b.target);
  };
  const auto same_kind = [&](const protocol::KindInfo& a, const protocol::KindInfo& b) {
    return a.name == b.name && a.role == b.role && std::ranges::equal(a.fields, b.fields, same_field);
  };
  const auto same_param = [](const protocol::ParamInfo& a, const protocol::ParamInfo& b) {
    return a.name == b.name && a.initial.index() == b.initial.index();
  };
  if (!std::ranges::equal(ours.kinds, theirs.kinds, same_kind)) throw misfit("their kinds");
  if (!std::ranges::equal(ours.params, theirs.params, same_param)) throw misfit("their params");
  if (ours.metrics != theirs.metrics) throw misfit("their metrics");
}

bool has_fixed_members(const world::Kind& kind) {
  return kind.info.role == protocol::Role::cells || kind.info.role == protocol::Role::globals;
}

// Agents from setup that are still alive keep their slots, by which Lua may be holding them. The rest of `ids` were
// born later, so they come after those.
void kill_and_spawn(world::World& world, world::Kind& kind, const std::vector<double>& ids) {
  if (kind.info.role == protocol::Role::log) kind.clear();
  for (int32_t row = 0; row < kind.count(); ++row)
    if (!std::ranges::binary_search(ids, kind.id(row))) kind.kill(row);
  world.settle(kind);

  kind.index_slots();
  const world::Kind::Growth growth = kind.make_room(double(ids.size()) - kind.count());
  if (growth != world::Kind::Growth::fine) throw std::bad_alloc();
  for (size_t rank = kind.count(); rank < ids.size(); ++rank) {
    kind.next_id = ids[rank];
    kind.append();
  }
}

bool has_exactly(world::Kind& kind, const std::vector<double>& ids) {
  if (size_t(kind.count()) != ids.size()) return false;
  kind.index_slots();
  for (int32_t rank = 0; rank < kind.count(); ++rank)
    if (kind.id(kind.row_by_id(rank)) != ids[rank]) return false;
  return true;
}

void restore_members(world::World& world, world::Kind& kind, const KindFrame& stored) {
  if (!has_fixed_members(kind)) kill_and_spawn(world, kind, *stored.ids);
  kind.next_id = double(stored.next_id);
  kind.settled_next_id = kind.next_id;
  ++kind.members_version;
  ++kind.layout_version;
  if (!has_exactly(kind, *stored.ids)) throw misfit(fmt::format("the ids of '{}'", kind.info.name));
}

// A frame's number, as its column holds it.
double raw_value(world::World& world, const Frame& frame, const world::Field& field,
                 const protocol::FieldValues& values, double number) {
  if (field.info.element == Element::q16) return number * world::kFixedPointOne;
  if (field.info.element == Element::string) return world.strings.intern(values.strings[size_t(number)]);
  if (!field.holds_slots()) return number;
  if (number == 0) return world::kNoSlot;
  const std::vector<double>& ids = *frame.kinds[field.info.target].ids;
  const auto found = std::ranges::lower_bound(ids, number);
  if (found == ids.end() || *found != number)
    throw misfit(fmt::format("the agents that '{}' refers to", field.info.name));
  const world::Kind& target = *world.kinds[field.info.target];
  return target.slot_of(target.row_by_id(int32_t(found - ids.begin())));
}

void restore_field(world::World& world, const Frame& frame, world::Field& field, const protocol::FieldValues& values) {
  const size_t length = field.columns[0].stride;
  auto number = values.numbers.begin();
  for (int32_t rank = 0; rank < field.kind.count(); ++rank) {
    const size_t first = size_t(field.kind.row_by_id(rank)) * length;
    for (size_t item = first; item < first + length; ++item) {
      for (world::Column& column : field.columns) {
        column.set(item, raw_value(world, frame, field, values, *number));
        ++number;
      }
    }
  }
  ++field.version;
}

void restore_world(world::World& world, const Frame& frame) {
  for (const auto& kind : world.kinds) restore_members(world, *kind, frame.kinds[kind->index]);
  // Refs need their targets to be there, so fields come after all members.
  for (const auto& kind : world.kinds) {
    const KindFrame& stored = frame.kinds[kind->index];
    for (size_t i = 0; i < kind->fields.size(); ++i) restore_field(world, frame, kind->fields[i], *stored.fields[i]);
  }
}

// What the compiler can follow to its end changes nothing but the world.
std::string unproven_rule(std::deque<Rule>& rules) {
  for (Rule& rule : rules) {
    if (rule.info.in_setup) continue;
    rule.analyse_after_loading();
    const CompiledRule* kernel = rule.analysis().kernel();
    if (kernel != nullptr && !kernel->may_hand_over()) continue;

    std::string verdict = fmt::format("{} may keep state in Lua", rule.info.title());
    const lower::NotCompiled& obstacle = rule.analysis().obstacle();
    if (kernel == nullptr)
      verdict += fmt::format(" ({}:{}: {})", obstacle.place.file, obstacle.place.line, obstacle.reason);
    return verdict;
  }
  return "";
}

}  // namespace

std::string Simulation::restore(const Frame& checkpoint,
                                std::span<const std::vector<protocol::ParamValue>> past_params) {
  State& state = *state_;
  if (tick() != 0) throw std::logic_error("a checkpoint is restored straight after setup");
  check_shape(*state.schema, *checkpoint.schema);
  if (state.context.runtime.agenda.any_minds()) return "the model has minds";
  const auto set_params = [&](const std::vector<protocol::ParamValue>& values) {
    state.context.script.set_param_values(state.schema->params, values);
  };

  // The compiler leaves out what a param's value rules out, so it looks at the rules under each that the run has had.
  std::string obstacle;
  state.work([&] { obstacle = unproven_rule(state.rules); });
  for (size_t past = 0; past < past_params.size() && obstacle.empty(); ++past) {
    state.work([&] {
      set_params(past_params[past]);
      obstacle = unproven_rule(state.rules);
      set_params(state.params);
    });
  }
  if (!obstacle.empty()) return obstacle;

  state.advance([&] {
    restore_world(state.context.world(), checkpoint);
    state.params = checkpoint.params;
    set_params(state.params);
    state.context.runtime.tick = double(checkpoint.tick);
    state.context.runtime.last_tick = checkpoint.stopped;
    auto stored_value = checkpoint.metrics.begin();
    for (Rule& rule : state.rules) {
      if (rule.info.role != script::RuleInfo::Role::metric) continue;
      rule.value = *stored_value;
      ++stored_value;
    }
  });
  return "";
}

void Simulation::keep_loaded_state() {
  if (state_->context.runtime.agenda.any_minds()) return;  // Their agenda is not in Lua.
  state_->work([&] { state_->loaded_lua = state_->context.script.fingerprint(); });
  if (state_->loaded_lua) state_->loaded_world = frame({.all_fields = true});
}

bool Simulation::restart(uint64_t seed) {
  State& state = *state_;
  Context& context = state.context;
  if (!state.loaded_lua || state.failure || context.runtime.halt != runtime::Halt::none) return false;
  if (context.runtime.agenda.any_minds()) return false;
  bool untouched = false;
  state.work([&] { untouched = context.script.fingerprint() == state.loaded_lua; });
  if (!untouched) return false;
  state.advance([&] {
    for (const auto& kind : context.world().kinds)
      if (!has_fixed_members(*kind)) kind->start_over();
    restore_world(context.world(), *state.loaded_world);
    context.runtime.tick = 0;
    context.runtime.setup_draws = 0;
    context.runtime.last_tick = false;
    context.minds_ms = 0;
    context.options.seed = seed;
    context.script.reseed(seed);
    state.metric_taker.start_over();
    for (Rule& rule : state.rules) {
      rule.value.reset();
      rule.total_ms = 0;
    }
  });
  return true;
}

}  // namespace skein::engine
