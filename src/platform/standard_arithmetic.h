#pragma once

#include <cfenv>
#include <cstdint>
#include <optional>

namespace skein {
namespace platform {
namespace portable {

/// As skein::StandardArithmetic, but it always saves and sets the whole environment, which takes far longer.
class StandardArithmetic {
 public:
  StandardArithmetic() {
    std::fegetenv(&hosts_);
    std::fesetenv(FE_DFL_ENV);
  }
  StandardArithmetic(const StandardArithmetic&) = delete;
  ~StandardArithmetic() { std::fesetenv(&hosts_); }

 private:
  std::fenv_t hosts_{};
};

}  // namespace portable

/// Whether this thread is in the standard floating-point mode.
[[nodiscard]] inline bool arithmetic_is_standard() {
#ifdef __x86_64__
  // There are two units. SSE does the arithmetic, and strtod and printf round as the x87 is set to.
  constexpr uint32_t kStandardSse = 0x1F80;
  constexpr uint32_t kSseFlags = 0x3F;  // What has happened so far, which changes no result.
  constexpr uint16_t kStandardX87 = 0x037F;
  uint32_t sse = 0;
  uint16_t x87 = 0;
  asm volatile("stmxcsr %0" : "=m"(sse));
  asm volatile("fnstcw %0" : "=m"(x87));
  return (sse & ~kSseFlags) == kStandardSse && x87 == kStandardX87;
#else
  uint64_t control = 0;
  asm volatile("mrs %0, fpcr" : "=r"(control));
  return control == 0;
#endif
}

}  // namespace platform

/// The standard floating-point mode, on this thread and while it lives: round to nearest, keep tiny numbers, and trap
/// nothing. A host program may have chosen otherwise, and gets its choice back afterwards.
/// Threads: new ones inherit the mode. oneTBB gives its workers the mode in which their arena was first used.
class StandardArithmetic {
 public:
  StandardArithmetic() {
    if (!platform::arithmetic_is_standard()) changed_.emplace();
  }

 private:
  std::optional<platform::portable::StandardArithmetic> changed_;
};

}  // namespace skein
