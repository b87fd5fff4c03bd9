#pragma once

#include "syntax/frame_plan.h"

namespace skein::syntax {

/// Source for one function of a chunk, out of its place. It takes the helpers of rewrite.h and returns a maker. Each
/// call of that gives a new closure, whose upvalues have their names from the chunk and are nil.
struct Excerpt {
  /// The line on which the function is defined. No other is.
  static constexpr int kOwnLine = 2;

  std::string text;
  /// For each line of the text, from 1, the line of the chunk that it stands for.
  std::vector<int> lines;
};

/// The upvalue through which a resumed function gets all that it had in its slots. It is a table:
///   [n]              the value of slot n. That of a shared variable is replaced by a closure that has captured it.
///   go_in(saved)     is called in place of the call at which it was paused
///   key(table, n)    the nth key of a table, in any order; past the last, something that is no key of it
constexpr std::string_view kSaved = "_sk_saved";

/// The function as it is.
[[nodiscard]] Excerpt excerpt_of(const CallSites& sites, const Function& function);

/// The site's function as it goes on from there. It takes only the `...` that it had. Its slots are laid out just as
/// the function's own, so the same sites describe it when it pauses again.
[[nodiscard]] Excerpt excerpt_from(const CallSites& sites, const CallSite& site, const FramePlan& plan);

}  // namespace skein::syntax
