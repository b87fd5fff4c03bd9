// What a kernel does in another way on a GPU. The functions that it calls are in src/device/.
#include <cmath>

#include "codegen/emitter.h"

namespace skein::codegen {

LLVMValueRef Emitter::call_by_name(const std::string& name, LLVMTypeRef result, std::vector<Value> args) {
  std::vector<LLVMTypeRef> parameters;
  for (const Value arg : args) parameters.push_back(LLVMTypeOf(arg));
  LLVMTypeRef signature = LLVMFunctionType(result, parameters.data(), parameters.size(), 0);
  Value function = LLVMGetNamedFunction(module_, name.c_str());
  if (function == nullptr) function = LLVMAddFunction(module_, name.c_str(), signature);
  return LLVMBuildCall2(b_, signature, function, args.data(), args.size(), "");
}

// Threads have no memo of their own. The host keeps each total that they can share, under what a memo's key would be.
void Emitter::name_total(const Instruction& once) {
  const auto found = spreads_.memo_keys.find(once.label);
  const bool is_shared = found != spreads_.memo_keys.end();
  const size_t count = is_shared ? found->second.size() : 0;
  const Value keys = LLVMBuildAlloca(entry_, LLVMArrayType2(i64_, count + 1), "");
  for (size_t i = 0; i < count; ++i)
    LLVMBuildStore(b_, LLVMBuildZExtOrBitCast(b_, get(found->second[i]), i64_, ""), word(keys, i));
  const Value label = integer(is_shared ? once.label : -1);
  call_by_name("skein_name_total", LLVMVoidTypeInContext(context_), {worker_, label, keys, int32(count)});
}

// A GPU's own NaN of a float has its low bits set. They would show through `bit`, and LuaJIT would read it as another
// type.
LLVMValueRef Emitter::with_plain_nan(Value value) {
  if (!on_gpu_) return value;
  const Value is_number = LLVMBuildFCmp(b_, LLVMRealORD, value, value, "");
  return LLVMBuildSelect(b_, is_number, value, LLVMConstReal(LLVMTypeOf(value), NAN), "");
}

}  // namespace skein::codegen
