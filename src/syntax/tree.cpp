#include "syntax/tree.h"

#include <fmt/core.h>

#include <algorithm>

namespace skein::syntax {

std::string Chunk::line_text(int line) const {
  if (line < 1) return "";
  size_t begin = 0;
  for (int skipped = 1; skipped < line; ++skipped) {
    const size_t line_end = source.find('\n', begin);
    if (line_end == std::string::npos) return "";
    begin = line_end + 1;
  }

  const size_t end = std::min(source.find('\n', begin), source.size());
  const size_t after_indent = std::min(source.find_first_not_of(" \t", begin), end);
  const std::string_view text = std::string_view(source).substr(after_indent, end - after_indent);
  return fmt::format("{:.160}", text);  // fmt cuts between characters.
}

}  // namespace skein::syntax
