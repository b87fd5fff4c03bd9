// Runs a model on one thread, seed after seed, and prints a line for each.
// Usage: bench_seeds MODEL TICKS SEEDS [PARAM=VALUE...]
#include <fmt/core.h>

#include <chrono>
#include <cmath>
#include <stdexcept>
#include <string>
#include <vector>

#include "engine/simulation.h"

namespace {

using Clock = std::chrono::steady_clock;

void run(const std::vector<std::string>& words) {
  skein::engine::Options options{.model = words.at(1), .threads = 1};
  const int ticks = std::stoi(words.at(2));
  const int seeds = std::stoi(words.at(3));
  for (const std::string& setting : std::span(words).subspan(4)) {
    const size_t equals = setting.find('=');
    options.settings.emplace_back(setting.substr(0, equals), setting.substr(equals + 1));
  }

  skein::engine::Simulation simulation(options);
  simulation.keep_loaded_state();
  for (int seed = 1; seed <= seeds; ++seed) {
    if (!simulation.restart(seed, options.settings))
      throw std::runtime_error("this model cannot start again without loading");
    const double compiled = simulation.compile_ms();
    const Clock::time_point start = Clock::now();
    simulation.setup();
    while (simulation.tick() < ticks) simulation.step();
    const std::chrono::duration<double, std::milli> spent = Clock::now() - start;
    fmt::print("run_ms={}", spent.count() - (simulation.compile_ms() - compiled));
    const auto frame = simulation.frame();
    for (size_t i = 0; i < frame->metrics.size(); ++i)
      fmt::print(" {}={}", frame->schema->metrics[i], frame->metrics[i].value_or(NAN));
    fmt::print("\n");
  }
}

}  // namespace

int main(int count, char** words) {
  try {
    run({words, words + count});
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
