#include "lower/captured_writes.h"

#include <fmt/core.h>

#include <set>

#include "lower/builtins.h"

namespace skein::lower {
namespace {

using syntax::Expression;
using syntax::Statement;
using Form = Expression::Form;
using HostType = HostValue::Type;

// Which of a function's parameters stand for captured tables.
using CapturedArguments = std::vector<bool>;

// What the searches of all the functions share.
struct Trail {
  Host& host;
  Reach reach;
  std::set<std::pair<int, CapturedArguments>> seen;
  std::optional<CapturedWrite> found;
};

void search_function(Trail& trail, int function, const CapturedArguments& arguments);

// Reads the text of one function, without running it. It follows names and constant keys into the live state, to see
// which tables are assigned to and which functions are called.
class Search {
 public:
  Search(Trail& trail, int function, const syntax::Function& root, const CapturedArguments& arguments)
      : trail_(trail), host_(trail.host), function_(function), root_(root) {
    for (size_t i = 0; i < std::min(arguments.size(), root.parameters.size()); ++i)
      if (arguments[i] && !root.parameters[i]->reassigned) aliases_.insert(root.parameters[i]);
  }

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

  void note(const std::string& what, int line) {
    if (!trail_.found) trail_.found = {what, {root_.chunk->name, line}};
  }

  // Whether a path starts at a plain table that was captured. Nothing that one leads to may be assigned to.
  bool leads_from_captured_table(const Expression* path) {
    if (path->form == Form::index) return leads_from_captured_table(path->parts[0]);
    if (aliases_.contains(path->local)) return true;
    const HostValue value = resolve(path);
    return value.type == HostType::table && host_.metatable(value.object).is_nil();
  }

  void note_if_captured(const Expression* table, int line) {
    if (leads_from_captured_table(table)) note("a captured table", line);
  }

  void assignment(const Expression* target, int line) {
    if (target->form == Form::index) note_if_captured(target->parts[0], line);
    if (is_captured(target)) note(outer_variable(*target), line);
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
    if (changes_table && is_call && node->parts.size() > 1) note_if_captured(node->parts[1], node->line);

    CapturedArguments arguments;
    if (is_call && trail_.reach == Reach::arguments)
      for (const Expression* argument : std::span(node->parts).subspan(1))
        arguments.push_back(leads_from_captured_table(argument));
    search_function(trail_, function.object, arguments);
  }

  Trail& trail_;
  Host& host_;
  int function_;
  const syntax::Function& root_;
  std::set<const syntax::Local*> aliases_;  // Of captured tables.
};

void search_function(Trail& trail, int function, const CapturedArguments& arguments) {
  const bool is_new = trail.seen.emplace(function, arguments).second;
  if (!is_new || trail.found) return;
  const syntax::Function* definition = trail.host.definition(function);
  if (definition == nullptr || definition->chunk->author == syntax::Author::engine) return;
  Search(trail, function, *definition, arguments).block(definition->body);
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

std::optional<CapturedWrite> find_captured_write(Host& host, int function, Reach reach) {
  Trail trail{host, reach};
  search_function(trail, function, {});
  return trail.found;
}

}  // namespace skein::lower
