#pragma once

#include "engine/step_runner.h"
#include "world/apply.h"

namespace skein::engine {

/// The turns of all the minds at one depth that act at once. They are taken kind by kind, and then committed together.
///
/// A mind writes its own fields to their second buffers, and logs the rest, so no turn sees another and their order
/// cannot show. There is one exception: a table that is given with an order may be shared, and changed. A kind's turns
/// are therefore spread over threads only if all their steps are compiled and none stores into such a table. Otherwise
/// they are taken one by one, by id.
/// Order:   own writes, tickets, effects and births by kind and giver, then orders in the same way, then watches.
/// Failure: throws Fault. If several minds fail, it names the first by kind and id.
class Wave {
 public:
  /// `serial` is that of the script's own worker.
  Wave(Context& context, MindCompiler& compiler, StepRunner& serial)
      : context_(context), compiler_(compiler), serial_(serial) {}

  /// Nobody may be dying, and all that has been touched must have been published. Those whom it kills are left to be
  /// buried. `take_steps` must run the round until that has no more steps.
  void run(const std::function<void()>& take_steps);
  /// Readies the world for the kernels that the running kind has by now.
  void prepare_kernels();
  /// Forgets all that a fault has left half done.
  void drop();

 private:
  using Turns = std::span<const minds::Agenda::Turn>;

  struct Thread {
    explicit Thread(runtime::Runtime& runtime) : turn(runtime.minds), worker(runtime), runner(worker) {
      worker.turn = &turn;
    }

    minds::Turn turn;
    runtime::Worker worker;
    StepRunner runner;
    std::vector<Mistake> mistakes;
    std::vector<minds::Who> restless;  ///< Those that Minds::rest_apart has left.
  };
  /// What one kind has done in this wave. It keeps its memory for the next.
  struct Part {
    world::Kind* kind = nullptr;
    Turns turns;
    bool is_dense = false;              ///< So many have turns that whole columns are copied.
    std::vector<int32_t> rows;          ///< Of the turns, if not.
    std::deque<world::EffectLog> logs;  ///< By worker.
    std::vector<minds::Post> posts;
  };

  [[nodiscard]] std::vector<runtime::Worker*> workers();
  void detach(const Part& part, world::Field& field);
  [[nodiscard]] bool is_all_compiled(const minds::Brain& brain, const minds::Mind& mind, bool may_compile);
  [[nodiscard]] bool compile_for(const Part& part);
  [[nodiscard]] bool look_through(Part& part);
  [[nodiscard]] bool note_mistake(Thread& thread);
  [[nodiscard]] bool finish_turn(Thread& thread);
  void take_turns(Thread& thread, Turns turns);
  void run_shared(const Part& part);
  void run_part(Part& part, const std::function<void()>& take_steps);
  void show_own_writes(const Part& part);
  void apply_logs(Part& part);
  void deliver(Part& part);
  void commit(std::span<Part* const> parts);

  Context& context_;
  MindCompiler& compiler_;
  StepRunner& serial_;
  std::deque<Thread> threads_;
  std::map<int, Part> parts_;  ///< By kind.
  std::vector<minds::Who> restless_;
  Part* running_ = nullptr;
  world::Applier applier_;
};

}  // namespace skein::engine
