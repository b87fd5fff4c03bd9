#pragma once

#include <cstdint>
#include <string_view>

namespace skein {

/// SplitMix64's constants. The compiler builds `draw` from them too.
constexpr uint64_t kGoldenGamma = 0x9E3779B97F4A7C15, kMixFirst = 0xBF58476D1CE4E5B9, kMixSecond = 0x94D049BB133111EB;

constexpr uint64_t mix(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * kMixFirst;
  bits = (bits ^ (bits >> 27)) * kMixSecond;
  return bits ^ (bits >> 31);
}

constexpr uint64_t draw_bits(int64_t key, int64_t who, int64_t n) {
  return mix(mix(uint64_t(key) + uint64_t(who) * kGoldenGamma) + uint64_t(n) * kGoldenGamma);
}

/// The `n`th number in [0, 1) of the stream that `who` has under `key`.
constexpr double draw(int64_t key, int64_t who, int64_t n) {
  return double(int64_t(draw_bits(key, who, n) >> 11)) * 0x1p-53;
}

[[nodiscard]] uint64_t hash_text(std::string_view text);

/// The key of one pass of one rule, named by `hash_text`. It has 52 bits, so Lua holds it exactly.
[[nodiscard]] int64_t rule_key(uint64_t seed, uint64_t rule, int64_t tick, int64_t pass);

}  // namespace skein
