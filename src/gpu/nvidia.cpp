// A Device that is a stream on an NVIDIA GPU.
#include <fmt/core.h>

#include <chrono>
#include <mutex>
#include <thread>

#include "gpu/device.h"
#include "gpu/driver.h"
#include "platform/assert.h"

namespace skein::gpu {
namespace {

using Handle = Driver::Handle;

// Makes Skein's context this thread's for a while. A host may be using another.
class Current {
 public:
  explicit Current(const Driver& cuda) : cuda_(cuda) { cuda.push_context(cuda.context); }
  Current(const Current&) = delete;
  ~Current() {
    Handle ours = nullptr;
    cuda_.pop_context(&ours);
  }

  const Driver* operator->() const { return &cuda_; }

 private:
  const Driver& cuda_;
};

// Modules last as long as the process, and all devices share them.
Handle module_named(const std::string& name, const codegen::GpuSource& source) {
  static std::mutex mutex;
  static auto& loaded = *new std::map<std::string, Handle>;
  const std::scoped_lock lock(mutex);
  Handle& module = loaded[name];
  if (module != nullptr) return module;
  const std::string ptx = codegen::code_of(source, codegen::GpuForm::ptx);
  driver().check(Current(driver())->load_module(&module, ptx.c_str()));
  return module;
}

class Nvidia final : public Device {
 public:
  Nvidia() {
    constexpr unsigned kWaitsForNoOtherStream = 1;
    constexpr unsigned kUntimed = 2;
    cuda_.check(call()->create_stream(&stream_, kWaitsForNoOtherStream));
    cuda_.check(call()->create_stream(&interrupter_, kWaitsForNoOtherStream));
    cuda_.check(call()->create_event(&fetched_, kUntimed));
    cuda_.check(call()->allocate_pinned(&pinned_, kLargestFetch + sizeof(int32_t)));
  }

  ~Nvidia() override {
    call()->wait_for_stream(stream_);
    call()->free_pinned(pinned_);
    call()->destroy_event(fetched_);
    call()->destroy_stream(interrupter_);
    call()->destroy_stream(stream_);
  }

  void upload(void* to, const void* from, size_t bytes) override {
    if (bytes > 0) cuda_.check(call()->upload(to, from, bytes, stream_));
  }

  void download(void* to, const void* from, size_t bytes) override {
    if (bytes > 0) cuda_.check(call()->download(to, from, bytes, stream_));
    cuda_.check(call()->wait_for_stream(stream_));
  }

  void copy(void* to, const void* from, size_t bytes) override {
    if (bytes > 0) cuda_.check(call()->copy(to, from, bytes, stream_));
  }

  void fill(void* to, uint8_t byte, size_t bytes) override {
    if (bytes > 0) cuda_.check(call()->fill(to, byte, bytes, stream_));
  }

  void begin_fetch(const void* from, size_t bytes) override {
    SKEIN_ASSERT(bytes <= kLargestFetch);
    cuda_.check(call()->download(pinned_, from, bytes, stream_));
    cuda_.check(call()->record_event(fetched_, stream_));
  }

  // Most waits are far shorter than a sleep, so it spins at first.
  const void* end_fetch() override {
    using namespace std::chrono_literals;
    const auto sleepy_at = std::chrono::steady_clock::now() + 20ms;
    int result = call()->query_event(fetched_);
    for (; result == Driver::kNotReady; result = call()->query_event(fetched_)) {
      if (must_stop()) set_stop_flag();
      if (std::chrono::steady_clock::now() > sleepy_at) std::this_thread::sleep_for(200us);
    }
    stop_flag_ = nullptr;
    cuda_.check(result);
    return pinned_;
  }

  Function function(const codegen::GpuSource& source, std::string_view step) override {
    const std::string name = codegen::name_of(source, codegen::GpuForm::ptx);
    Handle module = module_named(name, source);
    Handle found = nullptr;
    cuda_.check(call()->get_function(&found, module, fmt::format("{}_{}", step, name).c_str()));
    return found;
  }

  void launch(Function function, const void* step, int64_t threads) override {
    constexpr unsigned kBlock = codegen::kThreadsABlock;
    std::array<const void*, 2> parameters{step, &threads};
    const auto blocks = unsigned((threads + kBlock - 1) / kBlock);
    cuda_.check(call()->launch(function, blocks, 1, 1, kBlock, 1, 1, 0, stream_, parameters.data(), nullptr));
  }

 private:
  [[nodiscard]] Current call() const { return Current(cuda_); }

  std::byte* try_to_allocate(size_t bytes) override {
    std::byte* block = nullptr;
    const int result = call()->allocate(&block, bytes);
    if (result == Driver::kOutOfMemory) return nullptr;
    cuda_.check(result);
    return block;
  }

  void free(std::byte* block) noexcept override {
    call()->wait_for_stream(stream_);
    call()->free(block);
  }

  // By a copy, which needs none of the processors that the kernel may have filled. It is done again and again, since
  // work that is still queued may clear the flag.
  void set_stop_flag() {
    auto* one = reinterpret_cast<int32_t*>(static_cast<std::byte*>(pinned_) + kLargestFetch);
    *one = 1;
    cuda_.check(call()->upload(stop_flag_, one, sizeof *one, interrupter_));
    cuda_.check(call()->wait_for_stream(interrupter_));
  }

  const Driver& cuda_ = driver();
  Handle stream_ = nullptr;
  Handle interrupter_ = nullptr;
  Handle fetched_ = nullptr;
  void* pinned_ = nullptr;
};

}  // namespace

std::unique_ptr<Device> open_nvidia() { return std::make_unique<Nvidia>(); }

}  // namespace skein::gpu
