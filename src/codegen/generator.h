#pragma once

#include <string>

#include "codegen/jit.h"
#include "platform/instruction_set.h"

struct LLVMOpaqueTargetMachine;

namespace skein::codegen {

/// Makes objects of kernels for one processor, which need not be this one.
/// Threads: one at a time. Any number of generators may work side by side.
/// Failure: only for a bug, with std::logic_error.
class Generator {
 public:
  /// For this very processor, with all that it has.
  explicit Generator(Effort effort);
  /// For any processor that has these instructions.
  explicit Generator(const platform::InstructionSet& set);
  Generator(const Generator&) = delete;
  ~Generator();

  /// These are as for a kernels::BackEnd.
  [[nodiscard]] std::string identity() const;
  [[nodiscard]] std::string generate(const ir::Kernel& kernel, const ir::Spreads& spreads, kernels::Target target,
                                     const std::string& name);

 private:
  Generator(const platform::InstructionSet& set, std::string processor, std::string features, Effort effort);

  const platform::InstructionSet& set_;
  const std::string processor_;
  const std::string features_;
  const Effort effort_;
  LLVMOpaqueTargetMachine* const machine_;
};

}  // namespace skein::codegen
