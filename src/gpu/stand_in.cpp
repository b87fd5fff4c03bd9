// A Device that is the CPU, so that all but the driver can be tested where there is no GPU.
// It is made to show mistakes: its memory is its own and starts as rubbish, and threads run in a shuffled order.
#include <fmt/core.h>

#include <csetjmp>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <future>
#include <numeric>
#include <random>
#include <set>

#include "base/fault.h"
#include "gpu/device.h"
#include "platform/assert.h"
#include "platform/process.h"

namespace skein::gpu {
namespace {

thread_local std::jmp_buf end_of_thread;
thread_local void* own_word_of_thread = nullptr;

[[noreturn]] void quit() { std::longjmp(end_of_thread, 1); }  // NOLINT(cert-err52-cpp): no frame of ours is skipped

void** own_word() { return &own_word_of_thread; }

void run_thread(codegen::StandInEntry entry, const void* step, int64_t thread) {
  if (setjmp(end_of_thread) == 0) entry(step, thread);  // NOLINT(cert-err52-cpp)
}

// So that tests can read, and assemble, what a GPU would have been given.
void write_ptx(const codegen::GpuSource& source) {
  const std::filesystem::path folder = platform::environment_variable("SKEIN_PTX");
  if (folder.empty()) return;
  const std::filesystem::path path = folder / (codegen::name_of(source, codegen::GpuForm::ptx) + ".ptx");
  std::ofstream file(path);
  file << codegen::code_of(source, codegen::GpuForm::ptx) << std::flush;
  if (!file) throw Fault(fmt::format("cannot write '{}', in the folder that SKEIN_PTX names", path.string()));
}

void load_once(const std::string& name, const codegen::GpuSource& source) {
  static std::mutex mutex;
  static auto& loaded = *new std::set<std::string>;
  const std::scoped_lock lock(mutex);
  if (loaded.contains(name)) return;
  write_ptx(source);
  codegen::load_stand_in(codegen::code_of(source, codegen::GpuForm::host), quit, own_word);
  loaded.insert(name);
}

class StandIn final : public Device {
 public:
  void upload(void* to, const void* from, size_t bytes) override {
    SKEIN_ASSERT(holds(to, bytes) && !holds(from, 1));
    move(to, from, bytes);
  }

  void download(void* to, const void* from, size_t bytes) override {
    SKEIN_ASSERT(holds(from, bytes) && !holds(to, 1));
    move(to, from, bytes);
  }

  void copy(void* to, const void* from, size_t bytes) override {
    SKEIN_ASSERT(holds(to, bytes) && holds(from, bytes));
    move(to, from, bytes);
  }

  void fill(void* to, uint8_t byte, size_t bytes) override {
    SKEIN_ASSERT(holds(to, bytes));
    std::memset(to, byte, bytes);
  }

  void begin_fetch(const void* from, size_t bytes) override {
    SKEIN_ASSERT(bytes <= kLargestFetch);
    fetched_.resize(bytes);
    download(fetched_.data(), from, bytes);
  }

  const void* end_fetch() override {
    stop_flag_ = nullptr;
    return fetched_.data();
  }

  Function function(const codegen::GpuSource& source, std::string_view step) override {
    const std::string name = codegen::name_of(source, codegen::GpuForm::host);
    load_once(name, source);
    return reinterpret_cast<Function>(codegen::stand_in_entry(fmt::format("{}_{}", step, name)));
  }

  // What may have to be stopped runs on another thread, while this one watches.
  void launch(Function function, const void* step, int64_t threads) override {
    std::vector<uint32_t> order(threads);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, chance_);
    const auto run_all = [&] {
      for (const uint32_t thread : order) run_thread(reinterpret_cast<codegen::StandInEntry>(function), step, thread);
    };
    if (stop_flag_ == nullptr) return run_all();

    const std::future<void> done = std::async(std::launch::async, run_all);
    while (done.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready)
      if (must_stop()) std::atomic_ref(*stop_flag_).store(1, std::memory_order_relaxed);
  }

 private:
  static void move(void* to, const void* from, size_t bytes) {
    if (bytes > 0) std::memcpy(to, from, bytes);
  }

  [[nodiscard]] bool holds(const void* address, size_t bytes) const {
    const auto* start = static_cast<const std::byte*>(address);
    const auto after = sizes_.upper_bound(start);
    if (after == sizes_.begin()) return false;
    const auto [block, size] = *std::prev(after);
    return std::less_equal()(start + bytes, block + size);
  }

  std::byte* try_to_allocate(size_t bytes) override {
    constexpr uint8_t kRubbish = 0xA5;
    auto* block = new (std::nothrow) std::byte[bytes];
    if (block == nullptr) return nullptr;
    std::memset(block, kRubbish, bytes);
    sizes_.emplace(block, bytes);
    return block;
  }

  void free(std::byte* block) noexcept override {
    sizes_.erase(block);
    delete[] block;
  }

  std::map<const std::byte*, size_t> sizes_;  // Of its blocks.
  std::vector<std::byte> fetched_;
  std::minstd_rand chance_;
};

}  // namespace

std::unique_ptr<Device> open_stand_in() { return std::make_unique<StandIn>(); }

}  // namespace skein::gpu
