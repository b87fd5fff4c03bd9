#include "engine/context.h"

#include <fmt/core.h>

#include <filesystem>

#include "codegen/jit.h"
#include "engine/commands.h"
#include "engine/compiled_rule.h"
#include "engine/minds.h"
#include "gpu/gpu.h"
#include "kernels/pack.h"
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

// What it gives has its lanes, and names no pack, so a copy of the run does not need the folder any more.
Options settled(Options options) {
  kernels::Cache& cache = codegen::native_kernels();
  if (options.gpu != GpuUse::none && !cache.can_generate())
    throw Fault("libskein-runtime has no compiler, so it cannot use a GPU\nLink to libskein instead.");
  options.lanes = choose_lanes(options.lanes);

  const bool has_main_file = options.files.contains(std::filesystem::path(options.model).filename());
  const std::optional<std::string> of_model = has_main_file ? std::nullopt : kernels::pack_folder(options.model);
  if (!of_model && options.pack.empty()) return options;
  const std::string folder = of_model.value_or(kernels::pack_folder(options.pack).value_or(options.pack));
  kernels::Pack pack = kernels::read_pack(folder);
  options.lanes = kernels::load_library(folder, pack, options.lanes, cache);
  options.pack.clear();
  if (of_model) {
    options.model = std::filesystem::path(folder) / pack.main;
    const auto is_supplied = [&](const auto& file) { return options.supply_file && options.supply_file(file.first); };
    std::erase_if(pack.files, is_supplied);
    options.files.merge(pack.files);
    options.other_files_on_disk = false;
  }
  return options;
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
          .is_packing = context.options.on_kernel != nullptr,
          .run_compiled = run_compiled,
          .metric = metric,
          .halt_cause = [&context] { return context.halt_cause(); },
          .warn = [&context](const Place& place, std::string_view cause) { context.warnings.add(place, cause); },
          .ask_host = std::bind_front(ask_host, std::cref(context.options.host))};
}

}  // namespace

std::string agent_name(const world::Kind& kind, double id) { return fmt::format("{}/{}", kind.info.name, int64_t(id)); }

Context::Context(Options given)
    : options(settled(std::move(given))),
      warnings(options.warn),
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

kernels::Code Context::code_for(const ir::Kernel& kernel, kernels::Target target) const {
  if (options.on_kernel) options.on_kernel(kernel, target);
  return codegen::native_kernels().code_for(kernel, target);
}

void Context::warn_of_missing_kernel(const std::string& title, const Place& place) {
  if (!codegen::native_kernels().has_libraries()) {
    warnings.add({},
                 "this model runs on LuaJIT, since libskein-runtime has no compiler\n"
                 "Open the pack that skein build makes of it, or name that in the option 'pack'.");
    return;
  }
  warnings.add(place, title +
                          " runs on LuaJIT: the pack lacks its kernel for what it has captured now\n"
                          "Give skein build the --set, --commands or --ticks that lead here.");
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
