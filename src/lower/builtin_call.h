#pragma once

#include "lower/builtins.h"
#include "lower/evaluator.h"

namespace skein::lower {

/// One call of a built-in, as its `compile` function sees it. Arguments count from 0.
class Call {
 public:
  Call(Evaluator& evaluator, const Builtin& builtin, const Values& arguments, const syntax::Expression* named)
      : evaluator(evaluator),
        builder(evaluator.builder()),
        values(evaluator.values()),
        builtin(builtin),
        arguments(arguments),
        named_(named) {}

  Evaluator& evaluator;
  ir::Builder& builder;
  ValueStore& values;
  const Builtin& builtin;
  const Values& arguments;

  /// Nil if there is none.
  Value value(size_t i) { return evaluator.nth(arguments, i); }
  /// The kernel fails, in Lua's words, for an agent that gives anything else.
  Reg number(size_t i);
  /// Fails in those words.
  [[noreturn]] void refuse_argument(size_t i, std::string_view expected, const Alternative& given);
  /// The kernel fails for an agent that gives no argument, not even nil.
  void need_an_argument();
  /// Gives up unless it is known now.
  HostValue constant(size_t i) { return evaluator.constant(value(i)); }
  /// Runs `code` with each table of the host's that the argument may be.
  Values for_each_table(size_t i, const std::function<Values(int table)>& code);
  /// Gives up if the number of arguments is not the same for every agent.
  void must_know_argument_count() const;
  /// The result, from a register of any type.
  Values give(Reg reg);

 private:
  const syntax::Expression* named_;
};

/// The `compile` functions. builtins.cpp says which function each stands for.
namespace compile {

// builtin_numbers.cpp
Values unary(Call& call, Op op);
Values convert(Call& call, Type to);
Values maths(Call& call);
Values draw(Call& call);
Values pinned(Call& call);
Values combine_bits(Call& call, Op op);
Values tobit(Call& call);
Values bnot(Call& call);
Values bswap(Call& call);
Values lshift(Call& call);
Values rshift(Call& call);
Values arshift(Call& call);
Values rol(Call& call);
Values ror(Call& call);

// builtin_world.cpp
Values load(Call& call);
Values store(Call& call);
Values item(Call& call);
Values intrinsic(Call& call);
Values touch(Call& call);
Values touched(Call& call);
Values scratch(Call& call);
Values shared_scratch(Call& call);
Values in_lanes(Call& call);
Values everyone(Call& call);
Values once(Call& call);

// builtin_values.cpp
Values type(Call& call);
Values tonumber(Call& call);
Values select(Call& call);
Values record(Call& call);
Values meta_of(Call& call);
Values captured(Call& call);
Values string_of(Call& call);
Values string_number(Call& call);
Values pick(Call& call);
Values each(Call& call);
Values extent(Call& call);
Values must_end_at(Call& call);
Values give_away(Call& call);

// builtin_lists.cpp
Values in_memory(Call& call);
Values list_keys(Call& call);
Values listed_key(Call& call);
Values insert(Call& call);
Values remove(Call& call);
Values sort(Call& call);

// builtin_minds.cpp
Values recall(Call& call);
Values note(Call& call);
Values keep_in_turn(Call& call);
Values keep_none_in_turn(Call& call);
Values pause(Call& call);
Values later(Call& call);
Values as_argument(Call& call);
Values set_metatable(Call& call);
Values iterator_of(Call& call);

// builtin_control.cpp
Values compiling(Call& call);
Values on_gpu(Call& call);
Values current(Call& call);
Values rarely(Call& call);
Values at_compile_time(Call& call);
Values sequence(Call& call);
Values poll(Call& call);
Values site(Call& call);
Values interpret(Call& call);
Values hand_over(Call& call);
Values warn_if(Call& call);
Values fail(Call& call);
Values refuse(Call& call);
Values error(Call& call);
Values assertion(Call& call);

}  // namespace compile
}  // namespace skein::lower
