// What a simulation does about the process around it: its arithmetic, and being told to stop.
#include "engine/simulation.h"

#include <gmock/gmock.h>

#include <cfenv>
#include <cstdlib>

namespace skein::engine {
namespace {

Options with_module(const std::string& module) {
  const std::string source = R"(local sk = require "skein"
    local A = sk.kind("a", { x = 0 })
    sk.setup(function() A:spawn(200) end)
    sk.module "m" { each = A, )" +
                             module + " }";
  return {.model = "m.lua", .threads = 4, .files = {{"m.lua", source}}};
}

uint64_t hash_with_rounding(int rounding) {
  std::fesetround(rounding);
  Simulation simulation(with_module("run = function(me) me.x = me.x / 3 + 0.3 / me.id end"));
  simulation.setup();
  for (int tick = 0; tick < 20; ++tick) simulation.step();
  EXPECT_EQ(std::fegetround(), rounding);
  return simulation.hash();
}

TEST(Simulation, RoundsToNearestOnEveryThreadWhateverTheHostChose) {
  setenv("SKEIN_SPLIT", "always", 1);
  const uint64_t upward = hash_with_rounding(FE_UPWARD);  // First, so that the workers start in that mode.
  const uint64_t nearest = hash_with_rounding(FE_TONEAREST);
  unsetenv("SKEIN_SPLIT");
  EXPECT_EQ(upward, nearest);
}

TEST(Simulation, StopsBetweenPassesThatHoldNoLoop) {
  Options options = with_module("passes = 2 ^ 31 - 1, run = function(me) me.x = me.x + 1 end");
  std::stop_source stop;
  options.interrupt = stop.get_token();
  Simulation simulation(std::move(options));
  simulation.setup();
  const auto step = [&] { simulation.step([&] { stop.request_stop(); }); };
  EXPECT_THAT(step, testing::ThrowsMessage<Fault>(testing::HasSubstr("interrupted")));
}

}  // namespace
}  // namespace skein::engine
