#include "codegen/jit.h"

#include <fmt/core.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Config/llvm-config.h>

#include <atomic>
#include <mutex>
#include <stdexcept>

#include "base/random.h"
#include "codegen/disk_cache.h"
#include "codegen/emitter.h"

namespace skein::codegen {
namespace {

// Lanes are already made and calls inlined, so this is the part of -O2 that cleans up and hoists.
constexpr const char* kPasses =
    "function(sroa<modify-cfg>,lower-expect,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,jump-"
    "threading,"
    "correlated-propagation,simplifycfg,loop-mssa(licm,loop-rotate,licm),simplifycfg,gvn,sccp,"
    "instcombine<no-verify-fixpoint>,jump-threading,loop-mssa(licm,indvars,loop-deletion),dse,adce,simplifycfg,"
    "instcombine<no-verify-fixpoint>)";

std::atomic<int64_t> generated{0};

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

std::string taken(char* message) { return Owned<char>(message, LLVMDisposeMessage).get(); }

void check(LLVMErrorRef error) {
  if (error != nullptr) throw std::logic_error(Owned<char>(LLVMGetErrorMessage(error), LLVMDisposeErrorMessage).get());
}

class Jit {
 public:
  Jit() : processor_(taken(LLVMGetHostCPUName())), features_(taken(LLVMGetHostCPUFeatures())) {
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    check(LLVMOrcCreateLLJIT(&linker_, nullptr));
    const char* triple = LLVMOrcLLJITGetTripleString(linker_);
    LLVMTargetRef target = nullptr;
    if (char* error = nullptr; LLVMGetTargetFromTriple(triple, &target, &error) != 0)
      throw std::logic_error(taken(error));
    machine_ = LLVMCreateTargetMachine(target, triple, processor_.c_str(), features_.c_str(), LLVMCodeGenLevelDefault,
                                       LLVMRelocPIC, LLVMCodeModelSmall);
  }

  Code compile(const ir::Kernel& kernel, Target target) {
    const std::string identity = fmt::format("{} {} {} {} {} {} {}", SKEIN_GENERATOR, LLVM_VERSION_STRING, processor_,
                                             features_, target.lanes, target.dense, to_text(kernel));
    const std::string name = fmt::format("k{:016x}{:016x}", hash_text(identity), hash_text(identity + '.'));
    const std::scoped_lock lock(mutex_);
    if (const auto found = loaded_.find(name); found != loaded_.end()) return found->second;
    const Spreads spreads = find_spreads(kernel, target.dense);
    std::optional<std::string> object = find_on_disk(name);
    if (!object) {
      object = generate(kernel, spreads, target, name);
      keep_on_disk(name, *object);
    }
    check(LLVMOrcLLJITAddObjectFile(
        linker_, LLVMOrcLLJITGetMainJITDylib(linker_),
        LLVMCreateMemoryBufferWithMemoryRangeCopy(object->data(), object->size(), name.c_str())));
    LLVMOrcExecutorAddress address = 0;
    check(LLVMOrcLLJITLookup(linker_, &address, name.c_str()));
    return loaded_[name] = {std::bit_cast<decltype(Code::run)>(address), spreads.memo_words};
  }

 private:
  std::string generate(const ir::Kernel& kernel, const Spreads& spreads, Target target, const std::string& name) {
    ++generated;
    const Owned<LLVMOpaqueContext> context(LLVMContextCreate(), LLVMContextDispose);
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("kernel", context.get());
    LLVMSetTarget(module, LLVMOrcLLJITGetTripleString(linker_));
    LLVMSetDataLayout(module, LLVMOrcLLJITGetDataLayoutStr(linker_));
    LLVMValueRef function = Emitter(module, kernel, spreads, target).emit(name);
    for (const char* width : {"prefer-vector-width", "min-legal-vector-width"})
      LLVMAddTargetDependentFunctionAttr(function, width, "512");
    // A narrower width is asked for by tests, which should see the code that a narrower processor gets.
    if (target.lanes > 1 && target.lanes < native_lanes())
      LLVMAddTargetDependentFunctionAttr(function, "target-features",
                                         (features_ + (target.lanes == 4 ? ",-avx512f" : ",-avx")).c_str());
    LLVMAddTargetDependentFunctionAttr(function, "probe-stack", "inline-asm");
    char* problem = nullptr;
    const bool broken = LLVMVerifyModule(module, LLVMReturnStatusAction, &problem) != 0;
    if (const std::string text = taken(problem); broken) throw std::logic_error("a kernel is malformed: " + text);

    const Owned<LLVMOpaquePassBuilderOptions> options(LLVMCreatePassBuilderOptions(), LLVMDisposePassBuilderOptions);
    check(LLVMRunPasses(module, kPasses, machine_, options.get()));
    LLVMMemoryBufferRef buffer = nullptr;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine_, module, LLVMObjectFile, &problem, &buffer) != 0)
      throw std::logic_error(taken(problem));
    const Owned<LLVMOpaqueMemoryBuffer> object(buffer, LLVMDisposeMemoryBuffer);
    return {LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer)};
  }

  const std::string processor_, features_;
  LLVMOrcLLJITRef linker_ = nullptr;
  LLVMTargetMachineRef machine_ = nullptr;
  std::mutex mutex_;
  std::map<std::string, Code> loaded_;
};

}  // namespace

int native_lanes() { return __builtin_cpu_supports("avx512dq") ? 8 : __builtin_cpu_supports("avx2") ? 4 : 2; }

Code compile(const ir::Kernel& kernel, Target target) {
  static Jit& jit = *new Jit;  // Never destroyed: another thread may be inside its code as the process ends.
  return jit.compile(kernel, target);
}

int64_t kernels_generated() { return generated; }

}  // namespace skein::codegen
