// Both neighbour grids, the tree and the sieve, beside measuring the distance to everyone.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "properties.h"
#include "space/moving_grid.h"
#include "space/neighbour_grid.h"
#include "split_threads.h"

namespace skein::space {
namespace {

using namespace properties;
using Rows = std::vector<int32_t>;
using Ids = std::vector<double>;

enum class Layout : uint8_t { even, clumps, one_point, line, lattice, edges };

// Agents laid out awkwardly in an awkward space. Ids are in no order.
class Crowd {
 public:
  Dice dice;
  protocol::SpaceInfo space{.dimensions = pick(2, 3)};
  Ids ids;

  explicit Crowd(int count, Layout layout = Layout(pick(0, 5)))
      : layout_(layout), grain_(pick_from({1e-2, 1e-5, 1e-11})) {
    const double side = pick_from({1.0, 100.0, 0.3, 1e-9, 1e12});
    for (int axis = 0; axis < space.dimensions; ++axis) {
      space.size[axis] = side * pick_from({1.0, 1.0, 3.0, 1e-3});
      space.wraps[axis] = pick(0, 1) == 1;
      space.origin[axis] = side * pick_from({0.0, 0.0, -0.5, -3.0, 5200.1});
    }
    for (int i = 0; i < count; ++i) add();
    for (int left = count; left > 1; --left) std::swap(ids[left - 1], ids[dice.below(left)]);
  }

  [[nodiscard]] int32_t count() const { return int32_t(ids.size()); }
  [[nodiscard]] Point at(int32_t row) const { return {axis(0)[row], axis(1)[row], axis(2)[row]}; }
  [[nodiscard]] Points points() const {
    return {&space, {axis(0), axis(1), space.dimensions == 3 ? axis(2) : nullptr}, ids.data(), count()};
  }

  void add() {
    ids.push_back(count() + 1);
    for (world::Buffer& buffer : axes_) buffer.reserve(std::bit_ceil(ids.size()) * sizeof(double));
    move(count() - 1, any_point());
  }

  void move(int32_t row, const Point& to) {
    for (int i = 0; i < 3; ++i) axis(i)[row] = to[i];
  }

  // Makes `rows[i]` row i.
  void arrange(const Rows& rows) {
    const Ids old_ids = ids;
    std::vector<Point> old_points(count());
    for (int32_t row = 0; row < count(); ++row) old_points[row] = at(row);
    for (int32_t row = 0; row < count(); ++row) {
      ids[row] = old_ids[rows[row]];
      move(row, old_points[rows[row]]);
    }
  }

  [[nodiscard]] Point any_point() {
    const double shared = dice.fraction();
    const int clump = dice.below(3);
    Point point{};
    for (int i = 0; i < space.dimensions; ++i) {
      double part = dice.fraction();
      if (layout_ == Layout::clumps) part = clump * 0.495 + part * grain_;
      if (layout_ == Layout::one_point) part = 0.25;
      if (layout_ == Layout::line) part = shared;
      if (layout_ == Layout::lattice) part = dice.below(10) / 10.0;
      if (layout_ == Layout::edges) part = dice.one_of({0.0, 1.0, part * grain_, 1 - part * grain_, part});
      const double origin = space.origin[i];
      point[i] = std::min(origin + part * space.size[i], std::nextafter(origin + space.size[i], origin));
    }
    return point;
  }

  // So much of the way from the origin to a point.
  [[nodiscard]] Point pulled(Point point, double part) const {
    for (int i = 0; i < 3; ++i) point[i] = std::min(point[i], space.origin[i] + (point[i] - space.origin[i]) * part);
    return point;
  }

  // Often just the distance to some agent, which then stands on the very rim.
  [[nodiscard]] double any_radius(const Point& from) {
    const double side = space.size[0];
    const double to_someone = count() == 0 ? 0 : std::sqrt(distance2(from, dice.below(count())));
    return dice.one_of({to_someone, to_someone, 0.0, side * grain_ / 10, side / 50, side / 10, side * 2});
  }

  [[nodiscard]] double distance2(const Point& from, int32_t row) const {
    double sum = 0;
    for (int i = 0; i < space.dimensions; ++i) {
      const double straight = std::abs(axis(i)[row] - from[i]);
      const double apart = space.wraps[i] ? std::min(straight, space.size[i] - straight) : straight;
      sum += apart * apart;
    }
    return sum;
  }

  // The ids of those of `rows` that are in reach, in the same order.
  [[nodiscard]] Ids within(const Point& from, double radius, std::span<const int32_t> rows) const {
    Ids near;
    for (const int32_t row : rows)
      if (std::sqrt(distance2(from, row)) <= radius) near.push_back(ids[row]);
    return near;
  }

  [[nodiscard]] Rows rows_by_id() const {
    Rows rows(count());
    for (int32_t row = 0; row < count(); ++row) rows[size_t(ids[row]) - 1] = row;
    return rows;
  }

 private:
  [[nodiscard]] double* axis(int i) const { return axes_[i].as<double>(); }

  const Layout layout_;
  const double grain_;
  std::array<world::Buffer, 3> axes_;
};

int any_count() { return pick_from({0, 1, 2, 9, 70, 300, 1200}); }

Ids sorted(Ids ids) {
  std::ranges::sort(ids);
  return ids;
}

struct Query {
  std::array<std::array<double, 8>, 3> at{};
  std::array<double, 8> radius{};

  [[nodiscard]] std::array<const double*, 3> places() const { return {at[0].data(), at[1].data(), at[2].data()}; }
  [[nodiscard]] Point point(int lane) const { return {at[0][lane], at[1][lane], at[2][lane]}; }
};

// Either eight that stand side by side in the grid, as in a kernel, or eight from anywhere.
Query any_query(Crowd& crowd, const NeighbourGrid& grid) {
  const bool side_by_side = crowd.count() >= 8 && crowd.dice.below(3) > 0;
  const int first = side_by_side ? crowd.dice.below(crowd.count() - 7) : 0;
  const bool one_radius = crowd.dice.below(2) == 0;
  Query query;
  for (int lane = 0; lane < 8; ++lane) {
    const Point point = side_by_side ? crowd.at(grid.order()[first + lane]) : crowd.any_point();
    for (int axis = 0; axis < 3; ++axis) query.at[axis][lane] = point[axis];
    query.radius[lane] = one_radius && lane > 0 ? query.radius[0] : crowd.any_radius(point);
  }
  return query;
}

// What one of `lanes` finds, in the grid's order.
Ids found_by(int lane, unsigned lanes, const Query& query, const Crowd& crowd, const NeighbourGrid& grid,
             const PointTree* tree = nullptr) {
  std::vector<double> list;
  PointTree::Finds finds;
  if (tree != nullptr) {
    grid.candidates_by_tree(crowd.points(), query.places(), query.radius.data(), lanes, *tree, finds, list);
  } else {
    grid.candidates(crowd.points(), query.places(), query.radius.data(), lanes, list);
  }
  Rows rows;
  for (size_t head = 1; head < size_t(list[0]); head = size_t(list[head])) {
    if ((unsigned(list[head + NeighbourGrid::kGroupLanes]) >> lane & 1) == 0) continue;
    for (size_t i = head + NeighbourGrid::kGroupHead; i < size_t(list[head]); ++i) rows.push_back(int32_t(list[i]));
  }
  return crowd.within(query.point(lane), query.radius[lane], rows);
}

void build(NeighbourGrid& grid, const Crowd& crowd) {
  const Rows by_id = crowd.rows_by_id();
  grid.build(crowd.points(), [&] { return std::span(by_id); });
}

RC_GTEST_PROP(NeighbourGrid, FindsEachNeighbourOnceInAnOrderThatNothingElseChanges, ()) {
  Crowd crowd(any_count());
  NeighbourGrid grid;
  build(grid, crowd);
  const Rows everyone = crowd.rows_by_id();
  std::vector<Query> queries(8);
  std::vector<Ids> answers;
  for (int lane = 0; lane < 8; ++lane) {
    queries[lane] = any_query(crowd, grid);
    const Query& query = queries[lane];
    answers.push_back(found_by(lane, 1U << lane, query, crowd, grid));
    RC_ASSERT(sorted(answers[lane]) == crowd.within(query.point(lane), query.radius[lane], everyone));
  }
  const auto check_in_company = [&] {
    for (int lane = 0; lane < 8; ++lane) {
      const unsigned lanes = crowd.dice.one_of({0xFFU, 0xFFU, 0xFU, unsigned(crowd.dice.below(256))}) | 1U << lane;
      RC_ASSERT(found_by(lane, lanes, queries[lane], crowd, grid) == answers[lane]);
    }
  };
  check_in_company();

  crowd.arrange({grid.order().begin(), grid.order().end()});
  grid.rows_arranged();
  check_in_company();

  crowd.arrange(crowd.rows_by_id());
  on_threads(pick(1, 4), [&] { build(grid, crowd); });
  check_in_company();
}

RC_GTEST_PROP(NeighbourGrid, KeepsItsOrderWhenATreeFindsTheCandidates, ()) {
  Crowd crowd(pick_from({70, 1200, 4000}), pick(0, 1) == 0 ? Layout::line : Layout(pick(0, 5)));
  NeighbourGrid grid;
  build(grid, crowd);
  PointTree tree;
  tree.build(crowd.points());
  std::vector<Query> queries(8);
  std::vector<Ids> answers;
  for (int lane = 0; lane < 8; ++lane) {
    queries[lane] = any_query(crowd, grid);
    const double narrowing = crowd.dice.one_of({1.0, 0.1, 0.01});
    for (double& radius : queries[lane].radius) radius *= narrowing;
    answers.push_back(found_by(lane, 1U << lane, queries[lane], crowd, grid));
  }
  const auto check = [&] {
    for (int lane = 0; lane < 8; ++lane) {
      const unsigned lanes = crowd.dice.one_of({0xFFU, 0U, unsigned(crowd.dice.below(256))}) | 1U << lane;
      RC_ASSERT(found_by(lane, lanes, queries[lane], crowd, grid, &tree) == answers[lane]);
    }
  };
  check();

  const Rows order = tree.order();
  crowd.arrange(order);
  grid.rows_arranged(order);
  tree.rows_arranged();
  check();
}

RC_GTEST_PROP(NeighbourGrid, CallsALaneCostlyWhoeverAsksWithIt, ()) {
  Crowd crowd(any_count());
  NeighbourGrid grid;
  build(grid, crowd);
  const Query query = any_query(crowd, grid);
  const auto lanes = unsigned(pick(1, 255));
  std::array<double, 8> most{};
  unsigned expected = 0;
  for (int lane = 0; lane < 8; ++lane) {
    const double cost = grid.walk_cost(query.point(lane), query.radius[lane]);
    most[lane] = crowd.dice.one_of({cost, cost - 1, 1e9, 1e9, 1e9, 1e9});
    if (cost > most[lane]) expected |= 1U << lane;
  }
  RC_ASSERT(grid.costly_lanes(query.places(), query.radius.data(), most.data(), lanes) == (expected & lanes));
}

// The living rows within a radius, by distance and then by id.
Rows ranked(const Crowd& crowd, const Point& from, double radius, const std::vector<uint8_t>& dead, int32_t except) {
  std::vector<std::tuple<double, double, int32_t>> all;
  for (int32_t row = 0; row < crowd.count(); ++row) {
    const double distance2 = crowd.distance2(from, row);
    if (std::sqrt(distance2) <= radius && dead[row] == 0 && row != except)
      all.emplace_back(distance2, crowd.ids[row], row);
  }
  std::ranges::sort(all);
  Rows rows;
  for (const auto& each : all) rows.push_back(std::get<2>(each));
  return rows;
}

RC_GTEST_PROP(PointTree, RanksAndFindsAsAgentsGatherAreBornAndDie, ()) {
  Crowd crowd(any_count());
  PointTree tree;
  tree.build(crowd.points());
  PointTree::Finds finds;
  std::vector<uint8_t> dead(crowd.count());
  const double pull = pick_from({1.0, 1e-3, 0.0});
  for (int round = 0; round < 5; ++round) {
    for (int left = crowd.dice.one_of({0, 3, 400}); left > 0; --left) {
      const bool is_birth = crowd.count() == 0 || crowd.dice.below(8) == 0;
      if (is_birth) crowd.add();
      dead.resize(crowd.count());
      const int32_t row = is_birth ? crowd.count() - 1 : crowd.dice.below(crowd.count());
      crowd.move(row, crowd.pulled(crowd.any_point(), pull));
      tree.update(crowd.points(), row);
      if (crowd.dice.below(8) == 0) dead[row] = 1;
    }

    const Point from = crowd.any_point();
    const double radius = crowd.dice.below(3) == 0 ? HUGE_VAL : crowd.any_radius(from);
    const int32_t except = crowd.dice.below(crowd.count() + 1) - 1;
    Rows expected = ranked(crowd, from, radius, dead, except);
    const size_t count = crowd.dice.one_of({0, 1, 1, 5, 40, 5000});
    RC_ASSERT(tree.within({from, from}, radius, count, {dead.data(), except}, finds) == (expected.size() <= count));
    RC_ASSERT(tree.within({from, from}, radius, SIZE_MAX, {dead.data(), except}, finds));
    RC_ASSERT(sorted(crowd.within(from, HUGE_VAL, finds.rows)) == sorted(crowd.within(from, HUGE_VAL, expected)));

    expected.resize(std::min(count, expected.size()));
    tree.nearest(from, radius, count, {dead.data(), except}, finds);
    RC_ASSERT(finds.rows == expected);
    for (const int32_t row : finds.dead) {
      RC_ASSERT(dead[row] == 1);
      tree.remove(row);
    }
    tree.nearest(from, radius, count, {dead.data(), except}, finds);
    RC_ASSERT(finds.rows == expected);
  }
}

RC_GTEST_PROP(MovingGrid, FindsEachNeighbourOnceAsAgentsMoveAndAreBorn, ()) {
  Crowd crowd(any_count());
  MovingGrid grid;
  grid.build(crowd.points(), crowd.space.size[0] * pick_from({0.1, 0.5, 1e-3, 1e-9}));
  Rows room;
  for (int round = 0; round < 8; ++round) {
    for (int left = crowd.dice.one_of({0, 3, 200}); left > 0; --left) {
      const bool is_birth = crowd.count() == 0 || crowd.dice.below(8) == 0;
      if (is_birth) crowd.add();
      const int32_t row = is_birth ? crowd.count() - 1 : crowd.dice.below(crowd.count());
      crowd.move(row, crowd.any_point());
      grid.update(crowd.points(), row);
    }
    const Point from = crowd.any_point();
    const double radius = crowd.any_radius(from);
    const Ids found = crowd.within(from, radius, grid.find(from, radius, room).rows);
    RC_ASSERT(sorted(found) == crowd.within(from, radius, crowd.rows_by_id()));
  }
}

RC_GTEST_PROP(Sieve, KeepsInOrderAllWhomAnAskerCanReach, ()) {
  Crowd crowd(pick(1, 60));
  const Point one = crowd.any_point();
  const Point other = crowd.any_point();
  Askers askers{.radius = crowd.any_radius(one), .lanes = 3};
  for (int axis = 0; axis < 3; ++axis) {
    askers.box.low[axis] = std::min(one[axis], other[axis]);
    askers.box.high[axis] = std::max(one[axis], other[axis]);
    askers.seam |= crowd.space.wraps[axis];
  }
  const int32_t cut = pick(0, crowd.count());
  const std::array<Run, 2> runs{{{0, cut}, {pick(cut, crowd.count()), crowd.count()}}};
  const Rows by_id = crowd.rows_by_id();
  const int32_t* rows = pick(0, 1) == 0 ? by_id.data() : nullptr;
  Rows offered;
  for (const auto [begin, end] : runs)
    for (int32_t at = begin; at < end; ++at) offered.push_back(rows != nullptr ? rows[at] : at);

  std::vector<double> out(offered.size() + kSieveSlack);
  const Rows kept(out.data(), sift(crowd.points(), rows, runs, askers, out.data()));
  for (const Point& asker : {one, other})
    RC_ASSERT(crowd.within(asker, askers.radius, kept) == crowd.within(asker, askers.radius, offered));
  RC_ASSERT(Rows(out.data(), let_all_through(rows, runs, out.data())) == offered);
}

RC_GTEST_PROP(SquaredLimit, IsTheLastSquareWhoseRootIsWithinTheRadius, ()) {
  Dice dice;
  for (int i = 0; i < 200; ++i) {
    const double digits = dice.one_of({1 + dice.fraction(), std::sqrt(1 + dice.below(99)), std::nextafter(2.0, 0)});
    const double radius = std::ldexp(digits, dice.below(1000) - 500);
    const double limit = squared_limit(radius);
    RC_ASSERT(std::sqrt(limit) <= radius);
    RC_ASSERT(std::sqrt(std::nextafter(limit, HUGE_VAL)) > radius);
  }
  RC_ASSERT(squared_limit(0) == 0.0);
  RC_ASSERT(squared_limit(HUGE_VAL) == HUGE_VAL);
}

RC_GTEST_PROP(Grids, GiveUpBuildingWhenToldToStop, ()) {
  const Crowd crowd(pick(1, 20));
  const std::atomic<int> halt{1};
  RC_ASSERT_THROWS_AS(NeighbourGrid().build(crowd.points(), {}, world::StopFlag(halt)), world::Stopped);
  RC_ASSERT_THROWS_AS(PointTree().build(crowd.points(), world::StopFlag(halt)), world::Stopped);
  RC_ASSERT_THROWS_AS(MovingGrid().build(crowd.points(), 1, world::StopFlag(halt)), world::Stopped);
}

}  // namespace
}  // namespace skein::space
