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
  size_t begin = 0, end = 0;
};

/// Cuts Lua source, whose lines end in "\n", into tokens. Throws Fault.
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
  double number();
  std::string quoted();
  void escape(std::string& text);
  unsigned hex_digit();

  std::string_view source_;
  std::string file_;
  size_t at_ = 0;
  int line_ = 1;
};

}  // namespace skein::syntax
