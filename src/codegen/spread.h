#pragma once

#include <map>
#include <set>

#include "ir/kernel.h"

namespace skein::codegen {

/// How a value differs among the lanes that are running.
enum class Spread : uint8_t {
  unknown,
  uniform,
  consecutive,  ///< The first lane's value plus the lane's number.
  varying
};

struct Spreads {
  std::vector<Spread> of;
  /// The blocks that lanes may leave at different times.
  std::set<int> divergent;
  /// Values that are used after their region has ended.
  std::set<ir::Reg> escaping;
  /// For each `once` that is the same in every lane, by label: the values from outside that it uses.
  std::map<int, std::vector<ir::Reg>> memo_keys;
  size_t memo_words = 0;
};

/// Finds what lanes have in common, so that it is computed once and branched on, not masked.
[[nodiscard]] Spreads find_spreads(const ir::Kernel& kernel, bool dense);

}  // namespace skein::codegen
