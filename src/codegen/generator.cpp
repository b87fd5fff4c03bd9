#include "codegen/generator.h"

#include <fmt/core.h>

#include "codegen/choices.h"
#include "codegen/emitter.h"
#include "codegen/llvm_tools.h"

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

void set_attributes(LLVMValueRef function) {
  // LLVM would otherwise split the widest vectors in two.
  LLVMAddTargetDependentFunctionAttr(function, "prefer-vector-width", "512");
  LLVMAddTargetDependentFunctionAttr(function, "min-legal-vector-width", "512");
  // Tables for unwinding would be searched, kernel by kernel, at every exception in the process.
  const std::string_view no_unwinding = "nounwind";
  const unsigned kind = LLVMGetEnumAttributeKindForName(no_unwinding.data(), no_unwinding.size());
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
  LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, LLVMCreateEnumAttribute(context, kind, 0));
  // A large frame must not step over the guard page of a thread's stack.
  LLVMAddTargetDependentFunctionAttr(function, "probe-stack", "inline-asm");
}

}  // namespace

Generator::Generator(const platform::InstructionSet& set, std::string processor, std::string features, Effort effort)
    : set_(set),
      processor_(std::move(processor)),
      features_(std::move(features)),
      effort_(effort),
      machine_(machine_for(taken(LLVMNormalizeTargetTriple(set.triple)), processor_, features_,
                           effort == Effort::full ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelNone)) {}

Generator::Generator(Effort effort)
    : Generator(platform::native_instruction_set(), taken(LLVMGetHostCPUName()), taken(LLVMGetHostCPUFeatures()),
                effort) {}

Generator::Generator(const platform::InstructionSet& set) : Generator(set, set.processor, "", Effort::full) {}

Generator::~Generator() { LLVMDisposeTargetMachine(machine_); }

std::string Generator::identity() const {
  return fmt::format("{} {} {} {} {}", generator_identity(), set_.triple, processor_, features_, int(effort_));
}

std::string Generator::generate(const ir::Kernel& kernel, const ir::Spreads& spreads, kernels::Target target,
                                const std::string& name) {
  const Owned<LLVMOpaqueContext> context(LLVMContextCreate(), LLVMContextDispose);
  LLVMModuleRef module = LLVMModuleCreateWithNameInContext("kernel", context.get());
  aim_at(module, machine_);
  LLVMValueRef function = Emitter(module, kernel, spreads, target, set_).emit(name);
  set_attributes(function);
  // A narrower width is asked for by tests, which should see the code that a narrower processor gets.
  if (target.lanes > 1 && target.lanes < set_.lanes) {
    const std::string narrower = features_ + platform::features_for_fewer_lanes(target.lanes);
    LLVMAddTargetDependentFunctionAttr(function, "target-features", narrower.c_str());
  }
  verify(module);
  if (effort_ == Effort::least) return emit_code(module, machine_, LLVMObjectFile);

  run_passes(module, kCleaningPasses, machine_);
  if (is_worth_widening(kernel)) run_passes(module, kWideningPasses, machine_);
  if (!set_.chooses_doubles_by_flag) choose_without_branching(function);
  return emit_code(module, machine_, LLVMObjectFile);
}

}  // namespace skein::codegen
