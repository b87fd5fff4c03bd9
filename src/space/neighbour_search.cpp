#include <emmintrin.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "space/neighbour_grid.h"

namespace skein::space {
namespace {

constexpr double kRangeOverhead = 8;  // Starting a range costs about as much as this many candidates.

// The cells of one axis that an interval covers, as one or two ascending spans.
struct Spans {
  int count;
  std::array<int, 2> begin, end;
};

inline Spans spans_of(double low, double high, int cells, double fold, bool wraps) {
  if (low >= 0 && high < cells) return {1, {int(low)}, {int(high) + 1}};
  if (!wraps) low = std::clamp(low, 0.0, cells * fold - 1), high = std::clamp(high, 0.0, cells * fold - 1);
  if (!(high - low < cells)) return {1, {0}, {cells}};
  const int64_t length = floor_of(high) - floor_of(low) + 1;
  if (length >= cells) return {1, {0}, {cells}};
  const auto first = int((floor_of(low) % cells + cells) % cells), last = int(first + length);
  return last <= cells ? Spans{1, {first}, {last}} : Spans{2, {0, first}, {last - cells, cells}};
}

inline Box joined(Box a, const Box& b) {
#pragma GCC unroll 3
  for (int axis = 0; axis < 3; ++axis)
    a.low[axis] = std::min(a.low[axis], b.low[axis]), a.high[axis] = std::max(a.high[axis], b.high[axis]);
  return a;
}

// Sifts runs onto the end of a list, after the first `used` numbers. Gives how many are then used.
size_t append(const Points& points, const int32_t* rows, std::span<const Run> runs, const Askers& askers, size_t used,
              std::vector<double>& out) {
  size_t most = used + kSieveSlack;
  for (const auto [begin, end] : runs) most += end - begin;
  if (out.size() < most) out.resize(most + most / 2);
  return sift(points, rows, runs, askers, out.data() + used) - out.data();
}

void close_group(size_t head, size_t end, const Askers& askers, std::vector<double>& out) {
  out[0] = out[head] = double(int64_t(end));
  out[head + 1] = askers.lanes;
  out[head + 2] = askers.seam ? 1 : 0;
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

inline Box NeighbourGrid::widened(Box box, double radius) const {
  for (int axis = 0; axis < space_.dimensions; ++axis) {
    const double margin = padded(radius, space_.size[axis]);
    box.low[axis] -= margin, box.high[axis] += margin;
  }
  return box;
}

void NeighbourGrid::list(const Points& points, Askers askers, const Box& reach, const Level& level,
                         std::vector<double>& out) const {
  std::array<Spans, 3> spans{Spans{}, Spans{}, Spans{1, {0}, {1}}};
  for (int axis = 0; axis < space_.dimensions; ++axis) {
    spans[axis] = spans_of(reach.low[axis] * level.scale[axis], reach.high[axis] * level.scale[axis], cells_[axis],
                           level.fold, space_.wraps[axis]);
    askers.seam |= space_.wraps[axis] && (reach.low[axis] < 0 || reach.high[axis] >= space_.size[axis]);
  }
  const auto& [xs, ys, zs] = spans;
  const bool in_order = arranged_ && &level == &levels_[depth_ - 1];
  const int32_t* rows = in_order ? nullptr : rows_.as<int32_t>();
  const int32_t skipped = in_order ? level.first : 0;
  const auto head = size_t(int64_t(out[0]));
  size_t used = head + kGroupHead, waiting = 0;
  std::array<Run, 64> runs;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled as needed
  const auto flush = [&] { used = append(points, rows, {runs.data(), std::exchange(waiting, 0)}, askers, used, out); };
  for (int k = 0; k < zs.count; ++k) {
    for (int z = zs.begin[k]; z < zs.end[k]; ++z) {
      for (int j = 0; j < ys.count; ++j) {
        for (int y = ys.begin[j]; y < ys.end[j]; ++y) {
          const int32_t* start = level.start.data() + (size_t(z) * cells_[1] + y) * cells_[0];
          for (int i = 0; i < xs.count; ++i) {
            const Run run = runs[waiting] = {start[xs.begin[i]] - skipped, start[xs.end[i]] - skipped};
            waiting += run.begin < run.end ? 1 : 0;
            if (waiting == runs.size()) flush();
          }
        }
      }
    }
  }
  flush();
  close_group(head, used, askers, out);
}

// What most calls come to: a full block of neighbours, in two dimensions and away from the edges.
bool NeighbourGrid::list_plain_block(const Points& points, const std::array<const double*, 3>& at, const double* radius,
                                     unsigned lanes, std::vector<double>& out) const {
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
  const double reach = extremes(radius)[1];
  const double across = padded(reach, space_.size[0]), up = padded(reach, space_.size[1]);
  const double x0 = (left - across) * level.scale[0], x1 = (right + across) * level.scale[0];
  const double y0 = (bottom - up) * level.scale[1], y1 = (top + up) * level.scale[1];
  const bool close = (right - left) * level.scale[0] < kMostSlack && (top - bottom) * level.scale[1] < 2;
  if (!(depth_ == 1 && close && x0 >= 0 && x1 < cells_[0] && y0 >= 0 && y1 < cells_[1] && y1 - y0 < kMostStrips - 1))
    return false;

  const int first = int(y0), strips = int(y1) - first + 1, begin = int(x0), end = int(x1) + 1;
  const int32_t* start = level.start.data() + size_t(first) * cells_[0];
  std::array<Run, kMostStrips> runs;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled as needed
  for (int strip = 0; strip < strips; ++strip, start += cells_[0]) {
    runs[strip] = {start[begin], start[end]};
    __builtin_prefetch(start + end + kLookAhead);
  }
  const Askers askers{{{left, bottom}, {right, top}}, reach, lanes, false};
  const int32_t* rows = arranged_ ? nullptr : rows_.as<int32_t>();
  close_group(1, append(points, rows, {runs.data(), size_t(strips)}, askers, 1 + kGroupHead, out), askers, out);
  return true;
}

void NeighbourGrid::candidates(const Points& points, const std::array<const double*, 3>& at, const double* radius,
                               unsigned lanes, std::vector<double>& out) const {
  if (list_plain_block(points, at, radius, lanes, out)) return;
  if (out.empty()) out.resize(1);
  out[0] = 1;
  const auto box_of = [&](int lane) {
    const Point point{at[0][lane], at[1][lane], at[2][lane]};
    return Box{point, point};
  };

  // Mostly the lanes are neighbours on one level, and the box of the widest serves them all.
  const int first = std::countr_zero(lanes);
  Box all = box_of(first);
  double least = radius[first], widest = least;
  for (unsigned rest = lanes & (lanes - 1); rest != 0; rest &= rest - 1) {
    const int lane = std::countr_zero(rest);
    all = joined(all, box_of(lane));
    least = std::min(least, radius[lane]), widest = std::max(widest, radius[lane]);
  }
  const Box reach = widened(all, widest);
  if (const int depth = level_for(widest);
      depth == level_for(least) && cost(reach, levels_[depth]) <= 4 * cost(widened({}, widest), levels_[depth]))
    return list(points, {all, widest, lanes, false}, reach, levels_[depth], out);

  struct Group {
    Askers askers;
    Box reach;
    int level;
  };
  std::array<Group, 8> groups;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled as needed
  Group* end = groups.data();
  for (unsigned rest = lanes; rest != 0; rest &= rest - 1) {
    const int lane = std::countr_zero(rest);
    const Group own{
        {box_of(lane), radius[lane], 1U << lane, false}, widened(box_of(lane), radius[lane]), level_for(radius[lane])};
    const Level& level = levels_[own.level];
    Group* group = std::find_if(groups.data(), end, [&](const Group& g) {
      return g.level == own.level &&
             cost(joined(g.reach, own.reach), level) <= cost(g.reach, level) + cost(own.reach, level);
    });
    if (group == end) {
      *end++ = own;
      continue;
    }
    group->reach = joined(group->reach, own.reach);
    group->askers = {joined(group->askers.box, own.askers.box), std::max(group->askers.radius, radius[lane]),
                     group->askers.lanes | own.askers.lanes, false};
  }
  for (const Group& group : std::span(groups.data(), end))
    list(points, group.askers, group.reach, levels_[group.level], out);
}

}  // namespace skein::space
