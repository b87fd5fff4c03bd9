#include "lower/site.h"

#include <fmt/core.h>

#include <cmath>

#include "platform/assert.h"
#include "world/world.h"

namespace skein::lower {
namespace {

// Whether the exact decimal form of the number is fourteen digits and then a lone 5.
bool is_tie_at_fourteen_digits(double value) {
  if (!std::isfinite(value)) return false;
  constexpr size_t kFifteenthDigit = 15;  // Its place in "d.ddd...".
  // No double has more than 767 digits.
  const std::string exact = fmt::format("{:.766e}", std::abs(value));
  const size_t after_zeros = exact.find_first_not_of('0', kFifteenthDigit + 1);
  return exact[kFifteenthDigit] == '5' && exact[after_zeros] == 'e';
}

// LuaJIT rounds an exact tie away from zero, where fmt rounds it to even.
std::string lua_number(double value) {
  if (std::isnan(value)) return "nan";
  if (is_tie_at_fourteen_digits(value)) value = std::nextafter(value, value * 2);
  return fmt::format("{:.14g}", value);
}

}  // namespace

std::string Site::message(std::span<const double> values, const world::StringPool& strings) const {
  std::string text;
  size_t used = 0;
  for (const Piece& piece : pieces) {
    text += piece.text;
    if (!piece.has_value) continue;
    SKEIN_ASSERT(used < values.size());
    const double value = values[used];
    ++used;
    if (piece.is_pooled) {
      text += strings.text(int32_t(value));
    } else {
      text += piece.choices.empty() ? lua_number(value) : piece.choices.at(size_t(value));
    }
  }
  return text;
}

// The outermost has only the name that the engine called it by.
std::string traceback_text(std::span<const Site::Call> calls) {
  constexpr size_t kMostShown = 16;
  std::string text = calls.empty() ? "" : "stack traceback:";
  for (const Site::Call& call : calls.first(std::min(calls.size(), kMostShown))) {
    std::string function = fmt::format("function <{}:{}>", call.line.file, call.line_defined);
    if (!call.name.empty() && &call != &calls.back()) function = fmt::format("function '{}'", call.name);
    if (call.line_defined == 0) function = "the main chunk";
    text += fmt::format("\n  {}:{}: in {}", call.line.file, call.line.line, function);
  }
  return calls.size() > kMostShown ? text + "\n  ..." : text;
}

}  // namespace skein::lower
