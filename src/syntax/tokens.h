#pragma once

#include "syntax/lexer.h"
#include "syntax/tree.h"

namespace skein::syntax {

/// A place in a chunk's tokens, with what a grammar asks of it. A surprise throws Fault.
class Tokens {
 protected:
  explicit Tokens(Chunk& chunk) : chunk_(chunk), lexer_(chunk.source, chunk.name), token_(lexer_.next()) {}

  [[noreturn]] void fail(const std::string& cause) const;
  void advance();
  [[nodiscard]] Token ahead() const { return Lexer(lexer_).next(); }
  [[nodiscard]] bool at(std::string_view symbol) const {
    return token_.kind == Token::Kind::symbol && token_.text == symbol;
  }
  /// Moves past the symbol if it is next, and says whether it was.
  bool accept(std::string_view symbol);
  void expect(std::string_view symbol);
  /// As `expect`, for the symbol that ends what `opener` began on `line`.
  void close(std::string_view symbol, std::string_view opener, int line);
  std::string name();

  Chunk& chunk_;
  Lexer lexer_;
  Token token_;  ///< The next, not yet taken.
  Token last_;   ///< The one before it.
};

}  // namespace skein::syntax
