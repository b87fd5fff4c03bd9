#include <gtest/gtest.h>

#include <thread>

#include "naive_map.h"

namespace skein::space {
namespace {

// A field may have a shorter reach than a new one would, but whatever it has is right.
void expect_agrees_with_a_new_one(const FlowField& field, const Layer& layer, std::span<const Square> goals,
                                  bool is_whole) {
  const FlowField fresh(layer, goals, FlowField::kWholeMap);
  int wrong = 0;
  layer.terrain().box().for_each([&](Square at) {
    if (!is_whole && !field.reaches(at)) return;
    if (field.ways(at) != fresh.ways(at) || field.cost(at) != fresh.cost(at)) ++wrong;
  });
  EXPECT_EQ(wrong, 0);
}

TEST(FlowField, IsMendedIntoTheVeryFieldThatANewSearchGives) {
  Dice dice(10);
  int mended = 0;
  int remade = 0;
  for (int round = 0; round < 48; ++round) {
    const Body body{round % 4 == 3 ? 2 : 1, round % 3 == 1};
    NaiveMap map = dice.map(67, 41, dice.below(body.side == 1 ? 36 : 10), body, round % 2 * dice.below(8));
    Guide guide(map);
    const Layer& layer = guide.navigator.layer();
    const int reach = round % 5 < 2 ? 12 : FlowField::kWholeMap;
    std::vector<Square> goals(1 + (round % 7 / 5));
    for (Square& goal : goals)
      while (!map.open(goal = dice.square(map))) continue;

    FlowField field(layer, goals, reach);
    uint64_t epoch = layer.epoch();
    for (int i = 0; i < 25; ++i) {
      for (int changes = dice.below(3); changes >= 0; --changes) guide.update(map, dice.change(map));
      if (!std::ranges::all_of(goals, [&](Square goal) { return map.open(goal); })) continue;
      const bool was_mended = field.mend(layer, layer.changes_since(epoch).value_or(std::span<const Square>()));
      if (!was_mended) field = FlowField(layer, goals, reach);
      ++(was_mended ? mended : remade);
      epoch = layer.epoch();
      expect_agrees_with_a_new_one(field, layer, goals, reach == FlowField::kWholeMap);
    }
  }
  EXPECT_GT(mended, 600);
  EXPECT_GT(remade, 10);
}

TEST(FlowCache, SharesAFieldByGoalAndKeepsItThroughSmallChanges) {
  NaiveMap map = Dice(2).map(40, 40, 0);
  Guide guide(map);
  const auto fields_after_a_crowd_asks = [&] {
    for (int x = 1; x < 40; ++x)
      EXPECT_EQ(guide.navigator.first_step({map.centre({x, 7}), {x / 40.0, 0.5}}).kind, Step::Kind::walk);
    return guide.cache.fields_made();
  };
  const auto flip = [&](Square at) {
    map.blocked[map.index(at)] ^= 1U;
    guide.update(map, at);
  };
  EXPECT_EQ(fields_after_a_crowd_asks(), 1);
  for (int i = 0; i < 4; ++i) {
    flip({30, 20});
    EXPECT_EQ(fields_after_a_crowd_asks(), 1);
  }
  flip({1, 0});
  EXPECT_EQ(fields_after_a_crowd_asks(), 2);
}

TEST(FlowCache, MakesAFieldAnewAfterMoreChangesThanAreRemembered) {
  NaiveMap map = Dice(11).map(300, 300, 0);
  Guide guide(map);
  const Trip trip{{5, 3}, {0, 3}};
  EXPECT_EQ(guide.navigator.first_step(trip).block, (Square{4, 3}));

  map.blocked[map.index({4, 3})] = 1;
  std::fill(map.blocked.begin() + map.index({0, 100}), map.blocked.end(), 1);
  std::vector<int> tiles(Tiling(map.width, map.height).count());
  std::iota(tiles.begin(), tiles.end(), 0);
  guide.update(map, tiles);
  EXPECT_EQ(guide.navigator.first_step(trip).block.x, 5);
}

TEST(FlowCache, MakesASmallFieldForAShortErrand) {
  Guide guide(Dice(3).map(512, 512, 0));
  EXPECT_EQ(guide.navigator.first_step({{100, 100}, {108, 95}}).kind, Step::Kind::walk);
  EXPECT_LT(guide.cache.bytes(), 3000);
}

TEST(FlowCache, AnswersAlikeWhenTinyAndSharedByThreads) {
  constexpr size_t kBudget = 30'000;
  Dice changes(4);
  NaiveMap map = changes.map(90, 90, 15, {}, 3);
  Guide roomy(map);
  Guide tiny(map, kBudget);
  const auto answers = [&](Guide& guide) {
    Dice dice(5);
    std::vector<Square> all;
    for (int i = 0; i < 80; ++i) {
      const Square from = dice.square(map);
      all.push_back(guide.navigator.first_step({map.centre(from), map.centre({dice.below(20) * 4, 45}), true}).block);
    }
    return all;
  };
  for (int round = 0; round < 3; ++round) {
    const std::vector<Square> expected = answers(tiny);
    std::vector<std::jthread> threads(4);
    for (size_t i = 0; i < threads.size(); ++i)
      threads[i] = std::jthread([&, i] { EXPECT_EQ(answers(i % 2 == 0 ? roomy : tiny), expected); });
    threads.clear();
    const Square changed = changes.change(map);
    roomy.update(map, changed);
    tiny.update(map, changed);
  }
  EXPECT_GT(roomy.cache.bytes(), kBudget);
  EXPECT_LE(tiny.cache.bytes(), kBudget);
}

}  // namespace
}  // namespace skein::space
