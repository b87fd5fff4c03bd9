#include "syntax/lexer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/fault.h"

namespace skein::syntax {
namespace {

constexpr std::array<std::string_view, 21> kKeywords{"and", "break",    "do",     "else", "elseif", "end",   "false",
                                                     "for", "function", "if",     "in",   "local",  "nil",   "not",
                                                     "or",  "repeat",   "return", "then", "true",   "until", "while"};
constexpr std::array<std::string_view, 7> kLongSymbols{"...", "..", "==", "~=", "<=", ">=", "::"};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
bool is_letter(char c) { return ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_' || (c & 0x80) != 0; }

void append_utf8(std::string& text, unsigned code) {
  const int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  text += char(more == 0 ? code : (0xFF80U >> more) | (code >> (6 * more)));
  for (int i = more - 1; i >= 0; --i) text += char(0x80 | ((code >> (6 * i)) & 0x3F));
}

}  // namespace

void Lexer::fail(const std::string& cause, int line) const { throw Fault("syntax error: " + cause, {file_, line}); }

char Lexer::take() {
  const char c = peek();
  ++at_;
  line_ += c == '\n';
  return c;
}

void Lexer::skip_blanks() {
  while (true) {
    while (is_blank(peek())) take();
    if (peek() != '-' || peek(1) != '-') return;
    at_ += 2;
    if (std::string comment; long_bracket(comment)) continue;
    while (!done() && peek() != '\n') take();
  }
}

bool Lexer::long_bracket(std::string& text) {
  size_t level = 0;
  if (peek() != '[') return false;
  while (peek(level + 1) == '=') ++level;
  if (peek(level + 1) != '[') return false;
  const size_t close = source_.find("]" + std::string(level, '=') + "]", at_ + level + 2);
  if (close == std::string_view::npos) fail("this long string or comment never ends", line_);
  at_ += level + 2;
  if (peek() == '\n') take();
  while (at_ < close) text += take();
  at_ += level + 2;
  return true;
}

double Lexer::number() {
  const size_t begin = at_;
  const char base = peek() == '0' ? char(peek(1) | 32) : ' ';
  const char exponent = base == 'x' ? 'p' : 'e';
  while (is_letter(peek()) || is_digit(peek()) || peek() == '.' ||
         ((peek() == '-' || peek() == '+') && (source_[at_ - 1] | 32) == exponent)) {
    ++at_;
  }
  const std::string_view text = source_.substr(begin, at_ - begin);
  const char* last = text.data() + text.size();
  double value = 0;
  std::from_chars_result read{};
  if (base == 'b') {
    uint64_t bits = 0;
    read = std::from_chars(text.data() + 2, last, bits, 2);
    value = double(bits);
  } else if (base == 'x') {
    read = std::from_chars(text.data() + 2, last, value, std::chars_format::hex);
  } else {
    read = std::from_chars(text.data(), last, value);
  }
  if (read.ptr != last || read.ec == std::errc::invalid_argument)
    fail("malformed number '" + std::string(text) + "'", line_);
  // from_chars gives up on what is very large or very small, where Lua rounds.
  return read.ec == std::errc() ? value : std::strtod(std::string(text).c_str(), nullptr);
}

unsigned Lexer::hex_digit() {
  const size_t digit = std::string_view("0123456789abcdef").find(char(take() | 32));
  if (digit == std::string_view::npos) fail("invalid escape sequence", line_);
  return unsigned(digit);
}

void Lexer::escape(std::string& text) {
  constexpr std::string_view kWritten = "abfnrtv\\\"'\n", kMeant = "\a\b\f\n\r\t\v\\\"'\n";
  const char c = take();
  unsigned code = 0;
  if (const size_t known = kWritten.find(c); known != std::string_view::npos) {
    text += kMeant[known];
  } else if (c == 'z') {
    while (is_blank(peek())) take();
  } else if (c == 'x') {
    code = hex_digit() * 16;
    text += char(code + hex_digit());
  } else if (c == 'u' && take() == '{') {
    while (peek() != '}' && code < 0x110000) code = code * 16 + hex_digit();
    take();
    append_utf8(text, code);
  } else if (is_digit(c)) {
    code = c - '0';
    for (int i = 0; i < 2 && is_digit(peek()); ++i) code = code * 10 + (take() - '0');
    text += char(code);
  } else {
    fail("invalid escape sequence", line_);
  }
}

std::string Lexer::quoted() {
  std::string text;
  const char quote = take();
  while (peek() != quote) {
    if (done() || peek() == '\n') fail("unfinished string", line_);
    if (const char c = take(); c == '\\') {
      escape(text);
    } else {
      text += c;
    }
  }
  take();
  return text;
}

Token Lexer::next() {
  skip_blanks();
  Token token{.line = line_, .begin = at_};
  if (done()) {
    token.kind = Token::Kind::end;
  } else if (is_letter(peek())) {
    while (is_letter(peek()) || is_digit(peek())) token.text += take();
    token.kind = std::ranges::count(kKeywords, token.text) > 0 ? Token::Kind::symbol : Token::Kind::name;
  } else if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) {
    token.kind = Token::Kind::number;
    token.number = number();
  } else if (peek() == '"' || peek() == '\'') {
    token.kind = Token::Kind::string;
    token.text = quoted();
  } else if (long_bracket(token.text)) {
    token.kind = Token::Kind::string;
  } else {
    const std::string_view rest = source_.substr(at_);
    const auto* found = std::ranges::find_if(kLongSymbols, [&](std::string_view s) { return rest.starts_with(s); });
    token.kind = Token::Kind::symbol;
    token.text = found != kLongSymbols.end() ? *found : rest.substr(0, 1);
    at_ += token.text.size();
  }
  token.end = at_;
  return token;
}

}  // namespace skein::syntax
