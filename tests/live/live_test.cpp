#include <gtest/gtest.h>

#include "live/outline.h"
#include "live/timeline.h"

namespace skein::live {
namespace {

using Names = std::set<std::string>;

const std::string kHead = "local sk = require 'skein'\nlocal p = sk.params { a = 1, b = 2 }\n";

TEST(Outline, KnowsAnEditOfTheViewAlone) {
  const auto is_of_view = [](const std::string& one, const std::string& other) {
    return differ_only_in_view(kHead + one, kHead + other);
  };
  EXPECT_TRUE(is_of_view("sk.view { x = { size = 1 } }", "sk.view {\n x = { size = math.sqrt(p.a) },\n}"));
  EXPECT_TRUE(is_of_view("", "sk.view { x = false } -- hidden"));
  EXPECT_TRUE(is_of_view("local v = {}\nfor k in pairs { x = 1 } do v[k] = false end\nsk.view(v)", "sk.view {}"));

  EXPECT_FALSE(is_of_view("local s = 1\nsk.view { size = s }\nf(s)", "local s = 2\nsk.view { size = s }\nf(s)"));
  EXPECT_FALSE(is_of_view("local s = 1\ns = 2\nf(s)", "local s = 1\ns = 3\nf(s)"));
  EXPECT_FALSE(is_of_view("local t = {}\nt.x = 2\nf(t)", "local t = {}\nt.x = 3\nf(t)"));
  EXPECT_FALSE(is_of_view("local t = {}\nlocal u = t\nu.x = 2\nf(t)", "local t = {}\nlocal u = t\nu.x = 3\nf(t)"));
  EXPECT_FALSE(is_of_view("local t = {}\nlocal u = { t }\nu[1].x = 2\nf(t)", "local t = {}\nlocal u = { t }\n\nf(t)"));
  EXPECT_FALSE(is_of_view("speed = 1", "speed = 2"));
  EXPECT_FALSE(is_of_view("sk.view { size = 1 }", "sk.view { size = math.random() }"));
  EXPECT_FALSE(is_of_view("sk.view {}\nf()", "sk.view {\n}\nf()"));  // Errors would name the wrong lines.
  EXPECT_FALSE(is_of_view("sk.view {}", "sk.view {"));
}

TEST(Outline, FindsTheParamsThatOnlySetupReads) {
  const auto found = [](const std::string& rest, const std::string& other_file = "") {
    return read_by_setup_alone({{"m.lua", kHead + rest}, {"part.lua", other_file}}, {"a", "b"});
  };
  const std::string setup = "sk.setup(function() f(p.a, p.b) end)\n";
  EXPECT_EQ(found(setup), Names({"a", "b"}));
  EXPECT_EQ(found(setup + "sk.metric('b', function(me) return p.b + me.a end)"), Names({"a"}));
  EXPECT_EQ(found("local function g() return p.a end\nlocal h = function() g() end\nsk.setup(h)"), Names({"a"}));
  EXPECT_EQ(found("local function g() return p.a end\nsk.setup(g)\nsk.metric('x', g)"), Names());
  EXPECT_EQ(found(setup + "sk.metric('x', function() return p[name] end)"), Names());
  EXPECT_EQ(found(setup + "sk.metric('x', function() return sk.get 'params/b' end)"), Names());
  EXPECT_EQ(found(setup + "require 'part'(p)", "return function(q) return q.a end"), Names({"b"}));
  const std::string run = "run = function() f(p.a) end }";
  EXPECT_EQ(found("sk.module 'm' { when = 'setup', " + run), Names({"a"}));
  EXPECT_EQ(found("sk.module 'm' { when = 'tick', " + run), Names());
  EXPECT_EQ(found("require 'part'(p)", kHead + "return function(q) sk.setup(function() f(q.b) end) end"), Names({"b"}));
  EXPECT_EQ(found(setup, kHead + "return function() return p.b end"), Names({"a"}));
}

// A counter in a world whose one column takes 80,000 bytes, and changes in every tick.
class Marks : public testing::Test {
 protected:
  Marks() { simulation.setup(); }

  void run_to(Timeline& timeline, int64_t last) {
    if (timeline.futures().empty()) {
      timeline.begin({.script = std::make_shared<std::vector<protocol::Command>>()}, "");
      timeline.add({0, simulation.snapshot(), edition, true});
    }
    while (simulation.tick() < last) {
      simulation.step();
      timeline.present().head = simulation.tick();
      timeline.add({simulation.tick(), simulation.snapshot(), edition});
      timeline.thin(simulation.tick());
      ASSERT_LE(timeline.bytes(), timeline.budget());
    }
  }

  engine::Simulation simulation{{.model = "m.lua", .threads = 1, .files = {{"m.lua", R"(
    local sk = require "skein"
    local Dot = sk.kind("dot", { age = 0 })
    sk.setup(function() Dot:spawn(10000) end)
    sk.module "age" { each = Dot, run = function(me) me.age = me.age + 1 end })"}}}};
  std::shared_ptr<Edition> edition = std::make_shared<Edition>();
};

TEST_F(Marks, ThinOutWithAgeWithinTheBudget) {
  Timeline timeline(2'500'000);
  run_to(timeline, 2000);
  const Future& future = timeline.present();
  EXPECT_GE(future.marks.size(), 20);
  EXPECT_LE(future.marks.size(), 2'500'000 / 80'000);
  for (int64_t tick = 0; tick <= 2000; ++tick) {
    ASSERT_NE(future.mark_before(tick), nullptr);
    ASSERT_LE(tick - future.mark_before(tick)->tick, 2000 - tick) << "to go back to " << tick;
  }
}

TEST_F(Marks, AreBoundedInNumberToo) {
  Timeline timeline(size_t{1} << 30U);
  run_to(timeline, 300);
  EXPECT_EQ(timeline.present().marks.size(), Timeline::kMostMarks);
}

TEST_F(Marks, AreSharedByABranchAndOutliveItsParent) {
  Timeline timeline(size_t{1} << 30U);
  run_to(timeline, 20);
  const size_t before = timeline.bytes();
  timeline.fork(10, "");
  EXPECT_EQ(timeline.bytes(), before);
  timeline.drop(1);
  EXPECT_EQ(timeline.present().marks.size(), 11);
  EXPECT_LT(timeline.bytes(), before - 800'000);
}

TEST_F(Marks, GiveWayFromTheOldestWhenCommandsFillTheBudget) {
  Timeline timeline(1'000'000);
  for (int64_t tick = 1; tick <= 100; ++tick) {
    run_to(timeline, tick);
    ASSERT_TRUE(timeline.present().admit({.tick = tick + 1, .json = std::string(60'000, ' ')}));
  }
  const int64_t first = timeline.present().marks.begin()->first;
  EXPECT_GT(first, 80);
  EXPECT_EQ(timeline.present().commands_of(first + 1).size(), 1);
}

}  // namespace
}  // namespace skein::live
