// These give what world/bin_effects.cpp, world/apply.cpp and world/deaths.cpp do.
#include "base/random.h"
#include "device/tickets.h"

namespace skein::device {
namespace {

namespace fitting = world::fitting;
using Op = world::Effect::Op;

// A GPU's own NaN of a float has bits that would show once it is a double.
template <class T>
T plain(T value) {
  if constexpr (std::is_same_v<T, float>) return std::isnan(value) ? NAN : value;
  return value;
}

template <class Type>
[[gnu::always_inline]] inline void change_element(const ApplyEffects& step, Type type, int64_t place) {
  auto* const elements = static_cast<typename Type::Raw*>(step.elements);
  auto raw = elements[place];
  for (int32_t at = step.start[place]; at < step.start[place + 1]; ++at) {
    const int32_t effect = step.sorted[at];
    const auto op = Op(step.log.aims[effect] & ((1 << Effects::kOpBits) - 1));
    const double held = type.value_of(raw);
    double wanted = step.log.values[effect];
    if (op == Op::add) {
      wanted = held + wanted;
    } else {
      const bool is_better = op == Op::keep_min ? wanted < held : wanted > held;
      if (!is_better) continue;
    }
    if (!type.fits(wanted)) set(step.report->has_failed);
    raw = type.raw_of(wanted);
  }
  elements[place] = plain(raw);
}

[[gnu::always_inline]] inline void settle_claims(const ApplyEffects& step, int64_t row) {
  uint64_t best = 0;
  for (int32_t at = step.start[row]; at < step.start[row + 1]; ++at) {
    const int32_t claim = step.sorted[at];
    const uint64_t luck = draw_bits(~step.key, int64_t(step.log.sources[claim]), int64_t(step.ids[row]));
    if (luck < best) continue;
    best = luck;
    static_cast<int32_t*>(step.elements)[row] = int32_t(step.log.values[claim]);
  }
}

}  // namespace

void CountEffects::run(int64_t effect) const {
  const bool is_on_it = log.aims[effect] >> Effects::kOpBits == column;
  tickets.take(effect, is_on_it ? log.places[effect] : kNoGroup);
}
SKEIN_STEP(CountEffects)

void ApplyEffects::run(int64_t place) const {
  using protocol::Element;
  if (start[place] == start[place + 1] || dead[int32_t(place) / stride] != world::kAlive) return;
  if (is_position) return change_element(*this, coordinate, place);
  switch (element) {
    case Element::ref: return settle_claims(*this, place);
    case Element::f64: return change_element(*this, fitting::Double{}, place);
    case Element::f32: return change_element(*this, fitting::Float{}, place);
    case Element::u8: return change_element(*this, fitting::Whole<uint8_t>{}, place);
    case Element::q16: return change_element(*this, fitting::FixedPoint{}, place);
    default: return change_element(*this, fitting::Whole<int32_t>{}, place);
  }
}
SKEIN_STEP(ApplyEffects)

void CountBirths::run(int64_t birth) const {
  tickets.take(birth, log.kinds[birth] == kind ? int32_t(log.sources[birth] * groups_an_id) : kNoGroup);
}
SKEIN_STEP(CountBirths)

void NameNewborn::run(int64_t number) const {
  const int64_t row = first_row + number;
  const int32_t free = slot_count - first_row;
  const int32_t slot = number < free ? free_slots[free - 1 - number] : int32_t(row);
  ids[row] = first_id + double(number);
  slots[row] = slot;
  order[row] = slot;
}
SKEIN_STEP(NameNewborn)

void FillNewborn::run(int64_t number) const {
  const double* values = log.numbers + log.firsts[sorted[number]] + offset;
  column.visit([&]<class T>(T* data) {
    for (int32_t item = 0; item < stride; ++item) data[(first_row + number) * stride + item] = plain(T(values[item]));
  });
}
SKEIN_STEP(FillNewborn)

void CountLiving::run(int64_t row) const { counts[row] = dead[row] == world::kAlive ? 1 : 0; }
SKEIN_STEP(CountLiving)

void SortOutDead::run(int64_t row) const {
  if (dead[row] == world::kAlive) {
    survivors[living_before[row]] = int32_t(row);
    return;
  }
  dead[row] = world::kAlive;
  freed[row - living_before[row]] = slots[row];
}
SKEIN_STEP(SortOutDead)

void CountHeldSlots::run(int64_t rank) const { counts[rank] = row_of_slot[order[rank]] >= 0 ? 1 : 0; }
SKEIN_STEP(CountHeldSlots)

void KeepHeldSlots::run(int64_t rank) const {
  if (held_before[rank + 1] > held_before[rank]) new_order[held_before[rank]] = order[rank];
}
SKEIN_STEP(KeepHeldSlots)

void ClearRefsToDead::run(int64_t place) const {
  if (refs[place] != world::kNoSlot && row_of_slot[refs[place]] < 0) refs[place] = world::kNoSlot;
}
SKEIN_STEP(ClearRefsToDead)

}  // namespace skein::device
