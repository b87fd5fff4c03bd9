#include "codegen/jit.h"

#include <fmt/core.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Config/llvm-config.h>

#include <bit>
#include <stdexcept>

#include "codegen/choices.h"
#include "codegen/emitter.h"
#include "platform/cpus.h"
#include "platform/instruction_set.h"

namespace skein::codegen {
namespace {

// Lanes are already made and calls inlined, so this is the part of -O2 that cleans up and hoists.
constexpr const char* kPasses =
    "function(sroa<modify-cfg>,lower-expect,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,"
    "jump-threading,correlated-propagation,simplifycfg,loop-mssa(licm,loop-rotate,licm),simplifycfg,gvn,sccp,"
    "instcombine<no-verify-fixpoint>,jump-threading,loop-mssa(licm,indvars,loop-deletion),dse,adce,simplifycfg,"
    "instcombine<no-verify-fixpoint>)";

// A kernel that runs for no agent has no lanes, so its loops over a kind are widened by LLVM where they can be. That
// changes no bit: with no fast-math flags it leaves alone any loop that adds up doubles.
constexpr const char* kWideningPasses = "function(loop-vectorize,instcombine<no-verify-fixpoint>,simplifycfg)";

// Whether it has a loop, and neither runs for an agent nor stores anything, as with most metrics that count.
bool is_worth_widening(const ir::Kernel& kernel) {
  bool loops = false;
  bool acts_for_agents = false;
  ir::for_each_region(kernel.body, [&](const ir::Region& region) {
    for (const ir::Instruction& step : region.code) {
      loops |= step.op == ir::Op::loop;
      acts_for_agents |= step.op == ir::Op::row || step.op == ir::Op::store;
    }
  });
  return loops && !acts_for_agents;
}

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

// Copies one of LLVM's messages, and frees it.
std::string taken(char* message) { return Owned<char>(message, LLVMDisposeMessage).get(); }

void check(LLVMErrorRef error) {
  if (error == nullptr) return;
  const Owned<char> message(LLVMGetErrorMessage(error), LLVMDisposeErrorMessage);
  throw std::logic_error(message.get());
}

void verify(LLVMModuleRef module) {
  char* problem = nullptr;
  const bool broken = LLVMVerifyModule(module, LLVMReturnStatusAction, &problem) != 0;
  const std::string text = taken(problem);
  if (broken) throw std::logic_error("a kernel is malformed: " + text);
}

class Jit final : public kernels::BackEnd {
 public:
  Jit() : processor_(taken(LLVMGetHostCPUName())), features_(taken(LLVMGetHostCPUFeatures())) {
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    check(LLVMOrcCreateLLJIT(&linker_, nullptr));
    const char* triple = LLVMOrcLLJITGetTripleString(linker_);
    LLVMTargetRef target = nullptr;
    char* problem = nullptr;
    const bool failed = LLVMGetTargetFromTriple(triple, &target, &problem) != 0;
    if (failed) throw std::logic_error(taken(problem));
    machine_ = LLVMCreateTargetMachine(target, triple, processor_.c_str(), features_.c_str(), LLVMCodeGenLevelDefault,
                                       LLVMRelocPIC, LLVMCodeModelSmall);
  }

  [[nodiscard]] std::string identity() const override {
    return fmt::format("{} {} {} {}", SKEIN_GENERATOR, LLVM_VERSION_STRING, processor_, features_);
  }

  std::string generate(const ir::Kernel& kernel, const ir::Spreads& spreads, kernels::Target target,
                       const std::string& name) override {
    const Owned<LLVMOpaqueContext> context(LLVMContextCreate(), LLVMContextDispose);
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("kernel", context.get());
    LLVMSetTarget(module, LLVMOrcLLJITGetTripleString(linker_));
    LLVMSetDataLayout(module, LLVMOrcLLJITGetDataLayoutStr(linker_));
    LLVMValueRef function = Emitter(module, kernel, spreads, target).emit(name);
    set_attributes(function, target.lanes);
    verify(module);

    const Owned<LLVMOpaquePassBuilderOptions> options(LLVMCreatePassBuilderOptions(), LLVMDisposePassBuilderOptions);
    check(LLVMRunPasses(module, kPasses, machine_, options.get()));
    if (is_worth_widening(kernel)) check(LLVMRunPasses(module, kWideningPasses, machine_, options.get()));
    if (!platform::chooses_doubles_by_flag()) choose_without_branching(function);
    return object_of(module);
  }

  kernels::Entry load(const std::string& object, const std::string& name) override {
    LLVMMemoryBufferRef copy = LLVMCreateMemoryBufferWithMemoryRangeCopy(object.data(), object.size(), name.c_str());
    check(LLVMOrcLLJITAddObjectFile(linker_, LLVMOrcLLJITGetMainJITDylib(linker_), copy));
    LLVMOrcExecutorAddress address = 0;
    check(LLVMOrcLLJITLookup(linker_, &address, name.c_str()));
    return std::bit_cast<kernels::Entry>(address);
  }

 private:
  void set_attributes(LLVMValueRef function, int lanes) const {
    // LLVM would otherwise split the widest vectors in two.
    LLVMAddTargetDependentFunctionAttr(function, "prefer-vector-width", "512");
    LLVMAddTargetDependentFunctionAttr(function, "min-legal-vector-width", "512");
    // A narrower width is asked for by tests, which should see the code that a narrower processor gets.
    if (lanes > 1 && lanes < platform::native_lanes()) {
      const std::string narrower = features_ + platform::features_for_fewer_lanes(lanes);
      LLVMAddTargetDependentFunctionAttr(function, "target-features", narrower.c_str());
    }
    // A large frame must not step over the guard page of a thread's stack.
    LLVMAddTargetDependentFunctionAttr(function, "probe-stack", "inline-asm");
  }

  std::string object_of(LLVMModuleRef module) const {
    char* problem = nullptr;
    LLVMMemoryBufferRef buffer = nullptr;
    const bool failed = LLVMTargetMachineEmitToMemoryBuffer(machine_, module, LLVMObjectFile, &problem, &buffer) != 0;
    if (failed) throw std::logic_error(taken(problem));
    const Owned<LLVMOpaqueMemoryBuffer> object(buffer, LLVMDisposeMemoryBuffer);
    return {LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer)};
  }

  const std::string processor_;
  const std::string features_;
  LLVMOrcLLJITRef linker_ = nullptr;
  LLVMTargetMachineRef machine_ = nullptr;
};

}  // namespace

kernels::Cache& native_kernels() {
  // Never destroyed: another thread may be inside its code as the process ends.
  static kernels::Cache& cache = *new kernels::Cache(*new Jit);
  return cache;
}

}  // namespace skein::codegen
