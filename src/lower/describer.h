#pragma once

#include "lower/evaluator.h"
#include "syntax/call_sites.h"

namespace skein::lower {

/// Tells what a mind has at the point that its evaluator has come to, and lists the registers that hold that.
/// Failure: it throws TryAgain if a value must first be kept in another way, and NotCompiled if it cannot be kept.
class Evaluator::Describer {
 public:
  /// What a deferred function reaches is shared with the rest of the handler, so all of it that can change must be in
  /// memory.
  enum class Of : bool { pause, deferred_function };

  Describer(Evaluator& evaluator, Of of) : evaluator_(evaluator), builder_(evaluator.builder_), of_(of) {}

  Pause pause;
  std::vector<Reg> frame;

  [[nodiscard]] Held held(Value value);
  void add_frame(const Frame& running, const syntax::CallSites& sites, const syntax::CallSite& site);

 private:
  [[noreturn]] void give_up(const std::string& what) const;
  void refuse_unless_saveable(const syntax::CallSites& sites, const syntax::CallSite& site) const;
  Word word(Reg reg);
  int table(const Alternative& alternative);
  int closure(const Closure& closure);
  Held::Case one_case(const Alternative& alternative);
  HeldCode::Variable variable(const Scope* scope, const syntax::Local& local, std::string key, bool is_shared);
  Value waiting_value(const Frame& running, const syntax::Slot& slot, Values& loop_states);

  Evaluator& evaluator_;
  ir::Builder& builder_;
  const Of of_;
  std::map<Flow::Slot, int> tables_;
  std::map<const Closure*, int> closures_;
};

}  // namespace skein::lower
