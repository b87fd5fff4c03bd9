#pragma once

#include "engine/context.h"
#include "kernels/launcher.h"
#include "kernels/scout.h"

namespace skein::engine {

/// Runs a rule as machine code: it holds the lowered function, its code, and each thread's state for running it.
/// Threads:  only the one that runs Lua may make it or call `refresh`. Any one thread may call `run`, which spreads
///           agents that act all at once over the others.
class CompiledRule final : public Executor {
 public:
  /// Lowers `request`, which is to run in the manner of `rule`. Throws what `lower::lower` does.
  CompiledRule(Context& context, const script::RuleInfo& rule, const lower::Request& request);

  [[nodiscard]] const lower::Lowered& lowered() const { return lowered_; }
  [[nodiscard]] std::span<const Touch> touches() const { return touches_; }
  /// Whether an agent may turn out to need LuaJIT.
  [[nodiscard]] bool may_hand_over() const { return may_hand_over_; }
  /// Whether it leaves out some of the rule's code, and so may not name all that the rule touches.
  [[nodiscard]] bool is_cut() const { return is_cut_; }
  /// The cut at which an agent has last been handed over, if any has.
  [[nodiscard]] const std::optional<lower::NotCompiled>& cut_reached() const { return cut_reached_; }
  /// Whether an agent has been handed over because an array outgrew its registers.
  [[nodiscard]] bool is_outgrown() const { return is_outgrown_; }
  /// Whether it asks the neighbour grid of any kind.
  [[nodiscard]] bool is_spatial() const { return spatial_; }
  /// Reads the captured values again. False if it must be lowered anew.
  [[nodiscard]] bool refresh() { return lowered_.captures->refresh(); }

  [[nodiscard]] bool has_code() const { return code_.run != nullptr; }
  /// Gets the code, which `run` needs, unless there is no compiler and no pack has it. True if no cache had it.
  bool generate();

  [[nodiscard]] bool needs_id_order() const override { return false; }
  [[nodiscard]] Outcome run(int64_t key, Rows rows) override;
  [[nodiscard]] std::optional<Place> place_of(int32_t site) const override;

 private:
  void generate_scout(kernels::Target target);
  void prepare_indexes();
  void give_warnings();
  /// False if the site is not one at which agents are handed over.
  bool note_hand_over(const lower::Site& site);
  void detach_columns();
  void prepare_threads(int64_t key, Rows rows, size_t threads);
  void prefetch_own(std::span<const int32_t> rows) const;
  [[nodiscard]] size_t take_turns(Rows rows);
  /// Both give the rows that are left for LuaJIT.
  [[nodiscard]] std::optional<Rows> run_in_turn(int64_t key, Rows rows);
  [[nodiscard]] std::optional<Rows> run_all_at_once(int64_t key, Rows rows);

  [[nodiscard]] Rows take_back_left(Rows rows, std::span<const size_t> unfinished);
  [[nodiscard]] Rows recover(Rows rows, size_t piece_size);
  void fail_if_halted(Rows rows) const;
  [[nodiscard]] std::vector<size_t> unfinished_by_id(Rows rows, size_t piece_size) const;
  void take_back(std::span<const int32_t> rows);
  [[noreturn]] void fail_at_first(Rows rows, std::span<const size_t> positions);
  [[noreturn]] void fail(const kernels::Launch& launch, std::optional<int32_t> row) const;

  Context& context_;
  const script::RuleInfo& rule_;
  world::Kind* const kind_;  ///< Null if it runs once.
  lower::Lowered lowered_;
  kernels::Code code_;
  std::optional<ir::Kernel> scout_;
  kernels::Code scout_code_;
  std::vector<Touch> touches_;
  bool may_hand_over_ = false;
  bool is_cut_ = false;
  bool is_outgrown_ = false;
  std::optional<lower::NotCompiled> cut_reached_;
  bool spatial_ = false;
  std::vector<std::unique_ptr<kernels::Launcher>> threads_;
  std::vector<std::unique_ptr<kernels::Scout>> scouts_;  ///< Each thread's, if there is a scout.
  std::vector<world::EffectLog*> logs_;                  ///< Each thread's.
  std::vector<size_t> reached_;                          ///< How far each piece of the work got.
  std::vector<int32_t> left_;
  double ms_an_agent_ = 1e-4;  ///< As last measured, to size the pieces.
};

/// How a rule's kernel is run, where one for agents that act all at once has so many lanes.
[[nodiscard]] kernels::Target target_of(const script::RuleInfo& rule, int lanes);

/// Runs a function for Lua as a kernel for no agent, and gives what it gave. What it touches counts as Lua's.
/// Nothing if LuaJIT must run it.
[[nodiscard]] std::optional<std::vector<double>> run_for_lua(Context& context, const lower::Request& request,
                                                             int64_t key);

/// Builds what a kernel that does this expects to find ready.
void build_indexes(Context& context, std::span<const Touch> touches);

}  // namespace skein::engine
