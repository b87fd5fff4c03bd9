#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

namespace skein::runtime {

struct Worker;

/// What an intrinsic takes or gives.
enum class CType : uint8_t {
  nothing,
  int32,
  number,
  doubles,   ///< As a result, a list (see lists.h). As a parameter, one number for each lane.
  lane_mask  ///< A bit for each lane that is running. It comes last, and the kernel supplies it.
};

using LaneMask = uint32_t;

enum class Purity : uint8_t {
  impure,
  ordered,  ///< Its result follows from its arguments, but its calls must all stay, in their order.
  pure      ///< It changes nothing that a caller can see, so lanes may share a call and an unused one may be dropped.
};

/// A C function that both LuaJIT and kernels call. It takes a Worker first, never throws and never calls Lua.
struct Intrinsic {
  std::string_view name;
  CType result;
  std::span<const CType> parameters;  ///< Those after the worker.
  Purity purity;
  void* address;  ///< Null if only a GPU has it.

  /// Whether a kernel calls it once for all its lanes, rather than once for each. LuaJIT never calls such a one.
  [[nodiscard]] bool takes_all_lanes() const { return !parameters.empty() && parameters.back() == CType::lane_mask; }
  /// The parameters for which the library's code gives arguments.
  [[nodiscard]] std::span<const CType> written_parameters() const {
    return parameters.first(parameters.size() - (takes_all_lanes() ? 1 : 0));
  }
  /// Those that give a list change only the worker's own lists.
  [[nodiscard]] bool may_change_world() const { return purity == Purity::impure && result != CType::doubles; }
  /// The type of a pointer to it, in C.
  [[nodiscard]] std::string c_type() const;
};

/// Every intrinsic. They last as long as the process.
[[nodiscard]] std::span<const Intrinsic> intrinsics();
/// There must be one of that name.
[[nodiscard]] const Intrinsic& intrinsic_named(std::string_view name);

template <class T>
consteval CType c_type_of() {
  if constexpr (std::is_void_v<T>) {
    return CType::nothing;
  } else if constexpr (std::is_same_v<T, int32_t>) {
    return CType::int32;
  } else if constexpr (std::is_same_v<T, double>) {
    return CType::number;
  } else if constexpr (std::is_same_v<T, LaneMask>) {
    return CType::lane_mask;
  } else {
    static_assert(std::is_same_v<T, const double*>, "neither LuaJIT nor a kernel can pass this type");
    return CType::doubles;
  }
}

/// Describes a function by its own type, so that no signature is written twice.
template <class Result, class... Parameters>
Intrinsic intrinsic(std::string_view name, Result (*function)(Worker*, Parameters...) noexcept,
                    Purity purity = Purity::impure) {
  static constexpr std::array<CType, sizeof...(Parameters)> kParameters{c_type_of<Parameters>()...};
  return {name, c_type_of<Result>(), kParameters, purity, reinterpret_cast<void*>(function)};
}

}  // namespace skein::runtime
