// Whole columns in and out, against the frames that observers get.
#include "world/transfer.h"

#include <gmock/gmock.h>

#include <bit>
#include <numeric>

#include "properties.h"
#include "world/snapshot.h"

namespace skein::world {
namespace {

using namespace properties;
using protocol::Element;
using testing::ElementsAre;
using testing::HasSubstr;

enum : uint8_t { kPos, kReal, kSingle, kWhole, kByte, kFixed, kFlag, kMood, kName, kFriend, kLength, kList, kPairs };

class Town {
 public:
  World world;
  Kind& kind = world.add_kind({.name = "a", .space = 0, .position = 0});

  explicit Town(int count) {
    world.spaces.push_back({.size = {10, 10, 1}, .wraps = {true, false, false}});
    add({.name = "pos", .components = 2});
    add({.name = "real"});
    add({.name = "single", .element = Element::f32});
    add({.name = "whole", .element = Element::i32});
    add({.name = "byte", .element = Element::u8});
    add({.name = "fixed", .element = Element::q16});
    add({.name = "flag", .element = Element::boolean});
    add({.name = "mood", .element = Element::enumeration, .names = {"calm", "cross"}});
    add({.name = "name", .element = Element::string});
    add({.name = "friend", .element = Element::ref, .target = 0}, kNoSlot);
    add({.name = "list.length", .element = Element::i32});
    add({.name = "list", .length = 3}, 7);
    add({.name = "pairs", .element = Element::i32, .components = 3, .length = 2});
    EXPECT_EQ(kind.make_room(count), Kind::Growth::fine);
    for (int i = 0; i < count; ++i) kind.append();
    world.settle(kind);
  }

  void thin_and_shuffle(Dice& dice) {
    for (int32_t row = 0; row < kind.count(); ++row)
      if (dice.below(4) == 0) kind.kill(row);
    world.settle(kind);
    if (dice.below(2) == 0) return;
    std::vector<int32_t> rows(kind.count());
    std::iota(rows.begin(), rows.end(), 0);
    std::ranges::shuffle(rows, std::mt19937_64(dice.bits()));
    kind.arrange(rows);
  }

  void write(int field, const std::vector<double>& numbers, ColumnValues values = {}) {
    values.numbers = {NumberType::f64, numbers.data(), numbers.size()};
    ColumnWrite(world, kind.fields[field], values).apply();
  }

  template <class T = double>
  std::vector<T> read(int field, NumberType type = NumberType::f64) {
    std::vector<T> values(size_t(kind.count()) * (field == kIdColumn ? 1 : kind.fields[field].info.width()));
    read_column(world, kind, field, {type, values.data(), values.size()}, &labels);
    return values;
  }

  std::vector<double> in_a_frame(int field) {
    return frames_.copy(world, {.all_fields = true})[0].fields[field]->numbers;
  }

  // It must change nothing.
  std::string refusal(int field, const std::vector<double>& numbers, const ColumnValues& values = {}) {
    const uint64_t before = hash(world);
    try {
      write(field, numbers, values);
    } catch (const Fault& fault) {
      EXPECT_EQ(hash(world), before);
      return fault.what();
    }
    return "no refusal";
  }

  Labels labels;

 private:
  void add(const protocol::FieldInfo& info, double initial = 0) {
    world.add_field(kind, info, std::vector<double>(info.components, initial));
  }

  FrameMaker frames_;
};

RC_GTEST_PROP(Transfer, WhatIsWrittenInAnyTypeIsWhatAFrameShowsAndWhatIsRead, ()) {
  Town town(pick_from({0, 1, 5, 1500}));
  Dice dice;
  town.thin_and_shuffle(dice);
  const int field = pick_from<int>({kPos, kReal, kSingle, kWhole, kByte, kFixed, kFlag, kMood, kPairs});
  const auto type = NumberType(pick(0, 4));
  std::vector<double> expected = town.in_a_frame(field);
  for (double& value : expected) value = dice.below(field == kFlag || field == kMood ? 2 : 10);

  with_number_type(type, [&]<class T>(T) {
    const std::vector<T> given(expected.begin(), expected.end());
    ColumnWrite(town.world, town.kind.fields[field], {.numbers = {type, given.data(), given.size()}}).apply();
  });
  RC_ASSERT(town.in_a_frame(field) == expected);
  RC_ASSERT(town.read(field) == expected);
  const NumberType native = native_type(town.kind.fields[field].info);
  with_number_type(native, [&]<class T>(T) { RC_ASSERT(std::ranges::equal(town.read<T>(field, native), expected)); });
}

RC_GTEST_PROP(Transfer, IdsChooseWhoseValuesTheyAreAndWhomRefsName, ()) {
  Town town(pick(1, 60));
  Dice dice;
  town.thin_and_shuffle(dice);
  const std::vector<int64_t> living = town.read<int64_t>(kIdColumn, NumberType::i64);
  std::vector<double> expected(living.size());
  std::vector<int64_t> ids;
  std::vector<double> friends;
  for (size_t rank = living.size(); rank > 0; --rank) {
    if (dice.below(2) == 0) continue;
    ids.push_back(living[rank - 1]);
    friends.push_back(double(living[dice.below(int(living.size()))]));
    expected[rank - 1] = friends.back();
  }
  town.write(kFriend, friends, {.ids = ids});
  RC_ASSERT(town.in_a_frame(kFriend) == expected);
  RC_ASSERT(town.read(kFriend) == expected);
}

TEST(Transfer, ValuesAreFittedAsInAnyStore) {
  Town town(2);
  town.write(kPos, {-1, -1, 23, 10});
  EXPECT_THAT(town.read(kPos), ElementsAre(9, 0, 3, std::nextafter(10, 0)));
  town.write(kFixed, {0.1, -0.1});
  EXPECT_THAT(town.read(kFixed), ElementsAre(6554 / 65536.0, -6554 / 65536.0));
  town.write(kReal, {std::bit_cast<double>(~uint64_t{0}), 1});
  EXPECT_EQ(std::bit_cast<uint64_t>(town.kind.fields[kReal].columns[0].get(0)), std::bit_cast<uint64_t>(double(NAN)));
}

TEST(Transfer, WhatDoesNotFitIsRefusedWhole) {
  Town town(2);
  EXPECT_THAT(town.refusal(kByte, {1, 256}), HasSubstr("256 does not fit in field 'byte' of a, which holds a u8"));
  EXPECT_THAT(town.refusal(kByte, {1, NAN}), HasSubstr("agent a/2"));
  EXPECT_THAT(town.refusal(kWhole, {1, 0.5}), HasSubstr("0.5 does not fit"));
  EXPECT_THAT(town.refusal(kWhole, {1, 0x1p31}), HasSubstr("does not fit"));
  EXPECT_THAT(town.refusal(kSingle, {1, 1e39}), HasSubstr("an f32"));
  EXPECT_THAT(town.refusal(kFixed, {1, 32768}), HasSubstr("a q16"));
  EXPECT_THAT(town.refusal(kFlag, {1, 2}), HasSubstr("true or false"));
  EXPECT_THAT(town.refusal(kMood, {1, 2}), HasSubstr("\"calm\", \"cross\""));
  EXPECT_THAT(town.refusal(kPos, {1, NAN, INFINITY, 1}), HasSubstr("agent a/1"));
  EXPECT_THAT(town.refusal(kPos, {1, 1, INFINITY, 1}), HasSubstr("a position"));
  EXPECT_THAT(town.refusal(kFriend, {1, 3}), HasSubstr("the id of a living a"));
  EXPECT_THAT(town.refusal(kLength, {1, 4}), HasSubstr("a length from 0 to 3"));
  EXPECT_THAT(town.refusal(kName, {0, 0}), HasSubstr("holds strings"));
  EXPECT_THAT(town.refusal(kReal, {1, 2, 3}), HasSubstr("needs 2 numbers"));
  EXPECT_THAT(town.refusal(kReal, {1, 2}, {.ids = std::array<int64_t, 2>{1, 3}}), HasSubstr("no living a with id 3"));
  EXPECT_THAT(town.refusal(kReal, {1, 2}, {.ids = std::array<int64_t, 2>{2, 2}}), HasSubstr("a/2 is given twice"));
  EXPECT_THROW(town.read<int32_t>(kReal, NumberType::i32), Fault);
}

TEST(Transfer, StringsAndEnumerationsGoByLabels) {
  Town town(3);
  const std::vector<std::string> labels{"cross", "calm", "other"};
  town.write(kName, {2, 0, 2}, {.labels = labels});
  EXPECT_THAT(town.read(kName), ElementsAre(0, 1, 0));
  EXPECT_THAT(town.labels.texts(), ElementsAre("other", "cross"));
  town.write(kMood, {0, 1, 0}, {.labels = labels});
  EXPECT_THAT(town.read(kMood), ElementsAre(1, 0, 1));
  EXPECT_THAT(town.refusal(kMood, {0, 1, 2}, {.labels = labels}), HasSubstr("\"other\" does not fit"));
  EXPECT_THAT(town.refusal(kName, {0, 1, 3}, {.labels = labels}), HasSubstr("3 does not fit"));
}

TEST(Transfer, AListIsAsAtBirthPastItsEnd) {
  Town town(2);
  town.write(kLength, {1, 3});
  town.write(kList, {1, 2, 3, 4, 5, 6});
  EXPECT_THAT(town.in_a_frame(kList), ElementsAre(1, 7, 7, 4, 5, 6));
  town.write(kLength, {2, 1});
  EXPECT_THAT(town.in_a_frame(kList), ElementsAre(1, 7, 7, 4, 7, 7));
}

}  // namespace
}  // namespace skein::world
