#include "platform/instruction_set.h"

#include "platform/cpus.h"

namespace skein::platform {

#ifdef __x86_64__

constexpr int kAvx512Lanes = 8;

TwoVectorPermutes two_vector_permutes() {
  if (native_lanes() < kAvx512Lanes) return {};
  return {"llvm.x86.avx512.vpermi2var.pd.512", "llvm.x86.avx512.vpermi2var.d.512"};
}

bool chooses_doubles_by_flag() { return native_lanes() >= kAvx512Lanes; }

const char* features_for_fewer_lanes(int lanes) {
  constexpr int kAvx2Lanes = 4;
  return lanes == kAvx2Lanes ? ",-avx512f" : ",-avx";
}

#else

TwoVectorPermutes two_vector_permutes() { return {}; }

bool chooses_doubles_by_flag() { return true; }

const char* features_for_fewer_lanes(int /*lanes*/) { return ""; }

#endif

}  // namespace skein::platform
