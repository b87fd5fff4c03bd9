#pragma once

#include "engine/access_check.h"
#include "engine/gpu_rule.h"

namespace skein::engine {

/// What the compiler knows of one rule: whether it can follow it, what it touches, and its kernel. That rests on the
/// values that the rule has captured, so it is looked at again whenever Lua has run.
/// Threads:  only the one that runs Lua may call `begin` or `update`.
/// Failure:  both throw Fault if the rule breaks the language's laws or its own access lists.
class Analysis {
 public:
  Analysis(Context& context, const script::RuleInfo& rule, AccessCheck check)
      : context_(context), rule_(rule), check_(std::move(check)) {}

  /// Analyses the rule with what it has captured so far, and makes no code.
  void begin();
  /// The same for one that may have been given up on. A Fault is left for `update` to throw.
  void begin_again();
  /// Brings the analysis and the code up to date. The rule has run for so long in all.
  void update(double running_ms);

  /// Null if the compiler cannot follow the rule. It is there even when compiling is off.
  [[nodiscard]] CompiledRule* kernel() const { return kernel_.get(); }
  /// Why it cannot.
  [[nodiscard]] const lower::NotCompiled& obstacle() const { return obstacle_; }
  [[nodiscard]] bool is_compiled() const {
    return kernel_ && !lacks_code_ && context_.options.compile && rule_.compiled != false;
  }
  [[nodiscard]] bool knows_all_touches() const { return kernel_ && !kernel_->is_cut(); }
  /// All that keeps it from being compiled whole, or would if a param changed. It takes time.
  [[nodiscard]] std::vector<lower::NotCompiled> survey() const;
  [[nodiscard]] bool needs_lua() const { return !is_compiled() || kernel_->may_hand_over(); }
  /// Whether minds may have to hear of what the rule did, which takes Lua.
  [[nodiscard]] bool concerns_minds() const { return concerns_minds_; }
  /// Whether the kernel wants its agents' rows sorted into the neighbour grid's order first.
  [[nodiscard]] bool arranges() const { return arranges_; }
  [[nodiscard]] const schedule::Access& access() const { return access_; }
  /// Null unless the simulation is to use a GPU.
  [[nodiscard]] GpuRule* gpu_rule() const { return gpu_rule_.get(); }
  [[nodiscard]] bool is_for_gpu() const { return gpu_rule_ && gpu_rule_->where() == GpuRule::Where::gpu; }
  /// Gets the kernel's code for the CPU, if it is compiled. `update` leaves that out for a rule that is for the GPU.
  void generate();

  /// Holds a rule that the compiler cannot follow to its access lists, by what it has just done. Throws Fault.
  void check_afterwards(std::span<const Touch> touches) const;
  /// Tells the author if the kernel left some agents to LuaJIT at a cut.
  void warn_of_hand_over();

 private:
  void analyse();
  void lower_and_check();
  void refuse_captured_writes() const;
  void find_access();
  void place();
  void load_on_gpu();
  void give_up();
  void warn_once(std::string_view verdict, const lower::NotCompiled& obstacle);

  Context& context_;
  const script::RuleInfo& rule_;
  const AccessCheck check_;
  std::unique_ptr<CompiledRule> kernel_;
  std::unique_ptr<GpuRule> gpu_rule_;
  lower::NotCompiled obstacle_;
  schedule::Access access_;
  uint64_t epoch_ = 0;  ///< The script's, when the captured values were last read.
  int kernels_made_ = 0;
  int updates_ = 0;  ///< Of the captured values.
  double updating_ms_ = 0;
  bool concerns_minds_ = false;
  bool arranges_ = false;
  bool arrays_grow_ = false;
  bool lacks_code_ = false;  ///< No pack has this kernel, and there is no compiler. One may have the next.
  bool given_up_ = false;
  bool warned_ = false;
};

}  // namespace skein::engine
