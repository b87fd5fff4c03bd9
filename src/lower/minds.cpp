// Lowering a mind's handlers.
//
// A handler is lowered from its top like any function, and a wait is one instruction in it, Op::pause. So types flow
// through waits as they do through anything else, and the code is there once. The code generator makes the kernel
// return at that instruction, and lets it be entered there again.
//
// A deferred function is inlined where it is deferred, under an Op::later. Passing that keeps the values that the
// function needs, and entering there runs it.
//
// A table that is given with an order has a layout that only this lowering knows. So the handler that takes it is
// lowered into the same kernel, which starts by going to the one that is asked for.
#include <algorithm>
#include <cstddef>
#include <ranges>

#include "lower/describer.h"
#include "minds/turn.h"
#include "platform/assert.h"

namespace skein::lower {
namespace {

constexpr int64_t kHandlerWord = offsetof(minds::TurnWords, handler) / sizeof(double);
constexpr int64_t kArgumentWord = offsetof(minds::TurnWords, parts) / sizeof(double);

// The places in the call that a mind's lowering starts from: see `handler` in minds/compiled.lua.
enum CallPart : uint8_t { kEntry, kKind, kName, kSort };

}  // namespace

// The list of handlers may grow meanwhile.
void Evaluator::run_handlers(const std::vector<HostValue>& call) {
  const auto recall = [&](int64_t word) { return builder_.emit(Op::recall, Type::f64, {builder_.integer(word)}); };
  std::vector<Handler>& handlers = lessons_->handlers;
  if (handlers.empty()) handlers.push_back({call[kKind], call[kName]});
  for (size_t number = 0; number < handlers.size(); ++number) {
    const Handler handler = handlers[number];
    handler_ = number;
    out_.families_written.resize(number + 1);
    const Reg own_number = builder_.number(double(number));
    flow_.only_if(builder_.arithmetic(Op::equal, recall(kHandlerWord), own_number), [&] {
      Values arguments{values_.constant(handler.kind), values_.constant(handler.name), values_.number(row_),
                       values_.number(id_)};
      if (number == 0) {
        for (const HostValue& given : std::span(call).subspan(kSort)) arguments.push_back(values_.constant(given));
      } else {
        const Reg address = builder_.convert(recall(kArgumentWord), Type::i64);
        arguments.push_back(values_.constant(HostValue::of(double(minds::Argument::Sort::kept))));
        arguments.push_back(values_.one({Shape::heap, {address}, handler.family}));
      }
      this->call(values_.constant(call[kEntry]), arguments);
      flow_.abandon(end_of_turn_);
    });
  }
}

int Evaluator::handler_for(const Handler& handler) {
  std::vector<Handler>& handlers = lessons_->handlers;
  const auto place = std::ranges::find(handlers, handler) - handlers.begin();
  if (place == std::ssize(handlers)) handlers.push_back(handler);
  return int(place);
}

void Evaluator::note_store(int family) {
  if (is_mind()) out_.families_written[handler_].insert(family);
}

void Evaluator::note_in_turn(const HostValue& name, Value value) {
  const auto word = turn_words_.find(name);
  if (word == turn_words_.end()) return;
  const Alternative& stored = value->alternatives[0];
  SKEIN_ASSERT(!value->is_mixed());
  Reg number = stored.regs[0];
  if (stored.shape == Shape::boolean) number = builder_.one_or_zero(number);
  number = builder_.convert(number, Type::f64);
  builder_.append({.op = Op::note, .args = {builder_.integer(word->second), number}});
}

// As LuaJIT runs the rewritten source.
bool Evaluator::leaves_no_frame(const Frame& caller) const {
  if (!caller.is_in_tail_call) return false;
  const bool is_engine = caller.function->chunk->author == syntax::Author::engine;
  return is_engine || !host_.sites(*caller.function).insertions.keeps_its_line(*caller.statement);
}

// A function that is called in the place of another goes by that one's name.
std::vector<Site::Call> Evaluator::trace() const {
  std::vector<Site::Call> calls;
  std::vector<const Frame*> listed;
  std::string name;
  for (const Frame& each : frames_ | std::views::drop(first_frame_)) {
    const bool is_engine = each.function->chunk->author == syntax::Author::engine;
    while (each.is_loop_body && !is_engine && !listed.empty()) {
      const bool is_its_loop = listed.back()->calls == each.calls && listed.back()->function == each.function;
      name = calls.back().name;
      calls.pop_back();
      listed.pop_back();
      if (is_its_loop) break;
    }
    if (&each != &frames_.back() && leaves_no_frame(each)) continue;
    if (!is_engine) {
      calls.push_back({{each.function->chunk->name, each.line}, each.function->line, name});
      listed.push_back(&each);
    }
    const bool is_method = each.call != nullptr && each.call->form == Expression::Form::method_call;
    name = is_method ? each.call->text : each.call != nullptr ? syntax::name_in_messages(*each.call->parts[0]) : "";
  }
  std::ranges::reverse(calls);
  return calls;
}

// A loop that is inlined into the library's own keeps its place in ways that only that code knows. So one that pauses
// goes by an iterator instead, as it does on LuaJIT.
void Evaluator::learn_pausing_loops() {
  bool is_news = false;
  bool is_in_engines_loop = false;
  for (const Frame& each : frames_) {
    if (!each.is_loop_body) continue;
    if (each.function->chunk->author == syntax::Author::engine) {
      is_in_engines_loop = true;
    } else {
      is_news |= lessons_->pausing_loops.insert({each.body_of, each.calls}).second;
    }
  }
  if (is_news) throw TryAgain{};
  if (is_in_engines_loop) give_up(kWaitsInsideEngine);
}

void Evaluator::pause(const std::string& sort) {
  learn_pausing_loops();
  const auto is_models = [](const Frame& each) { return each.function->chunk->author != syntax::Author::engine; };
  const auto first = size_t(std::ranges::find_if(frames_, is_models) - frames_.begin());
  const auto end = size_t(std::find_if(frames_.rbegin(), frames_.rend(), is_models).base() - frames_.begin());

  Describer describer(*this, Describer::Of::pause);
  for (size_t depth = first; depth < end; ++depth) {
    const Frame& each = frames_[depth];
    if (leaves_no_frame(each)) continue;
    if (!is_models(each)) give_up(kWaitsInsideEngine);
    if (each.call == nullptr && each.iterating == nullptr) give_up("it waits inside a metamethod");
    const syntax::CallSites& sites = host_.sites(*each.function);
    describer.add_frame(each, sites, *sites.at(each.call != nullptr ? each.call->end : each.iterating->begin + 1));
  }
  describer.pause.sort = sort;
  describer.pause.place = place();
  builder_.append({.op = Op::pause, .args = describer.frame, .point = point_of_pause(int(out_.pauses.size()))});
  out_.pauses.push_back(std::move(describer.pause));
}

void Evaluator::defer(Value function, Value run) {
  Describer describer(*this, Describer::Of::deferred_function);
  describer.pause.function = describer.held(function);
  const int point = point_of_pause(int(out_.pauses.size()));
  out_.pauses.push_back(std::move(describer.pause));

  const Reg is_entered = builder_.fresh(Type::boolean);
  builder_.append({.op = Op::later, .results = {is_entered}, .args = describer.frame, .point = point});
  flow_.only_if(is_entered, [&] {
    const Changed<size_t> outermost(first_frame_, frames_.size());
    call(run, {function});
    flow_.abandon(end_of_turn_);
  });
  builder_.call(runtime::intrinsic_named("defer_compiled"), {builder_.integer(point)});
}

}  // namespace skein::lower
