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
void list_everyone(const Extent& space, const int32_t* rows, int32_t count, unsigned lanes, std::vector<double>& out) {
  constexpr size_t kFirstRow = 1 + NeighbourGrid::kGroupHead;
  const size_t end = kFirstRow + count;
  if (out.size() < end + kSieveSlack) out.resize(end + kSieveSlack);
  for (int32_t i = 0; i < count; ++i) out[kFirstRow + i] = rows != nullptr ? rows[i] : i;
  close_group(1, end, {.lanes = lanes, .seam = space.wraps[0] || space.wraps[1] || space.wraps[2]}, out);
}

}  // namespace

// Adds one group to the list.
void NeighbourGrid::list(const Points& points, Askers askers, const Box& reach, int depth,
                         std::vector<double>& out) const {
  constexpr size_t kRunsTogether = 64;
  askers.seam = shape_.crosses_seam(reach);

  const bool in_order = arranged_ && depth == shape_.depth - 1;
  const int32_t* rows = in_order ? nullptr : rows_.as<int32_t>();
  const int32_t skipped = in_order ? starts_[depth][0] : 0;
  const auto head = size_t(int64_t(out[0]));
  size_t used = head + kGroupHead;
  std::array<Run, kRunsTogether> runs;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled as needed
  size_t waiting = 0;
  const auto flush = [&] {
    used = append(points, rows, {runs.data(), waiting}, askers, used, out);
    waiting = 0;
  };

  shape_.for_runs(shape_.spans_over(reach, shape_.levels[depth]), starts_[depth].data(), [&](Run run) {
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
  if (shape_.space.dimensions != 2 || (lanes != kEightLanes && lanes != kFourLanes)) return false;
  const bool eight = lanes == kEightLanes;
  const auto [left, right] = extremes(at[0], eight);
  const auto [bottom, top] = extremes(at[1], eight);
  const double reach = extremes(radius, eight)[1];

  const Level& level = shape_.levels[0];
  const double across = padded(reach, shape_.space.size[0]);
  const double up = padded(reach, shape_.space.size[1]);
  const double x0 = (left - shape_.space.origin[0] - across) * level.scale[0];
  const double x1 = (right - shape_.space.origin[0] + across) * level.scale[0];
  const double y0 = (bottom - shape_.space.origin[1] - up) * level.scale[1];
  const double y1 = (top - shape_.space.origin[1] + up) * level.scale[1];
  const bool close =
      (right - left) * level.scale[0] < kMostCellsApart && (top - bottom) * level.scale[1] < kMostStripsApart;
  if (shape_.depth != 1 || !close) return false;
  const bool inside = x0 >= 0 && x1 < shape_.cells[0] && y0 >= 0 && y1 < shape_.cells[1];
  if (!inside || !(y1 - y0 < kMostStrips - 1)) return false;

  const int first_strip = int(y0);
  const int strips = int(y1) - first_strip + 1;
  const int begin = int(x0);
  const int end = int(x1) + 1;
  const int32_t* start = starts_[0].data() + size_t(first_strip) * shape_.cells[0];
  std::array<Run, kMostStrips> runs;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled as needed
  for (int strip = 0; strip < strips; ++strip) {
    runs[strip] = {start[begin], start[end]};
    __builtin_prefetch(start + end + kLookAhead);
    start += shape_.cells[0];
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
    const Group own{
        {box, radius[lane], 1U << lane, false}, shape_.widened(box, radius[lane]), shape_.level_for(radius[lane])};
    const Level& level = shape_.levels[own.level];
    Group* group = std::find_if(groups.data(), end, [&](const Group& other) {
      if (other.level != own.level) return false;
      return shape_.cost(joined(other.reach, own.reach), level) <=
             shape_.cost(other.reach, level) + shape_.cost(own.reach, level);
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
  for (const Group& group : std::span(groups.data(), end)) list(points, group.askers, group.reach, group.level, out);
}

void NeighbourGrid::list_lanes(const Points& points, const std::array<const double*, 3>& at, const double* radius,
                               unsigned lanes, std::vector<double>& out) const {
  constexpr double kMostLoneWalks = 4;  // What one walk for all lanes may cost.
  const auto [all, least, widest] = party_of(at, radius, lanes);

  // Mostly the lanes are neighbours on one level, and the box of the widest serves them all.
  const Box reach = shape_.widened(all, widest);
  const int depth = shape_.level_for(widest);
  const Level& level = shape_.levels[depth];
  if (depth == shape_.level_for(least) &&
      shape_.cost(reach, level) <= kMostLoneWalks * shape_.cost(shape_.widened({}, widest), level)) {
    list(points, {all, widest, lanes, false}, reach, depth, out);
  } else {
    list_in_groups(points, at, radius, lanes, out);
  }
}

void NeighbourGrid::candidates(const Points& points, const std::array<const double*, 3>& at, const double* radius,
                               unsigned lanes, std::vector<double>& out) const {
  if (shape_.count <= kMostUnsifted && shape_.depth == 1) {
    list_everyone(shape_.space, arranged_ ? nullptr : rows_.as<int32_t>(), shape_.count, lanes, out);
    return;
  }
  const bool listed = list_plain_block(points, at, radius, lanes, out);
  if (listed) return;
  start_list(out);
  list_lanes(points, at, radius, lanes, out);
}

double NeighbourGrid::walk_cost(const Box& box, double radius, double enough) const {
  return shape_.walk_cost(box, radius, starts_[shape_.level_for(radius)].data(), enough);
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
    if (shape_.level_for(least) == shape_.level_for(widest) && walk_cost(all, widest, strictest) <= strictest) return 0;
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
  const Level& level = shape_.levels[shape_.level_for(askers.radius)];
  for (const int32_t row : finds.rows)
    finds.ranked.push_back({double(shape_.cell_of(points.at(row), level)), points.ids[row], row});
  std::sort(finds.ranked.begin(), finds.ranked.end());

  const auto head = size_t(out[0]);
  const size_t end = head + kGroupHead + finds.ranked.size();
  if (out.size() < end) out.resize(end + end / 2);
  std::ranges::transform(finds.ranked, out.begin() + ptrdiff_t(head + kGroupHead), &PointTree::Ranked::row);
  askers.seam = shape_.crosses_seam(shape_.widened(askers.box, askers.radius));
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
  if (shape_.level_for(least) == shape_.level_for(widest)) {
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
