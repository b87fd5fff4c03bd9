#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "ir/evaluator.h"
#include "ir/origin.h"

namespace skein::ir {
namespace {

using HostType = HostValue::Type;

constexpr size_t kMaxCallDepth = 120;
constexpr int kMaxSteps = 3'000'000;
constexpr uintptr_t kMaxStackBytes = 3 << 20;
constexpr Reg kMaxRegisters = 1'500'000;
// LLVM cannot be stopped, and its time grows with the square of these.
constexpr size_t kMaxRegions = 6000, kMaxInstructions = 60'000;
constexpr size_t kMaxCases = 300;

// LuaJIT rounds an exact tie away from zero, where fmt rounds it to even.
std::string lua_number(double value) {
  if (std::isnan(value)) return "nan";
  constexpr size_t kFifteenthDigit = 15;
  const std::string exact = fmt::format("{:.766e}", std::abs(value));
  const bool tie = std::isfinite(value) && exact[kFifteenthDigit] == '5' &&
                   exact[exact.find_first_not_of('0', kFifteenthDigit + 1)] == 'e';
  return fmt::format("{:.14g}", tie ? std::nextafter(value, value * 2) : value);
}

Lowered attempt(const Request& request, Evaluator::Manner manner) {
  std::vector<HostValue> call;
  Lowered out;
  out.captures = std::make_unique<Captures>(request.open(call));
  Evaluator(out, request.all_at_once, manner).run(call);
  simplify(out.kernel);
  size_t regions = 0, instructions = 0;
  for_each_region(out.kernel.body, [&](const Region& region) { ++regions, instructions += region.code.size(); });
  if (regions > kMaxRegions || instructions > kMaxInstructions)
    throw NotCompiled{"it is too large once its calls are inlined"};
  return out;
}

}  // namespace

std::string Site::message(std::span<const double> values) const {
  std::string text;
  const double* value = values.data();
  for (const Piece& piece : pieces) {
    text += piece.text;
    if (piece.has_value) text += piece.choices.empty() ? lua_number(*value++) : piece.choices.at(size_t(*value++));
  }
  return text;
}

Lowered lower(const Request& request) {
  using enum Evaluator::Manner;
  std::optional<Lowered> best;
  std::optional<NotCompiled> obstacle;
  for (const Evaluator::Manner manner : {plain, eager, insistent}) {
    if (manner == insistent && (best || !request.must_compile)) break;
    try {
      Lowered lowered = attempt(request, manner);
      if (std::ranges::count(lowered.sites, Site::Kind::hand_over, &Site::kind) == 0) return lowered;
      if (!best) best = std::move(lowered);
    } catch (const NotCompiled& found) {
      if (!obstacle) obstacle = found;
    }
  }
  if (!best) throw *obstacle;
  return std::move(*best);
}

Evaluator::Evaluator(Lowered& out, bool all_at_once, Manner manner)
    : out_(out),
      captures_(*out.captures),
      host_(captures_.host()),
      all_at_once_(all_at_once),
      eager_(manner == Manner::eager),
      insistent_(manner == Manner::insistent),
      builder_(out.kernel),
      values_(builder_, captures_),
      flow_(builder_, values_) {}

void Evaluator::run(const std::vector<HostValue>& call) {
  stack_start_ = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  context_ = new_table();
  acted_ = flow_.new_slot();
  flow_.set(acted_, values_.boolean(false));
  Values arguments;
  for (size_t i = 1; i < call.size(); ++i)
    arguments.push_back(call[i].type == HostType::record ? values_.input({call[i]}) : values_.constant(call[i]));
  arguments.push_back(values_.number(builder_.emit(Op::row, Type::i64, {})));
  arguments.push_back(values_.number(builder_.global(Op::key, Type::i64)));
  out_.kernel.prologue.end = Region::End::yield;
  try {
    this->call(values_.constant(call[0]), arguments);
    out_.kernel.body.end = Region::End::yield;
  } catch (const Unreachable&) {
    // Every agent fails, or never ends: the kernel says so when it runs.
  }
}

Evaluator::Entered::Entered(Evaluator& evaluator, Frame frame) : frames_(evaluator.frames_) {
  if (frames_.size() > kMaxCallDepth) evaluator.give_up("it calls itself, or its calls nest too deep");
  frames_.push_back(std::move(frame));
}

void Evaluator::check_size() {
  if (++steps_ > kMaxSteps || builder_.next_reg() > kMaxRegisters)
    give_up("it is too large once its calls are inlined");
  if (stack_start_ - reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) > kMaxStackBytes)
    give_up("it calls itself, or its calls nest too deep");
}

Place Evaluator::place(int level) const {
  for (const syntax::Author author : {syntax::Author::model, syntax::Author::library}) {
    Place found;
    int left = level;
    for (auto frame = frames_.rbegin(); frame != frames_.rend() && left > 0; ++frame) {
      if (frame->function->chunk->author != author) continue;
      found = {frame->function->chunk->name, frame->line};
      --left;
    }
    if (found.line > 0) return found;
  }
  return {};
}

void Evaluator::give_up(const std::string& reason) const { throw NotCompiled{reason, place()}; }

void Evaluator::write_to_captured(const std::string& what) const {
  if (all_at_once_) throw Fault(captured_write_cause(what), place());
  give_up("it assigns to " + what + ", which lives outside the world");
}

int Evaluator::new_site(Site site) {
  std::string key = fmt::format("{}:{}:{}", site.place.file, site.place.line, int(site.kind));
  for (const Site::Piece& piece : site.pieces) {
    key += piece.text + (piece.has_value ? "\1" : "\2");
    for (const std::string& choice : piece.choices) key += choice + '\3';
  }
  const auto [found, added] = site_numbers_.try_emplace(key, int(out_.sites.size()));
  if (added) out_.sites.push_back(std::move(site));
  return found->second;
}

void Evaluator::poll() {
  builder_.region->code.push_back({Op::poll, {}, {}, new_site({place(), {}, Site::Kind::stop})});
}

void Evaluator::hand_over(const std::string& reason) {
  if (insistent_) fail("this cannot go on compiled: " + reason + "\nKeep inside it, or drop 'compiled = true'.");
  if (!all_at_once_ && builder_.known(values_.truth(flow_.get(acted_))) != 0) give_up(reason);
  flow_.fail(new_site({place(), {{reason}}, Site::Kind::hand_over}), {});
}

void Evaluator::fail(Value message, int level) {
  cases(message, [&](const Alternative& whole) -> Values {
    Site site{place(level)};
    std::vector<Reg> reported;
    for (const Alternative& part : whole.shape == Shape::text ? whole.pieces->alternatives : std::vector{whole}) {
      Site::Piece& piece = site.pieces.emplace_back();
      if (const std::optional<HostValue> known = values_.known(part); known && known->type == HostType::string) {
        piece.text = known->text;
        continue;
      }
      if (part.shape != Shape::number && type_name(part) != "string") give_up("it raises an error that is not text");
      piece.has_value = true;
      reported.push_back(builder_.convert(part.regs[0], Type::f64));
      for (size_t i = 0; part.options != nullptr && i < part.options->size(); ++i)
        piece.choices.push_back((*part.options)[i].text);
    }
    if (reported.size() > kMaxFailureValues) give_up("its error message has too many parts");
    flow_.fail(new_site(std::move(site)), std::move(reported));
  });
  throw Unreachable{};
}

// In LuaJIT's words, so that a fault reads the same compiled or not.
void Evaluator::fail_to(const std::string& action, const Alternative& culprit, const Expression* named) {
  if (culprit.shape == Shape::text) give_up("it builds a string");
  if (culprit.shape == Shape::stale) give_up("it keeps a table, a function or a string that was made in a loop");
  const bool is_method = action == "call" && named != nullptr && named->form == Expression::Form::method_call;
  const auto [sort, name] = is_method ? Origin{"method", named->text} : origin_of(named, frame().function);
  const std::string type = fmt::format("a {} value", type_name(culprit));
  fail(fmt::format("attempt to {} {}", action, sort.empty() ? type : fmt::format("{} '{}' ({})", sort, name, type)));
}

std::string Evaluator::type_name(const Alternative& alternative) const {
  switch (alternative.shape) {
    case Shape::nil: return "nil";
    case Shape::boolean: return "boolean";
    case Shape::number: return "number";
    case Shape::text: return "string";
    case Shape::record:
    case Shape::table: return "table";
    case Shape::stale: give_up("it keeps a table, a function or a string that was made in a loop");
    case Shape::choice: break;
    default: return "function";
  }
  const HostValue any =
      values_.known(alternative).value_or(*std::ranges::find_if_not(*alternative.options, &HostValue::is_nil));
  if (any.type == HostType::other) give_up("it uses a coroutine or a value like one");
  return any.type == HostType::string ? "string" : any.type == HostType::table ? "table" : "function";
}

Values Evaluator::chain(const std::vector<std::pair<Reg, Alternative>>& arms, size_t first, const Case& code) {
  const auto here = [&] { return code(arms[first].second); };
  if (first + 1 == arms.size()) return here();
  return flow_.branch(arms[first].first, here, [&] { return chain(arms, first + 1, code); });
}

Values Evaluator::cases(Value value, const Case& code, bool split) {
  const auto is_open = [&](const Alternative& each) {
    return split && each.shape == Shape::choice && !values_.known(each);
  };
  if (value->alternatives.size() == 1 && !is_open(value->alternatives[0])) return code(value->alternatives[0]);
  std::vector<std::pair<Reg, Alternative>> arms;
  for (const Alternative& each : value->alternatives) {
    if (!is_open(each)) {
      // Nil and false go first: they mostly fail, and then the rest needs no merging.
      arms.insert(each.shape <= Shape::boolean ? arms.begin() : arms.end(), {each.when, each});
      continue;
    }
    std::map<HostValue, std::vector<int64_t>> places;
    for (size_t i = 0; i < each.options->size(); ++i)
      if (!(*each.options)[i].is_nil()) places[(*each.options)[i]].push_back(int64_t(i));
    if (places.size() > kMaxCases) give_up("it picks among too many tables or functions");
    for (const auto& [option, indexes] : places) {
      Reg picked = builder_.boolean(false);
      for (const int64_t i : indexes)
        picked = builder_.either(picked, builder_.arithmetic(Op::equal, each.regs[0], builder_.integer(i)));
      arms.emplace_back(builder_.both(each.when, picked), values_.constant(option)->alternatives[0]);
    }
  }
  const int guess = std::ranges::count_if(arms, [](const auto& arm) { return arm.second.shape > Shape::boolean; }) > 1;
  guesses_ += guess;
  const std::shared_ptr<void> restore(nullptr, [&](void*) { guesses_ -= guess; });
  return chain(arms, 0, code);
}

Values Evaluator::call_closure(const Closure& closure, const Values& arguments) {
  const syntax::Function& function = *closure.function;
  return flow_.block([&](Flow::Label on_return) {
    const Entered entered(*this, {&function, closure.scope, closure.host_function, {}, on_return, 0, function.line});
    bind(function.parameters, arguments);
    if (function.varargs && arguments.size() > function.parameters.size())
      frame().varargs.assign(arguments.begin() + std::ssize(function.parameters), arguments.end());
    execute(function.body);
    return Values{};
  });
}

Values Evaluator::call(Value callee, const Values& arguments, const Expression* named) {
  return cases(
      callee,
      [&](const Alternative& function) -> Values {
        if (function.shape == Shape::closure) return call_closure(*function.closure, arguments);
        if (function.shape == Shape::sequence) give_up("it calls a loop's iterator by hand");
        if (function.shape == Shape::body) {
          const Body& body = bodies_[function.object];
          const Entered entered(*this, body.frame);
          turn_of(*body.loop, arguments);
          if (!flow_.is_live()) throw Unreachable{};
          return {};
        }
        const std::optional<HostValue> known = values_.known(function);
        if (known && known->type == HostType::table && !host_.metatable(known->object).is_nil())
          give_up("it calls a table");
        if (!known || known->type != HostType::function) fail_to("call", function, named);
        if (const Builtin builtin = host_.builtin(known->object); !builtin.name.empty())
          return call_builtin(builtin, arguments, named);
        const syntax::Function* definition = host_.definition(known->object);
        if (definition == nullptr) give_up("it calls a function that only LuaJIT has");
        const Closure closure{definition, nullptr, known->object, 0};
        if (definition->chunk->author != syntax::Author::engine) return call_closure(closure, arguments);
        // The library reasons about one type at a time.
        for (size_t i = 0; i < arguments.size(); ++i) {
          const std::vector<Alternative>& alternatives = arguments[i]->alternatives;
          if (alternatives.size() == 1 || std::ranges::count(alternatives, Shape::record, &Alternative::shape) == 0)
            continue;
          return cases(arguments[i], [&](const Alternative& each) {
            Values narrower = arguments;
            narrower[i] = values_.one(each);
            return call(values_.one(function), narrower, named);
          });
        }
        return call_closure(closure, arguments);
      },
      true);
}

}  // namespace skein::ir
