#include "syntax/insertions.h"

#include <algorithm>

namespace skein::syntax {
namespace {

using Form = Expression::Form;
using Does = Statement::Form;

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
  const Expression* table = target.parts[0];
  while (table->form == Form::parentheses) table = table->parts[0];
  return table->local;
}

bool Insertions::is_found_before(const Expression& target) {
  const Local* local = local_stored_into(target);
  return target.form == Form::index && (local == nullptr || local->reassigned);
}

}  // namespace skein::syntax
