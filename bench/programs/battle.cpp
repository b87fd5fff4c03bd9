// A long battle, with the Lua heap taken as it goes. Usage: bench_battle MODEL UNITS TICKS AT_ONCE
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <string>
#include <vector>

#include "engine/simulation.h"

namespace {

using Clock = std::chrono::steady_clock;

// The armies have met by then, and the heap is taken this often.
constexpr int kStretch = 1000;

void fight(const std::vector<std::string>& words) {
  skein::engine::Options options{.model = words.at(1)};
  options.settings = {{"units", words.at(2)}, {"reinforce", "true"}, {"blue", "coordinated"}, {"at_once", words.at(4)}};
  options.threads = 2;
  skein::engine::Simulation simulation(options);
  simulation.setup();

  const int ticks = std::stoi(words.at(3));
  std::vector<double> times;
  std::vector<double> heaps;
  for (int tick = 1; tick <= ticks; ++tick) {
    const double compiled = simulation.compile_ms();
    const Clock::time_point start = Clock::now();
    simulation.step({});
    const std::chrono::duration<double, std::milli> spent = Clock::now() - start;
    times.push_back(spent.count() - (simulation.compile_ms() - compiled));
    if (tick % kStretch == 0) heaps.push_back(std::stod(simulation.call("lua_heap", "null")) / 1e6);
  }

  double total = 0;
  for (const double time : times) total += time;
  std::ranges::sort(times);
  fmt::print("mean_ms={} p50_ms={} p99_ms={} first_heap_mb={} last_heap_mb={}\n", total / double(times.size()),
             times.at(times.size() / 2), times.at(times.size() * 99 / 100), heaps.at(0), heaps.back());
}

}  // namespace

int main(int count, char** words) {
  try {
    fight({words, words + count});
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
