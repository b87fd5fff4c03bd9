#pragma once

#include "engine/mind_compiler.h"

namespace skein::engine {

/// A failure in a mind's compiled code.
struct Mistake {
  minds::Culprit culprit;
  const CompiledMinds* kernel;
  int64_t site;
  std::array<double, ir::kMaxFailureValues> values;
};

/// Throws it as a Fault, or warns of it if the run survives it.
void take_mistake(Context& context, const Mistake& mistake);

/// One thread's means of taking compiled steps, of any kernel.
class StepRunner {
 public:
  explicit StepRunner(runtime::Worker& worker) : worker(worker) {}

  runtime::Worker& worker;

  /// Takes the step that the worker's turn has given. After a mistake, that has yet to be ended.
  [[nodiscard, gnu::always_inline]] bool run(const CompiledMinds& kernel, minds::Step step) {
    minds::Turn& turn = *worker.turn;
    if (&kernel != bound_) bind(kernel);
    if (worker.tables.mark() != 0) worker.tables.release(0);
    launch_.frame = turn.take(step);
    launch_.point = step.point - turn.first_point;
    launch_.id = turn.words.id;
    launch_.has_paused = 0;
    turn.words.handler = lower::number_of_point(int(launch_.point));
    turn.words.ending = double(minds::Ending::done);

    const int64_t slot = turn.who().slot;
    const bool has_failed = kernel.code.run(&launch_, slot, slot + 1) == slot;
    if (!worker.warning_sites.empty()) keep_warnings();
    if (has_failed) return false;
    if (launch_.has_paused != 0) {
      turn.pause(turn.first_point + minds::Point(launch_.point));
    } else {
      turn.end_step(minds::Ending(turn.words.ending));
    }
    return true;
  }

  /// Of the last step.
  [[nodiscard]] Mistake mistake() const {
    return {worker.turn->culprit(), bound_, launch_.failed_site, launch_.failed_values};
  }
  /// Forgets the totals that minds have shared. Call it whenever the world may have changed between two waves.
  void forget_totals();
  /// Gives those that its steps have come to.
  void give_warnings(Warnings& warnings);

 private:
  void bind(const CompiledMinds& kernel);
  void keep_warnings();

  kernels::Launch launch_;
  const CompiledMinds* bound_ = nullptr;
  std::map<const CompiledMinds*, std::vector<int64_t>> memos_;
  std::vector<const lower::Site*> warnings_;
};

}  // namespace skein::engine
