#pragma once

/// What a code generator needs to know of this processor's family, in LLVM's names.
namespace skein::platform {

/// Instructions that pick elements out of two whole vectors by a vector of indexes.
struct TwoVectorPermutes {
  const char* of_doubles = nullptr;  ///< Eight from sixteen.
  const char* of_int32s = nullptr;   ///< Sixteen from thirty-two.
};

/// Nulls if this processor has none.
[[nodiscard]] TwoVectorPermutes two_vector_permutes();

/// Whether it can pick one of two doubles by a flag, without a branch.
[[nodiscard]] bool chooses_doubles_by_flag();

/// What to add to a list of features so that it describes a processor with only that many lanes.
[[nodiscard]] const char* features_for_fewer_lanes(int lanes);

}  // namespace skein::platform
