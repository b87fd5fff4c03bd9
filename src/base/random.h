#pragma once

#include <cstdint>
#include <string_view>

namespace skein {

/// SplitMix64's constants. The compiler builds `draw` from them too.
constexpr uint64_t kGoldenGamma = 0x9E3779B97F4A7C15;
constexpr uint64_t kMixFirst = 0xBF58476D1CE4E5B9;
constexpr uint64_t kMixSecond = 0x94D049BB133111EB;

/// SplitMix64's finaliser: each bit of the input changes about half the bits of the result.
constexpr uint64_t mix(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * kMixFirst;
  bits = (bits ^ (bits >> 27)) * kMixSecond;
  return bits ^ (bits >> 31);
}

/// A draw is a hash of who asks and of how often they have asked. No generator is shared, so neither the order of the
/// agents nor the number of threads can change it.
constexpr uint64_t draw_bits(int64_t key, int64_t who, int64_t n) {
  const uint64_t stream = mix(uint64_t(key) + uint64_t(who) * kGoldenGamma);
  return mix(stream + uint64_t(n) * kGoldenGamma);
}

/// The `n`th number in [0, 1) of the stream that `who` has under `key`.
constexpr double draw(int64_t key, int64_t who, int64_t n) {
  const auto top_53_bits = int64_t(draw_bits(key, who, n) >> 11);  // As many as a double holds exactly.
  return double(top_53_bits) * 0x1p-53;
}

/// The same on every machine and in every release: draws and stored hashes depend on it.
[[nodiscard]] uint64_t hash_text(std::string_view text);

/// The key of one pass of one rule, named by `hash_text`. It has 52 bits, so Lua holds it exactly.
[[nodiscard]] int64_t rule_key(uint64_t seed, uint64_t rule, int64_t tick, int64_t pass);

}  // namespace skein
