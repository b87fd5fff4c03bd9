#pragma once

#include "engine/compiled_rule.h"
#include "schedule/task_graph.h"

namespace skein::gpu {
class Program;
}

namespace skein::engine {

/// Where a rule runs when its simulation has a GPU, and the running of it there.
/// Threads: only the one that runs Lua.
class GpuRule {
 public:
  enum class Where : uint8_t {
    cpu,
    gpu,
    between  ///< A metric that reads only totals of fields. Each is taken where its field is, and the CPU does the
             ///< rest.
  };
  /// What a pass that ran there has to tell.
  struct Result {
    std::optional<double> value;
    bool has_changed = false;
  };

  /// `kernel` is the rule's for the CPU, or null if it is not compiled. The request is the one that it was made from.
  GpuRule(Context& context, const script::RuleInfo& rule, const CompiledRule* kernel, const lower::Request& request);
  ~GpuRule();

  [[nodiscard]] Where where() const { return where_; }
  /// Why it is on the CPU. Lines after the first give the way out.
  [[nodiscard]] const lower::NotCompiled& obstacle() const { return obstacle_; }
  /// Whether it is for the GPU, and the CPU did not have to take its last pass.
  [[nodiscard]] bool is_running_there() const { return where_ == Where::gpu && !fell_back_; }

  /// Reads the captured values again. False if it must be made anew.
  [[nodiscard]] bool refresh();
  /// Gets the code that `run` needs. True if that was not there yet.
  bool load();
  /// Nothing, and the world is unchanged, if the CPU must run this pass. It will then say what has gone wrong, if
  /// anything has. Throws Fault if the run is halted or the GPU fails.
  [[nodiscard]] std::optional<Result> run(int64_t key, bool arranges, bool looks_for_change);

 private:
  Context& context_;
  const script::RuleInfo& rule_;
  Where where_ = Where::cpu;
  lower::NotCompiled obstacle_;
  std::unique_ptr<gpu::Program> program_;
  bool fell_back_ = false;
};

/// Runs a metric that is `between`, by its kernel for the CPU.
[[nodiscard]] Outcome run_between(Context& context, CompiledRule& kernel, int64_t key);

/// A rule's access as it matters for copies: it reads whatever it writes, and writes every field of a kind whose rows
/// it may change.
[[nodiscard]] schedule::Access with_whole_kinds(const world::World& world, schedule::Access access);

}  // namespace skein::engine
