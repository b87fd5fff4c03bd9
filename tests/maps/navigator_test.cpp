#include "space/navigator.h"

#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <limits>
#include <random>
#include <set>
#include <sstream>
#include <thread>
#include <tuple>
#include <vector>

#include "space/map_file.h"

namespace skein::space {
namespace {

constexpr double kNoPath = std::numeric_limits<double>::infinity();

MapPoint centre(Square at) { return {at.x + 0.5, at.y + 0.5}; }
int index(const MapFile& map, Square at) { return (at.y * map.width) + at.x; }

bool open(const MapFile& map, Square at) {
  return at.x >= 0 && at.y >= 0 && at.x < map.width && at.y < map.height && map.blocked[index(map, at)] == 0;
}

/// The length of one step by the rules, or kNoPath.
double step_length(const MapFile& map, Square a, Square b) {
  const bool legal = std::abs(a.x - b.x) <= 1 && std::abs(a.y - b.y) <= 1 && open(map, a) && open(map, b) &&
                     open(map, {a.x, b.y}) && open(map, {b.x, a.y});
  return legal ? std::hypot(a.x - b.x, a.y - b.y) : kNoPath;
}

/// The oracle: Dijkstra's search, as plain as can be.
std::vector<double> lengths_to(const MapFile& map, Square goal) {
  std::vector<double> lengths(map.blocked.size(), kNoPath);
  std::set<std::tuple<double, int, int>> frontier;
  if (open(map, goal)) frontier.emplace(0, goal.x, goal.y);
  while (!frontier.empty()) {
    const auto [length, x, y] = frontier.extract(frontier.begin()).value();
    if (lengths[index(map, {x, y})] != kNoPath) continue;
    lengths[index(map, {x, y})] = length;
    for (const Square way : kWays) {
      const Square next = Square{x, y} + way;
      const double step = step_length(map, {x, y}, next);
      if (step != kNoPath && lengths[index(map, next)] == kNoPath) frontier.emplace(length + step, next.x, next.y);
    }
  }
  return lengths;
}

double length_by_path(const Navigator& navigator, const MapFile& map, Square from, Square to) {
  const auto path = navigator.path(centre(from), centre(to));
  if (!path) return kNoPath;
  double length = 0;
  for (size_t i = 1; i < path->squares.size(); ++i) length += step_length(map, path->squares[i - 1], path->squares[i]);
  EXPECT_NEAR(path->length, length, 1e-8);
  EXPECT_TRUE(path->squares.front() == from && path->squares.back() == to);
  return length;
}

double length_by_flow(Navigator& navigator, const MapFile& map, Square at, Square to) {
  for (double length = 0; length < 2.0 * map.width * map.height;) {
    const auto way = navigator.first_step(centre(at), centre(to));
    if (!way) return kNoPath;
    if (at == to) return length;
    const Square next = at + *way;
    length += at == next ? kNoPath : step_length(map, at, next);
    at = next;
  }
  return -1;
}

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}
  int below(int limit) { return static_cast<int>(engine_() % limit); }
  Square square(const MapFile& map) { return {below(map.width), below(map.height)}; }
  MapFile map(int width, int height, int percent_walls) {
    MapFile made{width, height};
    for (int i = 0; i < width * height; ++i) made.blocked.push_back(below(100) < percent_walls ? 1 : 0);
    return made;
  }

 private:
  std::mt19937 engine_;
};

bool same(double a, double b) { return a == b || std::abs(a - b) < 1e-8; }

TEST(Navigator, IsShortestOnRandomMapsWhoseWallsChange) {
  Dice dice(1);
  int found = 0;
  int lost = 0;
  // Sides fall on and about the 64 squares of a word.
  for (const Square size : std::vector<Square>{{1, 1}, {1, 70}, {9, 7}, {63, 65}, {64, 64}, {129, 20}, {20, 128}}) {
    for (const int percent_walls : {0, 2, 15, 35}) {
      MapFile map = dice.map(size.x, size.y, percent_walls);
      Navigator navigator(map.width, map.height);
      const Square goal = dice.square(map);
      for (int round = 0; round < 3; ++round) {
        navigator.update(map.blocked);
        const std::vector<double> lengths = lengths_to(map, goal);
        for (int i = 0; i < 40; ++i) {
          const Square from = dice.square(map);
          const double expected = lengths[index(map, from)];
          ASSERT_PRED2(same, length_by_path(navigator, map, from, goal), expected);
          ASSERT_PRED2(same, length_by_flow(navigator, map, from, goal), expected);
          int& tally = expected == kNoPath ? lost : found;
          ++tally;
        }
        for (int i = 0; i < 9; ++i) map.blocked[index(map, dice.square(map))] ^= 1U;
      }
    }
  }
  EXPECT_GT(found, 1000);
  EXPECT_GT(lost, 200);
}

TEST(Navigator, GivesTheListedLengthsOnASampleOfThePublicMaps) {
  const std::filesystem::path folder = SKEIN_SOURCE_DIR "/../shared/maps";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << folder << " is absent";
  int checked = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    if (file.path().extension() != ".map") continue;
    std::stringstream text;
    text << std::ifstream(file.path()).rdbuf();
    const MapFile map = read_map(file.path(), text.str());
    Navigator navigator(map.width, map.height);
    navigator.update(map.blocked);
    std::ifstream problems(file.path().string() + ".scen");
    std::string skipped;
    std::getline(problems, skipped);
    Square from;
    Square to;
    double length = 0;
    while (problems >> skipped >> skipped >> skipped >> skipped >> from.x >> from.y >> to.x >> to.y >> length) {
      ++checked;
      if (checked % 10 != 0) continue;
      EXPECT_NEAR(length_by_path(navigator, map, from, to), length, 0.006) << file;
      if (checked % 200 != 0) continue;
      EXPECT_NEAR(length_by_flow(navigator, map, from, to), length, 0.006) << file;
    }
  }
  EXPECT_GT(checked, 1000);
}

TEST(Navigator, GivesNothingInAWallOrOffTheMap) {
  Navigator navigator(3, 1);
  navigator.update(std::vector<uint8_t>{0, 0, 1});
  const MapPoint good{0.5, 0.5};
  for (const MapPoint bad :
       std::vector<MapPoint>{{2.5, 0.5}, {-0.1, 0}, {3, 0}, {0, 1}, {1e300, 0}, {std::nan(""), 0}, {0, -kNoPath}}) {
    EXPECT_FALSE(navigator.path(good, bad) || navigator.path(bad, good) || navigator.path(bad, bad));
    EXPECT_FALSE(navigator.first_step(good, bad) || navigator.first_step(bad, good) || navigator.first_step(bad, bad));
  }
  EXPECT_EQ(navigator.first_step(good, {0.5, 0.75}), Square{});
}

TEST(Navigator, GivesUpWhenToldToStopAndKeepsNoHalfMadeField) {
  const MapFile map = Dice(6).map(50, 50, 0);
  std::atomic<int> halt{0};
  Navigator navigator(map.width, map.height, world::StopFlag(halt));
  navigator.update(map.blocked);

  halt = 1;
  EXPECT_THROW(std::ignore = navigator.path({0, 0}, {49, 49}), world::Stopped);
  EXPECT_THROW(std::ignore = navigator.first_step({0, 0}, {49, 49}), world::Stopped);
  EXPECT_THROW(Navigator(map.width, map.height, world::StopFlag(halt)).update(map.blocked), world::Stopped);

  halt = 0;
  EXPECT_EQ(navigator.first_step({0, 0}, {49, 49}), (Square{1, 1}));
}

TEST(FlowCache, SharesFieldsByGoalUntilTheWallsChange) {
  MapFile map = Dice(2).map(40, 40, 0);
  Navigator navigator(map.width, map.height);
  const auto fields_after_a_crowd_asks = [&] {
    navigator.update(map.blocked);
    for (int x = 1; x < 40; ++x) EXPECT_TRUE(navigator.first_step(centre({x, 7}), {x / 40.0, 0.5}));
    return navigator.cache().fields_made();
  };
  EXPECT_EQ(fields_after_a_crowd_asks(), 1);
  EXPECT_EQ(fields_after_a_crowd_asks(), 1);
  map.blocked.back() = 1;
  EXPECT_EQ(fields_after_a_crowd_asks(), 2);
}

TEST(FlowCache, MakesASmallFieldForAShortErrand) {
  const MapFile map = Dice(3).map(512, 512, 0);
  Navigator navigator(map.width, map.height);
  navigator.update(map.blocked);
  EXPECT_TRUE(navigator.first_step({100, 100}, {108, 95}));
  EXPECT_LT(navigator.cache().bytes(), 2000);
}

TEST(FlowCache, AnswersAlikeWhenTinyAndSharedByThreads) {
  constexpr size_t kBudget = 30'000;
  const MapFile map = Dice(4).map(90, 90, 15);
  Navigator roomy(map.width, map.height);
  Navigator tiny(map.width, map.height, {}, kBudget);
  roomy.update(map.blocked);
  tiny.update(map.blocked);
  const auto answers = [&](Navigator& navigator) {
    Dice dice(5);
    std::vector<int> all;
    for (int i = 0; i < 400; ++i) {
      const Square from = dice.square(map);
      const Square way = navigator.first_step(centre(from), centre({dice.below(20) * 4, 45})).value_or(Square{});
      all.insert(all.end(), {way.x, way.y});
    }
    return all;
  };
  const std::vector<int> expected = answers(roomy);
  {
    std::vector<std::jthread> threads(4);
    for (auto& thread : threads) thread = std::jthread([&] { EXPECT_EQ(answers(tiny), expected); });
  }
  EXPECT_GT(roomy.cache().bytes(), kBudget);
  EXPECT_LE(tiny.cache().bytes(), kBudget);
}

}  // namespace
}  // namespace skein::space
