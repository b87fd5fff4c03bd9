#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/maths.h"
#include "base/random.h"
#include "ir/evaluator.h"
#include "ir/origin.h"

namespace skein::ir {
namespace {

using HostType = HostValue::Type;

constexpr int64_t kMaxLanes = 8;

}  // namespace

HostValue Evaluator::constant(Value value) {
  std::optional<HostValue> known =
      value->alternatives.size() == 1 ? values_.known(value->alternatives[0]) : std::nullopt;
  if (!known) give_up("it computes something that must be known before it runs");
  return *known;
}

Reg Evaluator::argument(const Values& arguments, size_t i, const Expression* named) {
  return to_number(nth(arguments, i), [&](const Alternative& given) {
    fail(fmt::format("bad argument #{} to '{}' (number expected, got {})", i + 1,
                     origin_of(named, frame().function).name, i < arguments.size() ? type_name(given) : "no value"));
  });
}

Value Evaluator::type_of(Value value) {
  const auto mixed = [](const Alternative& each) {
    return each.options != nullptr && std::ranges::any_of(*each.options, [&](const HostValue& option) {
             return !option.is_nil() &&
                    option.type != std::ranges::find_if_not(*each.options, &HostValue::is_nil)->type;
           });
  };
  return first(cases(
      value, [&](const Alternative& each) { return Values{values_.string(type_name(each))}; },
      std::ranges::any_of(value->alternatives, mixed)));
}

// base/random.h's `draw`.
Reg Evaluator::draw(Reg key, Reg who, Reg n) {
  const auto times = [&](Reg bits, uint64_t factor) {
    return builder_.bitwise(Op::multiply, bits, builder_.integer(int64_t(factor)));
  };
  const auto shifted = [&](Reg bits, int by) { return builder_.bitwise(Op::shift_right, bits, builder_.integer(by)); };
  const auto fold = [&](Reg bits, int by) { return builder_.bitwise(Op::xor_, bits, shifted(bits, by)); };
  const auto step = [&](Reg state, Reg count) {
    const Reg bits = builder_.bitwise(Op::add, state, times(builder_.convert(count, Type::i64, true), kGoldenGamma));
    return fold(times(fold(times(fold(bits, 30), kMixFirst), 27), kMixSecond), 31);
  };
  const Reg bits = shifted(step(step(builder_.convert(key, Type::i64, true), who), n), 11);
  return builder_.arithmetic(Op::multiply, builder_.convert(bits, Type::f64, true), builder_.number(0x1p-53));
}

Value Evaluator::bit_operation(const std::string& name, const std::vector<Reg>& numbers) {
  const auto by = [&](Op op, Reg bits, int64_t constant) {
    return builder_.bitwise(op, bits, builder_.integer(constant));
  };
  const auto signed_low = [&](Reg bits) { return by(Op::shift_right_signed, by(Op::shift_left, bits, 32), 32); };
  // LuaJIT's rounding: after this sum the whole part stands in the low bits.
  const auto low = [&](size_t i) {
    const Reg sum = builder_.arithmetic(Op::add, builder_.convert(numbers[i], Type::f64), builder_.number(0x1.8p52));
    return by(Op::and_, builder_.emit(Op::bits_of, Type::i64, {sum}), 0xFFFFFFFF);
  };
  Reg bits = low(0);
  if (name == "band" || name == "bor" || name == "bxor") {
    for (size_t i = 1; i < numbers.size(); ++i)
      bits = builder_.bitwise(name == "band" ? Op::and_ : name == "bor" ? Op::or_ : Op::xor_, bits, low(i));
  } else if (name == "bnot") {
    bits = by(Op::xor_, bits, -1);
  } else if (name == "bswap") {
    Reg swapped = builder_.integer(0);
    for (int64_t shift = 0; shift < 32; shift += 8)
      swapped = builder_.bitwise(Op::or_, by(Op::shift_left, swapped, 8),
                                 by(Op::and_, by(Op::shift_right, bits, shift), 0xFF));
    bits = swapped;
  } else if (name != "tobit") {
    const Reg count = by(Op::and_, low(1), 31);
    if (name == "rol" || name == "ror") bits = builder_.bitwise(Op::or_, bits, by(Op::shift_left, bits, 32));
    if (name == "arshift") bits = signed_low(bits);
    bits = builder_.bitwise(name == "lshift" || name == "rol" ? Op::shift_left : Op::shift_right, bits, count);
    if (name == "rol") bits = by(Op::shift_right, bits, 32);
  }
  return values_.number(builder_.convert(signed_low(bits), Type::f64));
}

Values Evaluator::access(bool storing, const Values& arguments) {
  return cases(
      arguments[0],
      [&](const Alternative& chosen) -> Values {
        const int view = constant(values_.one(chosen)).object;
        const auto property = [&](const char* name) { return host_.raw_get(view, HostValue::of(name)).numbers.at(0); };
        const auto memory = Memory(property("memory"));
        const auto tag = int64_t(property("tag"));
        const Reg cell = word(int64_t(property("address"))),
                  index = builder_.convert(argument(arguments, 1), Type::i64);
        // Births move a column, so between turns its address must be read again.
        const Reg address = all_at_once_ ? builder_.fixed_address(cell)
                                         : builder_.load(cell, builder_.integer(0), Memory::address, kAddressMemory);
        if (!storing) return {values_.number(builder_.load(address, index, memory, tag))};
        const Reg value = builder_.convert(argument(arguments, 2), memory <= Memory::f32 ? Type::f64 : Type::i64);
        builder_.region->code.push_back({Op::store, {}, {address, index, value}, tag, memory});
        flow_.set(acted_, values_.boolean(true));
        return {};
      },
      true);
}

Values Evaluator::call_c(const Builtin& builtin, const Values& arguments) {
  const size_t colon = builtin.signature.find(':');
  Instruction call{.op = Op::call, .args = {word(builtin.address)}, .signature = builtin.signature};
  // The first argument is the worker, which a kernel has of its own.
  for (size_t i = 1; colon + i < builtin.signature.size(); ++i)
    call.args.push_back(
        builder_.convert(argument(arguments, i), builtin.signature[colon + i] == 'i' ? Type::i64 : Type::f64));
  const char result = builtin.signature[colon - 1];
  if (result != 'v') call.results = {builder_.fresh(result == 'd' ? Type::f64 : Type::i64)};
  if (builtin.signature[0] != '=' && result != 'p') flow_.set(acted_, values_.boolean(true));
  const std::vector<Reg> results = call.results;
  builder_.region->code.push_back(std::move(call));
  return results.empty() ? Values{} : Values{values_.number(results[0])};
}

Values Evaluator::give(Reg reg) {
  return {builder_.type(reg) == Type::boolean ? values_.boolean(reg) : values_.number(reg)};
}

// lua/skein/private/core/intrinsics.lua says what each does, and is LuaJIT's form of it.
Values Evaluator::call_builtin(const Builtin& builtin, const Values& arguments, const Expression* named) {
  static const std::unordered_map<std::string, Op> unary{
      {"floor", Op::floor}, {"ceil", Op::ceil}, {"sqrt", Op::sqrt}, {"abs", Op::abs}, {"to_f32", Op::round_to_f32}};
  const std::string& name = builtin.name;
  const auto number = [&](size_t i) { return argument(arguments, i, named); };

  if (!builtin.signature.empty()) return call_c(builtin, arguments);
  const bool counts_arguments =
      name.starts_with("bit.b") || (name == "select" && constant(first(arguments)).type == HostType::string);
  if (counts_arguments && !arguments.empty() && arguments.back()->may_be_absent)
    give_up("it passes on a number of results that varies");
  if (name == "tonumber" && arguments.size() == 1) {
    return cases(arguments[0], [&](const Alternative& each) {
      refuse_numeral(each);
      return Values{each.shape == Shape::number ? values_.one(each) : values_.nil()};
    });
  }
  if (name == "type") return {type_of(first(arguments))};
  if (name == "load" || name == "store") return access(name == "store", arguments);
  if (name == "compiling") return {values_.boolean(true)};
  if (name == "current") return {context_};
  if (name == "rarely") return arguments;
  if (name == "int" || name == "real") return give(builder_.convert(number(0), name == "int" ? Type::i64 : Type::f64));
  if (const auto found = unary.find(name); found != unary.end()) return give(builder_.unary(found->second, number(0)));
  if (name == "record") {
    Alternative record{Shape::record};
    for (size_t i = 1; i < arguments.size(); ++i) record.regs.push_back(number(i));
    return cases(
        arguments[0],
        [&](const Alternative& meta) {
          record.object = constant(values_.one(meta)).object;
          return Values{values_.one(record)};
        },
        true);
  }
  if (name == "meta_of") {
    return cases(first(arguments), [&](const Alternative& each) {
      return Values{each.shape == Shape::record ? values_.constant({HostType::table, each.object}) : values_.nil()};
    });
  }
  if (name == "give_away") {
    return cases(first(arguments), [&](const Alternative& each) {
      if (each.shape != Shape::table) return Values{values_.boolean(false)};
      Table& table = tables_[each.object];
      if (std::exchange(table.given_away, true) || table.loop_depth < flow_.loop_depth())
        give_up("it gives one local table with more than one order");
      return Values{values_.boolean(true)};
    });
  }
  if (name == "pinned") {
    const Reg reg = number(0);
    if (const int input = builder_.input_index(reg); input >= 0)
      return give(builder_.number(captures_.pin_input(input)));
    return builder_.known(reg) ? give(reg) : Values{values_.nil()};
  }
  if (name == "captured") return {index(arguments[0], arguments[1], nullptr, true)};
  if (name == "pick") {
    const int list = constant(arguments[0]).object;
    std::vector<Reading> items;
    for (int i = 1, count = host_.length(list); i <= count; ++i)
      items.push_back({host_.raw_get(list, HostValue::of(i))});
    return {values_.pick(builder_.convert(number(1), Type::i64), items, std::vector(items.size(), true))};
  }
  return call_control_builtin(name, arguments, named);
}

// Access, failures and loops.
Values Evaluator::call_control_builtin(const std::string& name, const Values& arguments, const Expression* named) {
  if (name == "touch") {
    return cases(
        arguments[0],
        [&](const Alternative& owner) {
          const HostValue resource = host_.raw_get(constant(values_.one(owner)).object, HostValue::of("resource"));
          const int bit = int(constant(arguments[1]).numbers.at(0));
          Lowered::Touch& touch = out_.touched[int(resource.numbers.at(0))];
          touch.bits |= bit;
          touch.places.try_emplace(bit, place());
          return Values{};
        },
        true);
  }
  if (name == "touched") {
    const HostValue resource = host_.raw_get(constant(arguments[0]).object, HostValue::of("resource"));
    const auto found = out_.touched.find(int(resource.numbers.at(0)));
    return {values_.boolean(found != out_.touched.end() &&
                            found->second.places.contains(int(constant(arguments[1]).numbers.at(0))))};
  }
  if (name == "site") return give(builder_.integer(new_site({place()})));
  if (name == "fail") fail(first(arguments));
  if (name == "refuse") {
    const std::optional<HostValue> cause = values_.known(arguments[0]->alternatives[0]);
    // Under a guess at a value's type, this code may never run.
    if (guesses_ > 0 || !cause || arguments[0]->alternatives.size() > 1) fail(arguments[0]);
    throw Fault(cause->text, place());
  }
  if (name == "error") fail(first(arguments), constant(nth(arguments, 1)) == HostValue::of(2) ? 2 : 1);
  if (name == "assert") {
    const Value message = arguments.size() > 1 ? arguments[1] : values_.string("assertion failed!");
    return flow_.branch(values_.truth(first(arguments)), [&] { return arguments; }, [&]() -> Values { fail(message); });
  }
  if (name == "interpret") give_up(constant(arguments[0]).text);
  if (name == "at_compile_time") {
    std::vector<HostValue> given;
    const std::function<Values(size_t)> gather = [&](size_t i) -> Values {
      if (i == arguments.size()) return {values_.constant(host_.call(given[0].object, std::span(given).subspan(1)))};
      return cases(
          arguments[i],
          [&](const Alternative& each) {
            given.resize(i);
            given.push_back(constant(values_.one(each)));
            return gather(i + 1);
          },
          true);
    };
    return gather(0);
  }
  if (name == "sequence")
    return {values_.one({.shape = Shape::sequence, .closure = arguments[0]->alternatives[0].closure})};
  if (name == "each")
    return cases(arguments[0], [&](const Alternative& table) { return each(table, arguments[1]); }, true);
  if (name == "extent")
    return cases(arguments[0], [&](const Alternative& table) { return Values{length(table, true)}; });
  if (name == "must_end_at") {
    return cases(arguments[0], [&](const Alternative& table) {
      if (table.shape == Shape::table && builder_.known(equal(length(table, true), arguments[1])) == 0)
        give_up("it adds to a local table while it loops over it");
      return Values{};
    });
  }
  if (name == "once") {
    const auto code = [&](Flow::Label) { return call(arguments[0], Values(arguments.begin() + 1, arguments.end())); };
    return flow_.block(code, all_at_once_ ? Op::once : Op::block);
  }
  return call_number_builtin(name, arguments, named);
}

Values Evaluator::call_number_builtin(const std::string& name, const Values& arguments, const Expression* named) {
  const auto number = [&](size_t i) { return argument(arguments, i, named); };
  if (name == "item") return give(builder_.load(number(0), number(1), Memory::f64, kListMemory));
  if (name == "shared_scratch") return give(builder_.integer(scratch_lists_++ * kMaxLanes));
  if (name == "scratch")
    return give(builder_.bitwise(Op::add, builder_.global(Op::lane, Type::i64),
                                 builder_.integer(scratch_lists_++ * kMaxLanes)));
  if (name == "in_lanes") {
    const Reg mine = builder_.bitwise(Op::shift_left, builder_.integer(1), builder_.global(Op::lane, Type::i64));
    return give(
        builder_.arithmetic(Op::equal, builder_.bitwise(Op::and_, builder_.convert(number(0), Type::i64), mine), mine));
  }
  if (name == "everyone") {
    const Reg truth = values_.truth(arguments[0]);
    return give(builder_.known(truth) ? truth : builder_.emit(Op::everyone, Type::boolean, {truth}));
  }
  if (name == "draw") {
    const Reg key = number(0), who = number(1);
    return give(draw(key, who, number(2)));
  }
  if (name == "select") {
    const HostValue which = constant(first(arguments));
    if (which == HostValue::of("#")) return give(builder_.number(double(arguments.size() - 1)));
    if (which.type != HostType::number || !(which.numbers[0] >= 1)) give_up("it calls select from the end");
    return {arguments.begin() + ptrdiff_t(std::min(which.numbers[0], double(arguments.size()))), arguments.end()};
  }
  if (name.starts_with("bit.")) {
    const std::string operation = name.substr(4);
    const size_t least = operation.starts_with('b') || operation == "tobit" ? 1 : 2;
    std::vector<Reg> numbers;
    for (size_t i = 0; i < std::max(least, arguments.size()); ++i) numbers.push_back(number(i));
    return {bit_operation(operation, numbers)};
  }
  if (const MathFunction* function = math_function(name)) {
    std::vector<Reg> args{word(reinterpret_cast<int64_t>(function->code.data()))};
    for (int i = 0; i < function->arguments; ++i) args.push_back(builder_.convert(number(i), Type::f64));
    const std::optional<double> a = builder_.known(args[1]), b = builder_.known(args.back());
    if (a && b) return give(builder_.number((*function)(*a, *b)));
    // The bits of any other NaN would show through `bit`, and LuaJIT would read them from a column as another type.
    const Reg result = builder_.emit(Op::maths, Type::f64, std::move(args));
    return give(builder_.select(builder_.arithmetic(Op::equal, result, result), result, builder_.number(NAN)));
  }
  give_up("it calls " + name);
}

}  // namespace skein::ir
