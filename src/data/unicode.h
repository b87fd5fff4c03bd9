#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace skein {

// What Skein needs to know of Unicode, all from utf8proc. None of it depends on the locale.

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

[[nodiscard]] constexpr bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }

/// The number of bytes in the character that begins `text`, or 0 if it does not begin with valid UTF-8.
[[nodiscard]] size_t utf8_length(std::string_view text);

/// One code point as UTF-8. "" if it is beyond Unicode.
[[nodiscard]] std::string utf8_of(char32_t code);

/// Each capital as its small letter. Text that is not UTF-8 comes back as it is.
[[nodiscard]] std::string lower_case(std::string_view text);

}  // namespace skein
