#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace skein::runtime {

/// The form of a table that a kernel makes. lower/heap.h says what a kernel keeps in it.
/// A table is a run of words that never moves. One that has entries starts with a head, which leads to them. An entry
/// is a cell: a tag, which is 0 for nil, and then the value's parts.
struct TableForm {
  // The words of a head.
  static constexpr int kItems = 0;   ///< The address of the cells of keys 1 to kLength, side by side.
  static constexpr int kLength = 1;  ///< A border, as Lua's `#` gives. Cells below it may be nil.
  static constexpr int kBody = 2;    ///< Names its Entries: from 0 in LocalTables, and down from -1 in KeptTables.
  static constexpr int kHead = 3;

  static constexpr int kWidestCell = 4;
  static constexpr int kMostWords = 4096;

  /// Keys are in the order of `pairs` if they are sorted by `sort` and then by `number`.
  struct Key {
    static constexpr int kTable = -2;   ///< Another that the kernel has made, by its address. It has no order.
    static constexpr int kPooled = -1;  ///< A string by its number in the world's pool, which gives it no order.
    static constexpr int kBoolean = 0;
    static constexpr int kNumber = 1;
    static constexpr int kName = 2;
    static constexpr int kFirstKind = 3;  ///< Of agents, whose `number` is their id.

    double sort;
    double number;
    double slot;  ///< An agent's. It is kept for listing the keys, and not compared.
  };
  static constexpr int kKeyWords = sizeof(Key) / sizeof(double);
};

/// One table's entries. It keeps its memory for the next table that takes its place.
/// Failure: whatever adds anything throws std::bad_alloc.
class Entries : public TableForm {
 public:
  /// Empties it, and makes it that of the table with this head.
  void reset(double* head, int cell_size);
  void clear();
  /// Tells the head where the items are.
  void update_head();

  /// The key's cell. A key that is absent gets one that is nil.
  [[nodiscard]] const double* find(Key key) const;
  /// The key's cell, which the caller must now give a value. The key is not NaN.
  double* add(Key key);
  /// Makes the key's cell nil.
  void remove(Key key);
  /// Makes its cells the keys of another, in order.
  void list_keys_of(const Entries& other);

  /// To the bit, and of the same table.
  [[nodiscard]] bool is_same_as(const Entries& other) const;
  [[nodiscard]] size_t length() const { return items_.size() / cell_size_; }
  /// About how many it takes up.
  [[nodiscard]] size_t words() const { return items_.capacity() + others_.capacity() * sizeof(Entry) / sizeof(double); }
  /// Calls `visit` with the key and the cell of each that is not nil: the items in order, and then the rest in none.
  template <class Visit>
  void for_each(Visit visit) const {
    for (size_t item = 0; item < length(); ++item) {
      const std::span cell(&items_[item * cell_size_], cell_size_);
      if (cell[0] != 0) visit(Key{Key::kNumber, double(item + 1), 0}, cell);
    }
    for (const Entry& entry : others_)
      if (entry.cell[0] != 0) visit(entry.key, std::span(entry.cell.data(), cell_size_));
  }

 private:
  using Cell = std::array<double, kWidestCell>;
  struct Entry {
    Key key;
    Cell cell;
  };
  static constexpr int32_t kNowhere = -1;

  /// The place in `items_` of a key that is there, or else the size of `items_`.
  [[nodiscard]] size_t item_of(Key key) const;
  /// The index in `places_` that has the key, or that would get it.
  [[nodiscard]] size_t probe(Key key) const;
  /// Its place in `others_`, or kNowhere.
  [[nodiscard]] int32_t other_of(Key key) const;
  double* append();
  double* add_other(Key key);
  void make_room();

  double* head_ = nullptr;
  size_t cell_size_ = 1;
  std::vector<double> items_;
  std::vector<Entry> others_;
  std::vector<int32_t> places_;  ///< A hash table of places in `others_`.
};

}  // namespace skein::runtime
