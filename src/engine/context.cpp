#include "engine/context.h"

#include <fmt/core.h>

#include "engine/commands.h"
#include "engine/compiled_rule.h"
#include "engine/minds.h"
#include "gpu/gpu.h"
#include "platform/cpus.h"
#include "platform/process.h"
#include "world/parallel.h"

namespace skein::engine {
namespace {

int choose_lanes(int asked) {
  if (asked != 0) return asked;
  const std::string_view forced = platform::environment_variable("SKEIN_LANES");
  if (forced.empty()) return platform::native_lanes();
  for (const int lanes : {1, 2, 4, 8})
    if (std::to_string(lanes) == forced) return lanes;
  throw Fault(fmt::format("SKEIN_LANES must be 1, 2, 4 or 8, not '{}'", forced));
}

world::Split choose_split() {
  const std::string_view forced = platform::environment_variable("SKEIN_SPLIT");
  if (forced.empty()) return world::Split::where_it_pays;
  if (forced == "always") return world::Split::always;
  throw Fault(fmt::format("SKEIN_SPLIT must be 'always' or unset, not '{}'", forced));
}

// The context is still being made: only its options may be read yet.
script::ScriptOptions script_options(Context& context) {
  const auto run_compiled = [&context](const lower::Request& request, int64_t key) {
    return run_for_lua(context, request, key);
  };
  const auto metric = [&context](const std::string& name) -> std::optional<double> {
    context.reads_metrics = true;
    const auto found = context.metrics.find(name);
    if (found == context.metrics.end()) return std::nullopt;
    return *found->second;
  };
  return {.settings = context.options.settings,
          .seed = context.options.seed,
          .trace = context.options.trace_lua,
          .run_compiled = run_compiled,
          .metric = metric,
          .halt_cause = [&context] { return context.halt_cause(); },
          .warn = [&context](const Place& place, std::string_view cause) { context.warnings.add(place, cause); },
          .ask_host = std::bind_front(ask_host, std::cref(context.options.host))};
}

}  // namespace

std::string agent_name(const world::Kind& kind, double id) { return fmt::format("{}/{}", kind.info.name, int64_t(id)); }

Context::Context(Options given)
    : options(std::move(given)),
      warnings(options.warn),
      lanes(choose_lanes(options.lanes)),
      gpu(options.gpu == GpuUse::run ? std::make_unique<gpu::Gpu>(runtime) : nullptr),
      sources(options.model, options.files, options.other_files_on_disk),
      script(sources, runtime, script_options(*this)),
      minds(std::make_unique<MindRunner>(*this)) {
  sources.supplier = options.supply_file;
  world().stop = world::StopFlag(runtime.halt);
  world::set_split(choose_split());
}

Context::~Context() = default;

std::string Context::halt_cause() const {
  if (runtime.halt == runtime::Halt::interrupt) return "interrupted";
  if (runtime.halt == runtime::Halt::out_of_memory) return "there is not enough memory to go on";
  return fmt::format(
      "timeout: still running after {} seconds\nDoes this loop ever end? If it only needs longer, raise --timeout.",
      options.timeout_seconds);
}

void Context::bring_home(int resource) {
  if (gpu) gpu->mirror.bring_home(resource);
}

void Context::bring_all_home() {
  if (!gpu) return;
  for (int resource = 0; resource < world().resource_count(); ++resource) bring_home(resource);
}

void Context::add_touches(std::span<const Touch> touches) {
  for (const Touch& touch : touches) script.touched[touch.resource] |= touch.bits;
}

void Context::raise_versions(std::span<const Touch> touches) {
  for (const Touch& touch : touches) {
    world::Kind& kind = world().kind_of(touch.resource);
    if ((touch.bits & runtime::kChangesField) != 0) ++world().field_of(touch.resource)->version;
    if ((touch.bits & runtime::kBirth) != 0 && kind.next_id != kind.settled_next_id) ++kind.layout_version;
  }
}

std::vector<Touch> Context::take_lua_touches() {
  std::vector<Touch> touches;
  for (int resource = 0; resource < world().resource_count(); ++resource) {
    if (script.touched[resource] == 0) continue;
    touches.push_back({resource, script.touched[resource]});
    script.touched[resource] = 0;
  }
  return touches;
}

}  // namespace skein::engine
