#include "base/fault.h"

#include <gtest/gtest.h>

#include <vector>

namespace skein {

TEST(Fault, ReportsPlaceCauseAndWayOut) {
  Fault fault("it broke\nMend it.", {"a.lua", 3});
  fault.source_line = "x = y";
  fault.rule = "module 'm'";
  fault.tick = 2;
  fault.agent = "bird/7";
  EXPECT_STREQ(fault.what(),
               "a.lua:3: error: it broke\n  3 | x = y\n  in module 'm', tick 2, agent bird/7\n  Mend it.");
}

TEST(Fault, SuggestsTheNearestName) {
  const std::vector<std::string> names{"pos", "vel", "seen"};
  EXPECT_EQ(nearest_name("vle", names), "vel");
  EXPECT_EQ(nearest_name("sen", names), "seen");
}

TEST(Fault, SuggestsOnlyWhatIsClose) {
  const std::vector<std::string> names{"noise", "--help", "--ticks", "l", "x", "vel", "bird", "bird/pos", "max_speed"};
  for (const char* far : {"poisson", "--set", "l", "y", "", "vel", "sum", "bird/age"}) {
    EXPECT_EQ(nearest_name(far, names), "") << far;
  }
  EXPECT_EQ(nearest_name("X", names), "x");
  EXPECT_EQ(nearest_name("-ticks", names), "--ticks");
  EXPECT_EQ(nearest_name("maxSpede", names), "max_speed");
  EXPECT_EQ(nearest_name("velocity", names), "vel");
  EXPECT_EQ(nearest_name("a", {}), "");
}

}  // namespace skein
