#include "data/csv_number.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <set>
#include <span>
#include <string>

#include "data/csv_reader.h"
#include "data/unicode.h"

namespace skein::csv {
namespace {

using namespace std::string_view_literals;

constexpr std::array kSpaces{" "sv, "\t"sv, "\u00A0"sv, "\u202F"sv, "\u2009"sv, "\u3000"sv, "\u200B"sv, "\uFEFF"sv};

// A double holds any whole number of this many digits.
constexpr size_t kExactDigits = 15;

// Removes whichever of `marks` begins the text, and says whether one did.
bool take_any(std::string_view& text, std::span<const std::string_view> marks) {
  for (const std::string_view mark : marks) {
    if (!text.starts_with(mark)) continue;
    text.remove_prefix(mark.size());
    return true;
  }
  return false;
}

// Removes a sign, and says whether it was a minus.
bool take_sign(std::string_view& text) {
  if (take_any(text, std::array{"-"sv, "\u2212"sv})) return true;
  take_any(text, std::array{"+"sv});
  return false;
}

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_nan(std::string_view word) { return word == "nan" || word == "NaN"; }
bool is_infinity(std::string_view word) { return word == "inf" || word == "Inf" || word == "Infinity"; }

std::string_view take_digits(std::string_view& text) {
  const auto* const end = std::ranges::find_if_not(text, is_digit);
  const std::string_view digits(text.begin(), end);
  text.remove_prefix(digits.size());
  return digits;
}

// Spares most cells the search through kSpaces.
bool is_visible_ascii(char letter) { return letter > ' ' && letter <= '~'; }

}  // namespace

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && !is_visible_ascii(text.front())) {
    const bool was_space = take_any(text, kSpaces);
    if (!was_space) break;
  }
  while (!text.empty() && !is_visible_ascii(text.back())) {
    const auto* const space =
        std::ranges::find_if(kSpaces, [&](std::string_view each) { return text.ends_with(each); });
    if (space == kSpaces.end()) break;
    text.remove_suffix(space->size());
  }
  return text;
}

std::optional<double> parse_number(std::string_view cell, char decimal) {
  cell = trimmed(cell);
  const bool negative = take_sign(cell);
  if (is_nan(cell)) return NAN;
  if (is_infinity(cell)) return negative ? -INFINITY : INFINITY;

  // The number is spelled again in the one way that from_chars reads.
  constexpr size_t kGroup = 3;
  std::string plain(take_digits(cell));
  const std::array groupers{
      decimal == '.' ? ","sv : "."sv, " "sv, "\u00A0"sv, "\u202F"sv, "\u2009"sv, "'"sv, "\u2019"sv};
  const bool may_group = !plain.empty() && plain.size() <= kGroup && plain[0] != '0';
  while (may_group && take_any(cell, groupers)) {
    const std::string_view group = take_digits(cell);
    if (group.size() != kGroup) return std::nullopt;
    plain += group;
  }
  if (cell.starts_with(decimal)) {
    cell.remove_prefix(1);
    plain += '.';
    plain += take_digits(cell);
  }
  const bool only_exponent_left = cell.empty() || cell[0] == 'e' || cell[0] == 'E';
  if (plain.empty() || !only_exponent_left) return std::nullopt;
  plain += cell;

  double value = 0;
  const auto [end, error] = std::from_chars(plain.data(), plain.data() + plain.size(), value);
  if (error != std::errc() || end != plain.data() + plain.size()) return std::nullopt;
  return negative ? -value : value;
}

bool is_number(std::string_view cell) {
  if (cell.size() <= kExactDigits && is_digits(cell)) return true;  // The commonest, and much quicker.
  return parse_number(cell, '.') || parse_number(cell, ',');
}

bool is_number_in_letters(std::string_view cell) {
  cell = trimmed(cell);
  if (!cell.empty() && !is_ascii_letter(cell[0])) take_sign(cell);
  return is_nan(cell) || is_infinity(cell);
}

bool is_digits(std::string_view text) { return !text.empty() && std::ranges::all_of(text, is_digit); }

bool has_digit(std::string_view text) { return std::ranges::any_of(text, is_digit); }

bool is_wordy(std::string_view cell) {
  static const std::set<std::string> missing{"na", "n/a", "null", "none"};
  const auto letter = [](char each) { return !is_ascii(each) || is_ascii_letter(each); };
  return std::ranges::any_of(cell, letter) && !cell.starts_with('#') && !missing.contains(folded_name(cell));
}

std::optional<bool> parse_truth(std::string_view cell) {
  cell = trimmed(cell);
  if (cell == "true" || cell == "TRUE" || cell == "True") return true;
  if (cell == "false" || cell == "FALSE" || cell == "False") return false;
  return std::nullopt;
}

bool is_code(std::string_view cell) {
  cell = trimmed(cell);
  const std::string_view digits = take_digits(cell);
  if (!cell.empty() || digits.size() < 2) return false;
  if (digits[0] == '0') return true;
  if (digits.size() <= kExactDigits) return false;
  const double nearest = parse_number(digits, '.').value_or(0);
  return fmt::format("{:.0f}", nearest) != digits;
}

}  // namespace skein::csv
