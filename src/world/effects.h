#pragma once

#include <optional>

#include "world/world.h"

namespace skein::world {

/// The most effects, and the most numbers of births, that one thread may hold for one module.
constexpr size_t kMaxEffects = size_t{1} << 25, kMaxBirthNumbers = size_t{1} << 27;

struct Effect {
  enum class Op : uint8_t { add, keep_min, keep_max, claim, kill };
  double source;  ///< The id of the agent that caused it.
  double value;   ///< For a claim, the claimant's slot.
  int32_t index;  ///< Of the element in its column.
  int32_t site;
  int32_t resource;
  Op op;
  uint8_t component;
};

/// What one thread's agents have put off until their module ends.
struct EffectLog {
  struct Birth {
    double source;
    Kind* kind;
    size_t at;  ///< Where its columns' elements start in `numbers`.
    const EffectLog* log;
  };
  std::vector<Effect> effects;
  std::vector<Birth> births;
  std::vector<double> numbers;
  std::vector<OrderPart> orders;

  void clear() { effects.clear(), births.clear(), numbers.clear(), orders.clear(); }
};

struct EffectFailure {
  std::string cause;
  double source;
  std::optional<int32_t> site;
};

/// Applies effects, then deaths, then births, each by source id and call order, and empties the logs.
/// Orders go to the world's list, in the same order.
/// `key` draws the winners of claims. The kinds still have to be settled.
[[nodiscard]] std::optional<EffectFailure> apply(World& world, std::span<EffectLog* const> logs, int64_t key);

/// Why a kind could not grow.
[[nodiscard]] std::string growth_cause(const Kind& kind, Kind::Growth growth);

}  // namespace skein::world
