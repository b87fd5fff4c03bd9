#pragma once

#include <functional>
#include <span>
#include <vector>

#include "space/grid_shape.h"
#include "space/point_tree.h"
#include "world/buffer.h"
#include "world/stop_flag.h"

namespace skein::space {

/// Finds candidates near points while nobody moves.
/// Agents are sorted into strips about as high as eight of them are wide, and within a strip into narrow cells, so
/// eight in a row share their candidates. There are about as many cells as agents. Where agents crowd together,
/// finer levels are added that tile the space with the same number of cells; a query's radius picks its level.
/// Order:    by cell, then by id. It depends on the positions and the radius, and on nothing else.
/// Threads:  any number may query; build() runs alone.
class NeighbourGrid {
 public:
  // The places in a group's head, which comes before its rows.
  static constexpr int kGroupEnd = 0;    ///< Where its rows end.
  static constexpr int kGroupLanes = 1;  ///< A bit for each lane that they are for.
  static constexpr int kGroupSeam = 2;   ///< 1 if offsets may cross a seam.
  static constexpr int kGroupHead = 3;   ///< The size of the head.

  /// Gives every row, by id. It is called only where agents crowd.
  using RowsById = std::function<std::span<const int32_t>()>;

  /// Every position must be inside the space. If it throws Stopped, it must be built again before it is asked.
  void build(const Points& points, const RowsById& rows_by_id, const world::StopFlag& stop = {});
  /// Lists groups of rows that hold, once each, all within `radius[lane]` of each point whose bit is set in `lanes`.
  /// `out` gets the place where the last group ends, then the groups.
  void candidates(const Points& points, const std::array<const double*, 3>& at, const double* radius, unsigned lanes,
                  std::vector<double>& out) const;

  [[nodiscard]] const GridShape& shape() const { return shape_; }
  [[nodiscard]] bool is_jammed() const { return shape_.is_jammed; }
  /// What `candidates` does, for a grid that is jammed. Each lane meets the same neighbours in the same order, but a
  /// tree of the same points finds them where that is quicker.
  void candidates_by_tree(const Points& points, const std::array<const double*, 3>& at, const double* radius,
                          unsigned lanes, const PointTree& tree, PointTree::Finds& finds,
                          std::vector<double>& out) const;
  /// Those of `lanes` for which walking the grid would cost more than sifting `most[lane]` rows.
  /// A lane's answer does not depend on the others.
  [[nodiscard]] unsigned costly_lanes(const std::array<const double*, 3>& at, const double* radius, const double* most,
                                      unsigned lanes) const;
  /// What walking the grid costs one asker, in rows sifted.
  [[nodiscard]] double walk_cost(const Point& at, double radius) const;

  /// Every row, with neighbours side by side. It holds until the rows are arranged.
  [[nodiscard]] std::span<const int32_t> order() const {
    return {rows_.as<int32_t>() + starts_[shape_.depth - 1][0], size_t(shape_.count)};
  }
  /// Says that the rows were put in that order.
  void rows_arranged();
  /// Says that they were put in another.
  void rows_arranged(std::span<const int32_t> order);

 private:
  using Level = GridShape::Level;

  /// The cells that one thread sorts.
  struct Part {
    uint32_t first_cell;
    uint32_t end_cell;
    int32_t count;        ///< Of the rows in them.
    int32_t rows_before;  ///< In earlier parts.
    int32_t fullest;      ///< The greatest of its cells' counts.
    int64_t squares;      ///< The sum of the squares of its cells' counts.
  };

  void choose_parts();
  template <class Work>
  void for_parts(Work work);
  void find_cells(const Points& points, const Level& level);
  template <class Visit>
  void for_members(const Part& part, Visit visit) const;
  void count(int depth);
  void place(const Points& points, int depth, const RowsById& rows_by_id);
  void renumber(std::span<const int32_t> order, int levels);
  [[nodiscard]] double walk_cost(const Box& box, double radius, double enough) const;
  bool list_plain_block(const Points& points, const std::array<const double*, 3>& at, const double* radius,
                        unsigned lanes, std::vector<double>& out) const;
  void list_in_groups(const Points& points, const std::array<const double*, 3>& at, const double* radius,
                      unsigned lanes, std::vector<double>& out) const;
  void list_lanes(const Points& points, const std::array<const double*, 3>& at, const double* radius, unsigned lanes,
                  std::vector<double>& out) const;
  void list_finds(const Points& points, Askers askers, PointTree::Finds& finds, std::vector<double>& out) const;
  void list(const Points& points, Askers askers, const Box& reach, int depth, std::vector<double>& out) const;

  GridShape shape_;
  std::array<std::vector<int32_t>, GridShape::kMaxLevels> starts_;  ///< By level: where each cell starts in `rows_`.
  world::Buffer rows_;                                              ///< Every level's, sorted.
  bool arranged_ = false;  ///< The finest level's rows are 0, 1, 2 and so on, and need not be read.

  // For building.
  world::StopFlag stop_;
  std::vector<uint32_t> keys_;                      ///< Each row's cell.
  std::vector<std::array<uint32_t, 2>> key_spans_;  ///< The least and greatest key of each block of rows.
  std::vector<Part> parts_;
};

}  // namespace skein::space
