// How the grid is asked. neighbour_grid.cpp is how it is built.
//
// Up to eight agents ask at once, one in each lane of a kernel. Those that stand together and use the same level form a
// group. The box around a group, widened by its greatest radius, covers one or two runs of rows in each strip, and
// those runs are sifted onto the list.
//
// Why the order is stable: an agent's level depends on its own radius alone, and cells are always walked in ascending
// order, even across a seam. So whoever shares its group, its true neighbours come in the level's order. Its fellows
// only add strangers in between, whom it drops when it measures them.
//
// In a jammed grid those runs are mostly strangers. A tree then finds the few who are near, and they are sorted by cell
// and by id, which is the order in which the walk would have met them.
#include <algorithm>
#include <bit>
#include <cmath>

#include "platform/assert.h"
#include "platform/simd.h"
#include "space/neighbour_grid.h"

namespace skein::space {
namespace {

constexpr double kRangeOverhead = 8;   // Starting a range costs about as much as this many candidates.
constexpr int32_t kMostUnsifted = 24;  // Measuring so few takes less time than finding which of them are near.
constexpr int kMostLanes = 8;
constexpr unsigned kEightLanes = 0xFF;
constexpr unsigned kFourLanes = 0xF;

inline Box joined(Box a, const Box& b) {
#pragma GCC unroll 3
  for (int axis = 0; axis < 3; ++axis) {
    a.low[axis] = std::min(a.low[axis], b.low[axis]);
    a.high[axis] = std::max(a.high[axis], b.high[axis]);
  }
  return a;
}

inline Box box_of(const std::array<const double*, 3>& at, int lane) {
  const Point point{at[0][lane], at[1][lane], at[2][lane]};
  return {point, point};
}

// What some lanes have in common.
struct Party {
  Box box;
  double least;  // Of their radii.
  double widest;
};

inline Party party_of(const std::array<const double*, 3>& at, const double* radius, unsigned lanes) {
  SKEIN_ASSERT(lanes != 0 && lanes <= kEightLanes);
  const int first = std::countr_zero(lanes);
  Party party{box_of(at, first), radius[first], radius[first]};
  for (unsigned rest = lanes & (lanes - 1); rest != 0; rest &= rest - 1) {
    const int lane = std::countr_zero(rest);
    party.box = joined(party.box, box_of(at, lane));
    party.least = std::min(party.least, radius[lane]);
    party.widest = std::max(party.widest, radius[lane]);
  }
  return party;
}

inline void start_list(std::vector<double>& out) {
  if (out.empty()) out.resize(1);
  out[0] = 1;
}

// The least and the greatest of four or eight values. With four, the first pair stands in for the last two.
inline std::array<double, 2> extremes(const double* values, bool eight) {
  namespace simd = platform::simd;
  platform::Doubles2 low = simd::load2(values);
  platform::Doubles2 high = low;
#pragma GCC unroll 3
  for (const int from : {2, eight ? 4 : 0, eight ? 6 : 0}) {
    low = simd::lesser(low, simd::load2(values + from));
    high = simd::greater(high, simd::load2(values + from));
  }
  return {std::min(low[0], low[1]), std::max(high[0], high[1])};
}

// Sifts runs onto the end of a list, after the first `used` numbers. Gives how many are then used.
size_t append(const Points& points, const int32_t* rows, std::span<const Run> runs, const Askers& askers, size_t used,
              std::vector<double>& out) {
  size_t most = used + kSieveSlack;
  for (const auto [begin, end] : runs) most += end - begin;
  if (out.size() < most) out.resize(most + most / 2);
  return sift(points, rows, runs, askers, out.data() + used) - out.data();
}

// Fills in the head of a group, which is now the list's last.
void close_group(size_t head, size_t end, const Askers& askers, std::vector<double>& out) {
  const auto end_number = double(int64_t(end));
  out[0] = end_number;
  out[head + NeighbourGrid::kGroupEnd] = end_number;
  out[head + NeighbourGrid::kGroupLanes] = askers.lanes;
  out[head + NeighbourGrid::kGroupSeam] = askers.seam ? 1 : 0;
}

// One group of all the rows, for every lane.
void list_everyone(const protocol::SpaceInfo& space, const int32_t* rows, int32_t count, unsigned lanes,
                   std::vector<double>& out) {
  constexpr size_t kFirstRow = 1 + NeighbourGrid::kGroupHead;
  const size_t end = kFirstRow + count;
  if (out.size() < end + kSieveSlack) out.resize(end + kSieveSlack);
  for (int32_t i = 0; i < count; ++i) out[kFirstRow + i] = rows != nullptr ? rows[i] : i;
  close_group(1, end, {.lanes = lanes, .seam = space.wraps[0] || space.wraps[1] || space.wraps[2]}, out);
}

}  // namespace

// A finer level also brings strangers from other tiles, about one for each cell that the query covers.
int NeighbourGrid::level_for(double radius) const {
  const Box around{{}, {2 * radius, 2 * radius, 2 * radius}};
  int level = 0;
  while (level + 1 < depth_ && cost(around, levels_[level + 1]) < levels_[level].crowding) ++level;
  return level;
}

// About how many candidates' worth of time it takes to walk a box.
inline double NeighbourGrid::cost(const Box& box, const Level& level) const {
  const auto cells = [&](int axis) {
    return std::min<double>((box.high[axis] - box.low[axis]) * level.scale[axis] + 1, cells_[axis]);
  };
  return (cells(0) + kRangeOverhead) * cells(1) * (space_.dimensions == 3 ? cells(2) : 1);
}

// What this gives is a reach, which is measured from the space's origin as the cells are.
inline Box NeighbourGrid::widened(Box box, double radius) const {
  for (int axis = 0; axis < space_.dimensions; ++axis) {
    const double margin = padded(radius, space_.size[axis]);
    box.low[axis] = (box.low[axis] - space_.origin[axis]) - margin;
    box.high[axis] = (box.high[axis] - space_.origin[axis]) + margin;
  }
  return box;
}

// `low` and `high` are measured in cells, and run on through all `fold` tiles.
inline NeighbourGrid::Spans NeighbourGrid::spans_of(double low, double high, int cells, double fold, bool wraps) {
  if (low >= 0 && high < cells) return {1, {int(low)}, {int(high) + 1}};
  if (!wraps) {
    low = std::clamp(low, 0.0, cells * fold - 1);
    high = std::clamp(high, 0.0, cells * fold - 1);
  }
  if (!(high - low < cells)) return {1, {0}, {cells}};
  const int64_t length = floor_of(high) - floor_of(low) + 1;
  if (length >= cells) return {1, {0}, {cells}};

  const auto first = int((floor_of(low) % cells + cells) % cells);
  const auto last = int(first + length);
  if (last <= cells) return {1, {first}, {last}};
  return {2, {0, first}, {last - cells, cells}};
}

inline std::array<NeighbourGrid::Spans, 3> NeighbourGrid::spans_over(const Box& reach, const Level& level) const {
  std::array<Spans, 3> spans{Spans{}, Spans{}, Spans{1, {0}, {1}}};
  for (int axis = 0; axis < space_.dimensions; ++axis) {
    spans[axis] = spans_of(reach.low[axis] * level.scale[axis], reach.high[axis] * level.scale[axis], cells_[axis],
                           level.fold, space_.wraps[axis]);
  }
  return spans;
}

inline bool NeighbourGrid::crosses_seam(const Box& reach) const {
  bool crosses = false;
  for (int axis = 0; axis < space_.dimensions; ++axis)
    crosses |= space_.wraps[axis] && (reach.low[axis] < 0 || reach.high[axis] >= space_.size[axis]);
  return crosses;
}

// Calls `visit` with each run of `rows_` that the spans cover, in ascending order.
template <class Visit>
inline void NeighbourGrid::for_runs(const std::array<Spans, 3>& spans, const Level& level, Visit visit) const {
  const auto& [xs, ys, zs] = spans;
  for (int k = 0; k < zs.count; ++k) {
    for (int z = zs.begin[k]; z < zs.end[k]; ++z) {
      for (int j = 0; j < ys.count; ++j) {
        for (int y = ys.begin[j]; y < ys.end[j]; ++y) {
          const int32_t* start = level.start.data() + (size_t(z) * cells_[1] + y) * cells_[0];
          for (int i = 0; i < xs.count; ++i) visit(Run{start[xs.begin[i]], start[xs.end[i]]});
        }
      }
    }
  }
}

// Adds one group to the list.
void NeighbourGrid::list(const Points& points, Askers askers, const Box& reach, const Level& level,
                         std::vector<double>& out) const {
  constexpr size_t kRunsTogether = 64;
  askers.seam = crosses_seam(reach);

  const bool in_order = arranged_ && &level == &levels_[depth_ - 1];
  const int32_t* rows = in_order ? nullptr : rows_.as<int32_t>();
  const int32_t skipped = in_order ? level.first : 0;
  const auto head = size_t(int64_t(out[0]));
  size_t used = head + kGroupHead;
  std::array<Run, kRunsTogether> runs;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled as needed
  size_t waiting = 0;
  const auto flush = [&] {
    used = append(points, rows, {runs.data(), waiting}, askers, used, out);
    waiting = 0;
  };

  for_runs(spans_over(reach, level), level, [&](Run run) {
    runs[waiting] = {run.begin - skipped, run.end - skipped};  // Always store: a branch here would mispredict.
    waiting += run.begin < run.end ? 1 : 0;
    if (waiting == runs.size()) flush();
  });
  flush();
  close_group(head, used, askers, out);
}

// What most calls come to: a full block of neighbours, in two dimensions and away from the edges. False if this is not
// such a call, and then it has listed nothing.
bool NeighbourGrid::list_plain_block(const Points& points, const std::array<const double*, 3>& at, const double* radius,
                                     unsigned lanes, std::vector<double>& out) const {
  constexpr int kMostStrips = 8;
  constexpr int kMostCellsApart = 32;
  constexpr int kMostStripsApart = 2;
  if (space_.dimensions != 2 || (lanes != kEightLanes && lanes != kFourLanes)) return false;
  const bool eight = lanes == kEightLanes;
  const auto [left, right] = extremes(at[0], eight);
  const auto [bottom, top] = extremes(at[1], eight);
  const double reach = extremes(radius, eight)[1];

  const Level& level = levels_[0];
  const double across = padded(reach, space_.size[0]);
  const double up = padded(reach, space_.size[1]);
  const double x0 = (left - space_.origin[0] - across) * level.scale[0];
  const double x1 = (right - space_.origin[0] + across) * level.scale[0];
  const double y0 = (bottom - space_.origin[1] - up) * level.scale[1];
  const double y1 = (top - space_.origin[1] + up) * level.scale[1];
  const bool close =
      (right - left) * level.scale[0] < kMostCellsApart && (top - bottom) * level.scale[1] < kMostStripsApart;
  if (depth_ != 1 || !close) return false;
  const bool inside = x0 >= 0 && x1 < cells_[0] && y0 >= 0 && y1 < cells_[1];
  if (!inside || !(y1 - y0 < kMostStrips - 1)) return false;

  const int first_strip = int(y0);
  const int strips = int(y1) - first_strip + 1;
  const int begin = int(x0);
  const int end = int(x1) + 1;
  const int32_t* start = level.start.data() + size_t(first_strip) * cells_[0];
  std::array<Run, kMostStrips> runs;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled as needed
  for (int strip = 0; strip < strips; ++strip) {
    runs[strip] = {start[begin], start[end]};
    __builtin_prefetch(start + end + kLookAhead);
    start += cells_[0];
  }

  const Askers askers{{{left, bottom}, {right, top}}, reach, lanes, false};
  const int32_t* rows = arranged_ ? nullptr : rows_.as<int32_t>();
  const size_t used = append(points, rows, {runs.data(), size_t(strips)}, askers, 1 + kGroupHead, out);
  close_group(1, used, askers, out);
  return true;
}

// Each lane joins the first group on its level with which walking together costs no more than walking apart.
inline void NeighbourGrid::list_in_groups(const Points& points, const std::array<const double*, 3>& at,
                                          const double* radius, unsigned lanes, std::vector<double>& out) const {
  struct Group {
    Askers askers;
    Box reach;
    int level;
  };
  std::array<Group, kMostLanes> groups;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled as needed
  Group* end = groups.data();
  for (unsigned rest = lanes; rest != 0; rest &= rest - 1) {
    const int lane = std::countr_zero(rest);
    const Box box = box_of(at, lane);
    const Group own{{box, radius[lane], 1U << lane, false}, widened(box, radius[lane]), level_for(radius[lane])};
    const Level& level = levels_[own.level];
    Group* group = std::find_if(groups.data(), end, [&](const Group& other) {
      if (other.level != own.level) return false;
      return cost(joined(other.reach, own.reach), level) <= cost(other.reach, level) + cost(own.reach, level);
    });
    if (group == end) {
      *end = own;
      ++end;
      continue;
    }
    group->reach = joined(group->reach, own.reach);
    group->askers.box = joined(group->askers.box, box);
    group->askers.radius = std::max(group->askers.radius, radius[lane]);
    group->askers.lanes |= own.askers.lanes;
  }
  for (const Group& group : std::span(groups.data(), end))
    list(points, group.askers, group.reach, levels_[group.level], out);
}

void NeighbourGrid::list_lanes(const Points& points, const std::array<const double*, 3>& at, const double* radius,
                               unsigned lanes, std::vector<double>& out) const {
  constexpr double kMostLoneWalks = 4;  // What one walk for all lanes may cost.
  const auto [all, least, widest] = party_of(at, radius, lanes);

  // Mostly the lanes are neighbours on one level, and the box of the widest serves them all.
  const Box reach = widened(all, widest);
  const int depth = level_for(widest);
  const Level& level = levels_[depth];
  if (depth == level_for(least) && cost(reach, level) <= kMostLoneWalks * cost(widened({}, widest), level)) {
    list(points, {all, widest, lanes, false}, reach, level, out);
  } else {
    list_in_groups(points, at, radius, lanes, out);
  }
}

void NeighbourGrid::candidates(const Points& points, const std::array<const double*, 3>& at, const double* radius,
                               unsigned lanes, std::vector<double>& out) const {
  if (count_ <= kMostUnsifted && depth_ == 1) {
    list_everyone(space_, arranged_ ? nullptr : rows_.as<int32_t>(), count_, lanes, out);
    return;
  }
  const bool listed = list_plain_block(points, at, radius, lanes, out);
  if (listed) return;
  start_list(out);
  list_lanes(points, at, radius, lanes, out);
}

// The rows of a walk around a box, and something for each strip. Past `enough` it may give less than the whole.
double NeighbourGrid::walk_cost(const Box& box, double radius, double enough) const {
  const Level& level = levels_[level_for(radius)];
  const std::array<Spans, 3> spans = spans_over(widened(box, radius), level);
  const double for_strips = kRangeOverhead * spans[1].cells() * spans[2].cells();
  if (for_strips > enough) return for_strips;
  int32_t rows = 0;
  for_runs(spans, level, [&](Run run) { rows += run.end - run.begin; });
  return for_strips + rows;
}

double NeighbourGrid::walk_cost(const Point& at, double radius) const { return walk_cost({at, at}, radius, HUGE_VAL); }

// A walk for all lanes on one level covers each one's own. So if that is cheap, theirs need not be counted.
unsigned NeighbourGrid::costly_lanes(const std::array<const double*, 3>& at, const double* radius, const double* most,
                                     unsigned lanes) const {
  if (!std::has_single_bit(lanes)) {
    const auto [all, least, widest] = party_of(at, radius, lanes);
    double strictest = HUGE_VAL;
    for (unsigned rest = lanes; rest != 0; rest &= rest - 1)
      strictest = std::min(strictest, most[std::countr_zero(rest)]);
    if (level_for(least) == level_for(widest) && walk_cost(all, widest, strictest) <= strictest) return 0;
  }

  unsigned costly = 0;
  for (unsigned rest = lanes; rest != 0; rest &= rest - 1) {
    const int lane = std::countr_zero(rest);
    if (walk_cost(box_of(at, lane), radius[lane], most[lane]) > most[lane]) costly |= 1U << lane;
  }
  return costly;
}

// Adds what a tree has found to the list, as one group in the order of the askers' level.
void NeighbourGrid::list_finds(const Points& points, Askers askers, PointTree::Finds& finds,
                               std::vector<double>& out) const {
  const Level& level = levels_[level_for(askers.radius)];
  for (const int32_t row : finds.rows)
    finds.ranked.push_back({double(cell_of(points.at(row), level)), points.ids[row], row});
  std::sort(finds.ranked.begin(), finds.ranked.end());

  const auto head = size_t(out[0]);
  const size_t end = head + kGroupHead + finds.ranked.size();
  if (out.size() < end) out.resize(end + end / 2);
  std::ranges::transform(finds.ranked, out.begin() + ptrdiff_t(head + kGroupHead), &PointTree::Ranked::row);
  askers.seam = crosses_seam(widened(askers.box, askers.radius));
  close_group(head, end, askers, out);
}

// The tree is asked for all lanes together, and failing that for each. It gives up where so many are truly near that
// sorting them would cost more than the walk.
void NeighbourGrid::candidates_by_tree(const Points& points, const std::array<const double*, 3>& at,
                                       const double* radius, unsigned lanes, const PointTree& tree,
                                       PointTree::Finds& finds, std::vector<double>& out) const {
  constexpr double kCheapWalk = 128;
  constexpr size_t kFewFinds = 64;
  constexpr double kRowsAFind = 16;  // So many can be sifted while the tree finds and sorts one.
  const auto list_by_tree = [&](const Askers& askers, size_t most) {
    const bool are_few = tree.within(askers.box, askers.radius, most, {}, finds);
    if (are_few) list_finds(points, askers, finds, out);
    return are_few;
  };

  start_list(out);
  const auto [all, least, widest] = party_of(at, radius, lanes);
  unsigned rest = lanes;
  if (level_for(least) == level_for(widest)) {
    if (walk_cost(all, widest, kCheapWalk) <= kCheapWalk) {
      list_lanes(points, at, radius, lanes, out);
      return;
    }
    if (list_by_tree({all, widest, lanes, false}, kFewFinds)) return;
  }

  for (; rest != 0; rest &= rest - 1) {
    const int lane = std::countr_zero(rest);
    const Box box = box_of(at, lane);
    const double share_of_walk = walk_cost(box.low, radius[lane]) / std::popcount(rest);
    const size_t most = kFewFinds / kMostLanes + size_t(share_of_walk / kRowsAFind);
    if (!list_by_tree({box, radius[lane], 1U << lane, false}, most)) break;
  }
  if (rest != 0) list_lanes(points, at, radius, rest, out);
}

}  // namespace skein::space
