#pragma once

#include <span>
#include <string_view>

/// What a code generator needs to know of processors, in LLVM's names.
namespace skein::platform {

/// Instructions that pick elements out of two whole vectors by a vector of indexes.
struct TwoVectorPermutes {
  const char* of_doubles = nullptr;  ///< Eight from sixteen.
  const char* of_int32s = nullptr;   ///< Sixteen from thirty-two.
};

/// The least that all processors of one family and one width of vector have.
struct InstructionSet {
  std::string_view family;  ///< As `skein build --target` takes it.
  const char* triple;       ///< It is also how the name of a C compiler for it starts.
  const char* processor;
  int lanes;
  bool chooses_doubles_by_flag;  ///< Whether it can pick one of two without a branch.
  TwoVectorPermutes permutes;    ///< Nulls if it has none.
};

/// Those of every family, each family's widest first.
[[nodiscard]] std::span<const InstructionSet> instruction_sets();

/// The one of this processor's family that has `native_lanes()`.
[[nodiscard]] const InstructionSet& native_instruction_set();
[[nodiscard]] bool can_run(const InstructionSet& set);

/// What to add to a list of features so that it describes a processor with only that many lanes, which are fewer than
/// this one has.
[[nodiscard]] const char* features_for_fewer_lanes(int lanes);

}  // namespace skein::platform
