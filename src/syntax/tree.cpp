#include "syntax/tree.h"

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

  constexpr size_t kLongest = 160;
  const size_t end = std::min(source.find('\n', begin), source.size());
  const size_t after_indent = std::min(source.find_first_not_of(" \t", begin), end);
  return source.substr(after_indent, std::min(end - after_indent, kLongest));
}

}  // namespace skein::syntax
