// What becomes of a statement that cannot be compiled.
//
// The kernel is cut there: an agent that comes so far is handed to LuaJIT, which runs its turn from the start. What an
// agent that acts all at once has done can be taken back first. What one that takes turns has done cannot, so its cut
// moves back, to the last statement before or around the obstacle at which it has changed nothing.
#include "lower/evaluator.h"

namespace skein::lower {

// The result of a `once` block is shared by agents who never run it.
bool Evaluator::can_hand_over() {
  if (shared_blocks_ > 0 || is_mind_) return false;
  return all_at_once_ || builder_.is_false(values_.truth(flow_.get(acted_)));
}

// An agent that acts all at once just leaves, so that its fellows go on.
void Evaluator::hand_over(const NotCompiled& obstacle, Site::Kind kind) {
  if (!can_hand_over()) throw NotCompiled(obstacle);
  const int site = new_site({obstacle.place, {{obstacle.reason}}, kind});
  if (!all_at_once_) flow_.fail(site, {});
  builder_.call(runtime::intrinsic_named("hand_over"), {row_, builder_.integer(site)});
  flow_.abandon(end_of_turn_);
}

// Whatever the statement would have given is stale, so that its uses are passed over too.
void Evaluator::pass_over(const Statement& statement) {
  const Value unknown = values_.one({.shape = Shape::stale});
  const bool declares = statement.form == Statement::Form::local || statement.form == Statement::Form::local_function;
  if (declares) bind(statement.locals, Values(statement.locals.size(), unknown));
  if (statement.form == Statement::Form::return_) flow_.exit(frame().on_return, {unknown});
}

// Lessons take the compiler into code that may never run. A fault that it finds there is left for LuaJIT to raise.
void Evaluator::execute_or_cut(const Statement& statement, const Statement*& open) {
  const uint64_t calls = frame().calls;
  const auto cut = lessons_->cuts.find({&statement, calls});
  if (lessons_->surveys || can_hand_over()) open = &statement;
  NotCompiled obstacle;
  try {
    if (cut == lessons_->cuts.end()) {
      execute_plainly(statement);
    } else if (lessons_->surveys) {
      pass_over(statement);
    } else {
      hand_over(cut->second, Site::Kind::cut);
    }
    return;
  } catch (const NotCompiled& thrown) {
    obstacle = thrown;
  } catch (const Fault& fault) {
    obstacle = {"it would fail here: " + fault.cause.substr(0, fault.cause.find('\n')), fault.place};
  }

  if (lessons_->grew) throw TryAgain{};
  if (!lessons_->may_cut || open == nullptr || obstacle.reason == kTooLarge) throw NotCompiled(obstacle);
  lessons_->cuts.emplace(Spot{open, calls}, obstacle);
  lessons_->obstacles.push_back(obstacle);
  throw TryAgain{};
}

}  // namespace skein::lower
