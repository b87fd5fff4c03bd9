#pragma once

#include <map>
#include <set>
#include <string>

#include "syntax/tree.h"

namespace skein::syntax {

/// Where the rewriting of a chunk puts a call or a local of its own. Whoever reads a running function's slots must
/// count those too.
/// Lifetime: the chunk outlives it.
class Insertions {
 public:
  /// `return f()` stays a tail call unless f's name is in `may_fail`: there the caller's line must stay on the stack.
  Insertions(const Chunk& chunk, const std::set<std::string>& may_fail);

  /// Whether it gets a last parameter that tells it from the other functions of its line.
  [[nodiscard]] bool is_stamped(const Function& function) const;
  /// Whether it would be a tail call, but goes through `pass`.
  [[nodiscard]] bool keeps_its_line(const Statement& statement) const { return kept_returns_.contains(&statement); }

  [[nodiscard]] static bool goes_through_key(const Expression& key);
  /// For the parts of a constructor from this index, which are a key and its value.
  [[nodiscard]] static bool is_spread(const Expression& table, size_t index);
  [[nodiscard]] static bool goes_through_start(const Statement& statement, const Expression& value);
  /// For an assignment's target: the local whose table it stores into, or null.
  [[nodiscard]] static const Local* local_stored_into(const Expression& target);
  /// Null if the way to the target's table is all names and constants. If not, the way without the names at its end,
  /// which goes through `storing`.
  [[nodiscard]] static const Expression* computed_start(const Expression& target);
  /// Whether the target's table is looked for before the assignment, and kept in a local.
  [[nodiscard]] static bool is_found_before(const Expression& target);

 private:
  std::map<int, int> functions_on_line_;
  std::set<const Statement*> kept_returns_;
};

}  // namespace skein::syntax
