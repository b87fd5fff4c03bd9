#pragma once

#include "lower/lessons.h"

namespace skein::lower {

class Evaluator;

/// Makes the code for tables that live in memory (runtime/local_tables.h): those that grow, are keyed by what is known
/// only as the kernel runs, are stored in such a table, or outlive a turn of a loop.
/// Such a table is its address, and its Family says what it may hold. A store that the family does not yet allow for
/// widens it, and the function is then lowered again.
class Heap {
 public:
  Heap(Evaluator& evaluator, Lessons& lessons);

  bool depths_mislead = false;  ///< While a loop is cut short: see Flow::cuts_loop_short.

  Value make(int family);
  /// The copy of whichever captured table is chosen. All of them have been added to Lessons::copies.
  Value copy_of(const Alternative& tables);
  [[nodiscard]] bool is_copy(const Alternative& table) {
    return table.shape == Shape::heap && family_of(table).is_copy;
  }
  /// The key may be of any shape. Both fail as Lua does.
  Value get(const Alternative& table, const Alternative& key);
  void set(const Alternative& table, const Alternative& key, Value given);
  Reg length(const Alternative& table);
  /// The keys of a record. Gives up on a table that may have others.
  std::vector<HostValue> names(const Alternative& table);
  /// The address and the length of a list of its keys, in the order of `pairs`.
  Values list_keys(const Alternative& table);
  /// One of that list, counted from 0.
  Value listed_key(const Alternative& table, Reg list, Reg place);

  /// Says that a mind has a table, a record or a field's string for longer than one step.
  void keep(const Alternative& value);
  /// A kept table that stands for a variable, by the place that declares it.
  Value make_box(Spot declaration);
  Value get_boxed(Value box);
  void set_boxed(Value box, Value value);

  /// Says that a table lives on outside all but so many of the loops around it.
  void outlives(int family, int depth);
  /// How many places that make a table there have been.
  [[nodiscard]] size_t places_made() const { return made_.size(); }
  /// The loop has just been appended. If none of the tables made since `first` outlives a turn, each turn frees them.
  void free_in_turns(size_t first);
  /// The body is finished. If it makes any table, it now starts by freeing those of the turn before.
  void free_at_start(ir::Region& body);

 private:
  /// As runtime::LocalTables::Key.
  struct Key {
    Reg sort;
    Reg number;
    Reg slot;
  };

  Family& family_of(const Alternative& table) { return (*lessons_.families)[table.object]; }
  void learn(bool& fact);
  Reg directory(Reg place);
  Reg call(std::string_view intrinsic, std::vector<Reg> args);
  Reg allocated(Reg address);
  Reg word(Reg address, int offset);
  Reg cell_at(Reg address, Reg index, int size);

  size_t admit(Contents& contents, const Alternative& value);
  Reg place_among(Contents::Sort& sort, const Alternative& choice);
  Value read(const Contents& contents, Reg address, int offset);
  void write(Contents& contents, Reg address, int offset, Value value);
  void keep_alive(const Family& holder, Value value);
  Value in_memory(Value value);

  [[nodiscard]] std::optional<HostValue> own_cell_name(Family& family, const Alternative& key);
  Key name_key(Family& family, const Alternative& choice, bool adds);
  Key field_key(Family& family, const Alternative& pooled, bool adds);
  Key agent_key(Family& family, const Alternative& agent, bool adds);
  Key table_key(Family& family, const Alternative& table, bool adds);
  Key key_of(Family& family, const Alternative& key, bool adds);
  Reg entry(const Alternative& table, const Alternative& key, bool adds);

  Evaluator& evaluator_;
  ir::Builder& builder_;
  ValueStore& values_;
  Lessons& lessons_;
  std::vector<const Family*> made_;  ///< For each place. Null for a list of keys, which never outlives its loop.
  std::deque<Options> names_;
};

}  // namespace skein::lower
