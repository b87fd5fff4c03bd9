#include "codegen/jit.h"

#include <bit>

#include "codegen/generator.h"
#include "codegen/llvm_tools.h"

namespace skein::codegen {
namespace {

class Jit final : public kernels::BackEnd {
 public:
  explicit Jit(Effort effort) : generator_(effort) {}

  [[nodiscard]] std::string identity() const override { return generator_.identity(); }

  std::string generate(const ir::Kernel& kernel, const ir::Spreads& spreads, kernels::Target target,
                       const std::string& name) override {
    return generator_.generate(kernel, spreads, target, name);
  }

  kernels::Entry load(const std::string& object, const std::string& name) override {
    linker_.add(object);
    return std::bit_cast<kernels::Entry>(linker_.address_of(name));
  }

 private:
  Generator generator_;
  Linker linker_;
};

std::atomic<Effort> chosen_effort{Effort::full};

template <Effort kEffort>
kernels::Cache& kernels_made_with() {
  // Never destroyed: another thread may be inside its code as the process ends.
  static kernels::Cache& cache = *new kernels::Cache(new Jit(kEffort));
  return cache;
}

}  // namespace

void set_effort(Effort effort) { chosen_effort = effort; }

kernels::Cache& native_kernels() {
  return chosen_effort == Effort::full ? kernels_made_with<Effort::full>() : kernels_made_with<Effort::least>();
}

}  // namespace skein::codegen
