#include <emmintrin.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "space/neighbour_grid.h"

namespace skein::space {
namespace {

constexpr double kRangeOverhead = 8;  // Starting a range costs about as much as this many candidates.

// The cells of one axis that an interval covers, as one or two ascending runs.
struct Runs {
  int count;
  std::array<int, 2> begin, end;
};

inline Runs runs_of(double low, double high, int cells, double fold, bool wraps) {
  if (low >= 0 && high < cells) return {1, {int(low)}, {int(high) + 1}};
  if (!wraps) low = std::clamp(low, 0.0, cells * fold - 1), high = std::clamp(high, 0.0, cells * fold - 1);
  if (!(high - low < cells)) return {1, {0}, {cells}};
  const int64_t length = floor_of(high) - floor_of(low) + 1;
  if (length >= cells) return {1, {0}, {cells}};
  const auto first = int((floor_of(low) % cells + cells) % cells), last = int(first + length);
  return last <= cells ? Runs{1, {first}, {last}} : Runs{2, {0, first}, {last - cells, cells}};
}

}  // namespace

// A finer level also brings strangers from other tiles, about one for each cell that the query covers.
int NeighbourGrid::level_for(double radius) const {
  int level = 0;
  while (level + 1 < depth_ &&
         cost({{}, {2 * radius, 2 * radius, 2 * radius}}, levels_[level + 1]) < levels_[level].crowding)
    ++level;
  return level;
}

inline double NeighbourGrid::cost(const Box& box, const Level& level) const {
  const auto cells = [&](int axis) {
    return std::min<double>((box.high[axis] - box.low[axis]) * level.scale[axis] + 1, cells_[axis]);
  };
  return (cells(0) + kRangeOverhead) * cells(1) * (space_.dimensions == 3 ? cells(2) : 1);
}

void NeighbourGrid::list(const Box& box, const Level& level, unsigned lanes, std::vector<double>& out) const {
  std::array<Runs, 3> runs{Runs{}, Runs{}, Runs{1, {0}, {1}}};
  bool seam = false;
  for (int axis = 0; axis < space_.dimensions; ++axis) {
    runs[axis] = runs_of(box.low[axis] * level.scale[axis], box.high[axis] * level.scale[axis], cells_[axis],
                         level.fold, space_.wraps[axis]);
    seam |= space_.wraps[axis] && (box.low[axis] < 0 || box.high[axis] >= space_.size[axis]);
  }
  const auto& [xs, ys, zs] = runs;
  const auto width = [](const Runs& r) { return size_t(r.end[0] - r.begin[0] + r.end[1] - r.begin[1]); };
  auto used = size_t(1 + kRangeSize * out[0]);
  if (const size_t most = used + kRangeSize * width(ys) * width(zs) * xs.count; out.size() < most) out.resize(most);
  double* const first = out.data() + used;
  double* range = first;
  int32_t last_end = -1;
  for (int k = 0; k < zs.count; ++k) {
    for (int z = zs.begin[k]; z < zs.end[k]; ++z) {
      for (int j = 0; j < ys.count; ++j) {
        for (int y = ys.begin[j]; y < ys.end[j]; ++y) {
          const int32_t* start = level.start.data() + (size_t(z) * cells_[1] + y) * cells_[0];
          for (int i = 0; i < xs.count; ++i) {
            const int32_t begin = start[xs.begin[i]], end = start[xs.end[i]];
            if (begin == end) continue;
            if (begin != last_end) range[0] = begin, range[2] = lanes, range[3] = seam ? 1 : 0, range += kRangeSize;
            range[1 - kRangeSize] = last_end = end;
          }
        }
      }
    }
  }
  const auto added = (range - first) / kRangeSize;
  out[0] += double(added);
}

// What most calls come to: a full block of neighbours with one radius, in two dimensions and away from the edges.
bool NeighbourGrid::list_plain_block(const std::array<const double*, 3>& at, const double* radius, unsigned lanes,
                                     std::vector<double>& out) const {
  constexpr int kMostStrips = 8, kMostSlack = 32;
  if (space_.dimensions != 2 || (lanes != 0xFF && lanes != 0xF)) return false;
  const auto extremes = [&](const double* values) {
    __m128d low = _mm_loadu_pd(values), high = low;
#pragma GCC unroll 3
    for (const int from : {2, lanes == 0xFF ? 4 : 0, lanes == 0xFF ? 6 : 0}) {
      low = _mm_min_pd(low, _mm_loadu_pd(values + from));
      high = _mm_max_pd(high, _mm_loadu_pd(values + from));
    }
    return std::array{std::min(low[0], low[1]), std::max(high[0], high[1])};
  };
  const Level& level = levels_[0];
  const auto [left, right] = extremes(at[0]);
  const auto [bottom, top] = extremes(at[1]);
  const auto [least, reach] = extremes(radius);
  const double across = padded(reach, space_.size[0]), up = padded(reach, space_.size[1]);
  const double x0 = (left - across) * level.scale[0], x1 = (right + across) * level.scale[0];
  const double y0 = (bottom - up) * level.scale[1], y1 = (top + up) * level.scale[1];
  const bool close = (right - left) * level.scale[0] < kMostSlack && (top - bottom) * level.scale[1] < 2;
  if (!(depth_ == 1 && close && reach <= 2 * least && x0 >= 0 && x1 < cells_[0] && y0 >= 0 && y1 < cells_[1] &&
        y1 - y0 < kMostStrips - 1))
    return false;

  if (out.size() <= size_t{kRangeSize} * kMostStrips) out.resize(1 + kRangeSize * kMostStrips);
  const int first = int(y0), strips = int(y1) - first + 1, begin = int(x0), end = int(x1) + 1;
  const int32_t* start = level.start.data() + size_t(first) * cells_[0];
  double* range = out.data() + 1;
  for (int strip = 0; strip < strips; ++strip, start += cells_[0], range += kRangeSize)
    range[0] = start[begin], range[1] = start[end], range[2] = lanes, range[3] = 0;
  out[0] = strips;
  return true;
}

void NeighbourGrid::ranges(const std::array<const double*, 3>& at, const double* radius, unsigned lanes,
                           std::vector<double>& out) const {
  if (list_plain_block(at, radius, lanes, out)) return;
  if (out.empty()) out.resize(1);
  out[0] = 0;
  const auto pad = [&](Box box, double reach) {
    for (int axis = 0; axis < space_.dimensions; ++axis) {
      const double margin = padded(reach, space_.size[axis]);
      box.low[axis] -= margin, box.high[axis] += margin;
    }
    return box;
  };
  const auto box_of = [&](int lane) {
    const Point point{at[0][lane], at[1][lane], at[2][lane]};
    return Box{point, point};
  };
  const auto joined = [](Box a, const Box& b) {
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis)
      a.low[axis] = std::min(a.low[axis], b.low[axis]), a.high[axis] = std::max(a.high[axis], b.high[axis]);
    return a;
  };

  // Mostly the lanes are neighbours with one radius, and one box serves them all.
  const int first = std::countr_zero(lanes);
  Box all = box_of(first);
  bool alike = true;
  for (unsigned rest = lanes & (lanes - 1); rest != 0; rest &= rest - 1) {
    all = joined(all, box_of(std::countr_zero(rest)));
    alike &= radius[std::countr_zero(rest)] == radius[first];
  }
  all = pad(all, radius[first]);
  if (const Level& level = levels_[level_for(radius[first])];
      alike && cost(all, level) <= 4 * cost(pad({}, radius[first]), level))
    return list(all, level, lanes, out);

  struct Group {
    Box box;
    int level;
    unsigned lanes;
  };
  std::array<Group, 8> groups;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled as needed
  Group* end = groups.data();
  for (unsigned rest = lanes; rest != 0; rest &= rest - 1) {
    const int lane = std::countr_zero(rest);
    const Group own{pad(box_of(lane), radius[lane]), level_for(radius[lane]), 1U << lane};
    const Level& level = levels_[own.level];
    Group* group = std::find_if(groups.data(), end, [&](const Group& g) {
      return g.level == own.level && cost(joined(g.box, own.box), level) <= cost(g.box, level) + cost(own.box, level);
    });
    if (group == end)
      *end++ = own;
    else
      *group = {joined(group->box, own.box), own.level, group->lanes | own.lanes};
  }
  for (const Group& group : std::span(groups.data(), end)) list(group.box, levels_[group.level], group.lanes, out);
}

}  // namespace skein::space
