#pragma once

#include <span>
#include <string_view>

#include "runtime/runtime.h"

namespace skein::runtime {

/// A C function that both LuaJIT and compiled code call, with a Worker first. It never throws and never calls Lua.
struct Intrinsic {
  std::string_view name;
  /// The result, a colon, then the arguments after the worker: `v` nothing, `i` int32, `d` double, `p` a list of
  /// doubles. A leading `=` marks one that changes nothing, so lanes may share a call. A leading `*` marks one that is
  /// called once for all lanes: it gets each `d` as an array, and last a bit for each lane that is running.
  std::string_view signature;
  void* address;
};

template <class Result, class... Arguments>
Intrinsic intrinsic(std::string_view name, std::string_view signature,
                    Result (*function)(Worker*, Arguments...) noexcept) {
  return {name, signature, reinterpret_cast<void*>(function)};
}

/// Runs an intrinsic's body. If memory runs out, the run is halted and `otherwise` stands in for the result.
template <class Result, class Body>
Result guarded(Worker* worker, Result otherwise, Body body) noexcept {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    worker->runtime.halt = Halt::out_of_memory;
    return otherwise;
  }
}

/// Every intrinsic. Each topic's file lists its own.
[[nodiscard]] std::vector<Intrinsic> intrinsics();
[[nodiscard]] std::vector<Intrinsic> query_intrinsics();
[[nodiscard]] std::vector<Intrinsic> map_intrinsics();
[[nodiscard]] std::vector<Intrinsic> mind_intrinsics();

}  // namespace skein::runtime
