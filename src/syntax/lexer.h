#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace skein::syntax {

struct Token {
  enum class Kind : uint8_t { end, name, number, string, symbol };  ///< Keywords are symbols.
  Kind kind = Kind::end;
  std::string text;
  double number = 0;
  int line = 1;
  size_t begin = 0;  ///< This and `end` are offsets in the source.
  size_t end = 0;
};

/// Cuts Lua source, whose lines end in "\n", into tokens. Throws Fault.
/// Lifetime: `source` must outlive it. A copy reads on from the same place, which is how to look ahead.
class Lexer {
 public:
  Lexer(std::string_view source, std::string file) : source_(source), file_(std::move(file)) {}
  Token next();

 private:
  [[nodiscard]] char peek(size_t ahead = 0) const { return at_ + ahead < source_.size() ? source_[at_ + ahead] : '\0'; }
  [[nodiscard]] bool done() const { return at_ >= source_.size(); }
  [[noreturn]] void fail(const std::string& cause, int line) const;
  char take();
  void skip_blanks();
  bool long_bracket(std::string& text);
  std::string_view numeral(char exponent);
  double number();
  std::string quoted();
  void escape(std::string& text);
  unsigned hex_digit();
  unsigned braced_code_point();
  unsigned decimal_byte(char first_digit);
  std::string word();
  std::string symbol();

  std::string_view source_;
  std::string file_;
  size_t at_ = 0;
  int line_ = 1;
};

}  // namespace skein::syntax
