#include "syntax/lexer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <locale>

#include "base/fault.h"
#include "data/unicode.h"

namespace skein::syntax {
namespace {

constexpr std::array<std::string_view, 21> kKeywords{"and", "break",    "do",     "else", "elseif", "end",   "false",
                                                     "for", "function", "if",     "in",   "local",  "nil",   "not",
                                                     "or",  "repeat",   "return", "then", "true",   "until", "while"};
constexpr std::array<std::string_view, 7> kLongSymbols{"...", "..", "==", "~=", "<=", ">=", "::"};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

// LuaJIT lets a name hold any byte beyond ASCII.
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || !is_ascii(c); }

// Numerals and escapes take their letters in either case.
char small(char c) { return std::tolower(c, std::locale::classic()); }

}  // namespace

void Lexer::fail(const std::string& cause, int line) const { throw Fault("syntax error: " + cause, {file_, line}); }

char Lexer::take() {
  const char c = peek();
  ++at_;
  if (c == '\n') ++line_;
  return c;
}

void Lexer::skip_blanks() {
  while (true) {
    while (is_blank(peek())) take();
    if (peek() != '-' || peek(1) != '-') return;
    at_ += 2;
    std::string comment;
    if (long_bracket(comment)) continue;
    while (!done() && peek() != '\n') take();
  }
}

// Reads `[==[text]==]`, with any number of `=`, if one begins here.
bool Lexer::long_bracket(std::string& text) {
  if (peek() != '[') return false;
  size_t level = 0;
  while (peek(level + 1) == '=') ++level;
  if (peek(level + 1) != '[') return false;

  const std::string closer = "]" + std::string(level, '=') + "]";
  const size_t close = source_.find(closer, at_ + closer.size());
  if (close == std::string_view::npos) fail("this long string or comment never ends", line_);

  at_ += closer.size();        // The opener is as long.
  if (peek() == '\n') take();  // Lua drops a line end that comes first.
  while (at_ < close) text += take();
  at_ += closer.size();
  return true;
}

// Like Lua, this takes all that could belong to a number, so that `3x` is a bad number and not two tokens.
std::string_view Lexer::numeral(char exponent) {
  const size_t begin = at_;
  bool after_exponent = false;
  while (true) {
    const char c = peek();
    const bool signs_exponent = after_exponent && (c == '-' || c == '+');
    if (!is_letter(c) && !is_digit(c) && c != '.' && !signs_exponent) break;
    after_exponent = small(c) == exponent;
    ++at_;
  }
  return source_.substr(begin, at_ - begin);
}

double Lexer::number() {
  constexpr size_t kPrefix = 2;
  const bool binary = peek() == '0' && small(peek(1)) == 'b';
  const bool hex = peek() == '0' && small(peek(1)) == 'x';
  const std::string_view text = numeral(hex ? 'p' : 'e');
  const char* last = text.data() + text.size();

  double value = 0;
  std::from_chars_result read{};
  if (binary) {
    uint64_t bits = 0;
    read = std::from_chars(text.data() + kPrefix, last, bits, 2);
    value = double(bits);
  } else if (hex) {
    read = std::from_chars(text.data() + kPrefix, last, value, std::chars_format::hex);
  } else {
    read = std::from_chars(text.data(), last, value);
  }

  if (read.ptr != last || read.ec == std::errc::invalid_argument) {
    fail("malformed number '" + std::string(text) + "'", line_);
  }
  // from_chars gives up on what is very large or very small, where Lua rounds.
  return read.ec == std::errc() ? value : std::strtod(std::string(text).c_str(), nullptr);
}

unsigned Lexer::hex_digit() {
  const char c = take();
  const size_t digit = std::string_view("0123456789abcdef").find(small(c));
  if (digit == std::string_view::npos) fail("invalid escape sequence", line_);
  return unsigned(digit);
}

// What follows `\u`. One beyond Unicode is left for LuaJIT to refuse.
unsigned Lexer::braced_code_point() {
  constexpr unsigned kLastCodePoint = 0x10FFFF;
  const char opener = take();
  if (opener != '{') fail("invalid escape sequence", line_);
  unsigned code = 0;
  while (peek() != '}' && code <= kLastCodePoint) code = code * 16 + hex_digit();
  take();
  return code;
}

// `\65`: up to three digits.
unsigned Lexer::decimal_byte(char first_digit) {
  unsigned code = first_digit - '0';
  for (int digits = 1; digits < 3 && is_digit(peek()); ++digits) {
    const unsigned digit = take() - '0';
    code = code * 10 + digit;
  }
  return code;
}

// Reads what follows a backslash, and adds its meaning to `text`.
void Lexer::escape(std::string& text) {
  constexpr std::string_view kWritten = "abfnrtv\\\"'\n";
  constexpr std::string_view kMeant = "\a\b\f\n\r\t\v\\\"'\n";
  const char c = take();
  const size_t known = kWritten.find(c);
  if (known != std::string_view::npos) {
    text += kMeant[known];
  } else if (c == 'z') {
    while (is_blank(peek())) take();
  } else if (c == 'x') {
    const unsigned high = hex_digit();
    const unsigned low = hex_digit();
    text += char(high * 16 + low);
  } else if (c == 'u') {
    text += utf8_of(braced_code_point());
  } else if (is_digit(c)) {
    text += char(decimal_byte(c));
  } else {
    fail("invalid escape sequence", line_);
  }
}

std::string Lexer::quoted() {
  std::string text;
  const char quote = take();
  while (peek() != quote) {
    if (done() || peek() == '\n') fail("unfinished string", line_);
    const char c = take();
    if (c == '\\') {
      escape(text);
    } else {
      text += c;
    }
  }
  take();
  return text;
}

std::string Lexer::word() {
  std::string text;
  while (is_letter(peek()) || is_digit(peek())) text += take();
  return text;
}

// Any byte that begins nothing else is a symbol, for the parser to refuse.
std::string Lexer::symbol() {
  const std::string_view rest = source_.substr(at_);
  const auto* found = std::ranges::find_if(kLongSymbols, [&](std::string_view s) { return rest.starts_with(s); });
  const std::string_view text = found != kLongSymbols.end() ? *found : rest.substr(0, 1);
  at_ += text.size();
  return std::string(text);
}

Token Lexer::next() {
  skip_blanks();
  Token token{.line = line_, .begin = at_};
  if (done()) {
    token.kind = Token::Kind::end;
  } else if (is_letter(peek())) {
    token.text = word();
    const bool keyword = std::ranges::find(kKeywords, token.text) != kKeywords.end();
    token.kind = keyword ? Token::Kind::symbol : Token::Kind::name;
  } else if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) {
    token.kind = Token::Kind::number;
    token.number = number();
  } else if (peek() == '"' || peek() == '\'') {
    token.kind = Token::Kind::string;
    token.text = quoted();
  } else if (long_bracket(token.text)) {
    token.kind = Token::Kind::string;
  } else {
    token.kind = Token::Kind::symbol;
    token.text = symbol();
  }
  token.end = at_;
  return token;
}

}  // namespace skein::syntax
