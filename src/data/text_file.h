#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace skein {

/// The most that one input file may hold.
inline constexpr size_t kMaxFileBytes = size_t{256} << 20;

/// The bytes of a file or a pipe. Throws a Fault that names `path` if it cannot be read or holds more than `limit`.
[[nodiscard]] std::string read_file(const std::string& path, size_t limit = kMaxFileBytes);

/// Text as people save it, turned into UTF-8 with "\n" line ends and no byte-order mark.
/// It is UTF-16 or UTF-32 if it shows that, or else UTF-8 if it is valid, or else Windows-1252.
/// Throws a Fault that names the line of `file` for what is not text, or mixes two encodings.
[[nodiscard]] std::string decode_text(std::string_view bytes, const std::string& file);

/// As `decode_text`, for a file whose reader has the option `encoding`: an iconv name, or "" if it was not given.
/// Without it, text that would be nonsense in Windows-1252 is refused too.
[[nodiscard]] std::string decode_data(std::string_view bytes, const std::string& file, const std::string& encoding);

/// `decode_text` of `read_file`.
[[nodiscard]] std::string read_text_file(const std::string& path, size_t limit = kMaxFileBytes);

}  // namespace skein
