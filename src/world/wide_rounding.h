#pragma once

namespace skein::world {

/// `high * 2^shift + low` as a double. It is rounded twice, to 113 bits and then to 53, just as it would be by way of a
/// quadruple-precision float. Those are the bits that sums have, and few processors have such floats.
/// `shift` is from 1 to 62, `high` is below 2^112 in size and `low` is below 2^100.
[[nodiscard]] double round_wide(__int128 high, int shift, __int128 low);

}  // namespace skein::world
