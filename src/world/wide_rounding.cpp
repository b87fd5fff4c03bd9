#include "world/wide_rounding.h"

#include <bit>
#include <cmath>
#include <cstdint>

#include "platform/assert.h"

namespace skein::world {
namespace {

constexpr int kQuadrupleBits = 113;

int bit_width(__int128 value) {
  const auto upper = uint64_t(value >> 64);
  return upper != 0 ? 64 + int(std::bit_width(upper)) : int(std::bit_width(uint64_t(value)));
}

}  // namespace

double round_wide(__int128 high, int shift, __int128 low) {
  // Carry, so that `low` holds just the last `shift` bits and `high` has the sign of the whole.
  high += low >> shift;
  low &= (__int128{1} << shift) - 1;
  if (high < 0) return -round_wide(-high, shift, -low);

  const int excess = bit_width(high) + shift - kQuadrupleBits;
  if (excess <= 0) return double((high << shift) + low);
  SKEIN_ASSERT(excess <= shift);

  __int128 kept = (high << (shift - excess)) + (low >> excess);
  const __int128 dropped = low & ((__int128{1} << excess) - 1);
  const __int128 half = __int128{1} << (excess - 1);
  const bool is_odd = (kept & 1) != 0;
  if (dropped > half || (dropped == half && is_odd)) ++kept;
  return std::ldexp(double(kept), excess);
}

}  // namespace skein::world
