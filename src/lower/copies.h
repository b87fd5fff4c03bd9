#pragma once

#include <memory>
#include <span>
#include <unordered_map>

#include "lower/family.h"
#include "runtime/local_tables.h"

namespace skein::lower {

/// Copies of captured tables, and of all the plain tables that they lead to, in the form of those that kernels make.
/// They serve where a table is keyed by agents, or is too large to be watched entry by entry. A table that changes is
/// copied again, and the kernel stays as it is unless the table now holds a new sort of key or value.
/// Order:   `add` and `catch_up` while lowering, then `write` once, then `refresh` between launches.
/// Threads: only the one that may run Lua. Kernels read the copies from any.
class Copies {
 public:
  /// A table that a kernel starts from.
  struct Root {
    int family;
    int place;  ///< In the directory.
  };

  Copies(std::shared_ptr<Host> host, std::shared_ptr<Families> families);

  /// Null unless it has been added.
  [[nodiscard]] const Root* find(int table) const;
  /// Learns what these tables hold. None may have a metatable.
  void add(std::span<const int> tables);
  /// Learns it all again, if lowering has changed a family's layout.
  void catch_up();

  /// Gives the address of the directory. That holds the address of the runtime::LocalTables, and then of each root.
  [[nodiscard]] double write();
  /// Follows the changes to these tables, which may be anyone's. False if the kernel no longer fits.
  [[nodiscard]] bool refresh(std::span<const int> changed);
  /// How many entries the last refresh read.
  [[nodiscard]] size_t entries_read() const { return entries_read_; }

 private:
  using Key = runtime::LocalTables::Key;
  struct Table {
    int family;
    double* words = nullptr;
  };
  /// Where the cells of one family's names lie, or what their ranks are.
  using Names = std::map<HostValue, double>;

  void learn(bool& fact);
  int new_family();
  int family_within(int family, const HostValue& name);
  [[nodiscard]] int kind_of(const HostValue& record);
  [[nodiscard]] bool is_plain_table(const HostValue& value);

  [[nodiscard]] Contents* contents_for(Family& family, const HostValue& key);
  void admit(Contents& contents, const HostValue& value, int holder, const HostValue& name, std::vector<int>& tables);
  void survey_one(int table, std::vector<int>& tables);
  void survey(std::vector<int>& tables);

  const Names& names_of(int family);
  [[nodiscard]] double* cell_for(const Table& table, const HostValue& key, Contents*& contents);
  void write_cell(double* cell, Contents& contents, const HostValue& value);
  void write_tables(std::span<const int> tables);

  std::shared_ptr<Host> host_;
  std::shared_ptr<Families> families_;
  std::unordered_map<int, Table> tables_;
  std::map<int, Root> roots_;
  std::map<std::pair<int, HostValue>, int> inner_families_;  ///< By their holder's, and their name in it or else nil.
  std::map<int, int> kinds_;                                 ///< By the metatable of a record. -1 if it is no agent.
  std::map<int, Names> names_;
  std::vector<int> unsealed_;
  runtime::LocalTables memory_;
  std::vector<double> directory_;
  size_t layouts_changed_ = 0;
  size_t tables_at_first_ = 0;
  size_t entries_read_ = 0;
  bool grew_ = false;
};

}  // namespace skein::lower
