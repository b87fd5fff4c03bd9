#pragma once

#include <memory>
#include <optional>

#include "world/effects.h"

namespace skein::world {

struct EffectFailure {
  std::string cause;
  double source;
  std::optional<int32_t> site;
};

/// Makes what agents have put off the state of the world, on all threads where there is enough of it.
/// It keeps the memory that it works in, so that it seldom allocates.
/// Threads: one at a time may use it.
class Applier {
 public:
  Applier();
  ~Applier();

  /// Applies deaths, then the other effects, then births, and empties the logs. Orders go to the world's list. `key`
  /// draws the winners of claims. The kinds still have to be settled.
  /// Order:    the result is that of going by source id, then by call. All of one source's records must be in one log.
  /// Failure:  it gives the first in that order. Some later effects may have been applied, though no birth has if an
  ///           effect failed. Throws Stopped if the world's flag says to, and may throw std::bad_alloc.
  [[nodiscard]] std::optional<EffectFailure> apply(World& world, std::span<EffectLog* const> logs, int64_t key);

 private:
  struct Room;
  std::unique_ptr<Room> room_;
};

}  // namespace skein::world
