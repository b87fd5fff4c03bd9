// The part of a Simulation that makes its state a value, and puts it back.
#include <fmt/core.h>

#include "base/random.h"
#include "base/timeline.h"
#include "engine/frame_to_world.h"
#include "engine/minds.h"
#include "engine/snapshot.h"

namespace skein::engine {

namespace {

// One that would have to change though the model has read it while loading.
const protocol::ParamInfo* first_fixed_param(const protocol::Schema& schema,
                                             std::span<const protocol::ParamValue> values) {
  for (size_t i = 0; i < values.size(); ++i) {
    if (schema.params[i].read_while_loading && schema.params[i].initial != values[i]) return &schema.params[i];
  }
  return nullptr;
}

}  // namespace

uint64_t Simulation::State::likeness() {
  uint64_t sum = context.script.loaded_by_chance() ? mix(context.options.seed) : 0;
  const auto absorb = [&](std::string_view text) { sum = mix(sum + kGoldenGamma) ^ hash_text(text); };
  for (const auto& [name, bytes] : context.sources.files()) absorb(bytes);
  for (const protocol::ParamInfo& param : schema->params) {
    if (param.read_while_loading) absorb(protocol::as_typed(param.initial));
  }
  return sum;
}

Standing Simulation::State::standing() {
  if (failure) throw Fault(*failure);
  context.bring_all_home();
  Standing made{.tick = context.tick(),
                .seed = context.options.seed,
                .stopped = context.runtime.last_tick,
                .has_last_metrics = metric_taker.has_taken_rest(),
                .params = params,
                .appointments = context.runtime.agenda.appointments()};
  for (const Rule* metric : metrics.rules()) made.metrics.push_back(metric->value);
  try {
    work([&] { made.lua = context.script.read_state(); });
  } catch (Fault& fault) {
    fault.tick = context.tick();
    throw;
  }
  return made;
}

std::shared_ptr<const Checkpoint> Simulation::State::checkpoint() {
  return std::make_shared<const Checkpoint>(standing(), start->seed, *schema, context.world());
}

void Simulation::State::set_params(std::vector<protocol::ParamValue> values) {
  params = std::move(values);
  context.script.set_param_values(schema->params, params);
}

void Simulation::State::stand_at(const Standing& standing) {
  context.runtime.tick = double(standing.tick);
  context.runtime.setup_draws = 0;
  context.runtime.last_tick = standing.stopped;
  context.options.seed = standing.seed;
  set_params(standing.params);
  metric_taker.go_on_from(standing.has_last_metrics);
  for (size_t i = 0; i < standing.metrics.size(); ++i) metrics.rules()[i]->value = standing.metrics[i];
  context.runtime.agenda.restore(standing.appointments, standing.tick);

  const bool replaced_rules = context.script.write_state(standing.lua);
  context.minds->compiler.after_restore();
  if (!replaced_rules && !has_stale_rules) return;
  has_stale_rules = false;
  for (Rule& rule : rules) rule.analyse_afresh();
}

void Simulation::State::start_from(std::shared_ptr<const Start> other) {
  const bool has_other_noise = other->seed != start->seed;
  start = std::move(other);
  schema = start->schema;
  if (has_other_noise) context.script.reseed(start->seed);
}

std::shared_ptr<const Snapshot> Simulation::snapshot() {
  const Timeline::Span span("snapshot");
  State& state = *state_;
  auto made = std::make_shared<Snapshot>(Snapshot{.start = state.start, .standing = state.standing()});
  state.work([&] { made->world = state.imager.take(); });
  return made;
}

void Simulation::restore(const Snapshot& snapshot) {
  const Timeline::Span span("restore");
  State& state = *state_;
  if (snapshot.start->likeness != state.start->likeness)
    throw Fault(
        "this snapshot is of another model, or of this one with other files or other params that loading reads");
  state.tidy();
  state.failure.reset();
  state.advance([&] {
    state.context.bring_all_home();
    state.imager.restore(snapshot.world);
    state.start_from(snapshot.start);
    state.stand_at(snapshot.standing);
  });
}

void Simulation::restore(const protocol::Frame& frame, std::string_view checkpoint) {
  State& state = *state_;
  world::World& world = state.context.world();
  state.advance([&] {
    fill_world(world, *state.schema, frame);
    const Standing standing =
        read_checkpoint(checkpoint, state.start->seed, *state.schema, world, state.context.runtime.agenda);
    if (standing.tick != frame.tick) throw Fault("the checkpoint is damaged: it is of another tick than its frame");
    if (first_fixed_param(*state.schema, standing.params) != nullptr)
      throw Fault("the checkpoint is of a run that was loaded with other params");
    state.stand_at(standing);
  });
}

void Simulation::branch(const Branch& changes) {
  State& state = *state_;
  if (state.failure) throw Fault(*state.failure);
  state.work([&] {
    const auto values = state.context.script.parse_settings(state.schema->params, changes.settings, false);
    if (const protocol::ParamInfo* fixed = first_fixed_param(*state.schema, values)) {
      const Place read_at = fixed->read_while_loading.value_or(Place{});
      throw Fault(fmt::format("param '{}' cannot change during a run, because {}:{} read it while the model loaded",
                              fixed->name, read_at.file, read_at.line));
    }
    state.set_params(values);
  });
  state.context.options.seed = changes.seed.value_or(state.context.options.seed);
}

Options Simulation::options_as_loaded() const {
  Options options = state_->context.options;
  options.other_files_on_disk = options.other_files_on_disk || options.files.empty();
  state_->context.sources.read_required_files();
  for (const auto& [name, bytes] : files()) options.files.insert_or_assign(name, bytes);
  options.seed = state_->start->seed;
  options.settings = state_->start->settings;
  return options;
}

uint64_t Simulation::seed() const { return state_->context.options.seed; }

uint64_t Simulation::state_hash() { return mix(hash()) ^ state_->checkpoint()->hash(); }

void Simulation::keep_loaded_state() {
  try {
    state_->loaded = snapshot();
  } catch (const Fault&) {
    state_->loaded = nullptr;  // It can still be loaded again.
  }
}

bool Simulation::restart(uint64_t seed, const std::vector<std::pair<std::string, std::string>>& settings) {
  State& state = *state_;
  if (!state.loaded) return false;
  state.tidy();
  std::vector<protocol::ParamValue> values;
  bool depends_on_seed = false;
  try {
    state.work([&] {
      values = state.context.script.parse_settings(state.schema->params, settings, true);
      depends_on_seed = state.context.script.loaded_by_chance();
    });
  } catch (const Fault&) {
    return false;  // Which params there are, and their limits, may depend on others. Only loading can tell.
  }
  if (first_fixed_param(*state.schema, values) != nullptr || (depends_on_seed && seed != state.start->seed))
    return false;

  Snapshot fresh = *state.loaded;
  Start start = *fresh.start;
  start.seed = seed;
  start.settings = settings;
  if (values != fresh.standing.params) {
    protocol::Schema schema = *start.schema;
    for (size_t i = 0; i < values.size(); ++i) schema.params[i].initial = values[i];
    start.schema = std::make_shared<const protocol::Schema>(std::move(schema));
  }
  fresh.start = std::make_shared<const Start>(std::move(start));
  fresh.standing.seed = seed;
  fresh.standing.params = std::move(values);
  restore(fresh);

  state.context.minds_ms = 0;
  for (minds::Brain& brain : state.context.runtime.minds.brains) brain.total_ms = 0;
  state.metric_taker.start_over();
  for (Rule& rule : state.rules) rule.total_ms = 0;
  return true;
}

}  // namespace skein::engine
