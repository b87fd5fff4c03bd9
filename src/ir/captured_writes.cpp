#include <fmt/core.h>

#include <set>

#include "ir/lower.h"

namespace skein::ir {
namespace {

using syntax::Expression;
using Form = Expression::Form;
using HostType = HostValue::Type;

class Search {
 public:
  Search(Host& host, std::set<int>& seen, int function) : host_(host), seen_(seen), function_(function) {
    root_ = seen.insert(function).second ? host.definition(function) : nullptr;
    if (root_ != nullptr && root_->chunk->author != syntax::Author::engine) block(root_->body);
  }

 private:
  [[nodiscard]] bool is_captured(const Expression* name) const {
    if (name->form != Form::local) return name->form == Form::global;
    const syntax::Function* owner = name->local->owner;
    while (owner != nullptr && owner != root_) owner = owner->parent;
    return owner == nullptr;
  }

  HostValue field(const HostValue& table, const std::string& name) {
    return table.type == HostType::table ? host_.raw_get(table.object, HostValue::of(name)) : HostValue{};
  }

  // What a name, or a path from one, holds now; nil if that is not plain to see.
  HostValue resolve(const Expression* path) {
    if (path->form == Form::global) return field(host_.environment(function_), path->text);
    if (path->form == Form::local) return is_captured(path) ? host_.upvalue(function_, path->text) : HostValue{};
    if (path->form != Form::index || path->parts[1]->form != Form::string) return {};
    return field(resolve(path->parts[0]), path->parts[1]->text);
  }

  void refuse(const std::string& what, int line) const {
    throw Fault(captured_write_cause(what), {root_->chunk->name, line});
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

  void expression(const Expression* node) {
    if (node == nullptr) return;
    if (node->form == Form::function) block(node->function->body);
    for (const Expression* part : node->parts) expression(part);
    const HostValue callee = resolve(node->form == Form::call ? node->parts[0] : node);
    if (callee.type != HostType::function) return;
    const std::string name = host_.builtin(callee.object).name;
    const bool changes = name == "table.insert" || name == "table.remove" || name == "table.sort";
    if (changes && node->form == Form::call && node->parts.size() > 1) refuse_if_captured(node->parts[1], node->line);
    const Search called(host_, seen_, callee.object);
  }

  void block(const syntax::Block& body) {
    for (const syntax::Statement* statement : body) {
      for (const Expression* target : statement->targets) {
        if (target->form == Form::index) refuse_if_captured(target->parts[0], statement->last_line);
        if (is_captured(target))
          refuse(fmt::format("the {} variable '{}'", target->form == Form::local ? "captured" : "global", target->text),
                 statement->last_line);
      }
      for (const Expression* value : statement->values) expression(value);
      const size_t declared = statement->form == syntax::Statement::Form::local ? statement->locals.size() : 0;
      for (size_t i = 0; i < std::min(declared, statement->values.size()); ++i)
        if (!statement->locals[i]->reassigned && leads_from_captured_table(statement->values[i]))
          aliases_.insert(statement->locals[i]);
      for (const syntax::Block& inner : statement->blocks) block(inner);
    }
  }

  Host& host_;
  std::set<int>& seen_;
  int function_;
  std::set<const syntax::Local*> aliases_;  // Of captured tables.
  const syntax::Function* root_;
};

}  // namespace

std::string captured_write_cause(const std::string& what) {
  return "this module assigns to " + what +
         "\nAgents act all at once here, so only 'me' may be assigned to.\n"
         "Keep it in sk.globals and use sk.add, or give the module turns = \"id\".";
}

void refuse_captured_writes(Host& host, int function) {
  std::set<int> seen;
  const Search search(host, seen, function);
}

}  // namespace skein::ir
