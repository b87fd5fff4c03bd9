#include "kernels/launcher.h"

#include "platform/assert.h"

namespace skein::kernels {
namespace {

const void* address_of(const ir::Symbol& symbol, const runtime::Runtime& runtime, const lower::Captures& captures) {
  if (const auto* buffer = std::get_if<runtime::BufferName>(&symbol)) return cell_of(runtime, *buffer);
  if (const auto* list = std::get_if<ir::CapturedList>(&symbol)) return captures.list(*list);
  if (const auto* function = std::get_if<const MathFunction*>(&symbol)) return (*function)->code.data();
  return std::get<const runtime::Intrinsic*>(symbol)->address;
}

}  // namespace

std::vector<const void*> bind_symbols(const ir::Kernel& kernel, const runtime::Runtime& runtime,
                                      const lower::Captures& captures) {
  std::vector<const void*> bound;
  for (const ir::Symbol& symbol : kernel.symbols) bound.push_back(address_of(symbol, runtime, captures));
  return bound;
}

Launcher::Launcher(runtime::Runtime& runtime, const lower::Lowered& lowered, const ir::Kernel& kernel, Code code)
    : worker(runtime), lowered_(lowered), code_(code), symbols_(bind_symbols(kernel, runtime, *lowered.captures)) {
  SKEIN_ASSERT(code.run != nullptr);
}

void Launcher::begin(int64_t key, const int32_t* rows) {
  static_assert(sizeof worker.runtime.halt == sizeof(int32_t) && int(runtime::Halt::none) == 0);
  worker.results.clear();
  worker.handed_over.clear();
  memo_.assign(code_.memo_words, 0);
  launch = {.worker = &worker,
            .symbols = symbols_.data(),
            .inputs = lowered_.captures->inputs(),
            .rows = rows,
            .key = key,
            .stop = &worker.runtime.halt,
            .memo = memo_.data()};
}

}  // namespace skein::kernels
