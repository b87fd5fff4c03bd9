#pragma once

#include "codegen/jit.h"
#include "engine/context.h"

namespace skein::engine {

/// A lowered function, its machine code, and the threads' state for running it. A failure throws Fault.
class CompiledRule {
 public:
  CompiledRule(Context& context, ir::Lowered lowered, codegen::Target target);

  [[nodiscard]] const ir::Lowered& lowered() const { return lowered_; }
  [[nodiscard]] std::span<const Touch> touches() const { return touches_; }
  /// Whether an agent may turn out to need LuaJIT.
  [[nodiscard]] bool may_hand_over() const { return may_hand_over_; }
  /// Whether it asks the neighbour grid of any kind.
  [[nodiscard]] bool is_spatial() const { return spatial_; }
  [[nodiscard]] bool has_code() const { return code_.run != nullptr; }
  /// Reads the captured values again. False if it must be lowered anew.
  [[nodiscard]] bool refresh() { return lowered_.captures->refresh(); }

  void generate() { code_ = codegen::compile(lowered_.kernel, target_); }
  /// Builds what the kernel expects to find ready.
  void prepare_indexes();

  /// Runs `rows` of `kind` one after another, or once if there is no kind.
  /// Returns how many it finished before one needed LuaJIT.
  size_t run_in_turn(int64_t key, const world::Kind* kind, std::span<const int32_t> rows);
  /// Runs `count` agents on all threads: those in `rows`, or the first rows if it is dense. If several fail, the
  /// lowest id is reported. Returns the rows, by id, that are left for LuaJIT.
  std::vector<int32_t> run_all_at_once(std::string_view name, int64_t key, world::Kind& kind, const int32_t* rows,
                                       size_t count);

  [[nodiscard]] const std::vector<double>& results() const { return threads_[0]->worker.results; }
  void add_logs(std::vector<world::EffectLog*>& logs) const;

 private:
  struct Thread {
    runtime::Worker worker;
    codegen::Launch launch;
    std::vector<int64_t> memo;
  };

  void begin(int64_t key, const int32_t* rows, size_t threads);
  [[nodiscard]] const ir::Site& site_of(const codegen::Launch& launch) const {
    return lowered_.sites[launch.failed_site];
  }
  [[noreturn]] void fail(const codegen::Launch& launch, const world::Kind* kind, int32_t row) const;
  void forget(world::Kind& kind, std::span<const int32_t> rows);

  Context& context_;
  ir::Lowered lowered_;
  const codegen::Target target_;
  codegen::Code code_;
  std::vector<Touch> touches_;
  bool may_hand_over_ = false, spatial_ = false;
  std::vector<std::unique_ptr<Thread>> threads_;
  std::vector<size_t> reached_;  ///< How far each piece of the work got.
  double ms_an_agent_ = 1e-4;    ///< As last measured, to size the pieces.
};

/// "bird/17"
[[nodiscard]] std::string agent_name(const world::Kind& kind, double id);

}  // namespace skein::engine
