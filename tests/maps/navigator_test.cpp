#include "space/navigator.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "naive_map.h"
#include "space/map_file.h"

namespace skein::space {
namespace {

/// How far a trip went, and the block at which it ended.
struct Walk {
  double length = kNoPath;
  Square end;
};

Walk by_path(Navigator& navigator, const NaiveMap& map, const Trip& trip) {
  const auto path = navigator.path(trip);
  if (!path) return {};
  double length = 0;
  auto jump = path->jumps.begin();
  for (size_t i = 0; i + 1 < path->squares.size(); ++i) {
    if (jump == path->jumps.end() || jump->after != i) {
      length += map.step_length(path->squares[i], path->squares[i + 1]);
      continue;
    }
    const Link& link = map.links.list[jump->link];
    const bool goes_forward = link.from == map.index(path->squares[i]) && link.to == map.index(path->squares[i + 1]);
    EXPECT_TRUE(goes_forward || map.links.both_ways || map.body.side > 1);
    length += link.cost;
    ++jump;
  }
  EXPECT_NEAR(path->length, length, 1e-8);
  EXPECT_TRUE(path->squares.front() == navigator.layer().block_at(trip.from));
  return {length, path->squares.back()};
}

Walk by_flow(Navigator& navigator, const NaiveMap& map, Square at, MapPoint to, bool nearest = false) {
  double length = 0;
  for (size_t steps = 0; steps <= map.blocked.size(); ++steps) {
    const Step step = navigator.first_step({map.centre(at), to, nearest});
    if (step.kind == Step::Kind::no_way) return {};
    if (step.kind == Step::Kind::last || step.kind == Step::Kind::nearest) return {length, at};
    length += step.hop != nullptr ? map.links.list[step.hop->link].cost : map.step_length(at, step.block);
    at = step.hop != nullptr ? step.hop->to : step.block;
  }
  return {-1, at};
}

bool same(double a, double b) { return a == b || std::abs(a - b) < 1e-5; }

struct Tally {
  int found = 0;
  int lost = 0;
};

/// Compares trips from one open block with the oracle's, and changes the map.
void check_trips(NaiveMap map, Dice& dice, Tally& tally) {
  Guide guide(map);
  std::vector<Square> goals(6);
  for (Square& goal : goals) goal = dice.square(map);
  for (int round = 0; round < 4; ++round) {
    const Square from = dice.square(map);
    const std::vector<double> lengths = map.lengths_from(from, guide.navigator.layer());
    for (const Square to : goals) {
      if (map.body.side > 1 && !(map.open(from) && map.open(to))) continue;
      const double expected = lengths[map.index(to)];
      ASSERT_PRED2(same, by_path(guide.navigator, map, {map.centre(from), map.centre(to)}).length, expected);
      ASSERT_PRED2(same, by_flow(guide.navigator, map, from, map.centre(to)).length, expected);
      ++(expected == kNoPath ? tally.lost : tally.found);
    }
    for (int i = 0; i < 9; ++i) guide.update(map, dice.change(map));
  }
}

TEST(Navigator, IsShortestOnRandomMapsWhoseWallsChange) {
  Dice dice(1);
  Tally tally;
  // Sides fall on and about the 64 squares of a word.
  for (const Square size : std::vector<Square>{{1, 1}, {1, 70}, {9, 7}, {63, 65}, {64, 64}, {129, 20}, {20, 128}})
    for (const int percent_walls : {0, 2, 15, 35}) check_trips(dice.map(size.x, size.y, percent_walls), dice, tally);
  EXPECT_GT(tally.found, 250);
  EXPECT_GT(tally.lost, 100);
}

TEST(Navigator, IsCheapestForAnyWidthWithWeightsAndLinks) {
  Dice dice(7);
  Tally tally;
  for (const auto& [side, percent_walls] : {std::pair{1, 3}, {1, 30}, {1, 45}, {2, 5}, {2, 14}, {3, 5}, {6, 1}}) {
    for (const bool weighed : {false, true})
      for (const int links : {0, 4, 40})
        check_trips(dice.map(45, 35, percent_walls, {side, weighed}, links), dice, tally);
  }
  EXPECT_GT(tally.found, 200);
  EXPECT_GT(tally.lost, 100);
}

TEST(Navigator, EndsAtTheNearestBlockThatItCanReachAndOfThoseAtTheCheapest) {
  Dice dice(8);
  int stood_in = 0;
  for (int round = 0; round < 40; ++round) {
    const int side = 1 + (round % 3);
    const NaiveMap map = dice.map(70, 36, side == 1 ? 38 : 16 / side, {side, round % 4 == 0}, round % 5);
    Guide guide(map);
    Square from = dice.square(map);
    while (!map.open(from)) from = dice.square(map);
    const std::vector<double> lengths = map.lengths_from(from, guide.navigator.layer());
    for (int i = 0; i < 6; ++i) {
      const MapPoint to{dice.below(90) - 9.5, dice.below(50) - 6.5};
      if (guide.navigator.path({map.centre(from), to})) continue;
      ++stood_in;
      const auto miss = [&](Square block) {
        return std::pow(map.centre(block).x - to.x, 2) + std::pow(map.centre(block).y - to.y, 2);
      };
      std::pair best(kNoPath, kNoPath);
      for (int square = 0; square < std::ssize(lengths); ++square)
        if (lengths[square] != kNoPath) best = std::min(best, {miss(map.square(square)), lengths[square]});
      for (const Walk walk : {by_path(guide.navigator, map, {map.centre(from), to, true}),
                              by_flow(guide.navigator, map, from, to, true)}) {
        ASSERT_EQ(miss(walk.end), best.first);
        ASSERT_PRED2(same, walk.length, best.second);
      }
    }
  }
  EXPECT_GT(stood_in, 100);
}

TEST(Navigator, GivesTheListedLengthsOnASampleOfThePublicMaps) {
  const std::filesystem::path folder = SKEIN_SOURCE_DIR "/../shared/maps";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << folder << " is absent";
  int checked = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    if (file.path().extension() != ".map") continue;
    std::stringstream text;
    text << std::ifstream(file.path()).rdbuf();
    const MapFile read = read_map(file.path(), text.str());
    const NaiveMap map{read.width, read.height, read.blocked, {}, {}, {}};
    Guide guide(map);
    std::ifstream problems(file.path().string() + ".scen");
    std::string skipped;
    std::getline(problems, skipped);
    Square from;
    Square to;
    double length = 0;
    while (problems >> skipped >> skipped >> skipped >> skipped >> from.x >> from.y >> to.x >> to.y >> length) {
      ++checked;
      if (checked % 10 != 0) continue;
      EXPECT_NEAR(by_path(guide.navigator, map, {map.centre(from), map.centre(to)}).length, length, 0.006) << file;
      if (checked % 200 != 0) continue;
      EXPECT_NEAR(by_flow(guide.navigator, map, from, map.centre(to)).length, length, 0.006) << file;
    }
  }
  EXPECT_GT(checked, 1000);
}

TEST(Navigator, GivesNothingInAWallOrOffTheMap) {
  Guide guide({3, 1, {0, 0, 1}, {}, {}, {}});
  const MapPoint good{0.5, 0.5};
  for (const MapPoint bad :
       std::vector<MapPoint>{{2.5, 0.5}, {-0.1, 0}, {3, 0}, {0, 1}, {1e300, 0}, {std::nan(""), 0}, {0, -kNoPath}}) {
    for (const Trip& trip : {Trip{good, bad}, Trip{bad, good}, Trip{bad, bad}, Trip{bad, good, true}}) {
      EXPECT_FALSE(guide.navigator.path(trip));
      EXPECT_EQ(guide.navigator.first_step(trip).kind, Step::Kind::no_way);
    }
    EXPECT_EQ(guide.navigator.path({good, bad, true}).has_value(), !std::isnan(bad.x));
  }
  EXPECT_EQ(guide.navigator.first_step({good, {0.5, 0.75}}).kind, Step::Kind::last);
}

TEST(Navigator, GivesUpWhenToldToStopAndKeepsNoHalfMadeField) {
  NaiveMap map = Dice(6).map(50, 50, 0);
  std::atomic<int> halt{0};
  Guide guide(map, FlowCache::kDefaultBudget, world::StopFlag(halt));
  const Trip trip{{0, 0}, {49, 49}};

  halt = 1;
  EXPECT_THROW(std::ignore = guide.navigator.path(trip), world::Stopped);
  EXPECT_THROW(std::ignore = guide.navigator.first_step(trip), world::Stopped);
  EXPECT_THROW(Guide(map, 1, world::StopFlag(halt)), world::Stopped);
  halt = 0;
  EXPECT_EQ(guide.navigator.first_step(trip).block, (Square{1, 1}));

  map.blocked[map.index({1, 1})] = 1;
  guide.update(map, Square{1, 1});
  halt = 1;
  EXPECT_THROW(std::ignore = guide.navigator.first_step(trip), world::Stopped);
  halt = 0;
  EXPECT_EQ(guide.navigator.first_step(trip).block, Guide(map).navigator.first_step(trip).block);
}

TEST(Navigator, LearnsThatThereIsNoWayWithoutSearching) {
  NaiveMap map = Dice(9).map(100, 100, 0);
  for (int y = 0; y < map.height; ++y) map.blocked[map.index({70, y})] = 1;
  std::atomic<int> halt{0};
  Guide guide(map, FlowCache::kDefaultBudget, world::StopFlag(halt));
  halt = 1;  // Any search would throw.
  EXPECT_FALSE(guide.navigator.path({{0, 0}, {99, 99}}));
  EXPECT_EQ(guide.navigator.first_step({{0, 0}, {99, 99}}).kind, Step::Kind::no_way);
}

}  // namespace
}  // namespace skein::space
