#include "syntax/parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/fault.h"
#include "syntax/lexer.h"

namespace skein::syntax {
namespace {

using Form = Expression::Form;
using Does = Statement::Form;

struct Infix {
  std::string_view symbol;
  Operator op;
  int left, right;  // How tightly it binds on each side.
};
constexpr int kUnaryBinding = 8;
constexpr int kMaxChain = 2000;  // `a + b + ...` parses in a loop, but the tree is walked by recursion.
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

bool is_literal(const Expression* value) {
  const bool compound = value->form == Form::unary || value->form == Form::binary || value->form == Form::parentheses;
  return value->form == Form::number || (compound && std::ranges::all_of(value->parts, is_literal));
}

class Parser {
 public:
  explicit Parser(Chunk& chunk) : chunk_(chunk), lexer_(chunk.source, chunk.name) {}

  void file() {
    token_ = lexer_.next();
    function_ = &chunk_.functions.emplace_back(Function{.chunk = &chunk_, .varargs = true});
    function_->body = block();
    if (token_.kind != Token::Kind::end) fail("the end of the file expected");
  }

 private:
  class Nested {
   public:
    explicit Nested(Parser& parser) : parser_(parser) {
      if (++parser.depth_ > kMaxNesting) parser.fail(fmt::format("code nests more than {} deep", kMaxNesting));
    }
    ~Nested() { --parser_.depth_; }

   private:
    Parser& parser_;
  };

  [[noreturn]] void fail(const std::string& cause) const {
    const std::string near = chunk_.source.substr(token_.begin, std::min<size_t>(token_.end - token_.begin, 40));
    const bool ended = token_.kind == Token::Kind::end;
    throw Fault(fmt::format("syntax error: {} {}", cause, ended ? "at the end of the file" : "near '" + near + "'"),
                {chunk_.name, ended ? last_.line : token_.line});
  }
  void advance() { last_ = std::exchange(token_, lexer_.next()); }
  [[nodiscard]] Token ahead() const { return Lexer(lexer_).next(); }
  [[nodiscard]] bool at(std::string_view symbol) const {
    return token_.kind == Token::Kind::symbol && token_.text == symbol;
  }
  bool accept(std::string_view symbol) {
    if (!at(symbol)) return false;
    advance();
    return true;
  }
  void expect(std::string_view symbol) {
    if (!accept(symbol)) fail(fmt::format("'{}' expected", symbol));
  }
  void close(std::string_view symbol, std::string_view opener, int line) {
    if (!accept(symbol)) fail(fmt::format("'{}' expected (to close '{}' at line {})", symbol, opener, line));
  }
  std::string name() {
    if (token_.kind != Token::Kind::name) fail("a name expected");
    advance();
    return last_.text;
  }

  Local* new_local(std::string name) { return &chunk_.locals.emplace_back(Local{std::move(name), function_}); }
  void bring_into_scope(const std::vector<const Local*>& locals) {
    scope_.insert(scope_.end(), locals.begin(), locals.end());
  }

  Expression* start(Form form, const Expression* first = nullptr) {
    Expression* node = &chunk_.expressions.emplace_back(Expression{.form = form, .line = token_.line});
    node->begin = first != nullptr ? first->begin : token_.begin;
    if (first != nullptr) node->parts.push_back(first);
    return node;
  }
  Expression* finish(Expression* node) const {
    node->end = last_.end;
    return node;
  }

  // LuaJIT indexes only once it has read what the value is for, and places a fault there.
  void used_here(const Expression* value) const {
    if (value->form == Form::index) const_cast<Expression*>(value)->line = last_.line;
  }

  Expression* variable() {
    Expression* node = start(Form::global);
    node->text = name();
    const auto found = std::find_if(scope_.rbegin(), scope_.rend(), [&](auto* l) { return l->name == node->text; });
    if (found != scope_.rend()) {
      node->form = Form::local;
      node->local = *found;
    }
    return finish(node);
  }

  Expression* name_as_string() {
    Expression* key = start(Form::string);
    key->text = name();
    return finish(key);
  }

  Expression* field_of(const Expression* object) {
    Expression* node = start(Form::index, object);
    node->parts.push_back(name_as_string());
    return finish(node);
  }

  Expression* table() {
    Expression* node = start(Form::table);
    expect("{");
    while (!at("}")) {
      const Expression* key = nullptr;
      if (accept("[")) {
        key = expression();
        expect("]");
      } else if (token_.kind == Token::Kind::name) {
        if (const Token next = ahead(); next.kind == Token::Kind::symbol && next.text == "=") key = name_as_string();
      }
      if (key != nullptr) expect("=");
      node->parts.push_back(key);
      node->parts.push_back(expression());
      if (!accept(",") && !accept(";")) break;
    }
    close("}", "{", node->line);
    return finish(node);
  }

  Expression* function(int line, bool method) {
    Expression* node = start(Form::function);
    Function* made = &chunk_.functions.emplace_back(
        Function{.chunk = &chunk_, .parent = function_, .number = int(chunk_.functions.size()), .line = line});
    Function* outer = std::exchange(function_, made);
    if (method) made->parameters.push_back(new_local("self"));
    expect("(");
    made->has_written_parameters = !at(")");
    for (bool more = !at(")"); more; more = !made->varargs && accept(",")) {
      made->varargs = accept("...");
      if (!made->varargs) made->parameters.push_back(new_local(name()));
    }
    made->parameters_end = token_.begin;
    expect(")");
    made->body = block(made->parameters);
    close("end", "function", line);
    function_ = outer;
    node->function = made;
    return finish(node);
  }

  Expression* with_arguments(Expression* call) {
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

  Expression* suffixed() {
    Expression* node = nullptr;
    if (at("(")) {
      node = start(Form::parentheses);
      advance();
      node->parts.push_back(expression());
      close(")", "(", node->line);
      finish(node);
    } else {
      if (token_.kind != Token::Kind::name) fail("unexpected symbol");
      node = variable();
    }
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
    fail("this expression is too long");
  }

  Expression* simple() {
    if (at("{")) return table();
    if (at("function")) {
      const size_t begin = token_.begin;
      advance();
      Expression* node = function(token_.line, false);
      node->begin = begin;
      return node;
    }
    Form form = Form::nil;
    if (token_.kind == Token::Kind::number)
      form = Form::number;
    else if (token_.kind == Token::Kind::string)
      form = Form::string;
    else if (at("true"))
      form = Form::true_;
    else if (at("false"))
      form = Form::false_;
    else if (at("..."))
      form = Form::varargs;
    else if (!at("nil"))
      return suffixed();
    Expression* node = start(form);
    node->number = token_.number;
    node->text = token_.text;
    advance();
    return finish(node);
  }

  Expression* expression(int binding = 0) {
    const Nested nested(*this);
    Expression* node = nullptr;
    if (at("not") || at("-") || at("#")) {
      node = start(Form::unary);
      node->op = at("not") ? Operator::not_ : at("-") ? Operator::negate : Operator::length;
      advance();
      node->parts.push_back(expression(kUnaryBinding));
      finish(node);
    } else {
      node = simple();
    }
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
    fail("this expression is too long");
  }

  void list(std::vector<const Expression*>& into) {
    do into.push_back(expression());
    while (accept(","));
  }

  [[nodiscard]] bool at_block_end() const {
    return token_.kind == Token::Kind::end || at("end") || at("else") || at("elseif") || at("until");
  }

  Block statements() {
    const Nested nested(*this);
    Block body;
    while (!at_block_end()) {
      body.push_back(statement());
      accept(";");
      if (body.back()->form == Does::return_) break;
    }
    return body;
  }

  Block block(const std::vector<const Local*>& locals = {}) {
    const size_t outer = scope_.size();
    bring_into_scope(locals);
    Block body = statements();
    scope_.resize(outer);
    return body;
  }

  void loop_body(Statement& loop, std::string_view opener) {
    expect("do");
    loop.body_at = last_.end;
    loop.blocks.push_back(block(loop.locals));
    close("end", opener, loop.line);
  }

  void add_target(Statement& assignment, const Expression* target) {
    if (target->form != Form::local && target->form != Form::global && target->form != Form::index)
      fail("this cannot be assigned to, and is not a call,");
    if (target->local != nullptr) const_cast<Local*>(target->local)->reassigned = true;
    assignment.targets.push_back(target);
  }

  void if_statement(Statement& node) {
    node.form = Does::if_;
    do {
      node.values.push_back(expression());
      expect("then");
      node.blocks.push_back(block());
    } while (node.values.size() < kMaxChain && accept("elseif"));
    if (accept("else")) node.blocks.push_back(block());
    close("end", "if", node.line);
  }

  void for_statement(Statement& node) {
    do node.locals.push_back(new_local(name()));
    while (accept(","));
    node.form = node.locals.size() == 1 && accept("=") ? Does::numeric_for : Does::generic_for;
    if (node.form == Does::generic_for) expect("in");
    list(node.values);
    if (node.form == Does::numeric_for && (node.values.size() < 2 || node.values.size() > 3))
      fail("a start, a limit and perhaps a step expected");
    loop_body(node, "for");
  }

  void repeat_statement(Statement& node) {
    node.form = Does::repeat;
    node.body_at = last_.end;
    const size_t outer = scope_.size();
    node.blocks.push_back(statements());
    close("until", "repeat", node.line);
    node.values.push_back(expression());
    scope_.resize(outer);
  }

  void function_statement(Statement& node) {
    node.form = Does::assign;
    const Expression* target = variable();
    while (accept(".")) target = field_of(target);
    const bool method = accept(":");
    add_target(node, method ? field_of(target) : target);
    node.values.push_back(function(node.line, method));
  }

  void local_statement(Statement& node) {
    if (accept("function")) {
      node.form = Does::local_function;
      node.locals.push_back(new_local(name()));
      bring_into_scope(node.locals);
      node.values.push_back(function(token_.line, false));
      return;
    }
    node.form = Does::local;
    std::vector<Local*> locals;
    do locals.push_back(new_local(name()));
    while (accept(","));
    if (accept("=")) list(node.values);
    for (size_t i = 0; i < std::min(locals.size(), node.values.size()); ++i)
      locals[i]->literal = is_literal(node.values[i]);
    node.locals.assign(locals.begin(), locals.end());
    bring_into_scope(node.locals);
  }

  void call_or_assignment(Statement& node) {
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

  const Statement* statement() {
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
      name();
      expect("::");
    } else if (token_.kind == Token::Kind::name && token_.text == "goto" && ahead().kind == Token::Kind::name) {
      node.form = Does::goto_;
      advance();
      advance();
    } else {
      call_or_assignment(node);
    }
    node.last_line = last_.line;
    return &node;
  }

  Chunk& chunk_;
  Lexer lexer_;
  Token token_, last_;
  Function* function_ = nullptr;
  std::vector<const Local*> scope_;
  int depth_ = 0;
};

std::string tidied(std::string_view source) {
  if (source.starts_with("\xEF\xBB\xBF")) source.remove_prefix(3);
  if (source.starts_with('#')) source.remove_prefix(std::min(source.find_first_of("\r\n"), source.size()));
  std::string text;
  text.reserve(source.size());
  for (size_t i = 0; i < source.size(); ++i) {
    if (source.substr(i).starts_with("\r\n")) continue;
    text += source[i] == '\r' ? '\n' : source[i];
  }
  return text;
}

}  // namespace

std::string Chunk::line_text(int line) const {
  size_t begin = 0;
  for (int i = 1; i < line; ++i) {
    begin = source.find('\n', begin);
    if (begin++ == std::string::npos) return "";
  }
  constexpr size_t kLongest = 160;
  const size_t end = std::min(source.find('\n', begin), source.size());
  begin = std::min(source.find_first_not_of(" \t", begin), end);
  return line < 1 ? "" : source.substr(begin, std::min(end - begin, kLongest));
}

std::unique_ptr<Chunk> parse(std::string name, std::string_view source, Author author) {
  auto chunk = std::make_unique<Chunk>(Chunk{std::move(name), tidied(source), author});
  try {
    Parser(*chunk).file();
  } catch (Fault& fault) {
    fault.source_line = chunk->line_text(fault.place.line);
    throw;
  }
  return chunk;
}

}  // namespace skein::syntax
