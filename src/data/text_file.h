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
/// Tells UTF-8, UTF-16, UTF-32 and Windows-1252 apart, unless `encoding` gives one by its iconv name.
/// Throws a Fault that names the line of `file` for what is not text, or mixes two encodings.
[[nodiscard]] std::string decode_text(std::string_view bytes, const std::string& file, std::string_view encoding = {});

/// `decode_text` of `read_file`.
[[nodiscard]] std::string read_text_file(const std::string& path, size_t limit = kMaxFileBytes);

}  // namespace skein
