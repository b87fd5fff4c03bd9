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

  enum class Result : uint8_t {
    paused,
    ended,
    mistake  ///< The step has yet to be ended.
  };

  /// Takes the step that the worker's turn has given.
  [[nodiscard, gnu::always_inline]] Result run(const CompiledMinds& kernel, minds::Step step) {
    minds::Turn& turn = *worker.turn;
    if (&kernel != bound_) bind(kernel);
    turn.words.handler = lower::number_of_point(step.point - turn.first_point);
    return enter(turn, step.point, turn.take(step));
  }
  /// The same for the first step of a mind that `is_up_from_timer`.
  [[nodiscard, gnu::always_inline]] Result run_from_timer(const CompiledMinds& kernel, minds::Turn& turn) {
    if (&kernel != bound_) bind(kernel);
    return enter(turn, turn.mind().point, turn.take_up_from_timer());
  }

  /// Of the last step.
  [[nodiscard]] Mistake mistake() const {
    return {worker.turn->culprit(), bound_, launch_.failed_site, launch_.failed_values};
  }
  /// Forgets the totals that minds have shared. Call it whenever the world may have changed between two waves.
  void forget_totals();
  /// Frees what its steps have left behind. They must all have ended, on every thread.
  void collect_garbage();
  /// Gives those that its steps have come to.
  void give_warnings(Warnings& warnings);

 private:
  [[nodiscard, gnu::always_inline]] Result enter(minds::Turn& turn, minds::Point point, const double* frame) {
    if (worker.tables.mark() != 0) worker.tables.release(0);
    launch_.frame = frame;
    launch_.point = point - turn.first_point;
    launch_.id = turn.words.id;
    launch_.has_paused = 0;
    turn.words.ending = double(minds::Ending::done);

    const int64_t slot = turn.who().slot;
    const bool has_failed = bound_->code.run(&launch_, slot, slot + 1) == slot;
    if (!worker.warning_sites.empty()) keep_warnings();
    if (bound_->keeps_things) note_keeper();
    if (has_failed) return Result::mistake;
    if (launch_.has_paused == 0) {
      turn.end_step(minds::Ending(turn.words.ending));
      return Result::ended;
    }
    turn.pause(turn.first_point + minds::Point(launch_.point));
    return Result::paused;
  }
  void bind(const CompiledMinds& kernel);
  void keep_warnings();
  void note_keeper();

  kernels::Launch launch_;
  const CompiledMinds* bound_ = nullptr;
  std::map<const CompiledMinds*, std::vector<int64_t>> memos_;
  std::vector<const lower::Site*> warnings_;
  std::vector<std::pair<minds::Who, runtime::KeptTables::Growth>> keepers_;  ///< Since the last collection.
};

}  // namespace skein::engine
