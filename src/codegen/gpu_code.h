#pragma once

#include <string>

#include "ir/kernel.h"

// Code for a GPU: src/device/, alone or linked with a rule's kernel.
// Threads: any number may call. Failure: only for a bug, with std::logic_error.
namespace skein::codegen {

/// How many threads of a GPU make a block.
constexpr unsigned kThreadsABlock = 128;

enum class GpuForm : uint8_t {
  ptx,  ///< Text for NVIDIA's driver. An entry takes its step by value, and then the number of threads.
  host  ///< An object for this processor. An entry is a StandInEntry.
};

using StandInEntry = void (*)(const void* step, int64_t thread);

/// What to make code of. It has an entry for each of its steps, called by the step's name, "_" and its own name.
struct GpuSource {
  const ir::Kernel* kernel = nullptr;  ///< Null stands for the steps of device/steps.h.
  std::string step;                    ///< The one that runs the kernel.
};

/// What a kernel calls an intrinsic or a maths function by.
[[nodiscard]] std::string gpu_name_of(const ir::Symbol& function);
[[nodiscard]] bool has_gpu_form(const ir::Symbol& function);

/// It differs between any two whose code may differ.
[[nodiscard]] std::string name_of(const GpuSource& source, GpuForm form);
/// From the disk's cache of kernels if it is there.
[[nodiscard]] std::string code_of(const GpuSource& source, GpuForm form);

/// Keeps an object for the life of the process. The first call says what stands in for those of device/thread.h.
void load_stand_in(const std::string& object, void (*quit)(), void** (*own_word)());
[[nodiscard]] StandInEntry stand_in_entry(const std::string& name);

}  // namespace skein::codegen
