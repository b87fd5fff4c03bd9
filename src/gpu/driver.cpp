#include "gpu/driver.h"

#include <fmt/core.h>

#include "base/fault.h"
#include "platform/optional_library.h"

namespace skein::gpu {
namespace {

[[noreturn]] void refuse(const std::string& reason) {
  throw Fault(
      fmt::format("there is no GPU to run on: {}\nSkein needs an NVIDIA GPU and its driver. Without one the "
                  "model runs on the CPU, with the same result.",
                  reason));
}

std::string text_of(const Driver& cuda, int error) {
  const char* text = nullptr;
  cuda.error_text(error, &text);
  return text != nullptr ? text : fmt::format("error {}", error);
}

Driver load() {
  const platform::OptionalLibrary library("libcuda.so.1");
  const auto find = [&]<class Function>(Function*& function, const char* name) {
    std::string error;
    function = reinterpret_cast<Function*>(library.symbol(name, error));
    if (function == nullptr) refuse(fmt::format("NVIDIA's driver cannot be loaded ({})", error));
  };
  Driver cuda{};
  find(cuda.init, "cuInit");
  find(cuda.error_text, "cuGetErrorString");
  find(cuda.get_device, "cuDeviceGet");
  find(cuda.get_attribute, "cuDeviceGetAttribute");
  find(cuda.retain_context, "cuDevicePrimaryCtxRetain");
  find(cuda.push_context, "cuCtxPushCurrent_v2");
  find(cuda.pop_context, "cuCtxPopCurrent_v2");
  find(cuda.load_module, "cuModuleLoadData");
  find(cuda.get_function, "cuModuleGetFunction");
  find(cuda.allocate, "cuMemAlloc_v2");
  find(cuda.free, "cuMemFree_v2");
  find(cuda.allocate_pinned, "cuMemAllocHost_v2");
  find(cuda.free_pinned, "cuMemFreeHost");
  find(cuda.create_stream, "cuStreamCreate");
  find(cuda.destroy_stream, "cuStreamDestroy_v2");
  find(cuda.wait_for_stream, "cuStreamSynchronize");
  find(cuda.create_event, "cuEventCreate");
  find(cuda.destroy_event, "cuEventDestroy_v2");
  find(cuda.record_event, "cuEventRecord");
  find(cuda.query_event, "cuEventQuery");
  find(cuda.upload, "cuMemcpyHtoDAsync_v2");
  find(cuda.download, "cuMemcpyDtoHAsync_v2");
  find(cuda.copy, "cuMemcpyDtoDAsync_v2");
  find(cuda.fill, "cuMemsetD8Async");
  find(cuda.launch, "cuLaunchKernel");
  return cuda;
}

Driver start() {
  constexpr int kMajorVersionAttribute = 75;
  constexpr int kOldestMajorVersion = 7;
  Driver cuda = load();
  const auto need = [&](int result) {
    if (result != 0) refuse(fmt::format("NVIDIA's driver says: {}", text_of(cuda, result)));
  };
  int device = 0;
  int version = 0;
  need(cuda.init(0));
  need(cuda.get_device(&device, 0));
  need(cuda.get_attribute(&version, kMajorVersionAttribute, device));
  if (version < kOldestMajorVersion)
    refuse(fmt::format("this one has compute capability {}, and {} is the least", version, kOldestMajorVersion));
  need(cuda.retain_context(&cuda.context, device));
  return cuda;
}

}  // namespace

void Driver::check(int result) const {
  if (result != 0) throw Fault(fmt::format("the GPU has failed: {}", text_of(*this, result)));
}

const Driver& driver() {
  static const Driver cuda = start();
  return cuda;
}

}  // namespace skein::gpu
