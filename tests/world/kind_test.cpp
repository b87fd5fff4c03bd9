// A kind goes through births, deaths and rearrangements beside a plain map of its agents.
#include "world/kind.h"

#include <map>
#include <numeric>
#include <set>

#include "properties.h"
#include "split_threads.h"
#include "world/snapshot.h"
#include "world/world.h"

namespace skein::world {
namespace {

using namespace properties;
using protocol::Element;

constexpr int kItems = 3;

struct Agent {
  int32_t slot;
  double weight = 0.5;
  std::array<double, kItems> items{7, 7, 7};
  double friend_id = 0;
};

class Herd {
 public:
  World world;
  Kind& kind = world.add_kind({.name = "a"});
  Column& weights = world.add_field(kind, {.name = "weight"}, std::array{0.5}).columns[0];
  Column& items = world.add_field(kind, {.element = Element::u8, .length = kItems}, std::array{7.0}).columns[0];
  Column& friends = world.add_field(kind, {.element = Element::ref, .target = 0}, std::array{-1.0}).columns[0];
  std::map<double, Agent> expected;

  void spawn(int count) {
    RC_ASSERT(kind.make_room(count) == Kind::Growth::fine);
    for (int i = 0; i < count; ++i) {
      ++last_id_;
      expected[last_id_] = {.slot = kind.slot_of(kind.append())};
    }
  }

  // As births that were put off are made.
  void spawn_together(int count) {
    RC_ASSERT(kind.make_room(count) == Kind::Growth::fine);
    for (int32_t row = kind.append_unfilled(count); row < kind.count(); ++row) {
      for (Column* column : kind.columns())
        for (int i = 0; i < column->stride; ++i) column->set(row * column->stride + i, column->initial);
      ++last_id_;
      expected[last_id_] = {.slot = kind.slot_of(row)};
    }
  }

  void write(Dice& dice) {
    for (int32_t row = 0; row < kind.count(); ++row) {
      if (kind.is_dead(row) || dice.below(3) == 0) continue;
      Agent& agent = expected.at(kind.id(row));
      agent.weight = dice.fraction();
      weights.set(row, agent.weight);
      const int item = dice.below(kItems);
      agent.items[item] = dice.below(256);
      items.set(row * kItems + item, agent.items[item]);
      const int32_t other = dice.below(kind.count());
      agent.friend_id = kind.id(other);
      friends.set(row, kind.slot_of(other));
    }
  }

  void kill(int percent, Dice& dice) {
    for (int32_t row = 0; row < kind.count(); ++row) {
      if (dice.below(100) >= percent) continue;
      expected.erase(kind.id(row));
      kind.kill(row);
    }
  }

  void shuffle_rows(Dice& dice) {
    std::vector<int32_t> rows(kind.count());
    std::iota(rows.begin(), rows.end(), 0);
    for (int left = kind.count(); left > 1; --left) std::swap(rows[left - 1], rows[dice.below(left)]);
    kind.arrange(rows);
  }

  // One rule's worth of changes, in any order.
  void change(Dice& dice) {
    for (int step = pick(1, 4); step > 0; --step) {
      const int what = pick(0, 3);
      if (what == 3) spawn_together(pick_from({1, 2, 30, 130}));
      if (what == 0) spawn(pick_from({1, 2, 30, 130}));
      if (what == 1) write(dice);
      if (what == 2) kill(pick_from({3, 50, 100}), dice);
    }
    world.settle(kind);
  }

  void check() {
    RC_ASSERT(size_t(kind.count()) == expected.size());
    RC_ASSERT(kind.state.dying == 0);
    kind.index_slots();
    std::set<int32_t> slots;
    int32_t rank = 0;
    for (const auto& [id, agent] : expected) {
      const int32_t row = kind.row_by_id(rank);
      ++rank;
      slots.insert(agent.slot);
      RC_ASSERT(kind.id(row) == id);
      RC_ASSERT(!kind.is_dead(row));
      RC_ASSERT(kind.slot_of(row) == agent.slot);
      RC_ASSERT(kind.row_of(agent.slot) == row);
      RC_ASSERT((kind.state.rows_are_slots == 0 || row == agent.slot));
      RC_ASSERT(weights.get(row) == agent.weight);
      for (int item = 0; item < kItems; ++item) RC_ASSERT(items.get(row * kItems + item) == agent.items[item]);
      const auto known = expected.find(agent.friend_id);
      RC_ASSERT(int32_t(friends.get(row)) == (known == expected.end() ? kNoSlot : known->second.slot));
    }
    RC_ASSERT(slots.size() == expected.size());
  }

 private:
  double last_id_ = 0;
};

RC_GTEST_PROP(Kind, KeepsEachAgentsIdSlotValuesAndRefs, ()) {
  on_threads(pick_from({1, 1, 3}), [] {
    Dice dice;
    Herd herd;
    for (int rule = pick(1, 8); rule > 0; --rule) {
      if (pick(0, 2) == 0) herd.shuffle_rows(dice);
      herd.change(dice);
      if (pick(0, 1) == 0) herd.check();  // Not always, since checking brings the slots' index up to date.
    }
    herd.check();
  });
}

RC_GTEST_PROP(Kind, HashesByItsValuesAndNotByItsRows, ()) {
  Dice dice;
  Herd herd;
  herd.change(dice);
  herd.spawn(20);
  herd.write(dice);
  const uint64_t before = hash(herd.world);
  on_threads(pick(1, 3), [&] {
    herd.shuffle_rows(dice);
    RC_ASSERT(hash(herd.world) == before);
  });
  herd.weights.set(dice.below(herd.kind.count()), -1);
  RC_ASSERT(hash(herd.world) != before);
}

TEST(Kind, RefusesToGrowPastTheLimit) {
  Herd herd;
  herd.spawn(1);
  EXPECT_EQ(herd.kind.make_room(kMaxAgents), Kind::Growth::past_limit);
}

TEST(Kind, MovesNoRowWhenToldToStop) {
  Herd herd;
  herd.spawn(2);
  const std::atomic<int> halt{1};
  EXPECT_THROW(herd.kind.arrange(std::array{1, 0}, StopFlag(halt)), Stopped);
  EXPECT_EQ(herd.kind.id(0), 1);
}

TEST(Pieces, AreSmallAndOnSeveralThreadsWhenTheSplitIsForced) {
  constexpr size_t kCount = 50;
  std::array<std::atomic<int>, 4> pieces_by_thread{};
  const auto threads_used = [&] { return std::ranges::count_if(pieces_by_thread, [](auto& n) { return n > 0; }); };
  on_threads(4, [&] {
    // A busy machine may keep the other threads away for a while.
    for (int tries = 0; tries < 5000 && threads_used() < 2; ++tries) {
      std::array<int, kCount> visits{};
      for_pieces(kCount, 1000, [&](size_t begin, size_t end) {
        ++pieces_by_thread[thread_index()];
        for (size_t i = begin; i < end; ++i) ++visits[i];
      });
      ASSERT_EQ(std::ranges::count(visits, 1), kCount);
    }
  });
  EXPECT_GT(threads_used(), 1);
}

}  // namespace
}  // namespace skein::world
