#pragma once

#include "minds/minds.h"

namespace skein::minds {

/// One stretch of a model's code, which LuaJIT or a kernel is to run.
struct Step {
  enum class What : int32_t {
    none,      ///< There is nothing more to do.
    start,     ///< Of an order, or of idle.
    resume,    ///< From a pause.
    deferred,  ///< One compiled function. On LuaJIT, all of them, after the coroutine has been dropped.
    wave       ///< No step: those who act all at once are next.
  };

  What what = What::none;
  Point point = kNoPoint;  ///< For a start it is kNoPoint if the engine has yet to say.
};

/// How a step has ended.
enum class Ending : uint8_t { paused, done, failed };

/// What a step's code is told, and what it leaves for the next. The library knows the members by their places.
struct TurnWords {
  double kind;
  double slot;
  double id;
  double key;       ///< Of its random numbers.
  double is_apart;  ///< 1 in a wave.
  double draws;
  double births;
  double died;  ///< 1 once it has put off its own death.

  // For a start.
  double code;
  double ticket;
  double sort;
  std::array<double, 3> parts;
  double handler;  ///< Which of its program's.

  double answer;     ///< For a resume.
  double is_choice;  ///< 1 if that is a place in a list, and not just true.
  double wake_at;    ///< From a pause.
  double ending;     ///< From compiled code.
};

/// An order that was given in a wave, or a cancel. It has a use of its ticket.
struct Post {
  enum class Does : uint8_t { give, replace, cancel };

  double source;  ///< The giver's id.
  int32_t ticket;
  Does does;
};

/// Takes one mind through its turn, step by step. It does the first of these that applies, over and over:
///   it is running nothing         it starts its first order, or else idle, or else the turn is over
///   what it runs must give way    it drops that, and calls what that deferred
///   its wait is over              it goes on from where it paused
///   its wait is not over          the turn is over
/// Threads: in a wave each has a Turn of its own.
class Turn {
 public:
  static constexpr int32_t kMostOwnOrders = 100'000;

  explicit Turn(Minds& minds) : minds_(minds) {}

  TurnWords words{};
  std::vector<Condition> conditions;  ///< Of the wait that the running code is putting together.
  std::vector<Post> posts;
  std::vector<double> spilled;  ///< Where a kernel leaves a frame: its length, and then its words.
  Point first_point = 0;        ///< Of the program that is running.

  void begin(Who who, double id) {
    set_kind(who.kind);
    begin(who.slot, id, minds_.store.minds[who]);
  }
  /// The same in two parts, for many turns of one kind.
  void set_kind(int kind) {
    who_.kind = kind;
    brain_ = &minds_.brains[kind];
    words.kind = kind;
  }
  void begin(int32_t slot, double id, Mind& mind) {
    who_.slot = slot;
    mind_ = &mind;
    words.slot = slot;
    words.id = id;
    words.draws = 0;
    words.births = 0;
    words.died = 0;
    own_orders_ = 0;
    has_idled_ = false;
    is_unwinding_ = false;
  }
  /// For the dead, who only call what they deferred.
  void begin_burial(Who who, double id);
  void end() { who_ = {}; }

  [[nodiscard]] Who who() const { return who_; }
  [[nodiscard]] Mind& mind() const { return *mind_; }
  [[nodiscard]] bool is_dead() const { return brain_->kind->is_dead(brain_->kind->row_of(who_.slot)); }
  [[nodiscard]] Culprit culprit() const;

  // Most turns are of a mind with no order, from one timer to the next. These four take those themselves.

  /// The next step. Until that is taken, asking again gives the same.
  [[nodiscard]] Step peek() {
    const Mind& mind = *mind_;
    const bool has_more = (mind.first | mind.running | mind.wait) != kNothing;
    if (has_more || is_unwinding_ || words.died != 0 || !minds_.dying.empty()) return peek_in_full();
    if (mind.point == kNoPoint) return idle_start();
    return mind.wake_at <= minds_.agenda.now() ? Step{Step::What::resume, mind.point} : Step{};
  }

  /// Gives the frame from which compiled code goes on, if there is one. It lasts until the step has ended.
  const double* take(Step step) {
    Mind& mind = *mind_;
    const bool is_plain = (mind.first | mind.running | mind.wait | mind.frame) == kNothing;
    if (!is_plain || step.what == Step::What::deferred) return take_in_full(step);
    has_idled_ = true;
    if (step.what == Step::What::start) {
      mind.point = step.point;
      words.code = kIdle;
      count_start(step.point, brain_->idle_start);
    }
    return nullptr;
  }

  /// In place of `peek` and `take`, for a compiled mind that `is_up_from_timer` as its turn begins.
  const double* take_up_from_timer() {
    const Mind& mind = *mind_;
    has_idled_ = mind.running == kNothing;
    return mind.frame == kNothing ? nullptr : minds_.store.frames[mind.frame];
  }

  /// Each step that is taken ends in one of these two. Compiled code has left its frame in `spilled`.
  void end_step(Ending ending) {
    Mind& mind = *mind_;
    const bool has_more = (mind.running | mind.wait | mind.frame | mind.deferred | last_given_) != kNothing;
    if (has_more || is_unwinding_ || mind.point == kOnLuaJit) return end_step_in_full(ending);
    mind.point = kNoPoint;
  }

  void pause(Point point) {
    Mind& mind = *mind_;
    mind.point = point;
    mind.wake_at = words.wake_at;
    if (last_given_ != kNothing) tidy();
    if (point != kOnLuaJit && (mind.frame != kNothing || spilled[0] != 0)) keep_frame();
  }

  // For the running code.

  /// Gives the ticket a use for Lua if it `is_of_lua`, and otherwise keeps it until the next order or the step's end.
  /// Nothing, if the mind orders itself without end. It serves outside any turn too.
  int32_t give(Ticket ticket, bool replaces);
  void cancel(int32_t ticket);
  /// Begins the wait in `conditions`, unless it is over already.
  Answer wait(double wake_at);
  /// The function's frame is in `spilled`.
  void defer(Point point);
  /// Forgets all that a fault has left half done.
  void drop();

 private:
  [[nodiscard]] Step start_at(Point point, bool may_be_on_luajit) const {
    const bool is_on_luajit = brain_->prefers_luajit && may_be_on_luajit && point != kNoPoint;
    return {Step::What::start, is_on_luajit ? kOnLuaJit : point};
  }
  [[nodiscard]] Step idle_start() const {
    return brain_->idles && !has_idled_ ? start_at(brain_->idle_start, true) : Step{};
  }
  // A wave that is shared has no start on LuaJIT, and must write nothing here.
  void count_start(Point taken, Point best) {
    if (taken == kOnLuaJit && best == kOnLuaJit) {
      ++brain_->other_starts;
    } else if (words.is_apart == 0) {
      ++brain_->compiled_starts;
    }
  }
  [[nodiscard]] Step peek_in_full();
  const double* take_in_full(Step step);
  void take_start(Step step);
  void end_step_in_full(Ending ending);
  void keep_frame();
  void unwind(Mind& mind);
  void tidy();

  Minds& minds_;
  Who who_;
  Brain* brain_ = nullptr;
  Mind* mind_ = nullptr;       ///< It may move when another is given an order.
  int32_t ending_ = kNothing;  ///< The ticket whose deferred functions are running.
  int32_t last_given_ = kNothing;
  int32_t used_record_ = kNothing;  ///< Of the deferred function that is running.
  int32_t own_orders_ = 0;
  bool has_idled_ = false;
  bool is_unwinding_ = false;
};

}  // namespace skein::minds
