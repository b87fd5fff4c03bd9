#pragma once

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

namespace skein {

/// Shows the thread sanitizer an order that oneTBB keeps out of its sight: all that a thread did before `give` comes
/// before all that another does after `take`. In other builds it is nothing.
class Handover {
 public:
#ifdef __SANITIZE_THREAD__
  void give() { __tsan_release(this); }
  void take() { __tsan_acquire(this); }
#else
  void give() {}
  void take() {}
#endif
};

}  // namespace skein
