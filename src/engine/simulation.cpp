#include "engine/simulation.h"

#include <fmt/core.h>

#include "base/timeline.h"
#include "engine/minds.h"
#include "engine/simulation_state.h"
#include "platform/cpus.h"
#include "platform/standard_arithmetic.h"

namespace skein::engine {
namespace {

using script::RuleInfo;

int threads_wanted(const Options& options) {
  return std::min(options.threads > 0 ? options.threads : platform::usable_cpus(), kMaxThreads);
}

// Every frame has the logs.
void bring_home_for(Context& context, const protocol::FrameRequest& request) {
  if (!context.gpu) return;
  const world::World& world = context.world();
  for (int resource = 0; resource < world.resource_count(); ++resource)
    if (request.all_fields || world.kind_of(resource).info.role == protocol::Role::log) context.bring_home(resource);
  for (const auto& [index, field] : request.fields) {
    const world::Kind& kind = *world.kinds.at(index);
    context.bring_home(field < 0 ? kind.resource : kind.fields.at(field).resource);
  }
}

protocol::ModuleStats stats_of(const Rule& module) {
  const GpuRule* gpu_rule = module.analysis().gpu_rule();
  return {module.analysis().is_compiled(), module.total_ms, gpu_rule != nullptr && gpu_rule->is_running_there()};
}

}  // namespace

Simulation::State::State(Options options)
    : context(std::move(options)),
      on_interrupt(context.options.interrupt, [this] { context.runtime.halt = runtime::Halt::interrupt; }),
      watchdog(context.options.timeout_seconds, context.runtime.halt),
      threads(threads_wanted(context.options)) {
  const int wanted = threads_wanted(context.options);
  const bool asked_for = context.options.threads > 0;
  if (threads.count() == wanted || !asked_for || !context.options.warn) return;
  context.options.warn(fmt::format("warning: running on {} of {} threads: this process's limits leave no room for more",
                                   threads.count(), wanted));
}

void Simulation::State::work(const std::function<void()>& job) {
  const StandardArithmetic arithmetic;
  const Watchdog::Stretch stretch(watchdog);
  try {
    threads.run(job);
  } catch (Fault& fault) {
    context.sources.add_source_line(fault);
    throw;
  } catch (const world::Stopped&) {
    throw Fault(context.halt_cause());
  }
}

void Simulation::State::advance(const std::function<void()>& job) {
  if (failure) throw Fault(*failure);
  unfinished = nullptr;
  try {
    work(job);
  } catch (Fault& fault) {
    fault.tick = context.tick();
    failure = fault;
    is_untidy = true;
    throw;
  } catch (const std::exception& error) {
    failure = Fault(fmt::format("the run has failed: {}", error.what()));
    is_untidy = true;
    throw;
  }
}

void Simulation::State::tidy() {
  if (!is_untidy) return;
  if (!context.options.interrupt.stop_requested()) context.runtime.halt = runtime::Halt::none;
  work([&] {
    context.bring_all_home();
    context.minds->drop();
    context.script.drop_turn();
    context.world().tidy_after_fault();
  });
  is_untidy = false;
  has_stale_rules = true;
}

void Simulation::State::load(Before next) {
  script::Declarations declared = context.script.load();
  publish(context, context.take_lua_touches());
  protocol::Schema made{.params = std::move(declared.params), .spaces = context.world().spaces, .view = declared.view};
  for (const auto& kind : context.world().kinds) {
    protocol::KindInfo& info = made.kinds.emplace_back(kind->info);
    for (const world::Field& field : kind->fields) info.fields.push_back(field.info);
  }

  for (const RuleInfo& info : declared.rules) {
    Rule& rule = rules.emplace_back(context, info, AccessCheck(context.world(), info, declared.rules));
    const bool is_metric = info.role == RuleInfo::Role::metric;
    Plan& each_tick = is_metric ? metrics : modules;
    Plan& plan = info.in_setup ? setup : each_tick;
    plan.add(rule);
    if (info.role == RuleInfo::Role::module) made.modules.push_back(info.name);
    if (is_metric) {
      made.metrics.push_back(info.name);
      context.metrics[info.name] = &rule.value;
    }
  }

  has_stale_rules = next == Before::restore;
  if (!has_stale_rules) {
    for (Rule& rule : rules) rule.analyse_after_loading();
  }
  context.minds->compiler.begin(std::move(declared.minds));
  params = context.script.param_values(made.params);
  schema = std::make_shared<const protocol::Schema>(std::move(made));
  start = std::make_shared<const Start>(context.options.seed, context.options.settings, schema, likeness());
}

Simulation::Simulation(Options options, Before next) {
  const StandardArithmetic arithmetic;
  state_ = std::make_unique<State>(std::move(options));
  try {
    state_->work([&] { state_->load(next); });
  } catch (Fault& fault) {
    if (fault.place.file.empty()) fault.place.file = state_->context.options.model;
    throw;
  }
}

Simulation::~Simulation() = default;

void Simulation::setup() {
  state_->advance([&] {
    state_->setup.run();
    state_->metric_taker.take_due();
  });
}

void Simulation::step(const std::function<void()>& first) {
  const Timeline::Span span("tick");
  state_->advance([&] {
    ++state_->context.runtime.tick;
    if (state_->context.world().strings.wants_sweeping()) state_->context.bring_all_home();
    state_->context.world().begin_tick();
    for (runtime::Indexes& indexes : state_->context.runtime.indexes) indexes.begin_tick();
    if (first) first();
    if (state_->context.runtime.agenda.any_minds()) state_->context.bring_all_home();
    state_->context.minds->take_turns();
    state_->modules.run();
    state_->metric_taker.take_due();
  });
}

void Simulation::finish() {
  if (!state_->metric_taker.has_rest()) return;
  std::shared_ptr<const Checkpoint> unfinished;
  try {
    if (state_->context.options.may_go_on_later) unfinished = state_->checkpoint();
  } catch (const Fault&) {
    unfinished = nullptr;  // Whoever asks for one is told why.
  }
  state_->advance([&] { state_->metric_taker.take_rest(); });
  state_->unfinished = std::move(unfinished);
}

void Simulation::spare_metrics_until(int64_t last_tick) { state_->metric_taker.spare_until(last_tick); }

bool Simulation::spared_too_much() const { return state_->metric_taker.spared_too_much(); }

void Simulation::interrupt() { state_->context.runtime.halt = runtime::Halt::interrupt; }

int64_t Simulation::tick() const { return state_->context.tick(); }

bool Simulation::stopped() const { return state_->context.runtime.last_tick; }

uint64_t Simulation::hash() {
  if (state_->failure) throw Fault(*state_->failure);
  state_->context.bring_all_home();
  return state_->threads.run([&] { return world::hash(state_->context.world()); });
}

const std::shared_ptr<const protocol::Schema>& Simulation::schema() const { return state_->schema; }

std::shared_ptr<const protocol::Frame> Simulation::frame(const protocol::FrameRequest& request) {
  state_->tidy();
  bring_home_for(state_->context, request);
  protocol::Frame frame{.tick = tick(), .schema = state_->schema, .params = state_->params, .stopped = stopped()};
  state_->threads.run([&] { frame.kinds = state_->frames.copy(state_->context.world(), request); });
  for (const Rule& rule : state_->rules) {
    if (rule.info.role == RuleInfo::Role::metric) frame.metrics.push_back(rule.value);
    if (rule.info.role == RuleInfo::Role::module) frame.modules.push_back(stats_of(rule));
  }
  frame.minds = state_->context.minds->compiler.stats();
  frame.minds_ms = state_->context.minds_ms;
  for (const Rule* metric : state_->metrics.rules()) frame.metrics_ms += metric->total_ms;
  if (request.hash) frame.hash = hash();
  try {
    if (request.checkpoint) {
      state_->context.sources.read_required_files();
      frame.checkpoint = state_->unfinished ? state_->unfinished : state_->checkpoint();
    }
  } catch (const Fault& fault) {
    frame.not_saved = fault;
  }
  return std::make_shared<const protocol::Frame>(std::move(frame));
}

double Simulation::compile_ms() const { return state_->context.compile_ms; }

const std::map<std::string, std::string>& Simulation::files() const { return state_->context.sources.files(); }

std::string Simulation::call(const std::string& name, const std::string& json) {
  Context& context = state_->context;
  std::string result;
  state_->tidy();
  state_->work([&] {
    context.bring_all_home();
    try {
      result = context.script.call(name, json);
    } catch (const Fault&) {
      publish(context, context.take_lua_touches());
      throw;
    }
    publish(context, context.take_lua_touches());
    state_->params = context.script.param_values(state_->schema->params);
  });
  return result;
}

std::string Simulation::explain(bool graphviz) {
  return engine::explain(state_->context, state_->setup, state_->modules, state_->metrics, graphviz);
}

}  // namespace skein::engine
