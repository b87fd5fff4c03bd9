#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "syntax/grammar.h"

namespace skein::syntax {
namespace {

struct Infix {
  std::string_view symbol;
  Operator op;
  int left;  // How tightly it binds on each side. One that binds less on its right groups to the right.
  int right;
};
constexpr int kUnaryBinding = 8;
constexpr std::array<Infix, 15> kInfixes{{{"or", Operator::or_, 1, 1},
                                          {"and", Operator::and_, 2, 2},
                                          {"<", Operator::less, 3, 3},
                                          {"<=", Operator::at_most, 3, 3},
                                          {">", Operator::greater, 3, 3},
                                          {">=", Operator::at_least, 3, 3},
                                          {"==", Operator::equal, 3, 3},
                                          {"~=", Operator::unequal, 3, 3},
                                          {"..", Operator::concat, 5, 4},
                                          {"+", Operator::add, 6, 6},
                                          {"-", Operator::subtract, 6, 6},
                                          {"*", Operator::multiply, 7, 7},
                                          {"/", Operator::divide, 7, 7},
                                          {"%", Operator::modulo, 7, 7},
                                          {"^", Operator::power, 10, 9}}};

}  // namespace

// Begins a node at the next token, or at `first`, which has been read already and becomes its first part.
Expression* Parser::start(Form form, const Expression* first) {
  Expression* node = &chunk_.expressions.emplace_back(Expression{.form = form, .line = token_.line});
  node->begin = first != nullptr ? first->begin : token_.begin;
  if (first != nullptr) node->parts.push_back(first);
  return node;
}

Expression* Parser::finish(Expression* node) const {
  node->end = last_.end;
  return node;
}

// LuaJIT indexes only once it has read what the value is for, and places a fault there.
void Parser::used_here(const Expression* value) const {
  if (value->form == Form::index) const_cast<Expression*>(value)->line = last_.line;
}

Expression* Parser::variable() {
  Expression* node = start(Form::global);
  node->text = name();
  const auto has_the_name = [&](const Local* local) { return local->name == node->text; };
  const auto found = std::find_if(scope_.rbegin(), scope_.rend(), has_the_name);
  if (found != scope_.rend()) {
    node->form = Form::local;
    node->local = *found;
    node->is_outer = node->local->owner != function_;
  }
  return finish(node);
}

Expression* Parser::name_as_string() {
  Expression* key = start(Form::string);
  key->text = name();
  return finish(key);
}

Expression* Parser::field_of(const Expression* object) {
  Expression* node = start(Form::index, object);
  node->parts.push_back(name_as_string());
  return finish(node);
}

Expression* Parser::table() {
  Expression* node = start(Form::table);
  expect("{");
  while (!at("}")) {
    const Expression* key = nullptr;
    if (accept("[")) {
      key = expression();
      expect("]");
    } else if (token_.kind == Token::Kind::name) {
      const Token next = ahead();
      if (next.kind == Token::Kind::symbol && next.text == "=") key = name_as_string();
    }
    if (key != nullptr) expect("=");
    node->parts.push_back(key);
    node->parts.push_back(expression());
    if (!accept(",") && !accept(";")) break;
  }
  close("}", "{", node->line);
  return finish(node);
}

void Parser::parameters(Function& function) {
  expect("(");
  function.has_written_parameters = !at(")");
  if (function.has_written_parameters) {
    do {
      function.varargs = accept("...");
      if (function.varargs) break;
      function.parameters.push_back(new_local(name()));
    } while (accept(","));
  }
  function.parameters_end = token_.begin;
  expect(")");
}

Expression* Parser::function(int line, bool method) {
  Expression* node = start(Form::function);
  Function* const outer = function_;
  const int number = int(chunk_.functions.size());
  Function& made =
      chunk_.functions.emplace_back(Function{.chunk = &chunk_, .parent = outer, .number = number, .line = line});

  function_ = &made;
  if (method) made.parameters.push_back(new_local("self"));
  parameters(made);
  made.body = block(made.parameters);
  close("end", "function", line);
  function_ = outer;

  node->function = &made;
  return finish(node);
}

Expression* Parser::with_arguments(Expression* call) {
  call->line = token_.line;
  if (accept("(")) {
    if (!at(")")) list(call->parts);
    close(")", "(", call->line);
    if (call->parts.size() > 1) used_here(call->parts.back());
  } else if (at("{") || token_.kind == Token::Kind::string) {
    call->parts.push_back(simple());
  } else {
    fail("arguments expected");
  }
  return finish(call);
}

// A name, or an expression in parentheses.
Expression* Parser::prefix() {
  if (token_.kind == Token::Kind::name) return variable();
  if (!at("(")) fail("unexpected symbol");
  Expression* node = start(Form::parentheses);
  advance();
  node->parts.push_back(expression());
  close(")", "(", node->line);
  return finish(node);
}

// A prefix, with any indexing and calls that follow it.
Expression* Parser::suffixed() {
  Expression* node = prefix();
  for (int chain = 0; chain < kMaxChain; ++chain) {
    if (accept(".")) {
      node = field_of(node);
    } else if (accept("[")) {
      node = start(Form::index, node);
      node->parts.push_back(expression());
      expect("]");
      finish(node);
    } else if (accept(":")) {
      node = start(Form::method_call, node);
      node->text = name();
      used_here(node->parts[0]);
      with_arguments(node);
    } else if (at("(") || at("{") || token_.kind == Token::Kind::string) {
      node = with_arguments(start(Form::call, node));
    } else {
      return node;
    }
  }
  fail(fmt::format("an expression has more than {} terms", kMaxChain));
}

std::optional<Expression::Form> Parser::literal_ahead() const {
  if (token_.kind == Token::Kind::number) return Form::number;
  if (token_.kind == Token::Kind::string) return Form::string;
  if (at("true")) return Form::true_;
  if (at("false")) return Form::false_;
  if (at("...")) return Form::varargs;
  if (at("nil")) return Form::nil;
  return std::nullopt;
}

std::optional<Operator> Parser::unary_ahead() const {
  if (at("not")) return Operator::not_;
  if (at("-")) return Operator::negate;
  if (at("#")) return Operator::length;
  return std::nullopt;
}

Expression* Parser::simple() {
  if (at("{")) return table();
  if (at("function")) {
    const size_t begin = token_.begin;
    advance();
    Expression* node = function(token_.line, false);
    node->begin = begin;
    return node;
  }

  const std::optional<Form> literal = literal_ahead();
  if (!literal) return suffixed();
  Expression* node = start(*literal);
  node->number = token_.number;
  node->text = token_.text;
  advance();
  return finish(node);
}

Expression* Parser::operand() {
  const std::optional<Operator> unary = unary_ahead();
  if (!unary) return simple();
  Expression* node = start(Form::unary);
  node->op = *unary;
  advance();
  node->parts.push_back(expression(kUnaryBinding));
  return finish(node);
}

// Precedence climbing: this takes operators for as long as they bind more tightly than `binding`, which is that of the
// operator to its left. The first that does not is left for the caller.
Expression* Parser::expression(int binding) {
  const Nested nested(*this);
  Expression* node = operand();
  for (int chain = 0; chain < kMaxChain; ++chain) {
    const auto* infix = std::ranges::find_if(kInfixes, [&](const Infix& i) { return at(i.symbol); });
    if (infix == kInfixes.end() || infix->left <= binding) return node;
    node = start(Form::binary, node);
    node->op = infix->op;
    node->operator_at = token_.begin;
    advance();
    used_here(node->parts[0]);
    node->parts.push_back(expression(infix->right));
    node->line = last_.line;  // Where LuaJIT places its faults.
    finish(node);
  }
  fail(fmt::format("an expression has more than {} terms", kMaxChain));
}

void Parser::list(std::vector<const Expression*>& into) {
  do {
    into.push_back(expression());
  } while (accept(","));
}

}  // namespace skein::syntax
