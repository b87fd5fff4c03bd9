// If the average agent shares its cell with too many, another level is built with smaller cells. It has no more of them
// than the first, so they tile the space over and over, and far parts of the world may share a cell. Empty space thus
// costs nothing, and a query merely finds some strangers among its candidates.
//
// Why the order is stable: the number and size of the cells come from the count of agents and the size of the space,
// crowding is summed in integers, and the samples that size a finer level are taken at fixed places of the sorted rows.
#include "space/grid_shape.h"

#include <numeric>
#include <vector>

#include "base/maths.h"

namespace skein::space {
namespace {

// These four shape the order of neighbours, so results rest on them.
constexpr double kBlock = 8;           // The widest vector of any machine.
constexpr double kCrowded = 32;        // Above this many to a cell, a finer level pays.
constexpr double kWantedCrowding = 5;  // What that level aims at.
constexpr double kMaxSpan = 0x1p44;    // Cells along an axis, over all tiles. More would outrun a double's precision.

// Cube roots go through a pow that is the same on every machine.
double root(double value, int degree) {
  if (degree == 1) return value;
  if (degree == 2) return std::sqrt(value);
  return (*math_function("pow"))(value, 1.0 / 3);
}

// How many times finer the next level should be: 0 if agents share their very points, so that none would part them.
// A clump may be far smaller than its cell, so its size is sampled from pairs that share one.
double refinement(const GridShape::Samples& samples, const GridShape::Level& level, int dimensions) {
  std::vector<double> heights;  // What a strip's height should be, going by each sample.
  for (const auto [size, apart] : samples)
    if (size > kCrowded) heights.push_back(2 * apart * root(kBlock * kWantedCrowding / size, dimensions));

  std::ranges::sort(heights);
  const double height = heights.empty() ? HUGE_VAL : heights[heights.size() / 2];
  if (height == 0) return 0;
  const double for_the_clumps = 1 / level.scale[1] / height;
  const double for_the_crowding = root(level.crowding / kWantedCrowding, dimensions);
  return std::floor(std::max(for_the_clumps, for_the_crowding));
}

// A circle of a few typical reaches covers few cells, so it is quick unless one of them is very full.
double find_easy_reach(const GridShape& shape) {
  constexpr int32_t kVeryFull = 96;
  const auto has_room = [](const GridShape::Level& level) { return level.fullest < kVeryFull; };
  for (const double reaches : {3.0, 1.0}) {
    const double reach = reaches * shape.typical_reach;
    const auto* const levels = shape.levels.data();
    const bool is_easy = std::all_of(levels + shape.level_for(reach), levels + shape.depth, has_room);
    if (is_easy && !shape.is_jammed) return reach;
  }
  return -1;
}

}  // namespace

double even_spacing(const protocol::SpaceInfo& space, double count) {
  // An axis thinner than the spacing does not count.
  std::array sizes = space.size;
  if (space.dimensions == 2) sizes[2] = 0;
  std::ranges::sort(sizes, std::greater());
  for (int axes = space.dimensions;; --axes) {
    const double volume = std::accumulate(sizes.begin(), sizes.begin() + axes, 1.0, std::multiplies());
    const double spacing = root(volume / std::max(count, 1.0), axes);
    if (axes == 1 || spacing <= sizes[axes - 1]) return spacing;
  }
}

void GridShape::begin(const protocol::SpaceInfo& info, int32_t agents) {
  space = {info.dimensions, info.size, info.wraps, info.origin};
  count = agents;
  const double height = even_spacing(info, count / kBlock);
  double strips = 1;
  for (const int axis : {1, 2}) {
    cells[axis] = axis < space.dimensions ? int(std::max(std::floor(space.size[axis] / height), 1.0)) : 1;
    strips *= cells[axis];
  }
  cells[0] = int(std::max(std::floor(count / strips), 1.0));
}

void GridShape::choose_levels(const std::function<void(int level)>& sort,
                              const std::function<Samples(int level)>& take_samples) {
  constexpr double kReachInStrips = 0.6;  // A circle this wide holds about eight agents that are spread evenly.
  double fold = 1;
  for (depth = 0; depth < kMaxLevels;) {
    Level& level = levels[depth];
    level.fold = fold;
    for (int axis = 0; axis < 3; ++axis) level.scale[axis] = cells[axis] * fold / space.size[axis];
    sort(depth);
    ++depth;

    const double cell_mates = std::clamp(level.crowding - 1, 1.0, kCrowded);
    typical_reach = kReachInStrips / level.scale[1] / root(cell_mates, space.dimensions);
    is_jammed = false;
    if (level.crowding <= kCrowded) break;
    const double greatest_fold = std::floor(kMaxSpan / *std::ranges::max_element(cells));
    const double finer = refinement(take_samples(depth - 1), level, space.dimensions);
    is_jammed = finer > 0;  // Unless the next level does better.
    fold = std::min(fold * finer, greatest_fold);
    if (fold < 2 * level.fold) break;
  }
  easy_reach = find_easy_reach(*this);
}

}  // namespace skein::space
