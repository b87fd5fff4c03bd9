#include "base/random.h"

#include <Random123/philox.h>
#include <xxhash.h>

namespace skein {

uint64_t hash_text(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

int64_t rule_key(uint64_t seed, uint64_t rule, int64_t tick, int64_t pass) {
  return int64_t(philox4x64({{uint64_t(tick), uint64_t(pass), 0, 0}}, {{seed, rule}}).v[0] >> 12);
}

}  // namespace skein
