#pragma once

#include <functional>
#include <span>
#include <vector>

#include "space/point_tree.h"
#include "space/sieve.h"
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

  /// Whether agents still crowd the finest level, though they do not share their points. That happens along a line,
  /// which falls on few cells however often they tile the space.
  [[nodiscard]] bool is_jammed() const { return jammed_; }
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
    return {rows_.as<int32_t>() + levels_[depth_ - 1].first, size_t(count_)};
  }
  /// Says that the rows were put in that order.
  void rows_arranged();
  /// Says that they were put in another.
  void rows_arranged(std::span<const int32_t> order);
  /// A radius within which a typical agent has about eight others.
  [[nodiscard]] double typical_reach() const { return typical_reach_; }
  /// A radius up to which a walk is short from anywhere at all. It is below 0 if there is none.
  [[nodiscard]] double easy_reach() const { return easy_reach_; }

 private:
  static constexpr int kMaxLevels = 5;

  struct Level {
    double fold = 1;             ///< How many times the cells tile each axis.
    Point scale{};               ///< Cells to a unit of length.
    double crowding = 0;         ///< How many share a cell with the average agent.
    int32_t fullest = 0;         ///< The most in any cell.
    int32_t first = 0;           ///< Where its part of `rows_` starts.
    std::vector<int32_t> start;  ///< Of each cell in `rows_`.
  };
  /// The cells that one thread sorts.
  struct Part {
    uint32_t first_cell;
    uint32_t end_cell;
    int32_t count;        ///< Of the rows in them.
    int32_t rows_before;  ///< In earlier parts.
    int32_t fullest;      ///< The greatest of its cells' counts.
    int64_t squares;      ///< The sum of the squares of its cells' counts.
  };

  /// The cells of one axis that an interval covers, as one or two ascending spans.
  struct Spans {
    int count;
    std::array<int, 2> begin;
    std::array<int, 2> end;

    [[nodiscard]] int cells() const { return end[0] - begin[0] + (count == 2 ? end[1] - begin[1] : 0); }
  };

  void choose_cells();
  void choose_parts();
  template <class Work>
  void for_parts(Work work);
  void find_cells(const Points& points, const Level& level);
  template <class Visit>
  void for_members(const Part& part, Visit visit) const;
  void count(Level& level);
  void place(const Points& points, Level& level, const RowsById& rows_by_id);
  [[nodiscard]] double refinement(const Points& points, const Level& level) const;

  [[nodiscard]] double find_easy_reach() const;
  void renumber(std::span<const int32_t> order, int levels);
  [[nodiscard]] uint32_t cell_of(const Point& at, const Level& level) const;

  [[nodiscard]] static Spans spans_of(double low, double high, int cells, double fold, bool wraps);
  [[nodiscard]] std::array<Spans, 3> spans_over(const Box& reach, const Level& level) const;
  [[nodiscard]] bool crosses_seam(const Box& reach) const;
  template <class Visit>
  void for_runs(const std::array<Spans, 3>& spans, const Level& level, Visit visit) const;
  [[nodiscard]] double walk_cost(const Box& box, double radius, double enough) const;
  [[nodiscard]] int level_for(double radius) const;
  [[nodiscard]] double cost(const Box& box, const Level& level) const;
  [[nodiscard]] Box widened(Box box, double radius) const;
  bool list_plain_block(const Points& points, const std::array<const double*, 3>& at, const double* radius,
                        unsigned lanes, std::vector<double>& out) const;
  void list_in_groups(const Points& points, const std::array<const double*, 3>& at, const double* radius,
                      unsigned lanes, std::vector<double>& out) const;
  void list_lanes(const Points& points, const std::array<const double*, 3>& at, const double* radius, unsigned lanes,
                  std::vector<double>& out) const;
  void list_finds(const Points& points, Askers askers, PointTree::Finds& finds, std::vector<double>& out) const;
  void list(const Points& points, Askers askers, const Box& reach, const Level& level, std::vector<double>& out) const;

  protocol::SpaceInfo space_;
  int32_t count_ = 0;
  std::array<int, 3> cells_{};
  std::array<Level, kMaxLevels> levels_;
  int depth_ = 1;
  world::Buffer rows_;     ///< Every level's, sorted.
  bool arranged_ = false;  ///< The finest level's rows are 0, 1, 2 and so on, and need not be read.
  bool jammed_ = false;
  double typical_reach_ = 1;
  double easy_reach_ = 0;

  // For building.
  world::StopFlag stop_;
  std::vector<uint32_t> keys_;                      ///< Each row's cell.
  std::vector<std::array<uint32_t, 2>> key_spans_;  ///< The least and greatest key of each block of rows.
  std::vector<Part> parts_;
};

}  // namespace skein::space
