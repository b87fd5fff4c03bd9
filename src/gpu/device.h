#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <string_view>

#include "codegen/gpu_code.h"
#include "runtime/runtime.h"

namespace skein::gpu {

/// One simulation's use of a GPU: some memory there, and a queue of work.
/// Order:    work is done in the order in which it is asked for. Only `download` and `end_fetch` wait for it.
/// Threads:  one at a time. Any number of devices may share a GPU.
/// Failure:  anything may throw Fault, if the GPU has failed or has no more memory.
class Device {
 public:
  /// What `launch` runs. It lasts as long as the process.
  using Function = void*;

  Device() = default;
  Device(const Device&) = delete;
  virtual ~Device() = default;

  /// What it holds at first is unknown.
  [[nodiscard]] std::byte* allocate(size_t bytes);
  void release(std::byte* block, size_t bytes) noexcept;

  /// The source may change as soon as it returns.
  virtual void upload(void* to, const void* from, size_t bytes) = 0;
  virtual void download(void* to, const void* from, size_t bytes) = 0;
  virtual void copy(void* to, const void* from, size_t bytes) = 0;
  virtual void fill(void* to, uint8_t byte, size_t bytes) = 0;

  /// A small download in two halves, so that work that is asked for between them keeps the GPU busy.
  static constexpr size_t kLargestFetch = size_t{1} << 20;
  virtual void begin_fetch(const void* from, size_t bytes) = 0;
  /// What it gives lasts until the next fetch.
  [[nodiscard]] virtual const void* end_fetch() = 0;

  /// Until the next fetch has ended, sets `flag` on the GPU if `halt` is set meanwhile.
  void pass_on(const std::atomic<runtime::Halt>& halt, int32_t* flag) {
    halt_ = &halt;
    stop_flag_ = flag;
  }

  [[nodiscard]] virtual Function function(const codegen::GpuSource& source, std::string_view step) = 0;
  virtual void launch(Function function, const void* step, int64_t threads) = 0;

  /// Runs one of device/steps.h.
  template <class Step>
  void run(int64_t threads, const Step& step) {
    Function& found = steps_[Step::kName];
    if (found == nullptr) found = function({}, Step::kName);
    if (threads > 0) launch(found, &step, threads);
  }

  size_t most_bytes = SIZE_MAX;  ///< That it may hold at once.

 protected:
  /// Null if there is no room.
  [[nodiscard]] virtual std::byte* try_to_allocate(size_t bytes) = 0;
  virtual void free(std::byte* block) noexcept = 0;

  [[nodiscard]] bool must_stop() const { return stop_flag_ != nullptr && *halt_ != runtime::Halt::none; }

  int32_t* stop_flag_ = nullptr;

 private:
  const std::atomic<runtime::Halt>* halt_ = nullptr;
  size_t bytes_held_ = 0;
  std::map<std::string_view, Function> steps_;
};

/// The first NVIDIA GPU, or under SKEIN_GPU=host the CPU in its place. Throws Fault, with the reason, if there is none.
[[nodiscard]] std::unique_ptr<Device> open_device();
[[nodiscard]] std::unique_ptr<Device> open_nvidia();
/// It runs the same code with memory of its own, and the threads of each launch in a shuffled order.
[[nodiscard]] std::unique_ptr<Device> open_stand_in();

/// Growable memory on a GPU. As with a world::Buffer, it is never null once reserved, and has zeros just before it.
class Memory {
 public:
  explicit Memory(Device& device) : device_(&device) {}
  Memory(const Memory&) = delete;
  ~Memory() { device_->release(block_, capacity_); }

  /// Keeps only the first `bytes_to_keep`.
  void reserve(size_t bytes, size_t bytes_to_keep = 0);
  void swap(Memory& other) noexcept;

  template <class T = std::byte>
  [[nodiscard]] T* as() const {
    return reinterpret_cast<T*>(block_ + kMargin);
  }
  /// It may lose what it holds.
  template <class T>
  [[nodiscard]] T* room_for(size_t count) {
    reserve(count * sizeof(T));
    return as<T>();
  }

 private:
  static constexpr size_t kMargin = 256;

  Device* device_;
  std::byte* block_ = nullptr;
  size_t capacity_ = 0;  ///< With both margins.
};

}  // namespace skein::gpu
