#pragma once

#include <climits>
#include <deque>
#include <map>
#include <set>

#include "lower/value.h"

namespace skein::lower {

/// All that has been seen stored in one place of a table. A cell's tag is 0 for nil, or else counts these from 1.
struct Contents {
  struct Sort {
    Shape shape;
    int object;
    std::vector<Type> parts;
    Options options;                  ///< Of a choice.
    std::map<HostValue, int> places;  ///< Of each of those.

    /// The option's place. It is added if it is new, and `grew` is then set.
    int admit(const HostValue& option, bool& grew);
  };

  std::vector<Sort> sorts;
  int cell_size = 1;

  /// The place of a sort among `sorts`. It is added with these parts if it is new, and `grew` is then set.
  size_t admit(Shape shape, int object, std::vector<Type> parts, bool& grew);
};

/// Tables in memory that share one layout: those that one constructor makes, or copies of captured ones (copies.h).
/// A table's words are its head, if it has entries, and then a cell for each name. Every word is a double, addresses
/// too.
struct Family {
  /// By constant keys that are not numbers or booleans. Each has a cell of its own, unless `names_are_entries`.
  std::map<HostValue, Contents> names;
  Contents entries;  ///< By all other keys.
  bool has_entries = false;
  bool names_are_entries = false;
  bool has_boolean_keys = false;
  bool has_number_keys = false;
  bool has_field_keys = false;    ///< Strings from fields, which may equal a name or none.
  std::set<int> table_keys;       ///< The families of those.
  std::map<int, int> agent_keys;  ///< The metatable of a held agent, by the number of its kind.
  int depth = INT_MAX;            ///< How many loops are around it for all of its life.

  bool is_kept = false;      ///< A mind has it across a pause, or gives it away, so it is in runtime::KeptTables.
  bool is_variable = false;  ///< Its one name holds a variable that a deferred function shares.

  bool is_copy = false;
  bool has_holes = false;        ///< A copy's `#` may not be the original's.
  bool lacks_some_keys = false;  ///< A copy leaves out those that no kernel can name.

  /// Where the cell of a name starts. For none, it is the size of the whole table.
  [[nodiscard]] int offset_of(const HostValue* name = nullptr) const;
  /// A name's number as a key is its rank, so strings sort as `pairs` gives them.
  [[nodiscard]] std::map<HostValue, double> ranks() const;
};

/// A value's `object` is a place here.
using Families = std::deque<Family>;

}  // namespace skein::lower
