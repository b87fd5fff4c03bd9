#pragma once

#include <map>
#include <set>

#include "ir/kernel.h"

namespace skein::ir {

/// How a value differs among the lanes that are running.
enum class Spread : uint8_t {
  unknown,  ///< It is undefined, so it may be taken for anything.
  uniform,
  consecutive,  ///< The first lane's value plus the lane's number.
  varying
};

struct Spreads {
  std::vector<Spread> of;  ///< By register.
  /// The blocks that lanes may leave at different times.
  std::set<Label> divergent;
  /// Values that are used after their region has ended.
  std::set<Reg> escaping;
  /// For each `once` that is the same in every lane: the values from outside that it uses.
  std::map<Label, std::vector<Reg>> memo_keys;
  /// The room that those need: for each, a flag, its keys and its results.
  size_t memo_words = 0;
};

/// Finds what lanes have in common, so that it is computed once and branched on, not masked.
/// `dense` says that lanes side by side have rows side by side.
[[nodiscard]] Spreads find_spreads(const Kernel& kernel, bool dense);

}  // namespace skein::ir
