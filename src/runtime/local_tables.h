#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace skein::runtime {

/// The memory of the tables that one thread's kernel makes as it runs. lower/heap.h says what a kernel keeps in it.
/// A table is a run of words that never moves. One that has entries starts with a head, which leads to them. An entry
/// is a cell: a tag, which is 0 for nil, and then the value's parts.
/// Lifetime: tables go in the reverse of the order in which they came, by `release`.
/// Failure:  whatever adds anything throws std::bad_alloc.
class LocalTables {
 public:
  // The words of a head.
  static constexpr int kItems = 0;   ///< The address of the cells of keys 1 to kLength, side by side.
  static constexpr int kLength = 1;  ///< A border, as Lua's `#` gives. Cells below it may be nil.
  static constexpr int kBody = 2;    ///< Names the table to the calls below.
  static constexpr int kHead = 3;

  static constexpr int kWidestCell = 4;
  static constexpr int kMostWords = 4096;

  /// Keys are in the order of `pairs` if they are sorted by `sort` and then by `number`.
  struct Key {
    static constexpr int kPooled = -1;  ///< A string by its number in the world's pool, which gives it no order.
    static constexpr int kBoolean = 0;
    static constexpr int kNumber = 1;
    static constexpr int kName = 2;
    static constexpr int kFirstKind = 3;  ///< Of agents, whose `number` is their id.

    double sort;
    double number;
    double slot;  ///< An agent's. It is kept for `keys`, and not compared.
  };
  static constexpr int kKeyWords = sizeof(Key) / sizeof(double);

  /// So many zeros. Unless `cell_size` is 0, the first are a head.
  double* make(int words, int cell_size);
  /// The key's cell. A key that is absent gets one that is nil.
  [[nodiscard]] const double* find(int body, Key key) const;
  /// The key's cell, which the caller must now give a value. The key is not NaN.
  double* add(int body, Key key);
  /// Makes the key's cell nil.
  void remove(int body, Key key);
  void clear(int body);
  /// A new table of entries whose cells are the keys of one of `owner`'s, in order.
  const double* keys(const LocalTables& owner, int body);

  [[nodiscard]] int32_t mark() const { return used_; }
  /// Frees all that was made since the mark.
  void release(int32_t mark);

 private:
  using Cell = std::array<double, kWidestCell>;
  using Chunk = std::array<double, kMostWords>;

  struct Entry {
    Key key;
    Cell cell;
  };
  /// A table's entries. It keeps its memory for the next table that takes its place.
  struct Body {
    double* head = nullptr;
    int32_t made_at = 0;  ///< The mark just before its table.
    size_t cell_size = 0;
    std::vector<double> items;
    std::vector<Entry> others;
    std::vector<int32_t> places;  ///< A hash table of places in `others`.

    [[nodiscard]] size_t length() const { return items.size() / cell_size; }
    /// The place in `items` of a key that is there, or else the size of `items`.
    [[nodiscard]] size_t item_of(Key key) const;
    /// The index in `places` that has the key, or that would get it.
    [[nodiscard]] size_t probe(Key key) const;
    /// Its place in `others`, or kNowhere.
    [[nodiscard]] int32_t other_of(Key key) const;
    double* append();
    double* add_other(Key key);
    void make_room();
    void update_head();
  };
  static constexpr int32_t kNowhere = -1;

  std::vector<std::unique_ptr<Chunk>> chunks_;
  int32_t used_ = 0;  ///< Words, over all chunks.
  std::vector<Body> bodies_;
  size_t bodies_used_ = 0;
};

}  // namespace skein::runtime
