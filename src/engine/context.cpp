#include "engine/context.h"

#include <fmt/core.h>

#include "engine/compiled_rule.h"
#include "engine/minds.h"

namespace skein::engine {
namespace {

int choose_lanes(int asked) {
  const char* forced = std::getenv("SKEIN_LANES");
  if (asked != 0 || forced == nullptr || *forced == 0) return asked != 0 ? asked : codegen::native_lanes();
  for (const int lanes : {1, 2, 4, 8})
    if (std::to_string(lanes) == forced) return lanes;
  throw Fault(fmt::format("SKEIN_LANES must be 1, 2, 4 or 8, not '{}'", forced));
}

std::optional<std::vector<double>> run_from_lua(Context& context, const ir::Request& request, int64_t key) {
  if (!context.options.compile) return std::nullopt;
  const Clock::time_point start = Clock::now();
  std::optional<CompiledRule> compiled;
  try {
    compiled.emplace(context, ir::lower(request), codegen::Target{1, true});
    if (concerns_minds(context, compiled->touches())) compiled.reset();
    if (compiled && !compiled->may_hand_over()) compiled->generate();
  } catch (const ir::NotCompiled&) {
    compiled.reset();
  } catch (const Fault&) {
    compiled.reset();  // LuaJIT reports it if it gets there.
  }
  context.compile_ms += ms_since(start);
  if (!compiled || compiled->may_hand_over()) return std::nullopt;
  for (const Touch& touch : compiled->touches()) context.script.touched[touch.resource] |= touch.bits;
  compiled->prepare_indexes();
  compiled->run_in_turn(key, nullptr, {});
  return compiled->results();
}

}  // namespace

Context::Context(Options given)
    : options(std::move(given)),
      lanes(choose_lanes(options.lanes)),
      sources(options.model, options.files, options.other_files_on_disk),
      script(sources, runtime,
             {.settings = options.settings,
              .seed = options.seed,
              .trace = options.trace_lua,
              .run_compiled = [this](const ir::Request& request,
                                     int64_t key) { return run_from_lua(*this, request, key); },
              .metric =
                  [this](const std::string& name) { return metrics.contains(name) ? *metrics.at(name) : std::nullopt; },
              .halt_cause = [this] { return halt_cause(); }}) {}

std::string Context::halt_cause() const {
  if (runtime.halt == runtime::Halt::interrupt) return "interrupted";
  if (runtime.halt == runtime::Halt::out_of_memory) return "there is not enough memory to go on";
  return fmt::format(
      "timeout: still running after {} seconds\nDoes this loop ever end? If it only needs longer, raise --timeout.",
      options.timeout_seconds);
}

std::vector<Touch> Context::take_lua_touches() {
  std::vector<Touch> touches;
  for (int resource = 0; resource < world().resource_count(); ++resource)
    if (script.touched[resource] != 0) touches.push_back({resource, std::exchange(script.touched[resource], 0)});
  return touches;
}

void Context::publish(std::span<const Touch> touches) {
  for (const Touch& touch : touches) {
    if ((touch.bits & runtime::kChangesField) != 0) ++world().field_of(touch.resource)->version;
    if ((touch.bits & runtime::kChangesMembers) == 0) continue;
    runtime.agenda.note_deaths(world().kind_of(touch.resource));
    world().settle(world().kind_of(touch.resource));
  }
}

}  // namespace skein::engine
