#include "lower/builtins.h"

#include <fmt/core.h>

#include "lower/builtin_call.h"
#include "lower/origin.h"

namespace skein::lower {
namespace {

std::vector<Builtin> listed() {
  using enum Builtin::Home;
  return {
      {lua, "type", compile::type},
      {lua, "tonumber", compile::tonumber},
      {lua, "select", compile::select},
      {lua, "error", compile::error},
      {lua, "assert", compile::assertion},
      {lua, "math.floor", [](Call& call) { return compile::unary(call, Op::floor); }},
      {lua, "math.ceil", [](Call& call) { return compile::unary(call, Op::ceil); }},
      {lua, "math.sqrt", [](Call& call) { return compile::unary(call, Op::sqrt); }},
      {lua, "math.abs", [](Call& call) { return compile::unary(call, Op::abs); }},
      {lua, "bit.band", [](Call& call) { return compile::combine_bits(call, Op::and_); }},
      {lua, "bit.bor", [](Call& call) { return compile::combine_bits(call, Op::or_); }},
      {lua, "bit.bxor", [](Call& call) { return compile::combine_bits(call, Op::xor_); }},
      {lua, "bit.tobit", compile::tobit},
      {lua, "bit.bnot", compile::bnot},
      {lua, "bit.bswap", compile::bswap},
      {lua, "bit.lshift", compile::lshift},
      {lua, "bit.rshift", compile::rshift},
      {lua, "bit.arshift", compile::arshift},
      {lua, "bit.rol", compile::rol},
      {lua, "bit.ror", compile::ror},
      {.home = lua, .name = "table.insert", .compile = compile::insert, .changes_table = true},
      {.home = lua, .name = "table.remove", .compile = compile::remove, .changes_table = true},
      {.home = lua, .name = "table.sort", .compile = compile::sort, .changes_table = true},

      // Numbers.
      {library, "int", [](Call& call) { return compile::convert(call, Type::i64); }},
      {library, "real", [](Call& call) { return compile::convert(call, Type::f64); }},
      {library, "to_f32", [](Call& call) { return compile::unary(call, Op::round_to_f32); }},
      {library, "draw", compile::draw},
      {library, "pinned", compile::pinned},

      // The world, and the lanes that run together.
      {library, "load", compile::load},
      {library, "store", compile::store},
      {library, "item", compile::item},
      {library, "touch", compile::touch},
      {library, "touched", compile::touched},
      {library, "scratch", compile::scratch},
      {library, "shared_scratch", compile::shared_scratch},
      {library, "in_lanes", compile::in_lanes},
      {library, "everyone", compile::everyone},
      {library, "once", compile::once},

      // Records and tables.
      {library, "record", compile::record},
      {library, "meta_of", compile::meta_of},
      {library, "captured", compile::captured},
      {library, "string_of", compile::string_of},
      {library, "string_number", compile::string_number},
      {library, "pick", compile::pick},
      {library, "each", compile::each},
      {library, "extent", compile::extent},
      {library, "must_end_at", compile::must_end_at},
      {library, "give_away", compile::give_away},
      {library, "in_memory", compile::in_memory},
      {library, "list_keys", compile::list_keys},
      {library, "listed_key", compile::listed_key},

      // Minds.
      {library, "recall", compile::recall},
      {library, "note", compile::note},
      {library, "keep_in_turn", compile::keep_in_turn},
      {library, "keep_none_in_turn", compile::keep_none_in_turn},
      {library, "pause", compile::pause},
      {library, "later", compile::later},
      {library, "as_argument", compile::as_argument},
      {library, "set_metatable", compile::set_metatable},
      {library, "iterator_of", compile::iterator_of},

      // Control.
      {library, "compiling", compile::compiling},
      {library, "on_gpu", compile::on_gpu},
      {library, "current", compile::current},
      {library, "rarely", compile::rarely},
      {library, "at_compile_time", compile::at_compile_time},
      {library, "sequence", compile::sequence},
      {library, "poll", compile::poll},
      {library, "site", compile::site},
      {library, "interpret", compile::interpret},
      {library, "hand_over", compile::hand_over},
      {library, "warn_if", compile::warn_if},
      {library, "fail", compile::fail},
      {library, "refuse", compile::refuse},
  };
}

// A module that calls one of these runs on LuaJIT, and is told which it was.
constexpr std::array kNotCompiled{
    "unpack",       "setmetatable", "bit.tohex",     "table.concat",   "table.foreachi", "table.getn",  "table.maxn",
    "table.move",   "string.byte",  "string.char",   "string.find",    "string.format",  "string.gsub", "string.len",
    "string.lower", "string.match", "string.gmatch", "string.reverse", "string.rep",     "string.sub",  "string.upper",
};

std::vector<Builtin> whole_table() {
  using Home = Builtin::Home;
  std::vector<Builtin> table = listed();
  for (const char* name : kNotCompiled) table.push_back({Home::lua, name});
  for (const runtime::Intrinsic& function : runtime::intrinsics())
    table.push_back({Home::intrinsic, std::string(function.name), compile::intrinsic, false, &function, nullptr});
  for (const MathFunction& function : math_functions())
    table.push_back({Home::maths, std::string(function.name), compile::maths, false, nullptr, &function});
  return table;
}

}  // namespace

std::span<const Builtin> builtins() {
  // Never destroyed: another thread may be lowering as the process ends.
  static const std::vector<Builtin>& table = *new std::vector(whole_table());
  return table;
}

Values call_builtin(Evaluator& evaluator, const Builtin& builtin, const Values& arguments,
                    const syntax::Expression* named) {
  if (builtin.compile == nullptr) evaluator.give_up("it calls " + builtin.name);
  Call call(evaluator, builtin, arguments, named);
  return builtin.compile(call);
}

void Call::refuse_argument(size_t i, std::string_view expected, const Alternative& given) {
  const std::string function = origin_of(named_, evaluator.running_function()).name;
  const std::string got = i < arguments.size() ? evaluator.type_name(given) : "no value";
  evaluator.fail(fmt::format("bad argument #{} to '{}' ({} expected, got {})", i + 1, function, expected, got));
}

void Call::need_an_argument() {
  const auto refuse = [&] {
    const std::string function = origin_of(named_, evaluator.running_function()).name;
    evaluator.fail(fmt::format("bad argument #1 to '{}' (value expected)", function));
  };
  if (arguments.empty()) refuse();
  if (arguments[0]->may_be_absent()) evaluator.flow().only_if(builder.negation(arguments[0]->is_given), refuse);
}

Reg Call::number(size_t i) {
  return evaluator.to_number(value(i), [&](const Alternative& given) { refuse_argument(i, "number", given); });
}

Values Call::for_each_table(size_t i, const std::function<Values(int table)>& code) {
  const Evaluator::Case with_table = [&](const Alternative& table) { return code(evaluator.constant(table).object); };
  return evaluator.cases(value(i), with_table, Evaluator::Choices::split);
}

void Call::must_know_argument_count() const {
  if (!arguments.empty() && arguments.back()->may_be_absent())
    evaluator.give_up("it passes on a number of results that varies");
}

Values Call::give(Reg reg) { return {builder.type(reg) == Type::boolean ? values.boolean(reg) : values.number(reg)}; }

}  // namespace skein::lower
