#include <fmt/core.h>

#include <algorithm>

#include "syntax/grammar.h"

namespace skein::syntax {
namespace {

bool is_literal(const Expression* value) {
  using Form = Expression::Form;
  const bool compound = value->form == Form::unary || value->form == Form::binary || value->form == Form::parentheses;
  return value->form == Form::number || (compound && std::ranges::all_of(value->parts, is_literal));
}

}  // namespace

Local* Parser::new_local(std::string name) { return &chunk_.locals.emplace_back(Local{std::move(name), function_}); }

// `a, b, c`. They are not in scope yet.
std::vector<Local*> Parser::new_locals() {
  std::vector<Local*> locals;
  do {
    locals.push_back(new_local(name()));
  } while (accept(","));
  return locals;
}

void Parser::bring_into_scope(const std::vector<const Local*>& locals) {
  scope_.insert(scope_.end(), locals.begin(), locals.end());
}

bool Parser::at_block_end() const {
  return token_.kind == Token::Kind::end || at("end") || at("else") || at("elseif") || at("until");
}

Block Parser::statements() {
  const Nested nested(*this);
  Block body;
  while (!at_block_end()) {
    body.push_back(statement());
    accept(";");
    if (body.back()->form == Does::return_) break;
  }
  return body;
}

Block Parser::block(const std::vector<const Local*>& locals) {
  const size_t outer = scope_.size();
  bring_into_scope(locals);
  Block body = statements();
  scope_.resize(outer);
  return body;
}

void Parser::loop_body(Statement& loop, std::string_view opener) {
  expect("do");
  loop.body_at = last_.end;
  loop.blocks.push_back(block(loop.locals));
  close("end", opener, loop.line);
}

void Parser::add_target(Statement& assignment, const Expression* target) {
  const bool assignable = target->form == Form::local || target->form == Form::global || target->form == Form::index;
  if (!assignable) fail("this cannot be assigned to, and is not a call,");
  if (target->local != nullptr) const_cast<Local*>(target->local)->reassigned = true;
  assignment.targets.push_back(target);
}

void Parser::if_statement(Statement& node) {
  node.form = Does::if_;
  do {
    if (node.values.size() == kMaxChain) fail(fmt::format("an 'if' has more than {} branches", kMaxChain));
    node.values.push_back(expression());
    expect("then");
    node.blocks.push_back(block());
  } while (accept("elseif"));
  if (accept("else")) node.blocks.push_back(block());
  close("end", "if", node.line);
}

void Parser::for_statement(Statement& node) {
  const std::vector<Local*> locals = new_locals();
  node.locals.assign(locals.begin(), locals.end());
  if (locals.size() == 1 && accept("=")) {
    node.form = Does::numeric_for;
    list(node.values);
    if (node.values.size() < 2 || node.values.size() > 3) fail("a start, a limit and perhaps a step expected");
  } else {
    node.form = Does::generic_for;
    expect("in");
    list(node.values);
  }
  loop_body(node, "for");
}

// The body's locals stay in scope for the condition.
void Parser::repeat_statement(Statement& node) {
  node.form = Does::repeat;
  node.body_at = last_.end;
  const size_t outer = scope_.size();
  node.blocks.push_back(statements());
  close("until", "repeat", node.line);
  node.values.push_back(expression());
  scope_.resize(outer);
}

void Parser::function_statement(Statement& node) {
  node.form = Does::assign;
  const Expression* target = variable();
  while (accept(".")) target = field_of(target);
  const bool method = accept(":");
  add_target(node, method ? field_of(target) : target);
  node.values.push_back(function(node.line, method));
}

void Parser::local_statement(Statement& node) {
  if (accept("function")) {
    node.form = Does::local_function;
    node.locals.push_back(new_local(name()));
    bring_into_scope(node.locals);
    node.values.push_back(function(token_.line, false));
    return;
  }

  node.form = Does::local;
  const std::vector<Local*> locals = new_locals();
  if (accept("=")) list(node.values);
  const size_t with_values = std::min(locals.size(), node.values.size());
  for (size_t i = 0; i < with_values; ++i) locals[i]->literal = is_literal(node.values[i]);
  node.locals.assign(locals.begin(), locals.end());
  bring_into_scope(node.locals);
}

void Parser::call_or_assignment(Statement& node) {
  const Expression* first = suffixed();
  if (first->is_call() && !at("=") && !at(",")) {
    node.form = Does::call;
    node.values.push_back(first);
    return;
  }
  node.form = Does::assign;
  add_target(node, first);
  while (accept(",")) add_target(node, suffixed());
  expect("=");
  list(node.values);
}

const Statement* Parser::statement() {
  Statement& node = chunk_.statements.emplace_back(Statement{.line = token_.line, .begin = token_.begin});
  if (accept("if")) {
    if_statement(node);
  } else if (accept("while")) {
    node.form = Does::while_;
    node.values.push_back(expression());
    loop_body(node, "while");
  } else if (accept("do")) {
    node.blocks.push_back(block());
    close("end", "do", node.line);
  } else if (accept("for")) {
    for_statement(node);
  } else if (accept("repeat")) {
    repeat_statement(node);
  } else if (accept("function")) {
    function_statement(node);
  } else if (accept("local")) {
    local_statement(node);
  } else if (accept("return")) {
    node.form = Does::return_;
    if (!at_block_end() && !at(";")) list(node.values);
  } else if (accept("break")) {
    node.form = Does::break_;
  } else if (accept("::")) {
    node.form = Does::label;
    node.label = name();
    expect("::");
  } else if (token_.kind == Token::Kind::name && token_.text == "goto" && ahead().kind == Token::Kind::name) {
    node.form = Does::goto_;  // It is no keyword: anywhere else, it is a name.
    advance();
    node.label = name();
  } else {
    call_or_assignment(node);
  }
  node.last_line = last_.line;
  node.end = last_.end;
  return &node;
}

}  // namespace skein::syntax
