// Functions that call themselves.
//
// Calls are inlined, so recursion that constants bring to an end needs nothing more. Any other would go on for ever. If
// it is by tail calls, the function's body becomes a loop, and each such call sets the parameters and starts another
// turn. Otherwise a few levels are inlined, and the call after them cannot be compiled.
#include <bit>

#include "base/random.h"
#include "lower/evaluator.h"

namespace skein::lower {
namespace {

constexpr size_t kMaxCallDepth = 120;
constexpr int kMostCallsAlike = 6;
constexpr int kInlinedLevels = 2;

constexpr const char* kCallsItself = "it calls itself, and not as the last thing that it does";

}  // namespace

// Changes with anything about the arguments that could end a recursion before the kernel runs.
uint64_t Evaluator::hash_of_constants(const Values& arguments) const {
  uint64_t hash = arguments.size();
  for (const Value argument : arguments) {
    const std::optional<HostValue> known = values_.known(argument);
    const Alternative& first = argument->alternatives[0];
    hash = mix(hash + (first.shape == Shape::table ? first.object : 0));
    if (!known) continue;
    hash = mix(hash + known->object + hash_text(known->text));
    for (const double number : known->numbers) hash = mix(hash + std::bit_cast<uint64_t>(number));
  }
  return hash;
}

// The frame is about to be entered.
void Evaluator::check_nesting(const Frame& next) {
  const bool is_engine = next.function->chunk->author == syntax::Author::engine;
  int levels = 0;
  int alike = 0;
  for (const Frame& outer : frames_) {
    if (outer.function != next.function || outer.is_loop_body) continue;
    ++levels;
    alike += outer.constants == next.constants ? 1 : 0;
  }
  const bool recurses = levels > 0 && !is_engine && !next.is_loop_body;
  if (recurses && lessons_ == nullptr && alike >= kMostCallsAlike) give_up(kCallsItself);
  if (recurses && lessons_ != nullptr) {
    if (levels >= kInlinedLevels && lessons_->recursive.contains(next.function)) give_up(kCallsItself);
    if (alike >= kMostCallsAlike || frames_.size() > kMaxCallDepth / 2) {
      const bool is_news = lessons_->recursive.insert(next.function).second;
      if (is_news) throw TryAgain{};
    }
  }
  if (frames_.size() > kMaxCallDepth) give_up(kNestsTooDeep);
}

// The frame of the same closure that has nothing left to do but give what this call gives. Null if there is none.
Evaluator::Frame* Evaluator::tail_caller(const Closure& closure) {
  if (closure.function->varargs) return nullptr;
  for (auto outer = frames_.rbegin(); outer != frames_.rend(); ++outer) {
    if (!outer->is_in_tail_call || outer->function->chunk->author == syntax::Author::engine) break;
    const bool is_same = outer->function == closure.function && outer->host_function == closure.host_function;
    if (is_same && outer->outer_scope == closure.scope) return &*outer;
    if (outer->is_loop_body) break;
  }
  return nullptr;
}

// Does not return if the call is another turn of a loop.
void Evaluator::go_round_if_tail_call(const Closure& closure, const Values& arguments) {
  const Frame* caller = lessons_ != nullptr ? tail_caller(closure) : nullptr;
  if (caller == nullptr) return;
  const bool is_news = lessons_->looping.insert(closure.function).second;
  if (is_news) throw TryAgain{};
  for (size_t i = 0; i < caller->parameters.size(); ++i) flow_.set(caller->parameters[i], nth(arguments, i));
  flow_.exit(caller->on_tail_call);
  throw Unreachable{};
}

void Evaluator::execute_as_loop(const syntax::Function& function, const Values& arguments) {
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    frame().parameters.push_back(flow_.new_slot());
    flow_.set(frame().parameters.back(), nth(arguments, i));
  }
  const auto one_call = [&](Flow::Label on_tail_call) {
    frame().on_tail_call = on_tail_call;
    Values given;
    for (const Flow::Slot slot : frame().parameters) given.push_back(flow_.get(slot));
    bind(function.parameters, given);
    execute(function.body);
    if (flow_.is_live()) flow_.exit(frame().on_return);
    return Values{};
  };
  breakable([&] { repeat([&] { flow_.block(one_call); }); });
}

}  // namespace skein::lower
