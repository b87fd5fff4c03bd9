#include "platform/spare_threads.h"

#ifdef __linux__
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#endif

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <fstream>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace skein::platform {
namespace {

constexpr int kKeptBack = 8;  // For the threads that record a run, serve it and watch over it.

#ifdef __linux__

struct Trial {
  std::mutex* gate;
  pthread_t thread{};
  pid_t id = 0;
};

// It allocates nothing, or malloc would set aside memory for it.
void* wait_at_gate(void* given) {
  Trial& trial = *static_cast<Trial*>(given);
  trial.id = gettid();
  const std::scoped_lock pass(*trial.gate);
  return nullptr;
}

// A thread still counts against the limits for a moment after it has been joined. Signal 0 only asks if it is there.
void wait_until_gone(const std::vector<Trial>& trials) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  for (const Trial& trial : trials)
    while (tgkill(getpid(), trial.id, 0) == 0 && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
}

int count_by_starting(int wanted, size_t stack_bytes) {
  std::mutex gate;
  std::vector<Trial> trials(wanted, {&gate});
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);

  int started = 0;
  gate.lock();
  for (Trial& trial : trials) {
    const int error = pthread_create(&trial.thread, &attributes, wait_at_gate, &trial);
    if (error != 0) break;
    ++started;
  }
  gate.unlock();

  pthread_attr_destroy(&attributes);
  trials.resize(started);
  for (const Trial& trial : trials) pthread_join(trial.thread, nullptr);
  wait_until_gone(trials);
  return started;
}

size_t bytes_left(decltype(RLIMIT_AS) resource, size_t pages_used) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return SIZE_MAX;
  const size_t used = pages_used * size_t(sysconf(_SC_PAGESIZE));
  return limit.rlim_cur - std::min<size_t>(limit.rlim_cur, used);
}

// Under `ulimit -v` or `-d`, threads may take half of the memory that is left. The model needs the rest.
size_t count_by_memory(size_t stack_bytes) {
  constexpr size_t kMallocArena = size_t{64} << 20;  // Addresses that glibc sets aside for a thread that allocates.
  size_t all_pages = 0;
  size_t data_pages = 0;
  size_t skipped = 0;
  std::ifstream("/proc/self/statm") >> all_pages >> skipped >> skipped >> skipped >> skipped >> data_pages;
  const size_t by_addresses = bytes_left(RLIMIT_AS, all_pages) / 2 / (stack_bytes + kMallocArena);
  const size_t by_data = bytes_left(RLIMIT_DATA, data_pages) / 2 / stack_bytes;
  return std::min(by_addresses, by_data);
}

#endif

}  // namespace

int portable::spare_threads(int wanted) {
  std::mutex gate;
  std::vector<std::jthread> threads;
  const std::scoped_lock closed(gate);  // It opens before the threads are joined.
  try {
    while (std::ssize(threads) < wanted + kKeptBack) threads.emplace_back([&] { const std::scoped_lock pass(gate); });
  } catch (const std::system_error&) {
    // That is as many as there can be.
  }
  return std::max(int(threads.size()) - kKeptBack, 0);
}

int spare_threads(int wanted, [[maybe_unused]] size_t stack_bytes) {
#ifdef __linux__
  const auto affordable = int(std::min<size_t>(wanted, count_by_memory(stack_bytes)));
  if (affordable == 0) return 0;
  return std::max(count_by_starting(affordable + kKeptBack, stack_bytes) - kKeptBack, 0);
#else
  return portable::spare_threads(wanted);
#endif
}

}  // namespace skein::platform
