#include "world/effects.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/random.h"

namespace skein::world {
namespace {

using protocol::Element;

// Stable, and each source's records are in one log in call order.
template <class Record>
void sort_by_source(std::vector<Record>& records) {
  if (std::ranges::is_sorted(records, {}, &Record::source)) return;
  constexpr int kDigitBits = 11;
  if (records.size() < 256) return void(std::ranges::stable_sort(records, {}, &Record::source));
  const auto [least, greatest] = std::ranges::minmax(records, {}, &Record::source);
  std::vector<Record> other(records.size());
  for (int shift = 0; int64_t(greatest.source - least.source) >> shift != 0; shift += kDigitBits) {
    const auto digit = [&, from = least.source](const Record& r) {
      return (int64_t(r.source - from) >> shift) & ((1 << kDigitBits) - 1);
    };
    std::array<size_t, 1 << kDigitBits> starts{};
    for (const Record& record : records) ++starts[digit(record)];
    for (size_t sum = 0; size_t& start : starts) sum += std::exchange(start, sum);
    for (const Record& record : records) other[starts[digit(record)]++] = record;
    records.swap(other);
  }
}

template <class Record>
const std::vector<Record>& gathered(std::span<EffectLog* const> logs, std::vector<Record> EffectLog::* list) {
  std::vector<Record>& all = logs[0]->*list;
  for (const EffectLog* log : logs.subspan(1)) all.insert(all.end(), (log->*list).begin(), (log->*list).end());
  sort_by_source(all);
  return all;
}

// As the library stores a number (field.lua and space.lua). False if it does not fit.
bool fit(const World& world, const Field& field, int component, double& value) {
  if (&field == field.kind.position()) {
    const protocol::SpaceInfo& space = world.spaces[field.kind.info.space];
    const double size = space.size[component];
    if (space.wraps[component] && !(value >= 0 && value < size)) value -= std::floor(value / size) * size;
    if (value < 0 || value >= size) value = value < 0 || space.wraps[component] ? 0 : std::nextafter(size, 0);
    value += 0.0;
    return !std::isnan(value);
  }
  switch (field.info.element) {
    case Element::f64: return true;
    case Element::f32: return std::isinf(float(value)) == std::isinf(value);
    case Element::u8: return value == std::floor(value) && value >= 0 && value <= UINT8_MAX;
    case Element::q16: value = std::floor(value * kFixedPointOne + 0.5); [[fallthrough]];
    default: return value == std::floor(value) && value >= INT32_MIN && value <= INT32_MAX;
  }
}

std::optional<EffectFailure> apply_effects(World& world, const std::vector<Effect>& effects, int64_t key) {
  for (const Effect& effect : effects)
    if (effect.op == Effect::Op::kill) world.kind_of(effect.resource).kill(effect.index);
  std::unordered_map<int64_t, uint64_t> best_claims;
  for (const Effect& effect : effects) {
    if (effect.op == Effect::Op::kill) continue;
    Field& field = *world.field_of(effect.resource);
    Column& column = field.columns[effect.component];
    if (field.kind.state.dying > 0 && field.kind.is_dead(effect.index / column.stride)) continue;
    if (effect.op == Effect::Op::claim) {
      const uint64_t luck = draw_bits(~key, int64_t(effect.source), int64_t(field.kind.id(effect.index)));
      const auto [best, first] = best_claims.try_emplace(int64_t(effect.resource) << 32 | effect.index, luck);
      if (first || luck > best->second) best->second = luck, column.set(effect.index, effect.value);
      continue;
    }
    const double held = column.get(effect.index) / (field.info.element == Element::q16 ? kFixedPointOne : 1);
    if (effect.op != Effect::Op::add &&
        !(effect.op == Effect::Op::keep_min ? effect.value < held : effect.value > held))
      continue;
    const double wanted = effect.op == Effect::Op::add ? held + effect.value : effect.value;
    double raw = wanted;
    if (!fit(world, field, effect.component, raw))
      return EffectFailure{fmt::format("{} does not fit in field '{}' of {}", number_text(wanted), field.info.name,
                                       field.kind.info.name),
                           effect.source, effect.site};
    column.set(effect.index, raw);
  }
  return std::nullopt;
}

std::optional<EffectFailure> apply_births(const std::vector<EffectLog::Birth>& births) {
  for (const EffectLog::Birth& birth : births) {
    if (const Kind::Growth growth = birth.kind->make_room(1); growth != Kind::Growth::fine)
      return EffectFailure{growth_cause(*birth.kind, growth), birth.source};
    const size_t row = birth.kind->append();
    const double* number = birth.log->numbers.data() + birth.at;
    for (Column* column : birth.kind->columns())
      for (int i = 0; i < column->stride; ++i) column->set(row * column->stride + i, *number++);
  }
  return std::nullopt;
}

}  // namespace

std::optional<EffectFailure> apply(World& world, std::span<EffectLog* const> logs, int64_t key) {
  if (logs.empty()) return std::nullopt;
  std::optional<EffectFailure> failure = apply_effects(world, gathered(logs, &EffectLog::effects), key);
  if (!failure) failure = apply_births(gathered(logs, &EffectLog::births));
  if (const std::vector<OrderPart>& orders = gathered(logs, &EffectLog::orders); !orders.empty()) world.orders = orders;
  for (EffectLog* log : logs) log->clear();
  return failure;
}

std::string growth_cause(const Kind& kind, Kind::Growth growth) {
  if (growth == Kind::Growth::out_of_memory)
    return fmt::format("there is not enough memory for so many agents of kind '{}'", kind.info.name);
  return fmt::format("too many agents of kind '{}': the limit is {}", kind.info.name, kMaxAgents);
}

}  // namespace skein::world
