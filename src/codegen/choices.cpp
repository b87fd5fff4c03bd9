// A processor without mask registers cannot choose between two doubles by a flag, so LLVM branches. But what an agent
// asks, such as whether a neighbour is like itself, is seldom predictable. So the flag is spread over all the bits of a
// vector's lane, and the choice is `otherwise ^ ((chosen ^ otherwise) & mask)`, which keeps every bit of either.
#include "codegen/choices.h"

#include <memory>
#include <vector>

namespace skein::codegen {
namespace {

std::vector<LLVMValueRef> choices_in(LLVMValueRef function) {
  std::vector<LLVMValueRef> choices;
  for (auto* block = LLVMGetFirstBasicBlock(function); block != nullptr; block = LLVMGetNextBasicBlock(block)) {
    for (auto* step = LLVMGetFirstInstruction(block); step != nullptr; step = LLVMGetNextInstruction(step)) {
      if (LLVMIsASelectInst(step) == nullptr || LLVMGetTypeKind(LLVMTypeOf(step)) != LLVMDoubleTypeKind) continue;
      // A comparison of doubles gives a mask already.
      if (LLVMIsAFCmpInst(LLVMGetOperand(step, 0)) == nullptr) choices.push_back(step);
    }
  }
  return choices;
}

// In vectors, so that the doubles stay in their own registers.
LLVMValueRef masked(LLVMBuilderRef builder, LLVMValueRef choice) {
  LLVMTypeRef f64 = LLVMTypeOf(choice);
  LLVMTypeRef i64 = LLVMInt64TypeInContext(LLVMGetTypeContext(f64));
  LLVMValueRef first = LLVMConstNull(i64);
  const auto in_vector = [&](LLVMValueRef value) {
    LLVMValueRef empty = LLVMGetUndef(LLVMVectorType(LLVMTypeOf(value), 2));
    LLVMValueRef pair = LLVMBuildInsertElement(builder, empty, value, first, "");
    return LLVMBuildBitCast(builder, pair, LLVMVectorType(i64, 2), "");
  };
  // What is not chosen may be poison, which a select ignores and arithmetic does not.
  const auto operand = [&](unsigned place) {
    return in_vector(LLVMBuildFreeze(builder, LLVMGetOperand(choice, place), ""));
  };

  LLVMValueRef mask = in_vector(LLVMBuildSExt(builder, LLVMGetOperand(choice, 0), i64, ""));
  LLVMValueRef chosen = operand(1);
  LLVMValueRef otherwise = operand(2);
  LLVMValueRef difference = LLVMBuildXor(builder, chosen, otherwise, "");
  LLVMValueRef bits = LLVMBuildXor(builder, otherwise, LLVMBuildAnd(builder, difference, mask, ""), "");
  return LLVMBuildExtractElement(builder, LLVMBuildBitCast(builder, bits, LLVMVectorType(f64, 2), ""), first, "");
}

}  // namespace

void choose_without_branching(LLVMValueRef function) {
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
  const std::unique_ptr<LLVMOpaqueBuilder, void (*)(LLVMBuilderRef)> builder(LLVMCreateBuilderInContext(context),
                                                                             LLVMDisposeBuilder);
  for (LLVMValueRef choice : choices_in(function)) {
    LLVMPositionBuilderBefore(builder.get(), choice);
    LLVMReplaceAllUsesWith(choice, masked(builder.get(), choice));
    LLVMInstructionEraseFromParent(choice);
  }
}

}  // namespace skein::codegen
