#include "syntax/insertions.h"

#include <algorithm>
#include <cmath>

namespace skein::syntax {
namespace {

using Form = Expression::Form;
using Does = Statement::Form;

const Expression* without_parentheses(const Expression* value) {
  while (value->form == Form::parentheses) value = value->parts[0];
  return value;
}

bool is_name(const Expression& value) { return value.form == Form::local || value.form == Form::global; }

bool can_be_followed(const Expression* path) {
  for (path = without_parentheses(path); path->form == Form::index; path = without_parentheses(path->parts[0])) {
    const Expression& key = *path->parts[1];
    const bool is_constant = key.form == Form::string || (key.form == Form::number && std::isfinite(key.number));
    if (!is_constant && !is_name(key)) return false;
  }
  return is_name(*path);
}

}  // namespace

// A chunk's statements stand in the order in which they begin, so an alias is known before it is used.
Insertions::Insertions(const Chunk& chunk, const std::set<std::string>& may_fail) {
  for (const Function& function : chunk.functions) ++functions_on_line_[function.line];

  std::set<const Local*> aliases;  // After `local stop = error`, a call of `stop` may fail too.
  const auto can_fail = [&](const Expression* callee) {
    if (callee->form == Form::index) callee = callee->parts[1];
    return may_fail.contains(callee->text) || aliases.contains(callee->local);
  };
  for (const Statement& node : chunk.statements) {
    const size_t with_values = node.form == Does::local ? std::min(node.locals.size(), node.values.size()) : 0;
    for (size_t i = 0; i < with_values; ++i) {
      if (!node.values[i]->is_call() && can_fail(node.values[i])) aliases.insert(node.locals[i]);
    }

    if (node.form != Does::return_ || node.values.size() != 1 || !node.values[0]->is_call()) continue;
    const Expression* call = node.values[0];
    const bool names_its_method = call->form == Form::method_call;
    if (can_fail(names_its_method ? call : call->parts[0])) kept_returns_.insert(&node);
  }
}

bool Insertions::is_stamped(const Function& function) const {
  return functions_on_line_.at(function.line) > 1 && !function.varargs;
}

bool Insertions::goes_through_key(const Expression& key) {
  return key.form != Form::string && key.form != Form::number;
}

bool Insertions::is_spread(const Expression& table, size_t index) {
  const Expression& value = *table.parts[index + 1];
  const bool is_last_item = table.parts[index] == nullptr && index + 2 == table.parts.size();
  return is_last_item && (value.is_call() || value.form == Form::varargs);
}

bool Insertions::goes_through_start(const Statement& statement, const Expression& value) {
  const bool is_start_or_step = statement.form == Does::numeric_for && &value != statement.values[1];
  return is_start_or_step && value.form != Form::number;
}

const Local* Insertions::local_stored_into(const Expression& target) {
  if (target.form != Form::index) return nullptr;
  return without_parentheses(target.parts[0])->local;
}

// LuaJIT's messages have no name for what is computed, so a call round it changes none of them.
const Expression* Insertions::computed_start(const Expression& target) {
  if (target.form != Form::index || can_be_followed(target.parts[0])) return nullptr;
  const Expression* start = without_parentheses(target.parts[0]);
  while (start->form == Form::index && start->parts[1]->form == Form::string)
    start = without_parentheses(start->parts[0]);
  return start;
}

bool Insertions::is_found_before(const Expression& target) {
  const Local* local = local_stored_into(target);
  return target.form == Form::index && computed_start(target) == nullptr && (local == nullptr || local->reassigned);
}

}  // namespace skein::syntax
