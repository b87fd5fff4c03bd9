#include "cli/subcommand.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <optional>

namespace skein::cli {
namespace {

bool read_all(const std::string& text, auto& value) {
  const char* const end = text.data() + text.size();
  const auto [reached, error] = std::from_chars(text.data(), end, value);
  return error == std::errc() && reached == end;
}

// Digits alone, or a form such as 1e6 where that is exact.
std::optional<uint64_t> read_whole(const std::string& text) {
  uint64_t whole = 0;
  if (read_all(text, whole)) return whole;

  constexpr double kLargestExact = 0x1p53;
  double real = 0;
  if (!read_all(text, real)) return std::nullopt;
  const bool exact = real >= 0 && real < kLargestExact && real == std::floor(real);
  if (!exact) return std::nullopt;
  return static_cast<uint64_t>(real);
}

}  // namespace

uint64_t whole_number(const std::string& text, uint64_t least, uint64_t most) {
  const std::optional<uint64_t> value = read_whole(text);
  if (!value || *value < least) throw UsageError(fmt::format("'{}' is not a whole number of {} or more", text, least));
  if (*value > most) throw UsageError(fmt::format("{} is more than the most allowed, {}", text, most));
  return *value;
}

double non_negative_number(const std::string& text) {
  double value = 0;
  if (!read_all(text, value) || !std::isfinite(value) || value < 0) {
    throw UsageError(fmt::format("'{}' is not a number of 0 or more", text));
  }
  return value;
}

std::pair<std::string, std::string> assignment(const std::string& text, const std::string& form) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos || equals == 0) throw UsageError(fmt::format("write {}, not '{}'", form, text));
  return {text.substr(0, equals), text.substr(equals + 1)};
}

}  // namespace skein::cli
