#include "space/neighbour_grid.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/maths.h"
#include "world/parallel.h"

namespace skein::space {
namespace {

constexpr double kBlock = 8;     // The widest vector; the same on every machine, since it shapes the order.
constexpr double kCrowded = 32;  // Above this many to a cell, a finer level pays.
constexpr double kWantedCrowding = 5, kSlowToSort = 6;
constexpr double kMaxSpan = 0x1p44;
constexpr size_t kRowsTogether = 1024;
constexpr size_t kRowsAPart = 8192;

size_t rows_a_block() { return world::piece_size(kRowsTogether); }

double root(double value, int degree) {
  return degree == 1 ? value : degree == 2 ? std::sqrt(value) : (*math_function("pow"))(value, 1.0 / 3);
}

SKEIN_VECTORISED void add_axis(uint32_t* keys, const double* values, size_t count, double scale, int cells) {
  for (size_t i = 0; i < count; ++i) {
    const int cell = int(values[i] * scale);
    keys[i] = keys[i] * cells + (cell < cells ? cell : cells - 1);
  }
}

SKEIN_VECTORISED void add_tiled_axis(uint32_t* keys, const double* values, size_t count, double scale, int cells,
                                     double last) {
  for (size_t i = 0; i < count; ++i) {
    const double cell = std::min(std::floor(values[i] * scale), last);
    keys[i] = keys[i] * cells + int(cell - std::floor(cell / cells) * cells);
  }
}

SKEIN_VECTORISED std::array<uint32_t, 2> span_of(const uint32_t* keys, size_t count) {
  uint32_t least = UINT32_MAX, greatest = 0;
  for (size_t i = 0; i < count; ++i)
    least = keys[i] < least ? keys[i] : least, greatest = keys[i] > greatest ? keys[i] : greatest;
  return {least, greatest};
}

SKEIN_VECTORISED std::array<int64_t, 2> sum_and_squares(const int32_t* counts, size_t size) {
  int64_t sum = 0, squares = 0;
  for (size_t i = 0; i < size; ++i) sum += counts[i], squares += int64_t(counts[i]) * counts[i];
  return {sum, squares};
}

// Ranks by counting, which has no branch to mispredict.
template <int kMost>
void sort_few(int32_t* rows, int count, const double* ids) {
  std::array<int32_t, kMost> held;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled below
  std::array<double, kMost> keys;   // NOLINT(cppcoreguidelines-pro-type-member-init)
#pragma GCC unroll 8
  for (int i = 0; i < kMost; ++i) keys[i] = ids[held[i] = rows[std::min(i, count - 1)]];
  // The last row is repeated to fill the arrays, and must be counted only once.
#pragma GCC unroll 8
  for (int i = 0; i < kMost; ++i) {
    int rank = 0;
#pragma GCC unroll 8
    for (int j = 0; j < kMost; ++j) rank += int(keys[j] < keys[i]) & int(j < count);
    rows[rank] = held[i];
  }
}

void sort_cell(int32_t* rows, int count, const double* ids) {
  if (count <= 3) return sort_few<3>(rows, count, ids);
  if (count <= 6) return sort_few<6>(rows, count, ids);
  std::sort(rows, rows + count, [&](int32_t a, int32_t b) { return ids[a] < ids[b]; });
}

}  // namespace

double even_spacing(const protocol::SpaceInfo& space, double count) {
  // An axis thinner than the spacing does not count.
  std::array sizes = space.size;
  if (space.dimensions == 2) sizes[2] = 0;
  std::ranges::sort(sizes, std::greater());
  for (int axes = space.dimensions;; --axes) {
    const double spacing =
        root(std::accumulate(sizes.begin(), sizes.begin() + axes, 1.0, std::multiplies()) / std::max(count, 1.0), axes);
    if (axes == 1 || spacing <= sizes[axes - 1]) return spacing;
  }
}

void NeighbourGrid::choose_cells() {
  const double height = even_spacing(space_, count_ / kBlock);
  double strips = 1;
  for (const int axis : {1, 2}) {
    cells_[axis] = axis < space_.dimensions ? int(std::max(std::floor(space_.size[axis] / height), 1.0)) : 1;
    strips *= cells_[axis];
  }
  cells_[0] = int(std::max(std::floor(count_ / strips), 1.0));
}

void NeighbourGrid::find_cells(const Points& points, const Level& level) {
  world::for_pieces(count_, rows_a_block() * 8, [&](size_t first, size_t last) {
    for (size_t begin = first; begin < last; begin += rows_a_block()) {
      const size_t size = std::min(rows_a_block(), last - begin);
      uint32_t* keys = keys_.data() + begin;
      std::fill_n(keys, size, 0);
      for (int axis = space_.dimensions; axis-- > 0;) {
        if (level.fold == 1)
          add_axis(keys, points.axes[axis] + begin, size, level.scale[axis], cells_[axis]);
        else
          add_tiled_axis(keys, points.axes[axis] + begin, size, level.scale[axis], cells_[axis],
                         cells_[axis] * level.fold - 1);
      }
      key_spans_[begin / rows_a_block()] = span_of(keys, size);
    }
  });
}

// Rows are nearly in order from the last tick, so a part skips most blocks and takes the rest whole.
template <class Visit>
void NeighbourGrid::for_members(const Part& part, Visit visit) const {
  const uint32_t first = part.first_cell, size = part.end_cell - first;
  const size_t block_rows = rows_a_block();
  for (size_t block = 0; block < key_spans_.size(); ++block) {
    if (key_spans_[block][1] < first || key_spans_[block][0] >= part.end_cell) continue;
    const auto end = int32_t(std::min<size_t>((block + 1) * block_rows, count_));
    const uint32_t* keys = keys_.data();
    for (auto row = int32_t(block * block_rows); row < end; ++row)
      if (keys[row] - first < size) visit(row, keys[row]);
  }
}

// Leaves each cell's count in the entry after it.
void NeighbourGrid::count(Level& level) {
  level.start.resize(size_t(parts_.back().end_cell) + 1);
  int32_t* counts = level.start.data() + 1;
  world::for_pieces(
      parts_.size(), 1,
      [&](size_t i, size_t) {
        Part& part = parts_[i];
        std::fill(counts + part.first_cell, counts + part.end_cell, 0);
        for_members(part, [counts](int32_t, uint32_t cell) { ++counts[cell]; });
        const auto [sum, squares] = sum_and_squares(counts + part.first_cell, part.end_cell - part.first_cell);
        part.count = int32_t(sum);
        part.squares = squares;
      },
      2);
  int64_t squares = 0;
  for (const Part& part : parts_) squares += part.squares;
  level.crowding = double(squares) / std::max(count_, 1);
}

void NeighbourGrid::place(const Points& points, Level& level, const RowsById& rows_by_id) {
  rows_.reserve((size_t(level.first) + keys_.capacity()) * sizeof(int32_t));
  int32_t *sorted = rows_.as<int32_t>(), *ends = level.start.data() + 1;
  level.start[0] = level.first;
  // Full cells are slow to sort, and need no sorting if they are filled by id.
  const std::span<const int32_t> by_id = level.crowding > kSlowToSort ? rows_by_id() : std::span<const int32_t>{};
  world::for_pieces(
      parts_.size(), 1,
      [&](size_t i, size_t) {
        const Part& part = parts_[i];
        int32_t first = level.first;
        for (size_t earlier = 0; earlier < i; ++earlier) first += parts_[earlier].count;
        int32_t at = first;
        for (int32_t& entry : std::span(ends + part.first_cell, ends + part.end_cell)) at += std::exchange(entry, at);
        for (const int32_t row : by_id)
          if (const uint32_t cell = keys_[row]; cell >= part.first_cell && cell < part.end_cell)
            sorted[ends[cell]++] = row;
        if (!by_id.empty()) return;
        for_members(part, [sorted, ends](int32_t row, uint32_t cell) { sorted[ends[cell]++] = row; });

        std::array<std::array<int32_t, 2>, kRowsTogether + 1> shared;  // NOLINT(cppcoreguidelines-pro-type-member-init)
        for (uint32_t cell = part.first_cell; cell < part.end_cell;) {
          size_t found = 0;
          for (const uint32_t end = std::min<uint32_t>(cell + kRowsTogether, part.end_cell); cell < end;
               first = ends[cell++]) {
            shared[found] = {first, ends[cell] - first};
            found += ends[cell] - first > 1 ? 1 : 0;
          }
          for (const auto& [begin, size] : std::span(shared.data(), found)) sort_cell(sorted + begin, size, points.ids);
        }
      },
      2);
}

// How many times finer the next level should be: 0 if agents share their very points, so that none would part them.
// A clump may be far smaller than its cell, so its size is sampled from pairs that share one.
double NeighbourGrid::refinement(const Points& points, const Level& level) const {
  constexpr int64_t kSamples = 64;
  const int32_t* sorted = rows_.as<int32_t>();
  std::vector<double> heights;
  for (int64_t sample = 0; sample < kSamples; ++sample) {
    const auto at = int32_t(level.first + sample * count_ / kSamples);
    const int32_t row = sorted[at], begin = level.start[keys_[row]], size = level.start[keys_[row] + 1] - begin;
    if (size <= kCrowded) continue;
    const int32_t other = sorted[begin + (at - begin + size / 2) % size];
    double apart = 0;
    for (int axis = 0; axis < space_.dimensions; ++axis)
      apart = std::max(apart, std::abs(points.axes[axis][row] - points.axes[axis][other]));
    heights.push_back(2 * apart * root(kBlock * kWantedCrowding / size, space_.dimensions));
  }
  std::ranges::sort(heights);
  const double height = heights.empty() ? HUGE_VAL : heights[heights.size() / 2];
  return height == 0 ? 0
                     : std::floor(std::max(1 / level.scale[1] / height,
                                           root(level.crowding / kWantedCrowding, space_.dimensions)));
}

void NeighbourGrid::build(const Points& points, const RowsById& rows_by_id) {
  space_ = *points.space;
  count_ = points.count;
  arranged_ = false;
  choose_cells();
  keys_.resize(count_);
  key_spans_.resize((count_ + rows_a_block() - 1) / rows_a_block());
  const size_t cells = size_t(cells_[0]) * cells_[1] * cells_[2];
  parts_.resize(std::clamp<size_t>(count_ / world::piece_size(kRowsAPart), 1, size_t(world::thread_count())));
  for (size_t i = 0; i < parts_.size(); ++i)
    parts_[i] = {uint32_t(cells * i / parts_.size()), uint32_t(cells * (i + 1) / parts_.size())};

  double fold = 1;
  for (depth_ = 0; depth_ < kMaxLevels;) {
    Level& level = levels_[depth_];
    level.fold = fold;
    level.first = depth_ * count_;
    for (int axis = 0; axis < 3; ++axis) level.scale[axis] = cells_[axis] * fold / space_.size[axis];
    find_cells(points, level);
    count(level);
    place(points, level, rows_by_id);
    ++depth_;
    typical_reach_ = 0.6 / level.scale[1] / root(std::clamp(level.crowding - 1, 1.0, kCrowded), space_.dimensions);
    if (level.crowding <= kCrowded) break;
    fold = std::min(fold * refinement(points, level), std::floor(kMaxSpan / *std::ranges::max_element(cells_)));
    if (fold < 2 * level.fold) break;
  }
}

void NeighbourGrid::rows_arranged() {
  int32_t *all = rows_.as<int32_t>(), *finest = all + levels_[depth_ - 1].first;
  if (depth_ > 1) {
    for (int32_t i = 0; i < count_; ++i) keys_[finest[i]] = i;
    for (int32_t& row : std::span(all, finest)) row = int32_t(keys_[row]);
  }
  arranged_ = true;
}

}  // namespace skein::space
