#include "script/written_calls.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "script/lua_table.h"
#include "syntax/call_sites.h"

namespace skein::script {
namespace {

using syntax::Expression;

size_t written_arguments(const Expression& call) {
  return call.form == Expression::Form::method_call ? call.parts.size() : call.parts.size() - 1;
}

// As in `local vector = sk.vec2`.
struct Alias {
  std::string name;
  std::string original;
};

std::vector<Alias> aliases_in(const syntax::Chunk& chunk) {
  std::vector<Alias> aliases;
  for (const syntax::Statement& statement : chunk.statements) {
    for (size_t i = 0; i < statement.values.size(); ++i) {
      const std::string original = name_in_messages(*statement.values[i]);
      const bool declares = statement.form == syntax::Statement::Form::local && i < statement.locals.size();
      if (declares) aliases.push_back({statement.locals[i]->name, original});
      if (i < statement.targets.size()) aliases.push_back({name_in_messages(*statement.targets[i]), original});
    }
  }
  std::erase_if(aliases, [](const Alias& alias) { return alias.name.empty() || alias.original.empty(); });
  return aliases;
}

std::map<std::string, size_t> most_arguments(const syntax::Chunk& chunk) {
  // A bare name may be a function of the model's own, so it counts only for what it is an alias of.
  std::map<std::string, size_t> by_member;
  std::map<std::string, size_t> by_any_name;
  const auto note = [](std::map<std::string, size_t>& most, const std::string& name, size_t count) {
    most[name] = std::max(most[name], count);
  };

  for (const Expression& call : chunk.expressions) {
    if (!call.is_call()) continue;
    const bool is_method = call.form == Expression::Form::method_call;
    const std::string name = is_method ? call.text : name_in_messages(*call.parts[0]);
    note(by_any_name, name, written_arguments(call));
    if (is_method || call.parts[0]->form == Expression::Form::index) note(by_member, name, written_arguments(call));
  }

  // The last comes first, so that an alias of an alias is followed.
  const std::vector<Alias> aliases = aliases_in(chunk);
  for (const Alias& alias : std::views::reverse(aliases)) {
    const size_t count = by_any_name[alias.name];
    note(by_any_name, alias.original, count);
    note(by_member, alias.original, count);
  }
  return by_member;
}

bool is_sum_of_function_without_zero(const Expression& call) {
  constexpr size_t kWithZero = 4;  // The kind, the function, the test and the zero.
  if (call.form != Expression::Form::method_call || call.text != "sum") return false;
  const size_t count = written_arguments(call);
  return count > 1 && count < kWithZero && call.parts[1]->form != Expression::Form::string;
}

// Knows LuaJIT's words for indexing a number, and the library's for a 0 where it needs a vector.
bool is_number_for_vector(const std::string& cause) {
  const auto has = [&](std::string_view words) { return cause.find(words) != std::string::npos; };
  if (cause.starts_with("attempt to index")) return has("a number value");
  const bool names_zero = cause.starts_with("0 ") || has(" 0 ") || cause.ends_with(" 0");
  return names_zero && (has("a vec2") || has("a vec3"));
}

}  // namespace

void announce_calls(lua_State* lua, const syntax::Chunk& chunk) {
  if (chunk.author != syntax::Author::model) return;
  const StackGuard guard(lua);
  lua_pushvalue(lua, LUA_REGISTRYINDEX);
  const LuaTable watch = LuaTable(lua, -1)["_LOADED"]["skein.private.core.calls"]["watch"];
  lua_pushvalue(lua, watch.index());
  const LuaTable counts = LuaTable::push_new(lua);
  for (const auto& [name, count] : most_arguments(chunk)) counts.set(name, double(count));
  lua_call(lua, 1, 0);
}

std::vector<std::string> written_requires(const syntax::Chunk& chunk) {
  std::vector<std::string> names;
  for (const Expression& call : chunk.expressions) {
    if (call.form != Expression::Form::call || call.parts.size() != 2 ||
        call.parts[1]->form != Expression::Form::string)
      continue;
    if (name_in_messages(*call.parts[0]) == "require") names.push_back(call.parts[1]->text);
  }
  return names;
}

void advise_on_empty_sum(const syntax::Chunk& chunk, Fault& fault) {
  constexpr std::string_view kAdvice =
      "\nIf this number is a sum of vectors over nobody, give the sum its zero, as in Kind:sum(f, nil, sk.vec2(0, 0)).";
  if (!is_number_for_vector(fault.cause) || fault.cause.ends_with(kAdvice)) return;
  if (std::ranges::any_of(chunk.expressions, is_sum_of_function_without_zero)) fault.cause += kAdvice;
}

}  // namespace skein::script
