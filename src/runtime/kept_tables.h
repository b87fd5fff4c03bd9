#pragma once

#include <deque>
#include <memory>

#include "minds/minds.h"
#include "runtime/entries.h"

namespace skein::runtime {

/// What compiled code holds in place of a ticket is its number plus this, which is more than any address.
constexpr double kTicketHandles = 0x1p48;

/// The memory of the tables that compiled minds keep across a pause, or give with an order.
/// Lifetime: a table lasts until `collect` finds that nothing leads to it. It keeps its address over a restore.
/// Threads:  one may make a table while others use those that were there.
class KeptTables : public TableForm {
 public:
  struct Table {
    double address = 0;
    int32_t record = minds::kNothing;  ///< Its number, and then its words.
    minds::Point program = minds::kNoPoint;
    int32_t family = 0;              ///< In that program.
    int32_t next = minds::kNothing;  ///< Of its owner's.
    bool has_entries = false;
    bool is_shared = false;
    bool is_reached = false;
  };
  /// Of a ticket that compiled code holds.
  struct Hold {
    int32_t next = minds::kNothing;  ///< Of its owner's.
    bool is_shared = false;
    bool is_reached = false;
  };
  /// The tables and tickets that only one mind can have. They pass to whoever gets its slot.
  struct Belongings {
    int32_t tables = minds::kNothing;
    int32_t tickets = minds::kNothing;
    int64_t allowance = 0;  ///< How many more words it may take up before they are collected.
  };
  /// What a program's minds may pass to others.
  struct Sharing {
    std::vector<bool> families;
    bool tickets = false;
  };
  /// About how many words a step has added to the entries of tables.
  struct Growth {
    int64_t own = 0;
    int64_t shared = 0;
  };

  struct Image {
    minds::Records records;
    minds::Slab<Table> tables;
    std::vector<Hold> holds;
    minds::ByAgent<Belongings> belongings;
    std::vector<std::shared_ptr<const Entries>> entries;  ///< By table. Null for one that has none.

    [[nodiscard]] const double* words_of(int32_t table) const { return records[tables[table].record] + 1; }
  };

  void add_program(minds::Point program, Sharing sharing);
  /// As LocalTables::make.
  double* make(int words, int cell_size, minds::Point program, int family, minds::Who maker);
  /// Says that a ticket has a use for as long as compiled code can reach it.
  void hold(int32_t ticket, minds::Point program, minds::Who holder);
  [[nodiscard]] Entries& operator[](int body) { return *entries_[-body]; }
  [[nodiscard]] bool is_shared(int body) const { return tables_[-body].is_shared; }

  /// Call it after each step of a program that keeps anything. When enough has been added, it frees the tables that no
  /// mind can reach, and lets go of such tickets. No kernel may be running.
  void collect(minds::Minds& minds, minds::Who who, Growth growth);

  /// It shares with the last those entries that have not changed.
  [[nodiscard]] Image image();
  void restore(const Image& image);

 private:
  static constexpr int64_t kLeastSharedAllowance = 1 << 16;

  class Marker;

  void free(int32_t table);
  void collect_own(minds::Minds& minds, const minds::Mind& mind, Belongings& own);
  void collect_shared(minds::Minds& minds);

  minds::Records records_;
  minds::Slab<Table> tables_;
  std::vector<Hold> holds_;  ///< By ticket.
  minds::ByAgent<Belongings> belongings_;
  minds::Pool<Entries*> entries_;  ///< By table. They lie in the next.
  std::deque<Entries> all_entries_;
  std::vector<std::shared_ptr<const Entries>> imaged_entries_;
  std::vector<Sharing> sharing_;  ///< By program.
  int64_t shared_allowance_ = kLeastSharedAllowance;
  double least_address_ = kTicketHandles;  ///< Of any table so far.
  // Room for a Marker, kept so that it seldom allocates.
  std::vector<int32_t> reached_tables_;
  std::vector<int32_t> reached_tickets_;
};

}  // namespace skein::runtime
