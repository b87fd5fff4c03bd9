#include "codegen/jit.h"

#include <fmt/core.h>

#include <bit>

#include "codegen/choices.h"
#include "codegen/emitter.h"
#include "codegen/llvm_tools.h"
#include "platform/cpus.h"
#include "platform/instruction_set.h"

namespace skein::codegen {
namespace {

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

class Jit final : public kernels::BackEnd {
 public:
  explicit Jit(Effort effort)
      : effort_(effort), processor_(taken(LLVMGetHostCPUName())), features_(taken(LLVMGetHostCPUFeatures())) {
    const LLVMCodeGenOptLevel level = effort == Effort::full ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelNone;
    machine_ = machine_for(linker_.triple(), processor_, features_, level);
  }

  [[nodiscard]] std::string identity() const override {
    return fmt::format("{} {} {} {}", generator_identity(), processor_, features_, int(effort_));
  }

  std::string generate(const ir::Kernel& kernel, const ir::Spreads& spreads, kernels::Target target,
                       const std::string& name) override {
    const Owned<LLVMOpaqueContext> context(LLVMContextCreate(), LLVMContextDispose);
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("kernel", context.get());
    aim_at(module, machine_);
    LLVMValueRef function = Emitter(module, kernel, spreads, target).emit(name);
    set_attributes(function, target.lanes);
    verify(module);
    if (effort_ == Effort::least) return emit_code(module, machine_, LLVMObjectFile);

    run_passes(module, kCleaningPasses, machine_);
    if (is_worth_widening(kernel)) run_passes(module, kWideningPasses, machine_);
    if (!platform::chooses_doubles_by_flag()) choose_without_branching(function);
    return emit_code(module, machine_, LLVMObjectFile);
  }

  kernels::Entry load(const std::string& object, const std::string& name) override {
    linker_.add(object);
    return std::bit_cast<kernels::Entry>(linker_.address_of(name));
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
    // Tables for unwinding would be searched, kernel by kernel, at every exception in the process.
    const std::string_view no_unwinding = "nounwind";
    const unsigned kind = LLVMGetEnumAttributeKindForName(no_unwinding.data(), no_unwinding.size());
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, LLVMCreateEnumAttribute(context, kind, 0));
    // A large frame must not step over the guard page of a thread's stack.
    LLVMAddTargetDependentFunctionAttr(function, "probe-stack", "inline-asm");
  }

  const Effort effort_;
  const std::string processor_;
  const std::string features_;
  Linker linker_;
  LLVMTargetMachineRef machine_ = nullptr;
};

std::atomic<Effort> chosen_effort{Effort::full};

template <Effort kEffort>
kernels::Cache& kernels_made_with() {
  // Never destroyed: another thread may be inside its code as the process ends.
  static kernels::Cache& cache = *new kernels::Cache(*new Jit(kEffort));
  return cache;
}

}  // namespace

void set_effort(Effort effort) { chosen_effort = effort; }

kernels::Cache& native_kernels() {
  return chosen_effort == Effort::full ? kernels_made_with<Effort::full>() : kernels_made_with<Effort::least>();
}

}  // namespace skein::codegen
