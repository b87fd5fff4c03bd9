#pragma once

#include <llvm-c/Core.h>

#include "codegen/gpu_code.h"

// All that differs between code for a GPU and for the CPU that stands in for one.
namespace skein::codegen {

/// The functions of device/thread.h.
constexpr const char* kQuitName = "skein_quit";
constexpr const char* kOwnWordName = "skein_own_word";

[[nodiscard]] inline bool is_for_threads(std::string_view name) { return name == kQuitName || name == kOwnWordName; }

void always_inline(LLVMValueRef function);

/// Adds the function that the host launches. `step` is the one that runs a thread, in another module.
LLVMValueRef add_entry(LLVMModuleRef module, LLVMValueRef step, const std::string& name, GpuForm form);

/// Gives a body, for NVIDIA's GPUs, to each of the functions of device/thread.h that the module calls.
void define_thread_functions(LLVMModuleRef module);

}  // namespace skein::codegen
