// Observers here are held at gates and not by sleeping, so nothing depends on the machine's speed.
#include "engine/runner.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <numeric>
#include <semaphore>
#include <thread>

#include "engine/pacer.h"
#include "engine/stepper.h"
#include "engine/tick_histogram.h"

namespace skein::engine {
namespace {

using namespace std::chrono_literals;
using protocol::Delivery;
using protocol::Outcome;
using protocol::parse_command;
using Ticks = std::vector<int64_t>;

constexpr const char* kCounter = R"(
local sk = require "skein"
local p = sk.params { by = 1, fail_at = -1 }
local g = sk.globals { total = 0 }
sk.module "count" { compiled = false, run = function()
  assert(sk.tick() ~= p.fail_at, "on purpose")
  g.total = g.total + p.by
end }
sk.metric("total", function() return g.total end)
)";

class Witness final : public protocol::Observer {
 public:
  explicit Witness(Delivery delivery, bool gated = false) : delivery_(delivery), gated_(gated) {}
  [[nodiscard]] Delivery delivery() const override { return delivery_; }
  [[nodiscard]] size_t backlog() const override { return 2; }
  void observe(const protocol::Update& update) override {
    ++entered;
    if (gated_) gate.acquire();
    if (update.frame->tick == fail_at) throw Fault("the disk is full");
    ticks.push_back(update.frame->tick);
    totals.push_back(update.frame->metrics.at(0).value());
    commands.insert(commands.end(), update.commands.begin(), update.commands.end());
    latest = update.frame->tick;
  }
  void finish(const std::shared_ptr<const protocol::Frame>& last) override { finished_at = last ? last->tick : -1; }

  std::counting_semaphore<> gate{0};
  std::atomic<int64_t> entered = 0, latest = -1;
  int64_t fail_at = -1;
  Ticks ticks;
  std::vector<double> totals;
  std::vector<Outcome> commands;
  std::optional<int64_t> finished_at;

 private:
  Delivery delivery_;
  bool gated_;
};

Ticks up_to(int64_t last) {
  Ticks ticks(last + 1);
  std::iota(ticks.begin(), ticks.end(), 0);
  return ticks;
}

void await(const std::function<bool()>& holds) {
  for (int tries = 0; tries < 60'000 && !holds(); ++tries) std::this_thread::sleep_for(1ms);
  ASSERT_TRUE(holds());
}

protocol::Command set_by(int value, std::optional<int64_t> tick = {}) {
  protocol::Command command = parse_command(R"({"set": "params/by", "value": )" + std::to_string(value) + "}");
  command.tick = tick;
  return command;
}

class Running : public testing::Test {
 protected:
  Runner& plan(RunPlan plan, const std::vector<Witness*>& witnesses = {}) {
    runner.emplace(simulation, std::move(plan));
    for (Witness* witness : witnesses) runner->attach(*witness);
    return *runner;
  }
  std::future<void> start() {
    return std::async(std::launch::async, [this] { runner->run(); });
  }
  void await_tick(int64_t tick) {
    await([&] { return runner->stats().tick == tick; });
  }

  Simulation simulation{{.model = "counter.lua", .threads = 1, .files = {{"counter.lua", kCounter}}}};
  Witness lossless{Delivery::lossless}, immediate{Delivery::immediate};
  std::optional<Runner> runner;
};

}  // namespace

TEST_F(Running, ASlowLosslessObserverHoldsTheTickBackAndMissesNothing) {
  Witness slow(Delivery::lossless, true);
  plan({.ticks = 20}, {&slow});
  auto run = start();
  await_tick(3);  // Tick 0 is being observed, two wait, and the third cannot be handed over.
  std::this_thread::sleep_for(20ms);
  EXPECT_EQ(runner->stats().tick, 3);
  slow.gate.release(21);
  run.get();
  EXPECT_EQ(slow.ticks, up_to(20));
  EXPECT_EQ(slow.finished_at, 20);
  EXPECT_GT(runner->stats().held_ms, 0);
}

TEST_F(Running, AStuckViewerHoldsNothingBackAndEndsOnTheLastTick) {
  Witness stuck(Delivery::newest, true);
  const auto until_it_is_stuck = [&](const std::vector<Outcome>&) {
    if (simulation.tick() == 1) await([&] { return stuck.entered == 1; });
  };
  plan({.ticks = 500, .after_tick = until_it_is_stuck}, {&stuck});
  auto run = start();
  await_tick(500);
  EXPECT_EQ(runner->stats().held_ms, 0);
  stuck.gate.release(501);
  run.get();
  EXPECT_EQ(stuck.ticks, (Ticks{0, 500}));
}

TEST_F(Running, InLockstepEachTickWaitsForEveryObserver) {
  Witness viewer(Delivery::newest, true);
  plan({.ticks = 9, .lockstep = true}, {&viewer, &lossless});
  auto run = start();
  viewer.gate.release(4);
  await([&] { return viewer.entered == 5; });
  EXPECT_EQ(runner->stats().tick, 4);
  viewer.gate.release(6);
  run.get();
  EXPECT_EQ(viewer.ticks, up_to(9));
  EXPECT_EQ(lossless.ticks, up_to(9));
}

TEST_F(Running, CommandsComeBeforeTheirTicksModulesWithTheScriptsFirst) {
  Inbox inbox({set_by(100, 4), set_by(7, 2)}, 8);
  Stepper stepper(simulation, inbox, {});
  EXPECT_EQ(inbox.submit({set_by(10, 2)}), Admission::accepted);
  EXPECT_EQ(inbox.submit({set_by(2)}), Admission::accepted);
  simulation.setup();
  stepper.step();
  EXPECT_EQ(command_text(stepper.outcomes().at(0).command), R"({"tick":1,"set":"params/by","value":2})");
  for (const double total : {12, 22, 122}) {
    stepper.step();
    EXPECT_EQ(simulation.frame()->metrics.at(0), total);
  }
}

TEST_F(Running, TheInboxIsBoundedAndAnswersEveryCommandThatItTakes) {
  Inbox inbox({}, 1);
  Stepper stepper(simulation, inbox, {});
  std::vector<std::string> errors;
  const auto note = [&](const Outcome& outcome) { errors.push_back(outcome.error); };
  EXPECT_EQ(inbox.submit({set_by(1, 99), note}), Admission::accepted);
  EXPECT_EQ(inbox.submit({set_by(1, 98), note}), Admission::full);
  // What waits for a far tick does not keep out a command for the next.
  EXPECT_EQ(inbox.submit({parse_command(R"({"set": "params/nothing", "value": 1})"), note}), Admission::accepted);
  EXPECT_EQ(inbox.submit({set_by(1), note}), Admission::full);
  simulation.setup();
  stepper.step();
  stepper.step();
  EXPECT_EQ(inbox.submit({set_by(1, 2), note}), Admission::late);
  EXPECT_EQ(inbox.submit({set_by(1, 3)}), Admission::accepted);
  stepper.close();
  EXPECT_EQ(inbox.submit({set_by(1), note}), Admission::ended);
  ASSERT_EQ(errors.size(), 2);
  EXPECT_NE(errors[0].find("nothing"), std::string::npos);
  EXPECT_NE(errors[1].find("ended"), std::string::npos);
}

TEST_F(Running, AStopEndsTheWaitForATick) {
  plan({.rate = 1e-6}, {&immediate});
  auto run = start();
  await([&] { return immediate.latest == 0; });
  runner->stop();
  run.get();
  EXPECT_EQ(immediate.finished_at, 0);
}

TEST_F(Running, AFailedTickPublishesNothing) {
  plan({.script = {parse_command(R"({"set": "params/fail_at", "value": 6})")}}, {&lossless, &immediate});
  EXPECT_THROW(runner->run(), Fault);
  EXPECT_EQ(lossless.ticks, up_to(5));
  EXPECT_EQ(immediate.ticks, up_to(5));
  EXPECT_EQ(lossless.finished_at, -1);
}

TEST_F(Running, AnObserversErrorEndsTheRunAndTheOthersFinish) {
  lossless.fail_at = 3;
  plan({}, {&lossless, &immediate});
  EXPECT_THROW(runner->run(), Fault);
  EXPECT_EQ(lossless.ticks, up_to(2));
  EXPECT_EQ(lossless.finished_at, std::nullopt);
  EXPECT_EQ(immediate.finished_at, simulation.tick());
}

TEST_F(Running, ASecondRunnerGoesOnFromTheFirst) {
  plan({.ticks = 2}).run();
  plan({.ticks = 4, .set_up = false, .script = {set_by(50, 2), set_by(5, 4)}}, {&immediate}).run();
  EXPECT_EQ(immediate.totals, (std::vector<double>{2, 3, 8}));
}

TEST_F(Running, TicksLongerThanThePeriodAreOverruns) {
  plan({.ticks = 10, .rate = 1e9}).run();
  EXPECT_EQ(runner->stats().overruns, 10);
  plan({.ticks = 20, .set_up = false}).run();
  EXPECT_EQ(runner->stats().overruns, 0);
}

TEST(Pacer, KeepsTimeAndCapsCatchingUp) {
  Pacer pacer;
  const Pacer::Clock::time_point zero;
  pacer.restart(10, zero);
  EXPECT_EQ(pacer.due(), zero + 100ms);
  pacer.tick_ended(zero + 250ms);
  EXPECT_EQ(pacer.due(), zero + 200ms);
  const auto after_stall = zero + 60s;
  int rushed = 0;
  for (pacer.tick_ended(after_stall); pacer.due() <= after_stall; pacer.tick_ended(after_stall)) ++rushed;
  EXPECT_EQ(rushed, Pacer::kMostBehind);
}

TEST(TickHistogram, IsWithinHalfAPercentAtEveryScale) {
  EXPECT_EQ(TickHistogram().times().p99, 0);
  for (const int64_t step : {int64_t{1}, int64_t{37}, int64_t{90'001}, int64_t{9'000'000'000'000'000}}) {
    TickHistogram histogram;
    for (int64_t i = 1000; i >= 1; --i) histogram.add(std::chrono::nanoseconds(i * step));
    const protocol::TickTimes times = histogram.times();
    const double unit = static_cast<double>(step) / 1e6;
    EXPECT_NEAR(times.p50 / unit, 500, 2.5);
    EXPECT_NEAR(times.p95 / unit, 950, 4.75);
    EXPECT_NEAR(times.p99 / unit, 990, 4.95);
    EXPECT_DOUBLE_EQ(times.max / unit, 1000);
  }
}

}  // namespace skein::engine
