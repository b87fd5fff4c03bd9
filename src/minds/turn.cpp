#include "minds/turn.h"

#include <algorithm>
#include <utility>

#include "platform/assert.h"

namespace skein::minds {

using What = Step::What;

void Turn::begin_burial(Who who, double id) {
  begin(who, id);
  minds_.finish(mind().running, Status::failed);
  unwind(mind());
}

Culprit Turn::culprit() const {
  const Ticket& ticket = minds_.store.tickets[is_unwinding_ ? ending_ : mind().running];
  return {who_.kind, words.id, ticket.code, is_unwinding_, ticket.command};
}

// Drops what the mind was running. A coroutine is left for the step that calls what it deferred.
void Turn::unwind(Mind& mind) {
  is_unwinding_ = true;
  ending_ = std::exchange(mind.running, kNothing);
  if (mind.point != kOnLuaJit) mind.point = kNoPoint;
  minds_.stop_waiting(mind);
  if (mind.frame == kNothing) return;
  const auto lock = minds_.lock();
  minds_.store.frames.remove(std::exchange(mind.frame, kNothing));
}

Step Turn::peek_in_full() {
  Store& store = minds_.store;
  Mind& mind = this->mind();
  while (true) {
    if (is_unwinding_) {
      if (mind.point == kOnLuaJit) return {What::deferred, kOnLuaJit};
      if (mind.deferred != kNothing) return {What::deferred, Point(store.frames[mind.deferred][DeferredWords::kPoint])};
      is_unwinding_ = false;
      if (ending_ != kNothing) {
        const auto lock = minds_.lock();
        minds_.release(std::exchange(ending_, kNothing));
      }
    }
    if (words.died != 0 || (!minds_.dying.empty() && is_dead())) return {};

    if (mind.point == kNoPoint) {
      if (mind.first == kNothing) return idle_start();
      const Ticket& first = store.tickets[mind.first];
      return start_at(brain_->start_of(first), first.argument.sort != Argument::Sort::kept);
    }

    const bool has_order = mind.running != kNothing;
    const bool must_give_way = has_order ? !store.tickets[mind.running].is_open() : mind.first != kNothing;
    const bool is_outranked = !must_give_way && mind.first != kNothing &&
                              store.tickets[mind.first].priority > store.tickets[mind.running].priority;
    if (!must_give_way && !is_outranked) {
      const Answer answer = minds_.outcome(who_, mind);
      words.answer = answer;
      return answer == kNotYet ? Step{} : Step{What::resume, mind.point};
    }
    if (is_outranked) {
      const auto lock = minds_.lock();
      minds_.interrupt(who_);
    }
    unwind(mind);
  }
}

void Turn::take_start(Step step) {
  Mind& mind = this->mind();
  mind.point = step.point;
  if (mind.first == kNothing) has_idled_ = true;
  const Ticket& ticket = minds_.store.tickets[mind.first];
  count_start(step.point, brain_->start_of(ticket));
  words.code = ticket.code;
  words.ticket = mind.first;
  words.sort = double(ticket.argument.sort);
  words.parts = ticket.argument.parts;
  if (mind.first == kNothing) return;
  const auto lock = minds_.lock();
  minds_.start_first(who_);
}

const double* Turn::take_in_full(Step step) {
  Mind& mind = this->mind();
  Records& frames = minds_.store.frames;
  if (step.what == What::start) {
    take_start(step);
    return nullptr;
  }
  if (step.what == What::resume) {
    words.is_choice =
        mind.wait > kNothing && minds_.store.conditions[mind.wait].form == Condition::Form::any_of ? 1 : 0;
    has_idled_ = mind.running == kNothing;
    minds_.stop_waiting(mind);
    return mind.frame == kNothing ? nullptr : frames[mind.frame];
  }

  SKEIN_ASSERT(step.what == What::deferred);
  if (step.point == kOnLuaJit) {
    mind.point = kNoPoint;
    return nullptr;
  }
  used_record_ = mind.deferred;
  mind.deferred = int32_t(frames[used_record_][DeferredWords::kEarlier]);
  return frames[used_record_] + DeferredWords::kFrame;
}

void Turn::tidy() {
  if (last_given_ == kNothing && used_record_ == kNothing) return;
  const auto lock = minds_.lock();
  if (last_given_ != kNothing) minds_.release(std::exchange(last_given_, kNothing));
  if (used_record_ != kNothing) minds_.store.frames.remove(std::exchange(used_record_, kNothing));
}

void Turn::end_step_in_full(Ending ending) {
  SKEIN_ASSERT(ending != Ending::paused);
  tidy();
  if (is_unwinding_) return;
  Mind& mind = this->mind();
  if (mind.running != kNothing) {
    const auto lock = minds_.lock();
    minds_.finish(mind.running, ending == Ending::done ? Status::done : Status::failed);
  }
  mind.point = kNoPoint;
  unwind(mind);
}

void Turn::keep_frame() {
  Mind& mind = this->mind();
  Records& frames = minds_.store.frames;
  const auto length = int32_t(spilled[0]);
  if (length != (mind.frame == kNothing ? 0 : frames.length(mind.frame))) {
    const auto lock = minds_.lock();
    if (mind.frame != kNothing) frames.remove(std::exchange(mind.frame, kNothing));
    if (length > 0) mind.frame = frames.add(length);
  }
  if (length > 0) std::copy_n(&spilled[1], length, frames[mind.frame]);
}

void Turn::defer(Point point) {
  const auto lock = minds_.lock();
  const auto length = int32_t(spilled[0]);
  const int32_t record = minds_.store.frames.add(DeferredWords::kFrame + length);
  double* const kept = minds_.store.frames[record];
  kept[DeferredWords::kPoint] = point;
  kept[DeferredWords::kEarlier] = std::exchange(mind().deferred, record);
  std::copy_n(spilled.data() + 1, length, kept + DeferredWords::kFrame);
}

int32_t Turn::give(Ticket ticket, bool replaces) {
  if (who_ && ticket.mind == who_ && words.is_apart == 0) {
    ++own_orders_;
    if (own_orders_ > kMostOwnOrders) return kNothing;
  }
  const auto lock = minds_.lock();
  if (who_) ticket.command = minds_.store.tickets[mind().running].command;
  const int32_t number = minds_.issue(ticket);
  if (minds_.is_in_wave()) {
    ++minds_.store.tickets[number].uses;
    posts.push_back({words.id, number, replaces ? Post::Does::replace : Post::Does::give});
  } else {
    minds_.deliver(number, replaces);
    if (who_) mind_ = &minds_.store.minds[who_];
  }

  if (ticket.is_of_lua) return number;
  const int32_t unneeded = who_ ? std::exchange(last_given_, number) : number;
  if (unneeded != kNothing) minds_.release(unneeded);
  return number;
}

void Turn::cancel(int32_t ticket) {
  if (!minds_.is_in_wave()) return minds_.cancel(ticket);
  const auto lock = minds_.lock();
  ++minds_.store.tickets[ticket].uses;
  posts.push_back({words.id, ticket, Post::Does::cancel});
}

Answer Turn::wait(double wake_at) {
  const Answer answer = minds_.answer(who_, conditions);
  if (answer != kNotYet) return answer;
  if (wake_at <= minds_.agenda.now()) return 0;
  words.wake_at = wake_at;
  minds_.begin_wait(who_, conditions);
  return kNotYet;
}

void Turn::drop() {
  who_ = {};
  ending_ = kNothing;
  last_given_ = kNothing;
  used_record_ = kNothing;
  words.is_apart = 0;
  posts.clear();
}

}  // namespace skein::minds
