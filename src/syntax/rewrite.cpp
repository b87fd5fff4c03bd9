#include "syntax/rewrite.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "platform/assert.h"

namespace skein::syntax {
namespace {

using Form = Expression::Form;
using Does = Statement::Form;

constexpr std::string_view kPoll = " _sk_left = _sk_left - 1 if _sk_left < 0 then _sk_left = _sk_notes.poll() end ";

// Source that finds the table at the end of a path of names and constants. For any other path it gives nil.
std::string peek(const Expression* path) {
  if (path->form == Form::local || path->form == Form::global) return path->text;
  if (path->form == Form::parentheses) return peek(path->parts[0]);
  if (path->form != Form::index) return "nil";

  const Expression* key = path->parts[1];
  std::string name = "nil";
  if (key->form == Form::local || key->form == Form::global) name = key->text;
  if (key->form == Form::number && std::isfinite(key->number)) name = fmt::format("{}", key->number);
  if (key->form == Form::string) {
    name = "'";
    for (const char byte : key->text) name += fmt::format("\\{}", uint8_t(byte));
    name += "'";
  }
  return fmt::format("_sk_notes.peek({}, {})", peek(path->parts[0]), name);
}

// Walks the tree in the order of the source, copying the text between its insertions.
class Rewriter {
 public:
  Rewriter(const Chunk& chunk, const std::set<std::string>& may_fail) : chunk_(chunk), may_fail_(may_fail) {
    for (const Function& function : chunk.functions) ++functions_on_line_[function.line];
  }

  std::string run() {
    out_ =
        "local _sk_left, _sk_notes, _sk_power, _sk_start, _sk_key, _sk_length, _sk_pass = 0, ... return function(...) ";
    block(chunk_.functions.front().body);
    insert(chunk_.source.size(), "\nend");
    return std::move(out_);
  }

 private:
  void insert(size_t at, std::string_view text) {
    SKEIN_ASSERT(at >= copied_);
    out_.append(chunk_.source, copied_, at - copied_);
    out_.append(text);
    copied_ = at;
  }

  // Puts `text` in place of an operator of one character.
  void replace_operator(size_t at, std::string_view text) {
    insert(at, text);
    ++copied_;
  }

  void through(std::string_view helper, const Expression* value) {
    insert(value->begin, helper);
    expression(value);
    insert(value->end, ")");
  }

  void key(const Expression* value) {
    if (value->form == Form::string || value->form == Form::number) return;
    through(" _sk_key(", value);
  }

  void function(const Function& node) {
    const bool shares_its_line = functions_on_line_[node.line] > 1;
    if (shares_its_line && !node.varargs) {
      if (node.has_written_parameters) insert(node.parameters_end, ", ");
      insert(node.parameters_end, fmt::format("{}{}", kStamp, node.number));
    }
    insert(node.parameters_end + 1, kPoll);
    block(node.body);
  }

  void table(const Expression& node) {
    for (size_t i = 0; i < node.parts.size(); i += 2) {
      const Expression* name = node.parts[i];
      const Expression* value = node.parts[i + 1];
      if (name != nullptr) key(name);
      const bool is_last_item = name == nullptr && i + 2 == node.parts.size();
      if (is_last_item && (value->is_call() || value->form == Form::varargs)) {
        through(" _sk_notes.spread(", value);
      } else {
        expression(value);
      }
    }
  }

  void expression(const Expression* node) {
    if (node->form == Form::function) {
      function(*node->function);
    } else if (node->form == Form::index) {
      expression(node->parts[0]);
      key(node->parts[1]);
    } else if (node->form == Form::table) {
      table(*node);
    } else if (node->form == Form::binary && node->op == Operator::power) {
      insert(node->begin, "(_sk_power(");
      expression(node->parts[0]);
      replace_operator(node->operator_at, ",");
      expression(node->parts[1]);
      insert(node->end, "))");
    } else if (node->form == Form::unary && node->op == Operator::length) {
      replace_operator(node->begin, "(_sk_length(");
      expression(node->parts[0]);
      insert(node->end, "))");
    } else {
      for (const Expression* part : node->parts) expression(part);
    }
  }

  [[nodiscard]] bool may_fail(const Expression* callee) const {
    if (callee->form == Form::index) callee = callee->parts[1];
    return may_fail_.contains(callee->text) || aliases_.contains(callee->local);
  }

  [[nodiscard]] bool is_tail_call_that_may_fail(const Statement& node) const {
    if (node.form != Does::return_ || node.values.size() != 1 || !node.values[0]->is_call()) return false;
    const Expression* call = node.values[0];
    const bool names_its_method = call->form == Form::method_call;
    return may_fail(names_its_method ? call : call->parts[0]);
  }

  // After `local stop = error`, a call of `stop` may fail too.
  void note_aliases(const Statement& node) {
    const size_t with_values = std::min(node.locals.size(), node.values.size());
    for (size_t i = 0; i < with_values; ++i) {
      if (!node.values[i]->is_call() && may_fail(node.values[i])) aliases_.insert(node.locals[i]);
    }
  }

  void branches(const Statement& node) {
    for (size_t i = 0; i < node.blocks.size(); ++i) {
      if (i < node.values.size()) expression(node.values[i]);
      block(node.blocks[i]);
    }
  }

  // For all statements whose source has targets, then values, then a body.
  void parts_in_order(const Statement& node) {
    for (const Expression* target : node.targets) expression(target);
    for (const Expression* value : node.values) {
      const bool start_or_step = node.form == Does::numeric_for && value != node.values[1];
      if (start_or_step && value->form != Form::number) {
        through(" _sk_start(", value);
      } else {
        expression(value);
      }
    }
    const bool loops = node.body_at > 0;
    if (loops) insert(node.body_at, kPoll);
    for (const Block& body : node.blocks) block(body);
  }

  // The assignment itself is left as it is, and so are its errors. A store is told of after it is made, since the
  // value may take ticks to come, but its table is found before, since the path may by then lead elsewhere. Lua reads a
  // local only as it stores, so that is read after as well. Of several stores one may fail, so those are told of twice.
  void assignment(const Statement& node) {
    std::string before;
    std::string after;
    int number = 0;
    for (const Expression* target : node.targets) {
      if (target->form != Form::index) continue;
      const Expression* table = target->parts[0];
      while (table->form == Form::parentheses) table = table->parts[0];
      const bool is_local = table->form == Form::local;
      if (is_local) after += fmt::format(" _sk_notes.stored({})", table->text);
      if (is_local && !table->local->reassigned) continue;
      ++number;
      before += fmt::format(" local _sk_table_{} = {}", number, peek(table));
      after += fmt::format(" _sk_notes.stored(_sk_table_{})", number);
    }
    if (after.empty()) return parts_in_order(node);
    if (node.targets.size() > 1) before += after;

    insert(node.begin, " do" + before + (before.empty() ? " " : "; "));
    parts_in_order(node);
    insert(node.end, ";" + after + " end ");
  }

  void statement(const Statement& node) {
    if (node.form == Does::local) note_aliases(node);

    if (is_tail_call_that_may_fail(node)) {
      through(" _sk_pass(", node.values[0]);
    } else if (node.form == Does::assign) {
      assignment(node);
    } else if (node.form == Does::if_) {
      branches(node);
    } else if (node.form == Does::repeat) {
      insert(node.body_at, kPoll);
      block(node.blocks[0]);
      expression(node.values[0]);
    } else if (node.form == Does::goto_) {
      insert(node.begin, kPoll);
    } else {
      parts_in_order(node);
    }
  }

  void block(const Block& body) {
    for (const Statement* node : body) statement(*node);
  }

  const Chunk& chunk_;
  const std::set<std::string>& may_fail_;
  std::set<const Local*> aliases_;  // Of functions that may fail.
  std::map<int, int> functions_on_line_;
  std::string out_;
  size_t copied_ = 0;  // The source before this offset is in `out_`.
};

}  // namespace

std::string rewrite(const Chunk& chunk, const std::set<std::string>& may_fail) {
  return Rewriter(chunk, may_fail).run();
}

}  // namespace skein::syntax
