// The runner under a load of known length. Work is a busy loop, so the tick and the observer each need a core.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <string>
#include <vector>

#include "engine/runner.h"

namespace {

using namespace skein;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

class Load final : public protocol::Observer {
 public:
  Load(protocol::Delivery delivery, Clock::duration work) : delivery_(delivery), work_(work) {}

  [[nodiscard]] protocol::Delivery delivery() const override { return delivery_; }

  void observe(const protocol::Update& update) override {
    if (update.frame->tick == 0) return;
    starts_.push_back(Clock::now());
    while (Clock::now() < starts_.back() + work_) continue;
  }

  [[nodiscard]] double interval_p99_ms() const {
    std::vector<Clock::duration> intervals;
    for (size_t i = 1; i < starts_.size(); ++i) intervals.push_back(starts_[i] - starts_[i - 1]);
    std::ranges::sort(intervals);
    const size_t rank = (intervals.size() * 99 + 99) / 100;  // Rounded up.
    return intervals.at(rank - 1) / 1.0ms;
  }

 private:
  protocol::Delivery delivery_;
  Clock::duration work_;
  std::vector<Clock::time_point> starts_;
};

engine::Options empty_model() { return {.model = "empty.lua", .threads = 1, .files = {{"empty.lua", ""}}}; }

void run_loaded(bool lockstep, int64_t ticks) {
  engine::Simulation simulation(empty_model());
  Load in_the_tick(protocol::Delivery::immediate, 90ms);
  Load observer(protocol::Delivery::lossless, 60ms);
  engine::Runner runner(simulation, {.ticks = ticks, .rate = 10, .lockstep = lockstep});
  runner.attach(in_the_tick);
  runner.attach(observer);
  runner.run();
  const protocol::RunStats stats = runner.stats();
  fmt::print("overruns={} tick_p99={} interval_p99={}\n", stats.overruns, stats.tick_ms.p99,
             in_the_tick.interval_p99_ms());
}

void run_empty(int64_t ticks) {
  engine::Simulation simulation(empty_model());
  simulation.setup();
  const auto begun = Clock::now();
  while (simulation.tick() < ticks) simulation.step();
  const auto halfway = Clock::now();
  engine::Runner(simulation, {.ticks = 2 * ticks, .set_up = false}).run();
  const auto ended = Clock::now();
  fmt::print("direct_ns={} runner_ns={}\n", (halfway - begun) / 1ns / ticks, (ended - halfway) / 1ns / ticks);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    fmt::print(stderr, "usage: bench_pipeline lockstep|pipelined|empty TICKS\n");
    return 2;
  }
  const std::string mode = argv[1];
  const int64_t ticks = std::stoll(argv[2]);
  if (mode == "empty") {
    run_empty(ticks);
  } else {
    run_loaded(mode == "lockstep", ticks);
  }
}
