#pragma once

#include <deque>

#include "engine/context.h"
#include "kernels/launch.h"

namespace skein::engine {

inline constexpr kernels::Target kTargetOfMinds{.lanes = 1, .dense = true};

/// The kernel of one variant of a handler, and of the handlers to which that gives tables.
struct CompiledMinds {
  lower::Lowered lowered;
  std::shared_ptr<const script::MindProgram> program;
  kernels::Code code;
  std::vector<const void*> symbols;
  std::vector<Touch> touches;
  int kind = 0;
  minds::Variant variant;
  std::set<int> kinds;           ///< Of all its handlers.
  std::set<int> kinds_changing;  ///< Of those that store into tables which are given with orders, and so may be shared.
  uint64_t epoch = 0;            ///< Of the script, when what it has captured was last seen to fit.
  bool keeps_things = false;     ///< Tables or tickets, which must be collected.
  bool has_run = false;          ///< Since what it touches was last published.
};

/// Compiles each variant of a handler when it is first needed, and keeps the kernels fit for what they have captured.
/// The minds of a kernel that no longer fits go on on LuaJIT, until they next start something.
/// Threads: only the one that may run Lua, but for `at`.
class MindCompiler {
 public:
  explicit MindCompiler(Context& context) : context_(context) {}

  /// Throws Fault for a mind that insists on being compiled and cannot be, or acts at once and assigns to what it has
  /// captured.
  void begin(std::vector<script::MindInfo> infos);

  /// Says in the kind's brain where the variant starts. It throws as `begin` does.
  void settle(int kind, minds::Variant variant);
  /// Null once it has been retired.
  [[nodiscard]] CompiledMinds* at(minds::Point point) const { return by_point_[point].get(); }
  /// False if it has had to be retired instead.
  [[nodiscard]] bool refresh(CompiledMinds& kernel);
  /// A snapshot may have had minds of kernels that have been retired since.
  void after_restore();
  /// False if every mind that is on LuaJIT has started there.
  [[nodiscard]] bool may_have_thawed() const { return may_have_thawed_; }
  /// Those that are in use.
  [[nodiscard]] const std::vector<std::shared_ptr<CompiledMinds>>& kernels() const { return kernels_; }
  /// All that those which have run since the last call may have touched.
  [[nodiscard]] std::vector<Touch> take_touches();
  /// Call it after each tick's turns.
  void weigh_starts();

  [[nodiscard]] std::vector<protocol::MindStats> stats() const;
  [[nodiscard]] const std::vector<script::MindInfo>& infos() const { return infos_; }
  /// All that can be found to keep one handler from being compiled, whatever plain thing it is given.
  [[nodiscard]] std::vector<lower::NotCompiled> survey(int kind, int32_t code) const;
  /// kIdle if it has an idle, and then those of its orders.
  [[nodiscard]] std::vector<int32_t> codes_of(int kind) const;

 private:
  [[nodiscard]] const script::MindInfo& info_of(int kind) const;
  [[nodiscard]] lower::Request request(int kind, minds::Variant variant) const;
  [[nodiscard]] std::string title_of(int kind, int32_t code) const;
  [[nodiscard]] Place place_of(int kind, const lower::NotCompiled& obstacle) const;
  [[noreturn]] void refuse(int kind, int32_t code, const lower::NotCompiled& obstacle) const;
  [[nodiscard]] minds::Point compile(int kind, minds::Variant variant);
  void warn(int kind, int32_t code, const lower::NotCompiled& obstacle);
  void retire(CompiledMinds& kernel);

  Context& context_;
  std::vector<script::MindInfo> infos_;
  std::vector<std::shared_ptr<CompiledMinds>> kernels_;
  std::vector<std::shared_ptr<CompiledMinds>> by_point_{minds::kFirstCompiled};
  std::vector<std::shared_ptr<CompiledMinds>> retired_;
  std::map<std::pair<int, int32_t>, int> kernels_made_;  ///< By kind and code.
  std::set<int> needs_luajit_;                           ///< The kinds of which something has had to start there.
  std::set<std::pair<int, int32_t>> warned_of_;          ///< By kind and code.
  bool may_have_thawed_ = false;
};

}  // namespace skein::engine
