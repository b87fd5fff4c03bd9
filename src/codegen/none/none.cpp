// What takes the place of this room in libskein-runtime, whose only kernels are those of packs.
#include <stdexcept>

#include "codegen/gpu_code.h"
#include "codegen/jit.h"

namespace skein::codegen {
namespace {

// The engine refuses a GPU where the cache of kernels has no back end.
[[noreturn]] void lack_compiler() { throw std::logic_error("code for a GPU was asked of a library with no compiler"); }

}  // namespace

kernels::Cache& native_kernels() {
  // Never destroyed: another thread may be inside its code as the process ends.
  static kernels::Cache& cache = *new kernels::Cache(nullptr);
  return cache;
}

bool has_gpu_form(const ir::Symbol& /*function*/) { return false; }

std::string name_of(const GpuSource& /*source*/, GpuForm /*form*/) { lack_compiler(); }

std::string code_of(const GpuSource& /*source*/, GpuForm /*form*/) { lack_compiler(); }

void load_stand_in(const std::string& /*object*/, void (* /*quit*/)(), void** (* /*own_word*/)()) { lack_compiler(); }

StandInEntry stand_in_entry(const std::string& /*name*/) { lack_compiler(); }

}  // namespace skein::codegen
