// How effects keep a run the same on any number of threads.
//
// Each thread logs what its agents put off, and which thread ran which agent is chance. But all of one agent's records
// lie in one log, in the order of its calls. So the logs are joined and given a stable sort by the source's id, which
// leaves just the order in which one thread would have made them, going by id. They are then applied in that order.
#include "world/effects.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/random.h"
#include "platform/assert.h"
#include "world/filled_vector.h"
#include "world/number_map.h"

namespace skein::world {
namespace {

using protocol::Element;

// A radix sort on the ids less the lowest, from the last digit to the first. Each round is stable.
template <class Record>
void radix_sort(std::vector<Record>& records, const StopFlag& stop) {
  constexpr int kDigitBits = 11;
  constexpr int64_t kDigits = 1 << kDigitBits;
  const auto [least, greatest] = std::ranges::minmax(records, {}, &Record::source);
  const double lowest = least.source;
  const auto range = int64_t(greatest.source - lowest);

  std::vector<Record> sorted = filled_vector(records.size(), Record{}, stop);
  for (int shift = 0; (range >> shift) != 0; shift += kDigitBits) {
    const auto digit = [=](const Record& record) { return (int64_t(record.source - lowest) >> shift) & (kDigits - 1); };
    std::array<size_t, kDigits> places{};
    stop.for_each(records, [&](const Record& record) { ++places[digit(record)]; });
    size_t start = 0;
    for (size_t& place : places) {
      const size_t count = place;
      place = start;
      start += count;
    }
    stop.for_each(records, [&](const Record& record) {
      size_t& place = places[digit(record)];
      sorted[place] = record;
      ++place;
    });
    records.swap(sorted);
  }
}

// Joins one list of every log onto the first log's, and sorts it by source.
template <class Record>
const std::vector<Record>& gathered(std::span<EffectLog* const> logs, std::vector<Record> EffectLog::* list,
                                    const StopFlag& stop) {
  constexpr size_t kFewestForRadix = 256;
  std::vector<Record>& all = logs[0]->*list;
  for (const EffectLog* log : logs.subspan(1)) {
    const std::vector<Record>& more = log->*list;
    if (more.empty()) continue;
    stop.check();
    all.insert(all.end(), more.begin(), more.end());
  }
  if (std::ranges::is_sorted(all, {}, &Record::source)) return all;
  if (all.size() < kFewestForRadix) {
    std::ranges::stable_sort(all, {}, &Record::source);
  } else {
    radix_sort(all, stop);
  }
  return all;
}

// Brings a coordinate into its space. NaN stays NaN.
double inside(const protocol::SpaceInfo& space, int axis, double value) {
  const double size = space.size[axis];
  const bool wraps = space.wraps[axis];
  if (wraps && !(value >= 0 && value < size)) value -= std::floor(value / size) * size;
  if (value < 0) return 0;
  if (value >= size) return wraps ? 0 : std::nextafter(size, 0);
  return value + 0.0;  // Makes -0 into 0.
}

bool is_whole_within(double value, double least, double greatest) {
  return value == std::floor(value) && value >= least && value <= greatest;
}

// Makes `value` raw, just as the Lua library does when it stores a number. False if it does not fit.
bool fit(const World& world, const Field& field, int component, double& value) {
  if (&field == field.kind.position()) {
    value = inside(world.spaces[field.kind.info.space], component, value);
    return !std::isnan(value);
  }
  switch (field.info.element) {
    case Element::f64: return true;
    case Element::f32: return std::isinf(float(value)) == std::isinf(value);
    case Element::u8: return is_whole_within(value, 0, UINT8_MAX);
    case Element::q16: value = std::floor(value * kFixedPointOne + 0.5); [[fallthrough]];
    default: return is_whole_within(value, INT32_MIN, INT32_MAX);
  }
}

// Each claimant draws a number from its own id and its target's, and the highest so far holds the field.
void apply_claim(const Effect& claim, Field& field, int64_t key, NumberMap<uint64_t>& best_luck) {
  const int64_t claims_key = ~key;  // Apart from the numbers that the agents draw for themselves.
  const uint64_t luck = draw_bits(claims_key, int64_t(claim.source), int64_t(field.kind.id(claim.index)));
  const uint64_t target = uint64_t(claim.resource) << 32 | uint32_t(claim.index);
  const auto [best, is_first] = best_luck.find_or_add(target);
  if (!is_first && luck <= best) return;
  best = luck;
  field.columns[claim.component].set(claim.index, claim.value);
}

EffectFailure misfit(const Effect& effect, const Field& field, double value) {
  return {fmt::format("{} does not fit in field '{}' of {}", number_text(value), field.info.name, field.kind.info.name),
          effect.source, effect.site};
}

// All but kills. What is aimed at the dead is dropped.
std::optional<EffectFailure> change_fields(World& world, std::span<const Effect> effects, int64_t key,
                                           NumberMap<uint64_t>& best_luck) {
  for (const Effect& effect : effects) {
    if (effect.op == Effect::Op::kill) continue;
    Field& field = *world.field_of(effect.resource);
    Column& column = field.columns[effect.component];
    if (field.kind.state.dying > 0 && field.kind.is_dead(effect.index / column.stride)) continue;
    if (effect.op == Effect::Op::claim) {
      apply_claim(effect, field, key, best_luck);
      continue;
    }

    const double held = column.get(effect.index) / (field.info.element == Element::q16 ? kFixedPointOne : 1);
    double wanted = effect.value;
    if (effect.op == Effect::Op::add) {
      wanted = held + effect.value;
    } else {
      const bool is_better = effect.op == Effect::Op::keep_min ? wanted < held : wanted > held;
      if (!is_better) continue;
    }
    double raw = wanted;
    const bool fits = fit(world, field, effect.component, raw);
    if (!fits) return misfit(effect, field, wanted);
    column.set(effect.index, raw);
  }
  return std::nullopt;
}

std::optional<EffectFailure> give_birth(std::span<const EffectLog::Birth> births) {
  for (const EffectLog::Birth& birth : births) {
    const Kind::Growth growth = birth.kind->make_room(1);
    if (growth != Kind::Growth::fine) return EffectFailure{growth_cause(*birth.kind, growth), birth.source};
    const size_t row = birth.kind->append();
    const double* numbers = birth.log->numbers.data() + birth.at;
    for (Column* column : birth.kind->columns()) {
      for (int i = 0; i < column->stride; ++i) column->set(row * column->stride + i, numbers[i]);
      numbers += column->stride;
    }
  }
  return std::nullopt;
}

// Hands `records` to `apply_some` a stretch at a time, until it fails or the run is stopped.
template <class Record, class ApplySome>
std::optional<EffectFailure> until_failure(const std::vector<Record>& records, const StopFlag& stop,
                                           ApplySome apply_some) {
  for (size_t done = 0; done < records.size(); done += StopFlag::kStepsACheck) {
    stop.check();
    const size_t count = std::min(records.size() - done, StopFlag::kStepsACheck);
    std::optional<EffectFailure> failure = apply_some(std::span(records).subspan(done, count));
    if (failure) return failure;
  }
  return std::nullopt;
}

std::optional<EffectFailure> apply_effects(World& world, const std::vector<Effect>& effects, int64_t key) {
  world.stop.for_each(effects, [&](const Effect& effect) {
    if (effect.op == Effect::Op::kill) world.kind_of(effect.resource).kill(effect.index);
  });
  NumberMap<uint64_t> best_luck(world.stop);
  return until_failure(effects, world.stop,
                       [&](std::span<const Effect> some) { return change_fields(world, some, key, best_luck); });
}

}  // namespace

void EffectLog::clear() {
  effects.clear();
  births.clear();
  numbers.clear();
  orders.clear();
}

std::optional<EffectFailure> apply(World& world, std::span<EffectLog* const> logs, int64_t key) {
  if (logs.empty()) return std::nullopt;
  const StopFlag& stop = world.stop;
  std::optional<EffectFailure> failure = apply_effects(world, gathered(logs, &EffectLog::effects, stop), key);
  if (!failure) failure = until_failure(gathered(logs, &EffectLog::births, stop), stop, give_birth);
  const std::vector<OrderPart>& orders = gathered(logs, &EffectLog::orders, stop);
  if (!orders.empty()) world.orders = orders;
  for (EffectLog* log : logs) log->clear();
  return failure;
}

std::string growth_cause(const Kind& kind, Kind::Growth growth) {
  SKEIN_ASSERT(growth != Kind::Growth::fine);
  if (growth == Kind::Growth::out_of_memory)
    return fmt::format("there is not enough memory for so many agents of kind '{}'", kind.info.name);
  return fmt::format("too many agents of kind '{}': the limit is {}", kind.info.name, kMaxAgents);
}

}  // namespace skein::world
