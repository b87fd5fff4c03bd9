#pragma once

#include <cstdint>

// All that a GPU's thread can do besides ordinary C++. Threads share no memory but the GPU's own, and never wait for
// one another. So a CPU can stand in for the GPU by running them one by one, in any order.

/// Ends this thread at once. The back end defines this and the next.
extern "C" [[noreturn]] void skein_quit() noexcept;
/// A word that is this thread's own.
extern "C" void** skein_own_word() noexcept;

/// Marks the GPU's form of the intrinsic NAME, which is called skein_call_NAME, or another function that kernels call.
#define SKEIN_CALL extern "C" [[gnu::always_inline]]

/// Lets the host launch a struct of steps.h, by the name skein_step_STEP.
#define SKEIN_STEP(Step) \
  SKEIN_CALL void skein_step_##Step(const Step& step, int64_t thread) { step.run(thread); }

namespace skein::device {

/// Gives what was there before, as does `swap_if`.
template <class T>
T add_atomically(T& total, T amount) {
  return __atomic_fetch_add(&total, amount, __ATOMIC_RELAXED);
}

template <class T>
T swap_if(T& place, T expected, T wanted) {
  __atomic_compare_exchange_n(&place, &expected, wanted, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}

inline void raise_atomically(uint64_t& most, uint64_t value) { __atomic_fetch_max(&most, value, __ATOMIC_RELAXED); }

/// A flag is only ever set while threads run.
inline void set(int32_t& flag) { __atomic_store_n(&flag, 1, __ATOMIC_RELAXED); }
inline bool is_set(const int32_t& flag) { return __atomic_load_n(&flag, __ATOMIC_RELAXED) != 0; }

}  // namespace skein::device
