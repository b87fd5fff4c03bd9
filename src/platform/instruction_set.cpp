#include "platform/instruction_set.h"

#include <algorithm>
#include <array>

#include "platform/cpus.h"

namespace skein::platform {
namespace {

constexpr int kAvx512Lanes = 8;
constexpr int kAvx2Lanes = 4;
constexpr TwoVectorPermutes kAvx512Permutes{"llvm.x86.avx512.vpermi2var.pd.512", "llvm.x86.avx512.vpermi2var.d.512"};

constexpr std::array kSets{
    InstructionSet{"x86-64", "x86_64-linux-gnu", "x86-64-v4", kAvx512Lanes, true, kAvx512Permutes},
    InstructionSet{"x86-64", "x86_64-linux-gnu", "x86-64-v3", kAvx2Lanes, false, {}},
    InstructionSet{"x86-64", "x86_64-linux-gnu", "x86-64", 2, false, {}},
    InstructionSet{"arm64", "aarch64-linux-gnu", "generic", 2, true, {}},
};

#if defined(__x86_64__)
constexpr std::string_view kFamily = "x86-64";
#elif defined(__aarch64__)
constexpr std::string_view kFamily = "arm64";
#else
#error "Skein runs on x86-64 and on arm64"
#endif

}  // namespace

std::span<const InstructionSet> instruction_sets() { return kSets; }

const InstructionSet& native_instruction_set() {
  return *std::ranges::find_if(
      kSets, [](const InstructionSet& set) { return set.family == kFamily && set.lanes == native_lanes(); });
}

bool can_run(const InstructionSet& set) {
  if (set.family != kFamily) return false;
#ifdef __x86_64__
  if (set.lanes == kAvx512Lanes) return __builtin_cpu_supports("x86-64-v4");
  if (set.lanes == kAvx2Lanes) return __builtin_cpu_supports("x86-64-v3");
#endif
  return true;
}

const char* features_for_fewer_lanes(int lanes) { return lanes == kAvx2Lanes ? ",-avx512f" : ",-avx"; }

}  // namespace skein::platform
