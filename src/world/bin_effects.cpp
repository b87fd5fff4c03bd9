#include "world/bin_effects.h"

#include <atomic>

#include "base/random.h"
#include "platform/assert.h"
#include "world/fitting.h"

namespace skein::world {
namespace {

using protocol::Element;

// Null if nobody has died, which spares a loop the look.
const uint8_t* deaths_among(const Kind& kind) { return kind.state.dying > 0 ? kind.dead.as<uint8_t>() : nullptr; }

bool has_died(const uint8_t* deaths, int32_t row) { return deaths != nullptr && deaths[row] != kAlive; }

template <class Type>
std::optional<Misfit> change_column(Type type, const Kind& kind, const Column& column, EffectStretches changes,
                                    const StopFlag& stop) {
  using Raw = typename Type::Raw;
  SKEIN_ASSERT(column.row_bytes() == sizeof(Raw) * column.stride);
  Raw* const elements = column.as<Raw>();
  const uint8_t* const deaths = deaths_among(kind);
  for (const std::span<const Effect> stretch : changes) {
    stop.check();
    for (const Effect& effect : stretch) {
      if (deaths != nullptr && has_died(deaths, effect.row / column.stride)) continue;
      const double held = type.value_of(elements[effect.row]);
      double wanted = effect.value;
      if (effect.op == Effect::Op::add) {
        wanted = held + effect.value;
      } else {
        const bool is_better = effect.op == Effect::Op::keep_min ? wanted < held : wanted > held;
        if (!is_better) continue;
      }
      if (!type.fits(wanted)) return Misfit{effect, wanted};
      elements[effect.row] = type.raw_of(wanted);
    }
  }
  return std::nullopt;
}

// Ids are distinct and start at 1, so if the last is the count then none is missing.
bool ids_follow_rows(const Kind& kind) {
  return kind.state.in_id_order != 0 && kind.id(kind.count() - 1) == kind.count();
}

}  // namespace

void apply_kills(const World& world, Kind& kind, EffectStretches kills) {
  auto* const life = kind.dead.as<uint8_t>();
  int32_t died = 0;
  for (const std::span<const Effect> stretch : kills) {
    world.stop.check();
    for (const Effect& kill : stretch) {
      if (life[kill.row] != kAlive) continue;
      life[kill.row] = kDying;
      ++died;
    }
  }
  std::atomic_ref(kind.state.dying).fetch_add(died, std::memory_order_relaxed);
}

// Each claimant draws a number from its own id and its target's, and the highest holds the field. For one target the
// draw is a one-to-one function of the claimant's id, so two claimants never tie, and the order cannot show.
void apply_claims(const World& world, Field& field, EffectStretches claims, int64_t key, Buffer& best_luck) {
  const Kind& kind = field.kind;
  best_luck.reserve(bins::places_for(kind.count()) * sizeof(uint64_t));
  auto* const best = best_luck.as<uint64_t>();
  for (const std::span<const Effect> stretch : claims) {
    world.stop.check();
    for (const Effect& claim : stretch) best[bins::place_of(claim.row)] = 0;
  }

  const int64_t claims_key = ~key;  // Apart from the numbers that the agents draw for themselves.
  const double* const ids = ids_follow_rows(kind) ? nullptr : kind.ids.as<double>();
  const uint8_t* const deaths = deaths_among(kind);
  SKEIN_ASSERT(field.columns[0].storage == Storage::i32);
  auto* const holders = field.columns[0].as<int32_t>();
  for (const std::span<const Effect> stretch : claims) {
    world.stop.check();
    for (const Effect& claim : stretch) {
      if (has_died(deaths, claim.row)) continue;
      const int64_t target = ids == nullptr ? claim.row + 1 : int64_t(ids[claim.row]);
      const uint64_t luck = draw_bits(claims_key, int64_t(claim.source), target);
      uint64_t& best_so_far = best[bins::place_of(claim.row)];
      // Who wins is chance, so a mask stands in for a branch.
      const int32_t ones_if_it_wins = -int32_t(luck >= best_so_far);
      int32_t& holder = holders[claim.row];
      holder = (int32_t(claim.value) & ones_if_it_wins) | (holder & ~ones_if_it_wins);
      best_so_far = std::max(best_so_far, luck);
    }
  }
}

std::optional<Misfit> apply_changes(const World& world, Field& field, int component, EffectStretches changes) {
  const auto change_as = [&](auto type) {
    return change_column(type, field.kind, field.columns[component], changes, world.stop);
  };
  if (&field == field.kind.position()) {
    const protocol::SpaceInfo& space = world.spaces[field.kind.info.space];
    return change_as(fitting::Coordinate(space, component));
  }
  switch (field.info.element) {
    case Element::f64: return change_as(fitting::Double{});
    case Element::f32: return change_as(fitting::Float{});
    case Element::u8: return change_as(fitting::Whole<uint8_t>{});
    case Element::q16: return change_as(fitting::FixedPoint{});
    default: SKEIN_ASSERT(field.info.element == Element::i32); return change_as(fitting::Whole<int32_t>{});
  }
}

}  // namespace skein::world
