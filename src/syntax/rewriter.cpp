#include "syntax/rewriter.h"

#include <fmt/core.h>

#include "platform/assert.h"
#include "syntax/operands.h"
#include "syntax/rewrite.h"

namespace skein::syntax {
namespace {

using Form = Expression::Form;
using Does = Statement::Form;

}  // namespace

std::string Rewriter::whole_chunk() {
  out_ = fmt::format("{}return function(...) ", kHelpers);
  block(sites_.chunk.functions.front().body);
  insert(sites_.chunk.source.size(), "\nend");
  return std::move(out_);
}

std::string Rewriter::quoted(std::string_view text) {
  std::string source = "'";
  for (const char byte : text) source += fmt::format("\\{}", uint8_t(byte));
  return source + "'";
}

// The path is all names and constants.
std::string Rewriter::table_of(const Expression& target) {
  const Expression* path = target.parts[0];
  while (path->form == Form::parentheses) path = path->parts[0];
  if (path->form != Form::index) return path->text;

  const Expression* key = path->parts[1];
  std::string name = key->text;
  if (key->form == Form::number) name = fmt::format("{}", key->number);
  if (key->form == Form::string) name = quoted(key->text);
  return fmt::format("_sk_notes.peek({}, {})", table_of(*path), name);
}

void Rewriter::insert(size_t at, std::string_view text) {
  SKEIN_ASSERT(at >= copied_);
  out_.append(sites_.chunk.source, copied_, at - copied_);
  out_.append(text);
  copied_ = at;
}

// Puts `text` in place of an operator of one character.
void Rewriter::replace_operator(size_t at, std::string_view text) {
  insert(at, text);
  ++copied_;
}

void Rewriter::through(std::string_view helper, const Expression& value) {
  insert(value.begin, helper);
  expression(value);
  insert(value.end, ")");
}

// Lua's error for an operand that is no number names it by the last instruction that gave it. So that stays the same.
void Rewriter::make_double(const Expression& operand) {
  const Expression* inside = &operand;
  while (inside->form == Form::parentheses) inside = inside->parts[0];
  const std::string name = name_in_messages(*inside);
  if (name.empty()) return through(" _sk_notes.double(", operand);

  const bool is_field = inside->form == Form::index;
  insert(operand.begin, is_field ? " _sk_notes.with_double(" : " (_sk_notes.double_or_nil(");
  expression(operand);
  insert(operand.end, is_field ? fmt::format(", {0})[{0}]", quoted(name)) : fmt::format(") or {})", name));
}

void Rewriter::key(const Expression& value) {
  if (Insertions::goes_through_key(value)) through(" _sk_key(", value);
}

void Rewriter::function(const Function& node) {
  if (sites_.insertions.is_stamped(node)) {
    if (node.has_written_parameters) insert(node.parameters_end, ", ");
    insert(node.parameters_end, fmt::format("{}{}", kStamp, node.number));
  }
  insert(node.parameters_end + 1, kPoll);
  block(node.body);
}

void Rewriter::value_of_item(const Expression& table, size_t index) {
  const Expression& value = *table.parts[index + 1];
  if (Insertions::is_spread(table, index)) {
    through(" _sk_notes.spread(", value);
  } else {
    expression(value);
  }
}

void Rewriter::items(const Expression& table, size_t from) {
  for (size_t i = from; i < table.parts.size(); i += 2) {
    if (table.parts[i] != nullptr) key(*table.parts[i]);
    value_of_item(table, i);
  }
}

void Rewriter::unmarked(const Expression& node) {
  if (stands_in_for(node)) return;
  if (node.form == Form::function) {
    function(*node.function);
  } else if (node.form == Form::index) {
    expression(*node.parts[0]);
    key(*node.parts[1]);
  } else if (node.form == Form::table) {
    items(node, 0);
  } else if (node.form == Form::binary && node.op == Operator::power) {
    insert(node.begin, "(_sk_power(");
    expression(*node.parts[0]);
    replace_operator(node.operator_at, ",");
    expression(*node.parts[1]);
    insert(node.end, "))");
  } else if (node.form == Form::unary && node.op == Operator::length) {
    replace_operator(node.begin, "(_sk_length(");
    expression(*node.parts[0]);
    insert(node.end, "))");
  } else if (const Expression* last = operand_to_make_double(node)) {
    if (node.form == Form::binary) expression(*node.parts[0]);
    make_double(*last);
  } else {
    for (const Expression* part : node.parts) expression(*part);
  }
}

void Rewriter::expression(const Expression& node) {
  const auto names = computed_starts_.extract(&node);
  if (names) {
    insert(node.begin, " _sk_notes.storing((");
    expression(node);
    insert(node.end, ")" + names.mapped() + ")");
    return;
  }
  if (!node.is_call()) return unmarked(node);
  const std::span<const int> marks = sites_.marks_of(node);
  for (const int mark : marks) insert(node.begin, fmt::format(" _sk_notes.marked({}, ", mark));
  unmarked(node);
  if (!marks.empty()) insert(node.end, std::string(marks.size(), ')'));
}

void Rewriter::branches(const Statement& node, size_t from) {
  for (size_t i = from; i < node.blocks.size(); ++i) {
    if (i < node.values.size()) expression(*node.values[i]);
    block(node.blocks[i]);
  }
}

// For all statements whose source has targets, then values, then a body.
void Rewriter::parts_in_order(const Statement& node) {
  for (const Expression* target : node.targets) expression(*target);
  for (const Expression* value : node.values) {
    if (Insertions::goes_through_start(node, *value)) {
      through(" _sk_start(", *value);
    } else {
      expression(*value);
    }
  }
  const bool loops = node.body_at > 0;
  if (loops) insert(node.body_at, kPoll);
  for (const Block& body : node.blocks) block(body);
}

// As further arguments.
std::string Rewriter::names_between(const Expression& start, const Expression& target) {
  std::string names;
  for (const Expression* path = target.parts[0]; path != &start; path = path->parts[0]) {
    if (path->form == Form::index) names.insert(0, ", " + quoted(path->parts[1]->text));
  }
  return names;
}

// The assignment itself is left as it is, and so are its errors. A store is told of after it is made, since the
// value may take ticks to come, but its table is found before, since the path may by then lead elsewhere. Lua reads a
// local only as it stores, so that is read after as well. Of several stores one may fail, so those are told of twice.
void Rewriter::assignment(const Statement& node) {
  std::string before;
  std::string after;
  int number = 0;
  for (const Expression* target : node.targets) {
    if (target->is_outer) after += fmt::format(" _sk_notes.assigned({})", target->local->name);
    if (const Local* local = Insertions::local_stored_into(*target))
      after += fmt::format(" _sk_notes.stored({})", local->name);
    if (const Expression* start = Insertions::computed_start(*target)) {
      computed_starts_[start] = names_between(*start, *target);
      after += " _sk_notes.stored_somewhere()";
    }
    if (!Insertions::is_found_before(*target)) continue;
    ++number;
    before += fmt::format(" local _sk_table_{} = {}", number, table_of(*target));
    after += fmt::format(" _sk_notes.stored(_sk_table_{})", number);
  }
  if (after.empty()) return parts_in_order(node);
  if (node.targets.size() > 1) before += after;

  insert(node.begin, " do" + before + (before.empty() ? " " : "; "));
  parts_in_order(node);
  for (const Expression* target : node.targets) computed_starts_.erase(Insertions::computed_start(*target));
  insert(node.end, ";" + after + " end ");
}

void Rewriter::statement(const Statement& node) {
  if (stands_in_for(node)) return;
  if (sites_.insertions.keeps_its_line(node)) {
    through(" _sk_pass(", *node.values[0]);
  } else if (node.form == Does::assign) {
    assignment(node);
  } else if (node.form == Does::if_) {
    branches(node, 0);
  } else if (node.form == Does::repeat) {
    insert(node.body_at, kPoll);
    block(node.blocks[0]);
    expression(*node.values[0]);
  } else if (node.form == Does::goto_) {
    insert(node.begin, kPoll);
  } else {
    parts_in_order(node);
  }
}

void Rewriter::block(const Block& body) {
  for (const Statement* node : body) statement(*node);
}

std::string rewrite(const CallSites& sites) { return Rewriter(sites).whole_chunk(); }

}  // namespace skein::syntax
