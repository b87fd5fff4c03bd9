#pragma once

#include <optional>

#include "world/world.h"

namespace skein::world {

/// The most effects, and the most numbers of births, that one thread may hold for one module.
constexpr size_t kMaxEffects = size_t{1} << 25;
constexpr size_t kMaxBirthNumbers = size_t{1} << 27;

/// A change to another agent, put off until the module ends.
struct Effect {
  enum class Op : uint8_t { add, keep_min, keep_max, claim, kill };
  double source;  ///< The id of the agent that caused it.
  double value;   ///< For a claim, the claimant's slot.
  int32_t index;  ///< Of the element in its column. For a kill, the row.
  int32_t site;   ///< Where the model asked for it, as its executor numbers such places.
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

  void clear();
};

struct EffectFailure {
  std::string cause;
  double source;
  std::optional<int32_t> site;
};

/// Applies deaths, then the other effects, then births, and empties the logs. Orders go to the world's list. `key`
/// draws the winners of claims. The kinds still have to be settled.
/// Order:    by source id, then by call. All of one source's records must be in one log.
/// Failure:  it gives the first in that order, and applies nothing after it. Throws Stopped if the world's flag says
/// to.
[[nodiscard]] std::optional<EffectFailure> apply(World& world, std::span<EffectLog* const> logs, int64_t key);

/// Why a kind could not grow.
[[nodiscard]] std::string growth_cause(const Kind& kind, Kind::Growth growth);

}  // namespace skein::world
