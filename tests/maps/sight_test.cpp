#include "space/sight.h"

#include <gtest/gtest.h>

#include "naive_map.h"

namespace skein::space {
namespace {

// Clips the line to each wall in turn.
bool enters_a_wall(const NaiveMap& map, MapPoint a, MapPoint b) {
  for (int index = 0; index < std::ssize(map.blocked); ++index) {
    if (map.blocked[index] == 0) continue;
    const Square wall = map.square(index);
    const double left = (wall.x - a.x) / (b.x - a.x);
    const double right = (wall.x + 1 - a.x) / (b.x - a.x);
    const double top = (wall.y - a.y) / (b.y - a.y);
    const double bottom = (wall.y + 1 - a.y) / (b.y - a.y);
    const double enters = std::max({0.0, std::min(left, right), std::min(top, bottom)});
    const double leaves = std::min({1.0, std::max(left, right), std::max(top, bottom)});
    if (enters < leaves) return true;
  }
  return false;
}

TEST(Sight, IsStoppedByJustTheWallsThatTheLineEnters) {
  Dice dice(12);
  const NaiveMap map = dice.map(20, 15, 8);
  const auto point = [&] { return MapPoint{(dice.below(20'000) + 0.37) / 1000, (dice.below(15'000) + 0.71) / 1000}; };
  int clear = 0;
  for (int i = 0; i < 3000; ++i) {
    const MapPoint a = point();
    const MapPoint b = point();
    const bool found = sees(map.blocked, map.width, map.height, a, b);
    ASSERT_EQ(found, !enters_a_wall(map, a, b));
    clear += found ? 1 : 0;
  }
  EXPECT_GT(clear, 500);
  EXPECT_LT(clear, 2500);
}

TEST(Sight, IsTheSameBothWaysAlongBordersAndThroughCorners) {
  Dice dice(13);
  const NaiveMap map = dice.map(6, 6, 20);
  for (int i = 0; i < 3000; ++i) {
    const MapPoint a{dice.below(12) / 2.0, dice.below(12) / 2.0};
    const MapPoint b{dice.below(12) / 2.0, dice.below(12) / 2.0};
    ASSERT_EQ(sees(map.blocked, 6, 6, a, b), sees(map.blocked, 6, 6, b, a));
  }
}

TEST(Sight, GrazesOneCornerButDoesNotSlipBetweenTwo) {
  const auto across = [](const std::vector<uint8_t>& blocked) { return sees(blocked, 2, 2, {0.5, 0.5}, {1.5, 1.5}); };
  EXPECT_TRUE(across({0, 1, 0, 0}));
  EXPECT_TRUE(across({0, 0, 1, 0}));
  EXPECT_FALSE(across({0, 1, 1, 0}));
  EXPECT_FALSE(across({0, 0, 0, 1}));
  EXPECT_FALSE(sees(std::vector<uint8_t>(4), 2, 2, {0.5, 0.5}, {2, 1}));
  EXPECT_FALSE(sees(std::vector<uint8_t>(4), 2, 2, {std::nan(""), 0.5}, {1, 1}));
}

}  // namespace
}  // namespace skein::space
