#include "syntax/tokens.h"

#include <fmt/core.h>

#include <utility>

#include "base/fault.h"

namespace skein::syntax {

void Tokens::fail(const std::string& cause) const {
  if (token_.kind == Token::Kind::end) {
    throw Fault(fmt::format("syntax error: {} at the end of the file", cause), {chunk_.name, last_.line});
  }
  const std::string near = chunk_.source.substr(token_.begin, token_.end - token_.begin);
  throw Fault(fmt::format("syntax error: {} near '{:.40}'", cause, near), {chunk_.name, token_.line});
}

void Tokens::advance() {
  Token next = lexer_.next();
  last_ = std::move(token_);
  token_ = std::move(next);
}

bool Tokens::accept(std::string_view symbol) {
  if (!at(symbol)) return false;
  advance();
  return true;
}

void Tokens::expect(std::string_view symbol) {
  if (!accept(symbol)) fail(fmt::format("'{}' expected", symbol));
}

void Tokens::close(std::string_view symbol, std::string_view opener, int line) {
  if (!accept(symbol)) fail(fmt::format("'{}' expected (to close '{}' at line {})", symbol, opener, line));
}

std::string Tokens::name() {
  if (token_.kind != Token::Kind::name) fail("a name expected");
  advance();
  return last_.text;
}

}  // namespace skein::syntax
