#pragma once

#include <algorithm>
#include <functional>
#include <span>

#include "space/sieve.h"

namespace skein::space {

/// How a neighbour grid cuts up its space, and which of its cells a search covers. The order of neighbours follows from
/// this alone, so whoever sorts agents by it, on the CPU or on a GPU, meets them in the same order.
/// It holds no address. All that is defined in this header also runs on a GPU.
struct GridShape {
  static constexpr int kMaxLevels = 5;
  static constexpr int kSamples = 64;
  static constexpr double kRangeOverhead = 8;  ///< Starting a range costs about as much as this many candidates.

  struct Level {
    double fold = 1;      ///< How many times the cells tile each axis.
    Point scale{};        ///< Cells to a unit of length.
    double crowding = 0;  ///< How many share a cell with the average agent.
    int32_t fullest = 0;  ///< The most in any cell.
  };
  /// The cells of one axis that an interval covers, as one or two ascending spans.
  struct Spans {
    int count;
    std::array<int, 2> begin;
    std::array<int, 2> end;

    [[nodiscard]] int cells() const { return end[0] - begin[0] + (count == 2 ? end[1] - begin[1] : 0); }
  };
  /// How many share one agent's cell, and how far it is from one of them.
  struct Sample {
    int32_t size;
    double apart;
  };
  using Samples = std::array<Sample, kSamples>;
  using Axes = std::array<const double*, 3>;

  Extent space;
  int32_t count = 0;
  std::array<int, 3> cells{};
  std::array<Level, kMaxLevels> levels;
  int depth = 1;
  /// Whether agents still crowd the finest level, though they do not share their points. That happens along a line,
  /// which falls on few cells however often they tile the space.
  bool is_jammed = false;
  double typical_reach = 1;  ///< A radius within which a typical agent has about eight others.
  double easy_reach = 0;     ///< One up to which a walk is short from anywhere at all. It is below 0 if there is none.

  /// Chooses the cells for so many agents.
  void begin(const protocol::SpaceInfo& info, int32_t agents);
  /// Then chooses the levels. `sort` must sort the agents into one, by cell and then by id, and set its `crowding` and
  /// `fullest`. `take_samples` gives each `sample` of the level that was last sorted.
  void choose_levels(const std::function<void(int level)>& sort, const std::function<Samples(int level)>& take_samples);

  [[nodiscard]] size_t cell_count() const { return size_t(cells[0]) * cells[1] * cells[2]; }

  /// Cells are numbered along x first.
  [[nodiscard]] uint32_t cell_of(const Point& at, const Level& level) const {
    uint32_t key = 0;
#pragma GCC unroll 3
    for (int axis = 2; axis >= 0; --axis) {
      if (axis >= space.dimensions) continue;
      const double from_origin = at[axis] - space.origin[axis];
      const double in_cells = std::max(0.0, from_origin * level.scale[axis]);
      const auto over_all_tiles = int64_t(std::min(in_cells, cells[axis] * level.fold - 1));
      key = key * cells[axis] + uint32_t(level.fold == 1 ? over_all_tiles : over_all_tiles % cells[axis]);
    }
    return key;
  }

  /// Samples are taken at fixed places of the `sorted` rows. `start` says where each cell starts in those.
  [[nodiscard]] Sample sample(int64_t number, const Axes& axes, const int32_t* sorted, const int32_t* start,
                              const uint32_t* cell_of_row) const {
    const auto at = int32_t(start[0] + number * count / kSamples);
    const int32_t row = sorted[at];
    const int32_t first = start[cell_of_row[row]];
    const int32_t size = start[cell_of_row[row] + 1] - first;
    const int32_t other = sorted[first + (at - first + size / 2) % size];
    double apart = 0;
    for (int axis = 0; axis < space.dimensions; ++axis)
      apart = std::max(apart, std::abs(axes[axis][row] - axes[axis][other]));
    return {size, apart};
  }

  /// About how many candidates' worth of time it takes to walk a box.
  [[nodiscard]] double cost(const Box& box, const Level& level) const {
    const auto along = [&](int axis) {
      return std::min<double>((box.high[axis] - box.low[axis]) * level.scale[axis] + 1, cells[axis]);
    };
    return (along(0) + kRangeOverhead) * along(1) * (space.dimensions == 3 ? along(2) : 1);
  }

  /// A finer level also brings strangers from other tiles, about one for each cell that the query covers.
  [[nodiscard]] int level_for(double radius) const {
    const Box around{{}, {2 * radius, 2 * radius, 2 * radius}};
    int level = 0;
    while (level + 1 < depth && cost(around, levels[level + 1]) < levels[level].crowding) ++level;
    return level;
  }

  /// What this gives is a reach, which is measured from the space's origin as the cells are.
  [[nodiscard]] Box widened(Box box, double radius) const {
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      if (axis >= space.dimensions) break;
      const double margin = padded(radius, space.size[axis]);
      box.low[axis] = (box.low[axis] - space.origin[axis]) - margin;
      box.high[axis] = (box.high[axis] - space.origin[axis]) + margin;
    }
    return box;
  }

  /// `low` and `high` are measured in cells, and run on through all `fold` tiles.
  [[nodiscard]] static Spans spans_of(double low, double high, int cells, double fold, bool wraps) {
    if (low >= 0 && high < cells) return {1, {int(low)}, {int(high) + 1}};
    if (!wraps) {
      low = std::clamp(low, 0.0, cells * fold - 1);
      high = std::clamp(high, 0.0, cells * fold - 1);
    }
    if (!(high - low < cells)) return {1, {0}, {cells}};
    const int64_t length = floor_of(high) - floor_of(low) + 1;
    if (length >= cells) return {1, {0}, {cells}};

    const int64_t remainder = floor_of(low) % cells;
    const auto first = int(remainder < 0 ? remainder + cells : remainder);
    const auto last = int(first + length);
    if (last <= cells) return {1, {first}, {last}};
    return {2, {0, first}, {last - cells, cells}};
  }

  [[nodiscard]] Spans spans_along(int axis, const Box& reach, const Level& level) const {
    if (axis >= space.dimensions) return {1, {0}, {1}};
    return spans_of(reach.low[axis] * level.scale[axis], reach.high[axis] * level.scale[axis], cells[axis], level.fold,
                    space.wraps[axis]);
  }

  [[nodiscard]] std::array<Spans, 3> spans_over(const Box& reach, const Level& level) const {
    return {spans_along(0, reach, level), spans_along(1, reach, level), spans_along(2, reach, level)};
  }

  [[nodiscard]] bool crosses_seam(const Box& reach) const {
    bool crosses = false;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < space.dimensions && space.wraps[axis])
        crosses |= reach.low[axis] < 0 || reach.high[axis] >= space.size[axis];
    }
    return crosses;
  }

  /// Calls `visit` with each run of a level's sorted rows that the spans cover, in ascending order.
  template <class Visit>
  void for_runs(const std::array<Spans, 3>& spans, const int32_t* start, Visit visit) const {
    const auto& [xs, ys, zs] = spans;
    for (int k = 0; k < zs.count; ++k) {
      for (int z = zs.begin[k]; z < zs.end[k]; ++z) {
        for (int j = 0; j < ys.count; ++j) {
          for (int y = ys.begin[j]; y < ys.end[j]; ++y) {
            const int32_t* strip = start + (size_t(z) * cells[1] + y) * cells[0];
            for (int i = 0; i < xs.count; ++i) visit(Run{strip[xs.begin[i]], strip[xs.end[i]]});
          }
        }
      }
    }
  }

  /// The rows of a walk around a box, and something for each strip. Past `enough` it may give less than the whole.
  /// `start` is that of the radius's level.
  [[nodiscard]] double walk_cost(const Box& box, double radius, const int32_t* start, double enough) const {
    const std::array<Spans, 3> spans = spans_over(widened(box, radius), levels[level_for(radius)]);
    const double for_strips = kRangeOverhead * spans[1].cells() * spans[2].cells();
    if (for_strips > enough) return for_strips;
    int32_t rows = 0;
    for_runs(spans, start, [&](Run run) { rows += run.end - run.begin; });
    return for_strips + rows;
  }

  /// The most that a circle of a search for the nearest is worth walking, once `met` agents have been looked at.
  [[nodiscard]] static double patience(double met) {
    constexpr double kFirstRows = 1024;
    constexpr double kRowsAnAgentMet = 128;
    return kFirstRows + kRowsAnAgentMet * met;
  }
  /// In a jammed grid the first circles say nothing of how far apart agents stand.
  [[nodiscard]] bool misleads(double met) const {
    constexpr double kFewMet = 16;
    return is_jammed && met < kFewMet;
  }
};

}  // namespace skein::space
