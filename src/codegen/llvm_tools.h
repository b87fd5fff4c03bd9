#pragma once

#include <llvm-c/LLJIT.h>
#include <llvm-c/TargetMachine.h>

#include <memory>
#include <string>

// What every back end does with LLVM. Whatever fails here is a bug, and throws std::logic_error.
namespace skein::codegen {

/// Lanes are already made and calls inlined, so this is the part of -O2 that cleans up and hoists.
constexpr const char* kCleaningPasses =
    "function(sroa<modify-cfg>,lower-expect,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,"
    "jump-threading,correlated-propagation,simplifycfg,loop-mssa(licm,loop-rotate,licm),simplifycfg,gvn,sccp,"
    "instcombine<no-verify-fixpoint>,jump-threading,loop-mssa(licm,indvars,loop-deletion),dse,adce,simplifycfg,"
    "instcombine<no-verify-fixpoint>)";

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

/// Copies one of LLVM's messages, and frees it.
[[nodiscard]] std::string taken(char* message);

/// Stands for the code generator's sources and for LLVM's version.
[[nodiscard]] std::string generator_identity();

/// The caller owns it.
[[nodiscard]] LLVMTargetMachineRef machine_for(const std::string& triple, const std::string& processor,
                                               const std::string& features, LLVMCodeGenOptLevel level);
void aim_at(LLVMModuleRef module, LLVMTargetMachineRef machine);
void verify(LLVMModuleRef module);
void run_passes(LLVMModuleRef module, const char* passes, LLVMTargetMachineRef machine);
[[nodiscard]] std::string emit_code(LLVMModuleRef module, LLVMTargetMachineRef machine, LLVMCodeGenFileType type);

/// Loads objects for this processor, and keeps them for the life of the process.
class Linker {
 public:
  Linker();

  [[nodiscard]] std::string triple() const { return LLVMOrcLLJITGetTripleString(jit_); }
  /// Lets objects call a function of ours by this name.
  void define(const char* name, const void* address);
  void add(const std::string& object);
  [[nodiscard]] uint64_t address_of(const std::string& name);

 private:
  LLVMOrcLLJITRef jit_ = nullptr;
};

}  // namespace skein::codegen
