// Built-ins that steer the compiler, or that fail.
#include "lower/builtin_call.h"
#include "platform/assert.h"

namespace skein::lower::compile {
namespace {

// Calls the function once for each combination of constants that it and its arguments may be.
// `chosen` holds those so far, starting with the function.
Values call_with_constants(Call& call, const std::vector<HostValue>& chosen) {
  Evaluator& evaluator = call.evaluator;
  if (chosen.size() == call.arguments.size()) {
    const HostValue result = evaluator.host().call(chosen[0].object, std::span(chosen).subspan(1));
    return {call.values.constant(result)};
  }
  const auto with_next = [&](const Alternative& next) {
    std::vector<HostValue> longer = chosen;
    longer.push_back(evaluator.constant(next));
    return call_with_constants(call, longer);
  };
  return evaluator.cases(call.value(chosen.size()), with_next, Evaluator::Choices::split);
}

// A search gives nil alone, or else an agent and more. So a second result that may be absent is a message only if it
// is text.
Value message_of_assertion(Call& call) {
  const Value usual = call.values.string("assertion failed!");
  if (call.arguments.size() < 2) return usual;
  if (!call.arguments[1]->may_be_absent()) return call.arguments[1];
  const auto if_text = [&](const Alternative& each) {
    const bool is_text = each.shape == Shape::number || call.evaluator.type_name(each) == "string";
    return Values{is_text ? call.values.one(each) : usual};
  };
  return call.evaluator.cases(call.value(1), if_text)[0];
}

}  // namespace

Values compiling(Call& call) { return {call.values.boolean(true)}; }

Values on_gpu(Call& call) { return {call.values.boolean(call.evaluator.on_gpu())}; }

Values current(Call& call) { return {call.evaluator.context()}; }

// An `if` sees this call in its own test, and marks its branch.
Values rarely(Call& call) { return call.arguments; }

Values at_compile_time(Call& call) { return call_with_constants(call, {}); }

Values sequence(Call& call) {
  const Alternative& generator = call.value(0)->alternatives[0];
  SKEIN_ASSERT(generator.shape == Shape::closure);
  const Value stepwise = call.arguments.size() > 1 && call.evaluator.is_mind() ? call.arguments[1] : nullptr;
  return {call.values.one({.shape = Shape::sequence, .closure = generator.closure, .pieces = stepwise})};
}

Values poll(Call& call) {
  call.evaluator.poll();
  return {};
}

// Several kernels, and LuaJIT, may run in one wave of minds, and share its logs.
Values site(Call& call) {
  if (call.evaluator.is_mind())
    return call.give(call.builder.integer(call.evaluator.host().site_number(call.evaluator.place())));
  const int site = call.evaluator.new_site({call.evaluator.place()});
  return call.give(call.builder.integer(site));
}

Values interpret(Call& call) { call.evaluator.give_up(call.constant(0).text); }

Values hand_over(Call& call) {
  call.evaluator.hand_over({call.constant(0).text, call.evaluator.place()}, Site::Kind::cut);
}

// Noting a site changes nothing in the world, so the agent can still be handed over afterwards.
Values warn_if(Call& call) {
  Evaluator& evaluator = call.evaluator;
  const auto note = [&](const Alternative& cause) {
    const int site = evaluator.new_site({evaluator.place(), {{evaluator.constant(cause).text}}, Site::Kind::warning});
    call.builder.call(runtime::intrinsic_named("note_warning"), {call.builder.integer(site)});
    return Values{};
  };
  const Flow::Code warn = [&] { return evaluator.cases(call.value(1), note, Evaluator::Choices::split); };
  return evaluator.flow().branch(call.values.truth(call.value(0)), warn, [] { return Values{}; }, true);
}

Values fail(Call& call) { call.evaluator.fail(call.value(0)); }

Values refuse(Call& call) {
  const std::optional<HostValue> cause = call.values.known(call.value(0));
  // Under a guess at a value's type, this code may never run. A mind is lowered only as the run goes on.
  if (!cause || call.evaluator.is_guessing() || call.evaluator.is_mind()) call.evaluator.fail(call.value(0));
  throw Fault(cause->text, call.evaluator.place());
}

Values error(Call& call) {
  const bool blames_caller = call.constant(1) == HostValue::of(2);
  call.evaluator.fail(call.value(0), blames_caller ? 2 : 1);
}

Values assertion(Call& call) {
  call.need_an_argument();
  const Flow::Code passes = [&] { return call.arguments; };
  const Flow::Code fails = [&]() -> Values { call.evaluator.fail(message_of_assertion(call)); };
  return call.evaluator.flow().branch(call.values.truth(call.value(0)), passes, fails);
}

}  // namespace skein::lower::compile
