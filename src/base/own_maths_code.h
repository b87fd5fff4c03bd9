// The functions of base/own_maths.h as code for each width. A width has a source of its own, built for its
// instructions.
#pragma once

#include <array>

#include "base/own_maths.h"

namespace skein {

/// One of the two is null.
template <class T>
struct OwnEntry {
  T (*of_one)(T) = nullptr;
  T (*of_two)(T, T) = nullptr;
};

#define SKEIN_OWN_ENTRY_1(name) OwnEntry<T>{.of_one = own_maths::name<T>},
#define SKEIN_OWN_ENTRY_2(name) OwnEntry<T>{.of_two = own_maths::name<T>},
#define SKEIN_OWN_ENTRY(name, arguments) SKEIN_OWN_ENTRY_##arguments(name)

inline constexpr size_t kOwnFunctionCount = 15;

/// In the order of SKEIN_OWN_MATHS.
template <class T>
using OwnCode = std::array<OwnEntry<T>, kOwnFunctionCount>;

/// It runs in the compiler, so that no wide instruction is met on a processor that lacks it.
template <class T>
consteval OwnCode<T> own_code() {
  return std::array{SKEIN_OWN_MATHS(SKEIN_OWN_ENTRY)};
}

using TwoLanes = double __attribute__((vector_size(16)));
using FourLanes = double __attribute__((vector_size(32)));
using EightLanes = double __attribute__((vector_size(64)));

/// Each may be called if `platform::native_lanes()` is at least its width.
extern const OwnCode<double> kOwnCode1;
extern const OwnCode<TwoLanes> kOwnCode2;
extern const OwnCode<FourLanes> kOwnCode4;
extern const OwnCode<EightLanes> kOwnCode8;

}  // namespace skein
