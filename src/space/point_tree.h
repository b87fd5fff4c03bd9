#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "space/points.h"
#include "world/stop_flag.h"

namespace skein::space {

/// Finds agents by distance in about logarithmic time, however they are laid out, and follows them as they move.
/// Where agents are spread evenly it is several times slower than the grids, so it is for where those do badly.
/// Order:    `nearest` gives rows by distance and then by id. `within` gives them in no order.
/// Threads:  any number may search; the rest run alone.
/// Lifetime: it keeps a pointer to the points' space.
/// Failure:  if `build` or `update` throws, it must be built again before it is asked. A long search for the nearest
///           throws Stopped if the flag that `build` was given is raised.
class PointTree {
 public:
  /// A row, to be put in order by a key and then by id.
  struct Ranked {
    double key;
    double id;
    int32_t row;

    bool operator<(const Ranked& other) const { return key < other.key || (key == other.key && id < other.id); }
  };
  /// What a search found. Keep it for the next, which then need not allocate.
  struct Finds {
    std::vector<int32_t> rows;
    std::vector<int32_t> dead;   ///< Those that it passed over. Later searches are quicker once they are removed.
    std::vector<Ranked> ranked;  ///< Room to work in. `within` leaves it empty.
  };
  /// Whom a search passes over.
  struct LeftOut {
    const uint8_t* dead = nullptr;  ///< A byte a row, 0 for the living. Null if all are alive.
    int32_t row = -1;
  };

  /// A row whose position is NaN is nowhere.
  void build(const Points& points, const world::StopFlag& stop = {});
  /// Call it when a row has moved or is new.
  void update(const Points& points, int32_t row);
  /// Does nothing if the row is nowhere.
  void remove(int32_t row);

  /// Finds the `count` nearest of those within `radius`.
  void nearest(const Point& at, double radius, size_t count, LeftOut left_out, Finds& finds) const;
  /// Finds all within `radius` of a box. If there are more than `most`, it gives up and returns false.
  [[nodiscard]] bool within(const Box& box, double radius, size_t most, LeftOut left_out, Finds& finds) const;

  /// Every row, with neighbours side by side.
  [[nodiscard]] std::vector<int32_t> order() const;
  /// Says that the rows were put in that order.
  void rows_arranged();

 private:
  static constexpr int32_t kNone = -1;
  static constexpr int32_t kRoot = 0;

  struct Entry {
    Point at;
    double id;
    int32_t row;
  };
  /// Parts entries by one coordinate, and those that share it by id.
  struct Cut {
    double at = 0;
    double id = 0;
    int axis = 0;

    [[nodiscard]] bool is_above(const Entry& entry) const {
      return (int(entry.at[axis] < at) | (int(entry.at[axis] == at) & int(entry.id < id))) != 0;
    }
  };
  /// What a search needs to know of a node's entries. With none, the box is infinitely far from everything.
  struct Bounds {
    Box box{{HUGE_VAL, HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}};
    double least_id = HUGE_VAL;

    void include(const Bounds& other);
    void include(const Entry& entry) { include({{entry.at, entry.at}, entry.id}); }
  };
  struct Node {
    Bounds bounds;
    int32_t children = kNone;  ///< The first of two, side by side. A leaf has none.
    int32_t count = 0;         ///< Of the entries in it or below it.
    int32_t first = 0;         ///< Where a leaf's are in `entries_`.
    int32_t room = 0;          ///< How many would fit there.
    int32_t parent = kNone;
    Cut cut;
  };
  template <int kDimensions>
  class Search;

  [[nodiscard]] static Entry entry_of(const Points& points, int32_t row);
  [[nodiscard]] static Cut likely_median(std::span<const Entry> entries);
  [[nodiscard]] static size_t halve(std::span<Entry> entries, Cut& cut);
  [[nodiscard]] std::span<const Entry> entries_of(const Node& leaf) const {
    return {entries_.data() + leaf.first, size_t(leaf.count)};
  }
  [[nodiscard]] bool is_lopsided(const Node& branch) const;
  template <class Visit>
  void for_leaves(int32_t node, Visit visit) const;
  void plant();
  void fill(int32_t node, int32_t first, int32_t count);
  void refit(int32_t node);
  void insert(const Entry& entry);
  void rebuild_with(int32_t node, const Entry& entry);
  void gather(int32_t node);

  const protocol::SpaceInfo* space_ = nullptr;
  world::StopFlag stop_;
  std::vector<Node> nodes_;
  std::vector<Entry> entries_;
  std::vector<Entry> gathered_;   ///< Room for rebuilding.
  std::vector<int32_t> leaf_of_;  ///< By row.
};

}  // namespace skein::space
