#pragma once

#include <deque>
#include <map>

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
    int32_t family = 0;  ///< In that program.
    bool has_entries = false;
    bool is_reached = false;
  };

  struct Image {
    minds::Records records;
    minds::Slab<Table> tables;
    std::map<int32_t, Entries> entries;  ///< By table.

    [[nodiscard]] const double* words_of(int32_t table) const { return records[tables[table].record] + 1; }
  };

  /// As LocalTables::make.
  double* make(int words, int cell_size, minds::Point program, int family);
  [[nodiscard]] Entries& operator[](int body) { return *entries_[-body]; }

  /// About how many words, and tickets' worth of words, have been taken up since the last collection.
  size_t added = 0;
  [[nodiscard]] bool wants_collecting() const { return added > allowance_; }
  /// Frees the tables that no mind can reach, and lets go of such tickets. No kernel may be running.
  void collect(minds::Minds& minds);

  [[nodiscard]] Image image() const;
  void restore(const Image& image);

 private:
  static constexpr size_t kLeastAllowance = 1 << 16;

  class Marker;

  void free(int32_t table);

  minds::Records records_;
  minds::Slab<Table> tables_;
  minds::Pool<Entries*> entries_;  ///< By table. They lie in the next.
  std::deque<Entries> all_entries_;
  size_t allowance_ = kLeastAllowance;
};

}  // namespace skein::runtime
