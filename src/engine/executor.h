#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "base/fault.h"
#include "world/effects.h"

namespace skein::engine {

/// What a rule did, or may do, to one resource.
struct Touch {
  int resource;
  int bits;  ///< runtime::Touch
};

/// The agents that one pass of a rule is for, in the order of their turns. A rule with no kind has none, and runs once.
struct Rows {
  const int32_t* list = nullptr;  ///< Null stands for rows 0, 1, 2 and so on.
  size_t count = 0;

  [[nodiscard]] int32_t at(size_t position) const { return list == nullptr ? int32_t(position) : list[position]; }
};

class Executor;

/// What an executor did in one pass. It points into the executor, and holds until that runs again.
struct Outcome {
  const Executor* executor = nullptr;
  std::span<const Touch> touches;           ///< It may name more than was really touched.
  std::span<world::EffectLog* const> logs;  ///< What agents that act all at once have put off.
  std::span<const double> results;          ///< What the rule's function gave.
  /// Those whom it could not run. They have changed nothing, and are listed in the order in which to run them.
  std::optional<Rows> left;
};

/// Runs one rule's function for the rows that it is given. It neither chooses them nor commits what they did.
/// Agents that take turns change the world as they go. Those that act all at once write only their own fields, to the
/// second buffer of any column that others read, and log the rest.
/// Order:    every executor gives the same bits.
/// Failure:  `run` throws Fault. If several agents that act all at once would fail, it names the lowest id.
class Executor {
 public:
  Executor() = default;
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  /// Whether its rows must be a list, by id, even where agents act all at once.
  [[nodiscard]] virtual bool needs_id_order() const = 0;
  /// `key` names the pass's random numbers.
  [[nodiscard]] virtual Outcome run(int64_t key, Rows rows) = 0;
  /// The line of the model at which an effect in its logs was made. Nothing if the site is another executor's.
  [[nodiscard]] virtual std::optional<Place> place_of(int32_t site) const = 0;
};

}  // namespace skein::engine
