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

}  // namespace skein
