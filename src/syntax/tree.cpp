#include "syntax/tree.h"

#include <algorithm>

namespace skein::syntax {

std::string Chunk::line_text(int line) const {
  size_t begin = 0;
  for (int i = 1; i < line; ++i) {
    begin = source.find('\n', begin);
    if (begin++ == std::string::npos) return "";
  }
  constexpr size_t kLongest = 160;
  const size_t end = std::min(source.find('\n', begin), source.size());
  begin = std::min(source.find_first_not_of(" \t", begin), end);
  return line < 1 ? "" : source.substr(begin, std::min(end - begin, kLongest));
}

}  // namespace skein::syntax
