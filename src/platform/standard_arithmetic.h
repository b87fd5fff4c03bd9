#pragma once

#include <xmmintrin.h>

namespace skein {

/// The standard floating-point mode, on this thread and while it lives.
/// A host program may flush small numbers to zero or round another way, and threads inherit that.
class StandardArithmetic {
 public:
  StandardArithmetic() {
    if (differs()) _mm_setcsr(kStandard);
  }
  StandardArithmetic(const StandardArithmetic&) = delete;
  ~StandardArithmetic() {
    if (differs()) _mm_setcsr(hosts_);
  }

 private:
  static constexpr unsigned kStandard = 0x1F80, kFlags = 0x3F;
  [[nodiscard]] bool differs() const { return (hosts_ & ~kFlags) != kStandard; }
  unsigned hosts_ = _mm_getcsr();
};

}  // namespace skein
