#include "codegen/llvm_tools.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Config/llvm-config.h>

#include <bit>
#include <mutex>
#include <stdexcept>

#include "kernels/release.h"

namespace skein::codegen {
namespace {

void check(LLVMErrorRef error) {
  if (error == nullptr) return;
  const Owned<char> message(LLVMGetErrorMessage(error), LLVMDisposeErrorMessage);
  throw std::logic_error(message.get());
}

// LLVM's list of targets has no lock, so all that are ever needed go on it before anyone looks there.
void list_targets() {
  static std::once_flag listed;
  std::call_once(listed, [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
  });
}

}  // namespace

std::string taken(char* message) { return Owned<char>(message, LLVMDisposeMessage).get(); }

std::string generator_identity() { return kernels::release() + " " LLVM_VERSION_STRING; }

LLVMTargetMachineRef machine_for(const std::string& triple, const std::string& processor, const std::string& features,
                                 LLVMCodeGenOptLevel level) {
  list_targets();
  LLVMTargetRef target = nullptr;
  char* problem = nullptr;
  const bool failed = LLVMGetTargetFromTriple(triple.c_str(), &target, &problem) != 0;
  if (failed) throw std::logic_error(taken(problem));
  return LLVMCreateTargetMachine(target, triple.c_str(), processor.c_str(), features.c_str(), level, LLVMRelocPIC,
                                 LLVMCodeModelSmall);
}

void aim_at(LLVMModuleRef module, LLVMTargetMachineRef machine) {
  const Owned<LLVMOpaqueTargetData> layout(LLVMCreateTargetDataLayout(machine), LLVMDisposeTargetData);
  LLVMSetTarget(module, taken(LLVMGetTargetMachineTriple(machine)).c_str());
  LLVMSetModuleDataLayout(module, layout.get());
}

void verify(LLVMModuleRef module) {
  char* problem = nullptr;
  const bool broken = LLVMVerifyModule(module, LLVMReturnStatusAction, &problem) != 0;
  const std::string text = taken(problem);
  if (broken) throw std::logic_error("a kernel is malformed: " + text);
}

void run_passes(LLVMModuleRef module, const char* passes, LLVMTargetMachineRef machine) {
  const Owned<LLVMOpaquePassBuilderOptions> options(LLVMCreatePassBuilderOptions(), LLVMDisposePassBuilderOptions);
  check(LLVMRunPasses(module, passes, machine, options.get()));
}

std::string emit_code(LLVMModuleRef module, LLVMTargetMachineRef machine, LLVMCodeGenFileType type) {
  char* problem = nullptr;
  LLVMMemoryBufferRef buffer = nullptr;
  const bool failed = LLVMTargetMachineEmitToMemoryBuffer(machine, module, type, &problem, &buffer) != 0;
  if (failed) throw std::logic_error(taken(problem));
  const Owned<LLVMOpaqueMemoryBuffer> code(buffer, LLVMDisposeMemoryBuffer);
  return {LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer)};
}

Linker::Linker() {
  list_targets();
  check(LLVMOrcCreateLLJIT(&jit_, nullptr));
}

void Linker::define(const char* name, const void* address) {
  constexpr uint8_t kFlags = LLVMJITSymbolGenericFlagsExported | LLVMJITSymbolGenericFlagsCallable;
  LLVMOrcCSymbolMapPair symbol{LLVMOrcLLJITMangleAndIntern(jit_, name),
                               {std::bit_cast<uint64_t>(address), {kFlags, 0}}};
  check(LLVMOrcJITDylibDefine(LLVMOrcLLJITGetMainJITDylib(jit_), LLVMOrcAbsoluteSymbols(&symbol, 1)));
}

void Linker::add(const std::string& object) {
  LLVMMemoryBufferRef copy = LLVMCreateMemoryBufferWithMemoryRangeCopy(object.data(), object.size(), "kernel");
  check(LLVMOrcLLJITAddObjectFile(jit_, LLVMOrcLLJITGetMainJITDylib(jit_), copy));
}

uint64_t Linker::address_of(const std::string& name) {
  LLVMOrcExecutorAddress address = 0;
  check(LLVMOrcLLJITLookup(jit_, &address, name.c_str()));
  return address;
}

}  // namespace skein::codegen
