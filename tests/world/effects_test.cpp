// An Applier, with the effects dealt out to logs in several orders, beside one loop that goes through them by id.
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "base/random.h"
#include "properties.h"
#include "split_threads.h"
#include "world/apply.h"

namespace skein::world {
namespace {

using namespace properties;
using protocol::Element;
using Op = Effect::Op;

constexpr int64_t kKey = 12345;
constexpr double kSide = 10;

// The fields, by their places in the kind.
enum Which : uint8_t { kPosition, kAmount, kSmall, kFixed, kWhole, kSingle, kOwner, kFields };

using Values = std::array<double, kFields>;  // Raw. Of a position, only x.

struct Wish {
  double source;
  double value;
  int32_t index;
  int32_t site;
  int resource;
  Op op;
};

struct Source {
  double id;
  std::vector<Wish> effects;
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
    world.add_field(kind, {.name = "whole", .element = Element::i32}, std::array{0.0});
    world.add_field(kind, {.name = "single", .element = Element::f32}, std::array{0.0});
    world.add_field(kind, {.name = "owner", .element = Element::ref, .target = 0}, std::array{-1.0});
    RC_ASSERT(kind.make_room(count) == Kind::Growth::fine);
    for (int i = 0; i < count; ++i) kind.append();
  }

  void reverse_rows() {
    std::vector<int32_t> rows(kind.count());
    std::iota(rows.rbegin(), rows.rend(), 0);
    kind.arrange(rows);
  }

  [[nodiscard]] std::vector<Values> values() const {
    std::vector<Values> all(kind.count());
    for (int32_t row = 0; row < kind.count(); ++row)
      for (int field = 0; field < kFields; ++field) all[row][field] = kind.fields[field].columns[0].get(row);
    return all;
  }
};

// They fall on a few hundred rows at most, spread over the whole kind, so that many meet.
Wish any_effect(const Town& town, double source, int32_t site, int largest_small, Dice& dice) {
  const int apart = town.kind.count() / 200 + 1;
  Wish effect{.source = source, .index = dice.below(town.kind.count()) / apart * apart, .site = site};
  if (dice.below(200) == 0) {
    effect.op = Op::kill;
    return effect;
  }
  const int field = dice.below(kFields);
  effect.resource = town.kind.fields[field].resource;
  effect.op = field == kOwner ? Op::claim : dice.one_of({Op::add, Op::add, Op::add, Op::keep_min, Op::keep_max});
  effect.value = (dice.fraction() - 0.5) * 40;
  if (field == kAmount) effect.value *= dice.one_of({1e-9, 1.0, 1e15});  // So that the order of a sum shows.
  if (field == kOwner) effect.value = double(int64_t(source) % town.kind.count());
  if (field == kWhole) effect.value = std::floor(effect.value);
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
  std::vector<Source> sources(pick_from({0, 1, 20, 300, 1500}));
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

void log_source(const Source& source, Kind& kind, EffectLog& log) {
  for (const Wish& wish : source.effects)
    log.add(log.open({wish.resource, 0}), log.begin_call(wish.site), wish.op, wish.source, wish.index, wish.value);
  for (const double amount : source.amounts_born) {
    log.births.push_back({source.id, &kind, log.numbers.size(), &log});
    log.numbers.insert(log.numbers.end(), {2, 2, amount, 3, 4, 5, 6, kNoSlot});
    log.orders.push_back({.source = source.id, .a = amount});
  }
}

// Stretches of sources go to any log in any order. Short ones have to be sorted, and long ones merged.
void deal(std::span<const Source> sources, Kind& kind, std::vector<EffectLog>& logs, Dice& dice) {
  const size_t length = pick_from({1, 100, 100, 10000});
  std::vector<std::span<const Source>> stretches;
  for (size_t at = 0; at < sources.size(); at += length)
    stretches.push_back(sources.subspan(at, std::min(length, sources.size() - at)));
  for (int left = int(stretches.size()); left > 1; --left) std::swap(stretches[left - 1], stretches[dice.below(left)]);
  for (const std::span<const Source> stretch : stretches) {
    EffectLog& log = logs[dice.below(int(logs.size()))];
    for (const Source& source : stretch) log_source(source, kind, log);
  }
}

// Logs other sources too, some of whose effects cannot fit, and takes them back.
void deal_and_forget(double last_id, Town& town, EffectLog& log, Dice& dice) {
  std::vector<double> ids;
  for (int i = 1; i <= 30; ++i) {
    ids.push_back(last_id + i);
    log_source({ids.back(), {any_effect(town, ids.back(), -1, 1000, dice)}, {1.0}}, town.kind, log);
  }
  log.forget(ids);
}

// What should come of it all.
struct Naive {
  std::vector<Values> values;
  std::vector<double> ids;
  std::set<int32_t> dead;
  std::map<int32_t, uint64_t> best_luck;
  std::optional<Wish> failed;

  void claim(const Wish& effect) {
    const uint64_t luck = draw_bits(~kKey, int64_t(effect.source), int64_t(ids[effect.index]));
    if (best_luck.contains(effect.index) && best_luck[effect.index] >= luck) return;
    best_luck[effect.index] = luck;
    values[effect.index][kOwner] = effect.value;
  }

  void change(const Wish& effect) {
    const int field = effect.resource - 1;
    double& raw = values[effect.index][field];
    double value = field == kFixed ? raw / 65536 : raw;
    if (effect.op == Op::add) value += effect.value;
    if (effect.op == Op::keep_min) value = std::min(value, effect.value);
    if (effect.op == Op::keep_max) value = std::max(value, effect.value);
    if (field == kPosition) value -= std::floor(value / kSide) * kSide;
    if (field == kFixed) value = std::floor(value * 65536 + 0.5);
    if (field == kSingle) value = float(value);
    if (field == kSmall && (value < 0 || value > 255)) {
      failed = effect;
    } else {
      raw = value;
    }
  }

  void run(const std::vector<Source>& sources) {
    for (const Source& source : sources) {
      for (const Wish& effect : source.effects)
        if (effect.op == Op::kill) dead.insert(effect.index);
    }
    for (const Source& source : sources) {
      for (const Wish& effect : source.effects) {
        if (dead.contains(effect.index)) continue;
        if (effect.op == Op::claim) claim(effect);
        if (effect.op != Op::claim) change(effect);
        if (failed) return;
      }
    }
    for (const Source& source : sources)
      for (const double amount : source.amounts_born) values.push_back({2, amount, 3, 4, 5, 6, kNoSlot});
  }
};

// One pass of a module. False if it ended in a failure.
bool check_one_pass(Town& town, std::vector<EffectLog>& logs, Applier& applier, Dice& dice) {
  const std::vector<Source> sources = any_sources(town, dice);
  const double* ids = town.kind.ids.as<double>();
  Naive naive{.values = town.values(), .ids = {ids, ids + town.kind.count()}};
  naive.run(sources);

  if (pick(0, 3) == 0) deal_and_forget(sources.empty() ? 0 : sources.back().id, town, logs.back(), dice);
  deal(sources, town.kind, logs, dice);
  std::vector<EffectLog*> pointers;
  pointers.reserve(logs.size());
  for (EffectLog& log : logs) pointers.push_back(&log);
  const std::optional<EffectFailure> failure = applier.apply(town.world, pointers, kKey);

  for (const EffectLog& log : logs) RC_ASSERT(log.effect_count() + log.births.size() + log.orders.size() == 0U);
  RC_ASSERT(failure.has_value() == naive.failed.has_value());
  if (failure) {
    RC_ASSERT(failure->source == naive.failed->source);
    RC_ASSERT(*failure->site == naive.failed->site);
    RC_ASSERT(failure->cause.ends_with("does not fit in field 'small' of a"));
    return false;
  }
  RC_ASSERT((town.values() == naive.values));
  std::set<int32_t> dead;
  for (int32_t row = 0; row < town.kind.count(); ++row)
    if (town.kind.is_dead(row)) dead.insert(row);
  RC_ASSERT(dead == naive.dead);
  RC_ASSERT(size_t(town.kind.state.dying) == dead.size());

  std::vector<double> orders_wanted;
  std::vector<double> orders_found;
  for (const Source& source : sources)
    orders_wanted.insert(orders_wanted.end(), source.amounts_born.begin(), source.amounts_born.end());
  for (const OrderPart& part : town.world.orders) orders_found.push_back(part.a);
  RC_ASSERT(orders_found == orders_wanted);
  town.world.orders.clear();
  return true;
}

RC_GTEST_PROP(Apply, ActsAsOneLoopOverTheSourcesById, ()) {
  Dice dice;
  // The largest has more blocks of rows than there are bins.
  const int count = pick(0, 19) == 0 ? 34000 : pick_from({1, 7, 400, 3000});
  Town town(count);
  if (pick(0, 1) == 0) town.reverse_rows();
  std::vector<EffectLog> logs(pick(1, 4));
  Applier applier;
  bool went_well = false;
  on_threads(pick_from({1, 1, 3}), [&] {
    went_well = check_one_pass(town, logs, applier, dice);
    if (!went_well) return;
    town.world.settle(town.kind);
    if (town.kind.count() > 0) check_one_pass(town, logs, applier, dice);
  });
  RC_CLASSIFY(!went_well, "an effect does not fit");
}

TEST(Bins, GiveEachRowAPlaceOfItsOwn) {
  constexpr uint32_t kRows = 70000;
  std::vector<bool> taken(bins::kCount * bins::places_for(kRows));
  for (uint32_t row = 0; row < kRows; ++row) {
    ASSERT_LT(bins::place_of(row), bins::places_for(row + 1));
    const size_t place = size_t(bins::place_of(row)) * bins::kCount + bins::of(row);
    ASSERT_EQ(bins::first_row(bins::of(row), bins::place_of(row) / bins::kBlockRows) + row % bins::kBlockRows, row);
    ASSERT_FALSE(taken[place]);
    taken[place] = true;
  }
}

// Each source's three calls fall in three bins and two fields, and none of them fits.
TEST(Apply, BlamesTheFirstCallOfTheFirstSource) {
  Town town(3 * bins::kBlockRows);
  const int small = town.kind.fields[kSmall].resource;
  const int whole = town.kind.fields[kWhole].resource;
  std::array<EffectLog, 2> logs;
  for (const double id : {9, 4, 6}) {
    const Source source{id,
                        {{id, 0.5, 2 * bins::kBlockRows, int32_t(id), whole, Op::add},
                         {id, 1000, bins::kBlockRows, 0, small, Op::add},
                         {id, 0.25, 0, 0, whole, Op::add}}};
    log_source(source, town.kind, logs[id == 4 ? 1 : 0]);
  }
  const std::optional<EffectFailure> failure = Applier().apply(town.world, std::array{&logs[0], &logs[1]}, kKey);
  ASSERT_TRUE(failure);
  EXPECT_EQ(failure->cause, "0.5 does not fit in field 'whole' of a");
  EXPECT_EQ(failure->source, 4);
  EXPECT_EQ(failure->site, 4);
}

TEST(Apply, BlamesTheFirstBirthPastTheLimit) {
  World world;
  Kind& kind = world.add_kind({.name = "a"});
  // Rows that are never written take no memory.
  if (kind.make_room(kMaxAgents) != Kind::Growth::fine) GTEST_SKIP() << "it needs room for a full kind";
  kind.state.count = kMaxAgents - 2;
  EffectLog log;
  for (const double source : {8, 3, 5, 1}) log.births.push_back({source, &kind, 0, &log});
  const std::optional<EffectFailure> failure = Applier().apply(world, std::array{&log}, kKey);
  ASSERT_TRUE(failure);
  EXPECT_EQ(failure->source, 5);
  EXPECT_EQ(failure->cause, growth_cause(kind, Kind::Growth::past_limit));
}

std::optional<EffectFailure> add_ones(Town& town, size_t count) {
  EffectLog log;
  // Their sources fall, so that they must be sorted.
  for (size_t left = count; left > 0; --left)
    log_source({.effects = {{double(left), 1, 0, 0, town.kind.fields[kAmount].resource, Op::add}}}, town.kind, log);
  return Applier().apply(town.world, std::array{&log}, kKey);
}

TEST(Apply, LosesNoEffectBetweenItsChecksOfTheStopFlag) {
  Town town(1);
  EXPECT_FALSE(add_ones(town, 2 * StopFlag::kStepsACheck + 1));
  EXPECT_EQ(town.values()[0][kAmount], 2 * StopFlag::kStepsACheck + 1);
}

TEST(Apply, KeepsTheOrderOfMoreBirthsThanOneBatchHolds) {
  constexpr int kBirths = 140000;
  World world;
  Kind& kind = world.add_kind({.name = "a"});
  const Column& parents = world.add_field(kind, {.name = "parent"}, std::array{0.0}).columns[0];
  EffectLog log;
  for (int source = 1; source <= kBirths; ++source) {
    log.births.push_back({double(source), &kind, log.numbers.size(), &log});
    log.numbers.push_back(source);
  }
  EXPECT_FALSE(Applier().apply(world, std::array{&log}, kKey));
  ASSERT_EQ(kind.count(), kBirths);
  for (int32_t row = 0; row < kBirths; ++row) ASSERT_EQ(parents.get(row), kind.id(row));
}

TEST(Apply, GivesUpWhenToldToStop) {
  Town town(1);
  const std::atomic<int> halt{1};
  town.world.stop = StopFlag(halt);
  EXPECT_THROW(std::ignore = add_ones(town, 1), Stopped);
}

}  // namespace
}  // namespace skein::world
