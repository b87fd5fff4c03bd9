// `apply`, with the effects dealt out to logs in any order, beside one loop that goes through them by id.
#include "world/effects.h"

#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "base/random.h"
#include "properties.h"

namespace skein::world {
namespace {

using namespace properties;
using protocol::Element;
using Op = Effect::Op;

constexpr int64_t kKey = 12345;
constexpr double kSide = 10;

// The fields, by their places in the kind.
enum Which : uint8_t { kPosition, kAmount, kSmall, kFixed, kOwner, kFields };

using Values = std::array<double, kFields>;  // Raw. Of a position, only x.

struct Source {
  double id;
  std::vector<Effect> effects;
  std::vector<double> amounts_born;
};

struct Town {
  World world;
  Kind& kind = world.add_kind({.name = "a", .space = 0, .position = 0});

  explicit Town(int count) {
    world.spaces.push_back({.size = {kSide, kSide, 1}, .wraps = {true, true}});
    world.add_field(kind, {.name = "pos", .components = 2}, std::array{1.0, 1.0});
    world.add_field(kind, {.name = "amount"}, std::array{0.0});
    world.add_field(kind, {.name = "small", .element = Element::u8}, std::array{100.0});
    world.add_field(kind, {.name = "fixed", .element = Element::q16}, std::array{0.0});
    world.add_field(kind, {.name = "owner", .element = Element::ref, .target = 0}, std::array{-1.0});
    RC_ASSERT(kind.make_room(count) == Kind::Growth::fine);
    for (int i = 0; i < count; ++i) kind.append();
  }

  [[nodiscard]] std::vector<Values> values() const {
    std::vector<Values> all(kind.count());
    for (int32_t row = 0; row < kind.count(); ++row)
      for (int field = 0; field < kFields; ++field) all[row][field] = kind.fields[field].columns[0].get(row);
    return all;
  }
};

Effect any_effect(const Town& town, double source, int32_t site, int largest_small, Dice& dice) {
  Effect effect{.source = source, .index = dice.below(town.kind.count()), .site = site};
  if (dice.below(200) == 0) {
    effect.op = Op::kill;
    return effect;
  }
  const int field = dice.below(kFields);
  effect.resource = town.kind.fields[field].resource;
  effect.op = field == kOwner ? Op::claim : dice.one_of({Op::add, Op::add, Op::add, Op::keep_min, Op::keep_max});
  effect.value = (dice.fraction() - 0.5) * 40;
  if (field == kAmount) effect.value *= dice.one_of({1e-9, 1.0, 1e15});  // So that the order of a sum shows.
  if (field == kOwner) effect.value = dice.below(town.kind.count());
  if (field == kSmall) {
    effect.op = Op::add;
    effect.value = dice.below(2 * largest_small + 1) - largest_small;
  }
  return effect;
}

// By id. Wide gaps between ids take the radix sort through several digits.
std::vector<Source> any_sources(const Town& town, Dice& dice) {
  const int gap = pick_from({1, 50, 1 << 30});
  const int largest_small = pick_from({0, 1, 1, 120});
  std::vector<Source> sources(pick_from({0, 1, 20, 300}));
  double id = 0;
  int32_t site = 0;
  for (Source& source : sources) {
    id += 1 + dice.below(gap);
    source.id = id;
    for (int left = dice.below(5); left > 0; --left) {
      source.effects.push_back(any_effect(town, id, site, largest_small, dice));
      ++site;
    }
    for (int left = dice.below(3); left > 0; --left) source.amounts_born.push_back(dice.fraction());
  }
  return sources;
}

void deal(std::vector<Source> sources, Kind& kind, std::vector<EffectLog>& logs, Dice& dice) {
  for (int left = int(sources.size()); left > 1; --left) std::swap(sources[left - 1], sources[dice.below(left)]);
  for (const Source& source : sources) {
    EffectLog& log = logs[dice.below(int(logs.size()))];
    log.effects.insert(log.effects.end(), source.effects.begin(), source.effects.end());
    for (const double amount : source.amounts_born) {
      log.births.push_back({source.id, &kind, log.numbers.size(), &log});
      log.numbers.insert(log.numbers.end(), {2, 2, amount, 3, 4, kNoSlot});
      log.orders.push_back({.source = source.id, .a = amount});
    }
  }
}

// What should come of it all. Rows are ids less one.
struct Naive {
  std::vector<Values> values;
  std::set<int32_t> dead;
  std::map<int32_t, uint64_t> best_luck;
  std::optional<Effect> failed;

  void claim(const Effect& effect) {
    const uint64_t luck = draw_bits(~kKey, int64_t(effect.source), effect.index + 1);
    if (best_luck.contains(effect.index) && best_luck[effect.index] >= luck) return;
    best_luck[effect.index] = luck;
    values[effect.index][kOwner] = effect.value;
  }

  void change(const Effect& effect) {
    const int field = effect.resource - 1;
    double& raw = values[effect.index][field];
    double value = field == kFixed ? raw / 65536 : raw;
    if (effect.op == Op::add) value += effect.value;
    if (effect.op == Op::keep_min) value = std::min(value, effect.value);
    if (effect.op == Op::keep_max) value = std::max(value, effect.value);
    if (field == kPosition) value -= std::floor(value / kSide) * kSide;
    if (field == kFixed) value = std::floor(value * 65536 + 0.5);
    if (field == kSmall && (value < 0 || value > 255)) {
      failed = effect;
    } else {
      raw = value;
    }
  }

  void run(const std::vector<Source>& sources) {
    for (const Source& source : sources) {
      for (const Effect& effect : source.effects)
        if (effect.op == Op::kill) dead.insert(effect.index);
    }
    for (const Source& source : sources) {
      for (const Effect& effect : source.effects) {
        if (dead.contains(effect.index)) continue;
        if (effect.op == Op::claim) claim(effect);
        if (effect.op != Op::claim) change(effect);
        if (failed) return;
      }
    }
    for (const Source& source : sources)
      for (const double amount : source.amounts_born) values.push_back({2, amount, 3, 4, kNoSlot});
  }
};

RC_GTEST_PROP(Apply, ActsAsOneLoopOverTheSourcesById, ()) {
  Dice dice;
  Town town(pick_from({1, 7, 400}));
  const std::vector<Source> sources = any_sources(town, dice);
  Naive naive{.values = town.values()};
  naive.run(sources);

  std::vector<EffectLog> logs(pick(1, 4));
  deal(sources, town.kind, logs, dice);
  std::vector<EffectLog*> pointers;
  pointers.reserve(logs.size());
  for (EffectLog& log : logs) pointers.push_back(&log);
  const std::optional<EffectFailure> failure = apply(town.world, pointers, kKey);

  RC_CLASSIFY(failure.has_value(), "an effect does not fit");
  RC_ASSERT(failure.has_value() == naive.failed.has_value());
  if (failure) {
    RC_ASSERT(failure->source == naive.failed->source);
    RC_ASSERT(*failure->site == naive.failed->site);
    RC_ASSERT(failure->cause.ends_with("does not fit in field 'small' of a"));
  }
  RC_ASSERT(town.values() == naive.values);
  for (int32_t row = 0; row < town.kind.count(); ++row) RC_ASSERT(town.kind.is_dead(row) == naive.dead.contains(row));
  for (const EffectLog& log : logs) RC_ASSERT(log.effects.size() + log.births.size() + log.orders.size() == 0U);

  std::vector<double> orders_wanted;
  std::vector<double> orders_found;
  for (const Source& source : sources)
    orders_wanted.insert(orders_wanted.end(), source.amounts_born.begin(), source.amounts_born.end());
  for (const OrderPart& part : town.world.orders) orders_found.push_back(part.a);
  RC_ASSERT(orders_found == orders_wanted);
}

std::optional<EffectFailure> add_ones(Town& town, size_t count) {
  EffectLog log;
  log.effects.assign(count, {.source = 1, .value = 1, .resource = town.kind.fields[kAmount].resource, .op = Op::add});
  return apply(town.world, std::array{&log}, kKey);
}

TEST(Apply, LosesNoEffectBetweenItsChecksOfTheStopFlag) {
  Town town(1);
  EXPECT_FALSE(add_ones(town, 2 * StopFlag::kStepsACheck + 1));
  EXPECT_EQ(town.values()[0][kAmount], 2 * StopFlag::kStepsACheck + 1);
}

TEST(Apply, GivesUpWhenToldToStop) {
  Town town(1);
  const std::atomic<int> halt{1};
  town.world.stop = StopFlag(halt);
  EXPECT_THROW(std::ignore = add_ones(town, 1), Stopped);
}

}  // namespace
}  // namespace skein::world
