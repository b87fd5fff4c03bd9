#pragma once

#include <optional>
#include <string_view>

namespace skein::csv {

/// `text` without the spaces, tabs and no-break spaces around it.
[[nodiscard]] std::string_view trimmed(std::string_view text);

/// The number that a cell spells where `decimal` ('.' or ',') begins the fraction.
/// Thousands may be set off by the other mark, spaces or apostrophes, but only in groups of three.
[[nodiscard]] std::optional<double> parse_number(std::string_view cell, char decimal);

/// Whether a cell is a number with either decimal mark.
[[nodiscard]] bool is_number(std::string_view cell);

/// Whether a cell is one of the numbers that are written in letters: `nan` or `inf`, in the spellings that are read.
[[nodiscard]] bool is_number_in_letters(std::string_view cell);

[[nodiscard]] constexpr bool is_ascii_letter(char byte) {
  return (byte >= 'A' && byte <= 'Z') || (byte >= 'a' && byte <= 'z');
}

/// Whether text is one or more digits, and nothing else.
[[nodiscard]] bool is_digits(std::string_view text);
[[nodiscard]] bool has_digit(std::string_view text);

/// False for what stands among numbers without making the column text: "n/a", "#DIV/0!", "(12)", "-".
[[nodiscard]] bool is_wordy(std::string_view cell);

/// `true` or `false`, as Lua, Python and spreadsheets spell them.
[[nodiscard]] std::optional<bool> parse_truth(std::string_view cell);

/// Whether a cell is digits that a double would not give back: "007", or a serial number of twenty digits.
[[nodiscard]] bool is_code(std::string_view cell);

}  // namespace skein::csv
