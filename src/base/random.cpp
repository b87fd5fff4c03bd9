#include "base/random.h"

#include <Random123/philox.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace skein {

uint64_t hash_text(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

int64_t rule_key(uint64_t seed, uint64_t rule, int64_t tick, int64_t pass) {
  constexpr int kKeyBits = 52;
  const philox4x64_ctr_t counter{{uint64_t(tick), uint64_t(pass), 0, 0}};
  const philox4x64_key_t key{{seed, rule}};
  const uint64_t bits = philox4x64(counter, key).v[0];
  return int64_t(bits >> (64 - kKeyBits));
}

}  // namespace skein
