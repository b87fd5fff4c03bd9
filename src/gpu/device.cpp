#include "gpu/device.h"

#include <fmt/core.h>

#include <charconv>

#include "base/fault.h"
#include "platform/process.h"

namespace skein::gpu {
namespace {

constexpr size_t kMegabyte = 1'000'000;

size_t memory_limit() {
  const std::string_view given = platform::environment_variable("SKEIN_GPU_MB");
  if (given.empty()) return SIZE_MAX;
  uint32_t megabytes = 0;
  const auto [end, error] = std::from_chars(given.begin(), given.end(), megabytes);
  if (error != std::errc() || end != given.end())
    throw Fault(fmt::format("SKEIN_GPU_MB must be a whole number of megabytes, not '{}'", given));
  return megabytes * kMegabyte;
}

}  // namespace

std::byte* Device::allocate(size_t bytes) {
  std::byte* block = bytes <= most_bytes - bytes_held_ ? try_to_allocate(bytes) : nullptr;
  if (block == nullptr) {
    throw Fault(
        fmt::format("there is not enough memory on the GPU: this run holds {} MB there, and needs {} MB more\n"
                    "Use fewer agents or smaller fields, or run it on the CPU.",
                    bytes_held_ / kMegabyte, bytes / kMegabyte + 1));
  }
  bytes_held_ += bytes;
  return block;
}

void Device::release(std::byte* block, size_t bytes) noexcept {
  if (block == nullptr) return;
  free(block);
  bytes_held_ -= bytes;
}

std::unique_ptr<Device> open_device() {
  const std::string_view chosen = platform::environment_variable("SKEIN_GPU");
  if (!chosen.empty() && chosen != "host")
    throw Fault(fmt::format("SKEIN_GPU must be 'host' or unset, not '{}'", chosen));
  const size_t limit = memory_limit();
  std::unique_ptr<Device> device = chosen.empty() ? open_nvidia() : open_stand_in();
  device->most_bytes = limit;
  return device;
}

// What has grown once may well grow again, and allocating waits for the GPU. So it then takes some to spare.
void Memory::reserve(size_t bytes, size_t bytes_to_keep) {
  constexpr size_t kSpareShare = 4;
  if (bytes + 2 * kMargin <= capacity_) return;
  Memory larger(*device_);
  const size_t capacity = bytes + (block_ != nullptr ? bytes / kSpareShare : 0) + 2 * kMargin;
  if (bytes_to_keep == 0) Memory(*device_).swap(*this);
  larger.block_ = device_->allocate(capacity);
  larger.capacity_ = capacity;
  device_->fill(larger.block_, 0, kMargin);
  if (bytes_to_keep > 0) device_->copy(larger.as(), as(), bytes_to_keep);
  swap(larger);
}

void Memory::swap(Memory& other) noexcept {
  std::swap(block_, other.block_);
  std::swap(capacity_, other.capacity_);
}

}  // namespace skein::gpu
