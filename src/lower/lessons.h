#pragma once

#include <map>
#include <memory>
#include <set>

#include "lower/copies.h"
#include "lower/lower.h"
#include "syntax/frame_plan.h"

namespace skein::lower {

/// A node of the tree, as it is reached by one chain of calls.
struct Spot {
  const void* node = nullptr;
  uint64_t calls = 0;  ///< A hash of their functions and lines.

  friend auto operator<=>(const Spot&, const Spot&) = default;
};

/// What one try at lowering a function leaves for the next. It only grows, so the tries come to an end.
struct Lessons {
  /// Whether agents that reach what cannot be compiled may be left to LuaJIT.
  bool may_cut = false;
  /// Passes over such statements, to find the others. What it makes must not be run.
  bool surveys = false;
  /// Takes captured booleans for unknown. Only a survey may.
  bool goes_both_ways = false;

  std::map<Spot, int> family_of;  ///< By constructor.
  std::shared_ptr<Families> families = std::make_shared<Families>();
  std::shared_ptr<Copies> copies;               ///< Null until a captured table needs one.
  std::map<Spot, NotCompiled> cuts;             ///< The statements at which agents leave, and why.
  std::vector<NotCompiled> obstacles;           ///< Those of `cuts`, as they were met.
  std::set<const syntax::Function*> looping;    ///< Tail calls of these from themselves are turns of a loop.
  std::set<const syntax::Function*> recursive;  ///< These call themselves to no known depth.

  // These are for minds.
  bool fills_empty_tables = false;       ///< Takes each `{}` of a model's for one that will grow.
  std::vector<Handler> handlers;         ///< The first is the one that was asked for.
  std::set<Spot> pausing_loops;          ///< By their `for` statements.
  std::set<const syntax::Local*> boxed;  ///< The variables that deferred functions share.
  std::map<const syntax::CallSite*, syntax::FramePlan> plans;

  bool grew = false;  ///< In this try, whose code therefore does not hold.
};

/// Ends a try that cannot go on without what it has just learned.
struct TryAgain {};

}  // namespace skein::lower
