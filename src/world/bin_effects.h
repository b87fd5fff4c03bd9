#pragma once

#include <optional>

#include "world/effects.h"

/// The loops that apply the effects of one bin of one aim. Other bins and aims may be applied at the same time.
/// What is aimed at the dead is dropped. Each may throw Stopped.
namespace skein::world {

using EffectStretches = std::span<const std::span<const Effect>>;

/// Their order does not matter.
void apply_kills(const World& world, Kind& kind, EffectStretches kills);

/// Their order does not matter. `best_luck` is room to work in, and `key` draws the winners.
void apply_claims(const World& world, Field& field, EffectStretches claims, int64_t key, Buffer& best_luck);

struct Misfit {
  Effect effect;
  double wanted;  ///< What it would have stored.
};

/// Adds, minima and maxima, in the order given. It stops at the first whose result does not fit in the field.
[[nodiscard]] std::optional<Misfit> apply_changes(const World& world, Field& field, int component,
                                                  EffectStretches changes);

}  // namespace skein::world
