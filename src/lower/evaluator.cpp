#include "lower/evaluator.h"

#include <algorithm>
#include <bit>

#include "base/random.h"
#include "lower/builtins.h"
#include "platform/assert.h"

namespace skein::lower {
namespace {

using HostType = HostValue::Type;

constexpr int kMaxSteps = 3'000'000;
constexpr uintptr_t kMaxStackBytes = 3 << 20;
constexpr Reg kMaxRegisters = 1'500'000;
constexpr size_t kMaxCases = 300;

bool is_engine(const syntax::Function& function) { return function.chunk->author == syntax::Author::engine; }

bool may_be_record_or_not(Value value) {
  return value->is_mixed() && std::ranges::count(value->alternatives, Shape::record, &Alternative::shape) > 0;
}

}  // namespace

Evaluator::Evaluator(Lowered& out, const Request& request, Manner manner, Lessons* lessons)
    : out_(out),
      captures_(*out.captures),
      host_(captures_.host()),
      all_at_once_(request.all_at_once),
      on_gpu_(request.on_gpu),
      is_mind_(request.is_mind),
      manner_(manner),
      builder_(out.kernel),
      values_(builder_, captures_),
      flow_(builder_, values_),
      lessons_(lessons) {
  values_.copies_inputs = is_mind_;
  if (lessons == nullptr || (lessons->families->empty() && !is_mind_)) return;
  heap_.emplace(*this, *lessons);
  flow_.on_outliving = [this](int family, int depth) { heap_->outlives(family, depth); };
}

void Evaluator::run(const std::vector<HostValue>& call) {
  stack_start_ = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  context_ = new_table();
  acted_ = flow_.new_slot();
  flow_.set(acted_, values_.boolean(false));

  Values arguments;
  for (const HostValue& given : std::span(call).subspan(1))
    arguments.push_back(given.type == HostType::record ? values_.input({given}) : values_.constant(given));
  row_ = builder_.emit(Op::row, Type::i64, {});
  arguments.push_back(values_.number(row_));
  arguments.push_back(values_.number(builder_.key()));
  if (is_mind_) id_ = builder_.emit(Op::id, Type::f64, {});

  out_.kernel.prologue.end = ir::Region::End::yield;
  try {
    flow_.block([&](Flow::Label end_of_turn) -> Values {
      end_of_turn_ = end_of_turn;
      if (is_mind_) run_handlers(call);
      if (!is_mind_) this->call(values_.constant(call[0]), arguments);
      flow_.abandon(end_of_turn);
    });
    out_.kernel.body.end = ir::Region::End::yield;
  } catch (const Unreachable&) {
    // Every agent fails, or never ends: the kernel says so when it runs.
  }
  if (heap_ && !is_mind_) heap_->free_at_start(out_.kernel.body);
  // A kernel that leaves everyone to LuaJIT is of no use.
  const bool is_cut = lessons_ != nullptr && !lessons_->surveys && !lessons_->obstacles.empty();
  if (is_cut && !model_returns_) throw NotCompiled(lessons_->obstacles.front());
}

Evaluator::Entered::Entered(Evaluator& evaluator, Frame frame) : frames_(evaluator.frames_) {
  evaluator.check_nesting(frame);
  frames_.push_back(std::move(frame));
}

void Evaluator::check_size() {
  ++steps_;
  if (steps_ > kMaxSteps || builder_.next_reg() > kMaxRegisters) give_up(kTooLarge);
  const uintptr_t stack_bytes = stack_start_ - reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  if (stack_bytes > kMaxStackBytes) give_up(kNestsTooDeep);
}

int64_t Evaluator::new_scratch_lists() {
  const int64_t first = scratch_lists_;
  scratch_lists_ += ir::kMaxLanes;
  return first;
}

Value Evaluator::nth(const Values& list, size_t i) {
  if (i >= list.size()) return values_.nil();
  // Once it has a place of its own, an absent result is simply nil.
  return list[i]->may_be_absent() ? values_.make(list[i]->alternatives) : list[i];
}

HostValue Evaluator::constant(Value value) {
  const std::optional<HostValue> known = values_.known(value);
  if (!known) give_up("it computes something that must be known before it runs");
  return *known;
}

std::string Evaluator::type_name(const Alternative& alternative) const {
  switch (alternative.shape) {
    case Shape::nil: return "nil";
    case Shape::boolean: return "boolean";
    case Shape::number: return "number";
    case Shape::pooled:
    case Shape::text: return "string";
    case Shape::record:
    case Shape::heap:
    case Shape::table: return "table";
    case Shape::closure:
    case Shape::sequence:
    case Shape::body: return "function";
    case Shape::stale: give_up(kKeepsFromLoop);
    case Shape::choice: break;
  }
  // A caller to whom it matters has split a choice among several types.
  const HostValue& first_option = *std::ranges::find_if_not(*alternative.options, &HostValue::is_nil);
  switch (values_.known(alternative).value_or(first_option).type) {
    case HostType::string: return "string";
    case HostType::table: return "table";
    case HostType::other: give_up("it uses a coroutine or a value like one");
    default: return "function";
  }
}

// The last arm needs no test, since one of them holds.
Values Evaluator::chain(std::span<const Arm> arms, const Case& code) {
  SKEIN_ASSERT(!arms.empty());
  const Flow::Code first_arm = [&] { return code(arms[0].alternative); };
  if (arms.size() == 1) return first_arm();
  return flow_.branch(arms[0].when, first_arm, [&] { return chain(arms.subspan(1), code); });
}

void Evaluator::add_arm_for_each_option(const Alternative& choice, std::vector<Arm>& arms) {
  const Options& options = *choice.options;
  std::map<HostValue, std::vector<int64_t>> places;
  for (size_t i = 0; i < options.size(); ++i)
    if (!options[i].is_nil()) places[options[i]].push_back(int64_t(i));
  if (places.size() > kMaxCases) give_up("it picks among too many tables or functions");

  for (const auto& [option, indexes] : places) {
    Reg picked = builder_.boolean(false);
    for (const int64_t i : indexes)
      picked = builder_.either(picked, builder_.arithmetic(Op::equal, choice.regs[0], builder_.integer(i)));
    arms.push_back({builder_.both(choice.when, picked), values_.constant(option)->alternatives[0]});
  }
}

Values Evaluator::cases(Value value, const Case& code, Choices choices) {
  const auto must_be_split = [&](const Alternative& each) {
    return choices == Choices::split && each.shape == Shape::choice && !values_.known(each);
  };
  if (!value->is_mixed() && !must_be_split(value->alternatives[0])) return code(value->alternatives[0]);

  std::vector<Arm> arms;
  for (const Alternative& each : value->alternatives) {
    if (must_be_split(each)) {
      add_arm_for_each_option(each, arms);
    } else if (each.is_nil_or_boolean()) {
      // These go first: they mostly fail, and then the rest needs no merging.
      arms.insert(arms.begin(), {each.when, each});
    } else {
      arms.push_back({each.when, each});
    }
  }
  const auto live = std::ranges::count_if(arms, [](const Arm& arm) { return !arm.alternative.is_nil_or_boolean(); });
  const Changed<int> guess(guesses_, guesses_ + (live > 1 ? 1 : 0));
  return chain(arms, code);
}

Values Evaluator::call_closure(const Closure& closure, const Values& arguments) {
  const syntax::Function& function = *closure.function;
  go_round_if_tail_call(closure, arguments);
  const uint64_t calls =
      frames_.empty() ? handler_ : mix(frame().calls + std::bit_cast<uint64_t>(frame().function)) + frame().line;
  Values results = flow_.block([&](Flow::Label on_return) {
    const Entered entered(*this, {.function = &function,
                                  .scope = closure.scope,
                                  .host_function = closure.host_function,
                                  .on_return = on_return,
                                  .on_break = 0,
                                  .line = function.line,
                                  .calls = calls,
                                  .constants = is_engine(function) ? 0 : hash_of_constants(arguments),
                                  .outer_scope = closure.scope});
    if (lessons_ != nullptr && lessons_->looping.contains(&function)) {
      execute_as_loop(function, arguments);
      return Values{};
    }
    bind(function.parameters, arguments);
    if (function.varargs && arguments.size() > function.parameters.size())
      frame().varargs.assign(arguments.begin() + std::ssize(function.parameters), arguments.end());
    execute(function.body);
    return Values{};
  });

  const auto is_engines = [](const Frame& outer) { return is_engine(*outer.function); };
  model_returns_ = model_returns_ || (!is_engine(function) && std::ranges::all_of(frames_, is_engines));
  return results;
}

Values Evaluator::call_helper(const std::string& name, const Values& arguments) {
  return call(values_.constant(host_.helper(name)), arguments);
}

// Agents that take turns change the world between one call and the next, so they cannot share its result. In a mind,
// the library asks for this only where they can.
Values Evaluator::call_shared(Value callee, const Values& arguments) {
  const bool shares = all_at_once_ || is_mind_ || on_gpu_;
  const Changed<int> shared(shared_blocks_, shared_blocks_ + (shares ? 1 : 0));
  return flow_.block([&](Flow::Label) { return call(callee, arguments); }, shares ? Op::once : Op::block);
}

// The library reasons about one type of record at a time, so it is inlined once for each that an argument may be.
Values Evaluator::call_library(const Closure& closure, const Values& arguments) {
  const auto mixed = std::ranges::find_if(arguments, may_be_record_or_not);
  if (mixed == arguments.end()) return call_closure(closure, arguments);
  return cases(*mixed, [&](const Alternative& each) {
    Values narrower = arguments;
    narrower[mixed - arguments.begin()] = values_.one(each);
    return call_library(closure, narrower);
  });
}

// A `break` or a `return` in the body leaves the sequence's own calls too.
void Evaluator::call_body(const Body& body, const Values& variables) {
  Frame copy = body.frame;
  copy.is_loop_body = true;
  copy.body_of = body.loop;
  const Entered entered(*this, std::move(copy));
  turn_of(*body.loop, variables);
  if (!flow_.is_live()) throw Unreachable{};
}

Values Evaluator::call_one(const Alternative& function, const Values& arguments, const Expression* named) {
  if (function.shape == Shape::closure) return call_closure(*function.closure, arguments);
  if (function.shape == Shape::sequence) give_up("it calls a loop's iterator by hand");
  if (function.shape == Shape::body) {
    call_body(bodies_[function.object], arguments);
    return {};
  }

  const HostValue callee = values_.known(function).value_or(HostValue{});
  if (callee.type == HostType::table && !host_.metatable(callee.object).is_nil()) give_up("it calls a table");
  if (callee.type != HostType::function) fail_to("call", function, named);
  if (const Builtin* builtin = host_.builtin(callee.object)) return call_builtin(*this, *builtin, arguments, named);

  const syntax::Function* definition = host_.definition(callee.object);
  if (definition == nullptr) give_up("it calls a function that only LuaJIT has");
  const Closure closure{.function = definition, .scope = nullptr, .host_function = callee.object, .loop_depth = 0};
  if (definition->chunk->author == syntax::Author::engine) return call_library(closure, arguments);
  return call_closure(closure, arguments);
}

Values Evaluator::call(Value callee, const Values& arguments, const Expression* named) {
  const Case call_it = [&](const Alternative& function) { return call_one(function, arguments, named); };
  return cases(callee, call_it, Choices::split);
}

}  // namespace skein::lower
