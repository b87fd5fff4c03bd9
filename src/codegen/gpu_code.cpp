// The sources of src/device/ come as one module of bitcode, built for this processor but with nothing of it in them.
// A new module gets a kernel, if there is one, and an entry for each step. Linking then draws in just what those call,
// and all of it is inlined, cleaned up and emitted. The two forms differ only in their entries, in the two functions of
// device/thread.h, and in the machine that emits them.
#include "codegen/gpu_code.h"

#include <fmt/core.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/Linker.h>

#include <bit>
#include <mutex>
#include <set>
#include <stdexcept>

#include "base/random.h"
#include "codegen/emitter.h"
#include "codegen/gpu_entries.h"
#include "codegen/llvm_tools.h"
#include "device/bitcode.h"
#include "kernels/disk_cache.h"

namespace skein::codegen {
namespace {

constexpr std::string_view kStepPrefix = "skein_step_";
constexpr const char* kRuleName = "skein_rule";

// A thread's state is in registers only once its indexes have been folded.
constexpr const char* kInliningPasses =
    "globaldce,function(sroa<modify-cfg>,early-cse,simplifycfg),always-inline,cgscc(inline),globaldce,"
    "function(sroa<modify-cfg>,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)";

std::string_view name_of(LLVMValueRef value) {
  size_t length = 0;
  const char* name = LLVMGetValueName2(value, &length);
  return {name, length};
}

std::vector<LLVMValueRef> functions_of(LLVMModuleRef module) {
  std::vector<LLVMValueRef> functions;
  for (auto* each = LLVMGetFirstFunction(module); each != nullptr; each = LLVMGetNextFunction(each))
    functions.push_back(each);
  return functions;
}

// With its variables.
std::vector<LLVMValueRef> definitions_in(LLVMModuleRef module) {
  std::vector<LLVMValueRef> all = functions_of(module);
  for (auto* each = LLVMGetFirstGlobal(module); each != nullptr; each = LLVMGetNextGlobal(each)) all.push_back(each);
  std::erase_if(all, [](LLVMValueRef value) { return LLVMIsDeclaration(value) != 0; });
  return all;
}

// A function's body is read only when it is linked.
LLVMModuleRef open_library(LLVMContextRef context) {
  const std::string_view bytes = device_bitcode().front().bytes;
  LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes.data(), bytes.size(), "device");
  LLVMModuleRef library = nullptr;
  if (LLVMGetBitcodeModuleInContext2(context, buffer, &library) != 0)
    throw std::logic_error("the GPU's code is damaged");
  return library;
}

// Lua and the compiler know an intrinsic's type from runtime/, and nothing else holds its GPU form to that.
void check_signatures(LLVMModuleRef module, LLVMModuleRef library) {
  for (LLVMValueRef used : functions_of(module)) {
    LLVMValueRef defined = LLVMGetNamedFunction(library, name_of(used).data());
    if (defined != nullptr && LLVMGlobalGetValueType(defined) != LLVMGlobalGetValueType(used))
      throw std::logic_error(fmt::format("{} has another type on the GPU", name_of(used)));
  }
}

void link_what_is_called(LLVMModuleRef module, LLVMModuleRef library) {
  for (LLVMValueRef defined : definitions_in(library)) {
    LLVMSetComdat(defined, nullptr);
    if (LLVMGetLinkage(defined) == LLVMExternalLinkage) LLVMSetLinkage(defined, LLVMLinkOnceODRLinkage);
  }
  if (LLVMLinkModules2(module, library) != 0) throw std::logic_error("the GPU's code does not link");
}

void hide_all_but(LLVMModuleRef module, const std::set<LLVMValueRef>& entries) {
  for (LLVMValueRef defined : definitions_in(module))
    if (!entries.contains(defined)) LLVMSetLinkage(defined, LLVMInternalLinkage);
  for (LLVMValueRef function : functions_of(module)) {
    for (const std::string_view name : {"target-cpu", "target-features", "tune-cpu"})
      LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name.data(), name.size());
  }
}

// The driver would refuse it, but this shows where there is no GPU too.
void check_needs_nothing(LLVMModuleRef module) {
  for (LLVMValueRef function : functions_of(module)) {
    const bool is_missing = LLVMIsDeclaration(function) != 0 && LLVMGetIntrinsicID(function) == 0;
    if (is_missing && LLVMGetFirstUse(function) != nullptr && !is_for_threads(name_of(function)))
      throw std::logic_error(fmt::format("a GPU has no {}", name_of(function)));
  }
}

class GpuGenerator {
 public:
  GpuGenerator() {
    const Owned<LLVMOpaqueContext> context(LLVMContextCreate(), LLVMContextDispose);
    for (LLVMValueRef defined : definitions_in(open_library(context.get()))) defined_.emplace(name_of(defined));
  }

  [[nodiscard]] bool defines(const std::string& name) const { return defined_.contains(name); }
  [[nodiscard]] const std::string& identity() const { return identity_; }

  std::string generate(const GpuSource& source, GpuForm form, const std::string& name) {
    LLVMTargetMachineRef machine = form == GpuForm::ptx ? for_nvidia_ : for_host_;
    const Owned<LLVMOpaqueContext> context(LLVMContextCreate(), LLVMContextDispose);
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("kernel", context.get());
    LLVMModuleRef library = open_library(context.get());
    aim_at(module, machine);
    aim_at(library, machine);
    if (source.kernel != nullptr) {
      const ir::Spreads spreads = ir::find_spreads(*source.kernel, true);
      const kernels::Target target{.lanes = 1, .dense = true, .on_gpu = true};
      always_inline(
          Emitter(module, *source.kernel, spreads, target, platform::native_instruction_set()).emit(kRuleName));
    }

    std::set<LLVMValueRef> entries;
    for (const std::string& step : steps_of(source)) {
      LLVMValueRef body = LLVMGetNamedFunction(library, fmt::format("{}{}", kStepPrefix, step).c_str());
      entries.insert(add_entry(module, body, fmt::format("{}_{}", step, name), form));
    }
    check_signatures(module, library);
    link_what_is_called(module, library);
    if (form == GpuForm::ptx) define_thread_functions(module);
    hide_all_but(module, entries);
    verify(module);

    run_passes(module, kInliningPasses, machine);
    run_passes(module, kCleaningPasses, machine);
    check_needs_nothing(module);
    return emit_code(module, machine, form == GpuForm::ptx ? LLVMAssemblyFile : LLVMObjectFile);
  }

  std::mutex mutex;  // For `generate` and the linker.
  Linker linker;

 private:
  [[nodiscard]] std::vector<std::string> steps_of(const GpuSource& source) const {
    if (source.kernel != nullptr) return {source.step};
    std::vector<std::string> steps;
    for (const std::string& name : defined_)
      if (name.starts_with(kStepPrefix) && !name.ends_with("Rule")) steps.push_back(name.substr(kStepPrefix.size()));
    return steps;
  }

  // The driver compiles PTX for any GPU that is as new. What stands in is for tests, where compiling is most of the
  // time.
  LLVMTargetMachineRef for_nvidia_ = machine_for("nvptx64-nvidia-cuda", "sm_70", "+ptx70", LLVMCodeGenLevelDefault);
  LLVMTargetMachineRef for_host_ = machine_for(linker.triple(), "", "", LLVMCodeGenLevelNone);
  const std::string identity_ = fmt::format("{} {:x}", generator_identity(), hash_text(device_bitcode().front().bytes));
  std::set<std::string> defined_;
};

GpuGenerator& generator() {
  // Never destroyed: another thread may be inside its code as the process ends.
  static GpuGenerator& made = *new GpuGenerator;
  return made;
}

}  // namespace

std::string gpu_name_of(const ir::Symbol& function) {
  if (const auto* maths = std::get_if<const MathFunction*>(&function))
    return fmt::format("skein_maths_{}", (*maths)->name);
  return fmt::format("skein_call_{}", std::get<const runtime::Intrinsic*>(function)->name);
}

bool has_gpu_form(const ir::Symbol& function) { return generator().defines(gpu_name_of(function)); }

std::string name_of(const GpuSource& source, GpuForm form) {
  const std::string kernel = source.kernel != nullptr ? to_text(*source.kernel) : "";
  return kernels::name_for(fmt::format("{} {} {} {}", generator().identity(), int(form), source.step, kernel));
}

std::string code_of(const GpuSource& source, GpuForm form) {
  const std::string name = name_of(source, form);
  return kernels::through_disk(generator().identity(), name, [&] {
    const std::scoped_lock lock(generator().mutex);
    return generator().generate(source, form, name);
  });
}

void load_stand_in(const std::string& object, void (*quit)(), void** (*own_word)()) {
  static std::once_flag defined;
  const std::scoped_lock lock(generator().mutex);
  Linker& linker = generator().linker;
  std::call_once(defined, [&] {
    linker.define(kQuitName, std::bit_cast<const void*>(quit));
    linker.define(kOwnWordName, std::bit_cast<const void*>(own_word));
  });
  linker.add(object);
}

StandInEntry stand_in_entry(const std::string& name) {
  const std::scoped_lock lock(generator().mutex);
  return std::bit_cast<StandInEntry>(generator().linker.address_of(name));
}

}  // namespace skein::codegen
