#include "lower/captured_writes.h"

#include <fmt/core.h>

#include <set>

#include "lower/builtins.h"
#include "lower/lower.h"

namespace skein::lower {
namespace {

using syntax::Expression;
using syntax::Statement;
using Form = Expression::Form;
using HostType = HostValue::Type;

void search_function(Host& host, int function, std::set<int>& seen);

// Reads the text of one function, without running it. It follows names and constant keys into the live state, to see
// which tables are assigned to and which functions are called.
class Search {
 public:
  Search(Host& host, std::set<int>& seen, int function, const syntax::Function& root)
      : host_(host), seen_(seen), function_(function), root_(root) {}

  void block(const syntax::Block& body) {
    for (const Statement* statement : body) {
      for (const Expression* target : statement->targets) assignment(target, statement->last_line);
      for (const Expression* value : statement->values) expression(value);
      if (statement->form == Statement::Form::local) note_aliases(*statement);
      for (const syntax::Block& inner : statement->blocks) block(inner);
    }
  }

 private:
  [[nodiscard]] bool is_captured(const Expression* name) const {
    if (name->form != Form::local) return name->form == Form::global;
    const syntax::Function* owner = name->local->owner;
    while (owner != nullptr && owner != &root_) owner = owner->parent;
    return owner == nullptr;
  }

  HostValue field(const HostValue& table, const std::string& name) {
    return table.type == HostType::table ? host_.field(table.object, name) : HostValue{};
  }

  // What a name, or a path from one, holds now; nil if that is not plain to see.
  HostValue resolve(const Expression* path) {
    if (path->form == Form::global) return field(host_.environment(function_), path->text);
    if (path->form == Form::local) return is_captured(path) ? host_.upvalue(function_, path->text) : HostValue{};
    if (path->form != Form::index || path->parts[1]->form != Form::string) return {};
    return field(resolve(path->parts[0]), path->parts[1]->text);
  }

  [[noreturn]] void refuse(const std::string& what, int line) const {
    throw Fault(captured_write_cause(what), {root_.chunk->name, line});
  }

  // Whether a path starts at a plain table that was captured. Nothing that one leads to may be assigned to.
  bool leads_from_captured_table(const Expression* path) {
    if (path->form == Form::index) return leads_from_captured_table(path->parts[0]);
    if (aliases_.contains(path->local)) return true;
    const HostValue value = resolve(path);
    return value.type == HostType::table && host_.metatable(value.object).is_nil();
  }

  void refuse_if_captured(const Expression* table, int line) {
    if (leads_from_captured_table(table)) refuse("a captured table", line);
  }

  void assignment(const Expression* target, int line) {
    if (target->form == Form::index) refuse_if_captured(target->parts[0], line);
    if (is_captured(target)) refuse(outer_variable(*target), line);
  }

  void note_aliases(const Statement& declaration) {
    const size_t with_values = std::min(declaration.locals.size(), declaration.values.size());
    for (size_t i = 0; i < with_values; ++i) {
      const syntax::Local* local = declaration.locals[i];
      if (!local->reassigned && leads_from_captured_table(declaration.values[i])) aliases_.insert(local);
    }
  }

  // A function that is only named is searched too, since it may be passed on and called.
  void expression(const Expression* node) {
    if (node == nullptr) return;
    if (node->form == Form::function) block(node->function->body);
    for (const Expression* part : node->parts) expression(part);

    const bool is_call = node->form == Form::call;
    const HostValue function = resolve(is_call ? node->parts[0] : node);
    if (function.type != HostType::function) return;
    const Builtin* builtin = host_.builtin(function.object);
    const bool changes_table = builtin != nullptr && builtin->changes_table;
    if (changes_table && is_call && node->parts.size() > 1) refuse_if_captured(node->parts[1], node->line);
    search_function(host_, function.object, seen_);
  }

  Host& host_;
  std::set<int>& seen_;
  int function_;
  const syntax::Function& root_;
  std::set<const syntax::Local*> aliases_;  // Of captured tables.
};

void search_function(Host& host, int function, std::set<int>& seen) {
  if (seen.contains(function)) return;
  seen.insert(function);
  const syntax::Function* definition = host.definition(function);
  if (definition == nullptr || definition->chunk->author == syntax::Author::engine) return;
  Search(host, seen, function, *definition).block(definition->body);
}

}  // namespace

std::string captured_write_cause(const std::string& what) {
  return "this module assigns to " + what +
         "\nAgents act all at once here, so only 'me' may be assigned to.\n"
         "Keep it in sk.globals and use sk.add, or give the module turns = \"id\".";
}

std::string outer_variable(const Expression& name) {
  return fmt::format("the {} variable '{}'", name.form == Form::local ? "captured" : "global", name.text);
}

void refuse_captured_writes(Host& host, int function) {
  std::set<int> seen;
  search_function(host, function, seen);
}

}  // namespace skein::lower
