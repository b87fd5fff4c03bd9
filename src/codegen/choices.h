#pragma once

#include <llvm-c/Core.h>

namespace skein::codegen {

/// Makes each choice between two single doubles with masks, where LLVM would have branched. Call it after the last
/// pass, since those would undo it.
void choose_without_branching(LLVMValueRef function);

}  // namespace skein::codegen
