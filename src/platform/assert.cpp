#include "platform/assert.h"

#include <cstdio>
#include <cstdlib>

namespace skein {

void assertion_failed(const char* condition, const char* file, int line) noexcept {
  std::fprintf(stderr, "%s:%d: a bug in Skein: `%s` is false\n", file, line, condition);
  std::abort();
}

}  // namespace skein
