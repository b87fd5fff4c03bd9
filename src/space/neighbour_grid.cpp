// How the grid is built. grid_shape.cpp chooses its levels, and neighbour_search.cpp is how it is asked.
//
// A level is a counting sort of the rows by cell: find each row's cell, count the cells, turn the counts into places,
// and put the rows there. Each cell is then sorted by id. Cells are numbered along x first, so the cells that a query
// covers in one strip are a single run of the sorted rows.
//
// Threads take ranges of cells, each of which comes out the same whoever fills it.
#include "space/neighbour_grid.h"

#include <algorithm>
#include <cmath>

#include "platform/assert.h"
#include "platform/vectorised.h"
#include "world/parallel.h"

namespace skein::space {
namespace {

constexpr double kSlowToSort = 6;  // Above this many to a cell, it is quicker to fill cells by id than to sort them.
constexpr size_t kRowsTogether = 1024;
constexpr size_t kRowsAPart = 8192;
constexpr size_t kCellsTogether = 1024;

size_t rows_a_block() { return world::piece_size(kRowsTogether); }

// Adds one axis to the numbers of some rows' cells, as their lowest digit.
SKEIN_VECTORISED void add_axis(uint32_t* keys, const double* values, size_t count, double origin, double scale,
                               int cells) {
  for (size_t i = 0; i < count; ++i) {
    const int cell = int((values[i] - origin) * scale);
    keys[i] = keys[i] * cells + (cell < cells ? cell : cells - 1);
  }
}

// The same where the cells repeat along the axis, and `last` is the last of all tiles.
SKEIN_VECTORISED void add_tiled_axis(uint32_t* keys, const double* values, size_t count, double origin, double scale,
                                     int cells, double last) {
  for (size_t i = 0; i < count; ++i) {
    const double cell = std::min(std::floor((values[i] - origin) * scale), last);
    const double tile = std::floor(cell / cells);
    keys[i] = keys[i] * cells + int(cell - tile * cells);
  }
}

SKEIN_VECTORISED std::array<uint32_t, 2> span_of(const uint32_t* keys, size_t count) {
  uint32_t least = UINT32_MAX;
  uint32_t greatest = 0;
  for (size_t i = 0; i < count; ++i) {
    least = keys[i] < least ? keys[i] : least;
    greatest = keys[i] > greatest ? keys[i] : greatest;
  }
  return {least, greatest};
}

struct Tally {
  int64_t sum;
  int64_t squares;
  int32_t greatest;
};

SKEIN_VECTORISED Tally tally(const int32_t* counts, size_t size) {
  int64_t sum = 0;
  int64_t squares = 0;
  int32_t greatest = 0;
  for (size_t i = 0; i < size; ++i) {
    sum += counts[i];
    squares += int64_t(counts[i]) * counts[i];
    greatest = counts[i] > greatest ? counts[i] : greatest;
  }
  return {sum, squares, greatest};
}

// Ranks by counting, which has no branch to mispredict.
template <int kMost>
void sort_few(int32_t* rows, int count, const double* ids) {
  std::array<int32_t, kMost> held;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled below
  std::array<double, kMost> keys;   // NOLINT(cppcoreguidelines-pro-type-member-init)
#pragma GCC unroll 8
  for (int i = 0; i < kMost; ++i) {
    held[i] = rows[std::min(i, count - 1)];
    keys[i] = ids[held[i]];
  }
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
  if (count <= 3) {
    sort_few<3>(rows, count, ids);
  } else if (count <= 6) {
    sort_few<6>(rows, count, ids);
  } else {
    std::sort(rows, rows + count, [&](int32_t a, int32_t b) { return ids[a] < ids[b]; });
  }
}

// Sorts by id each of some cells, of which the first starts at `begin` in `rows`. Whether a cell holds more than one
// agent is hard to predict, so those that do are first listed without a branch.
void sort_cells(int32_t* rows, int32_t begin, std::span<const int32_t> ends, const double* ids) {
  struct Cell {
    int32_t begin;
    int32_t size;
  };
  std::array<Cell, kCellsTogether> shared;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled below
  for (size_t done = 0; done < ends.size(); done += kCellsTogether) {
    size_t found = 0;
    for (const int32_t end : ends.subspan(done, std::min(kCellsTogether, ends.size() - done))) {
      shared[found] = {begin, end - begin};
      found += end - begin > 1 ? 1 : 0;
      begin = end;
    }
    for (const Cell& cell : std::span(shared.data(), found)) sort_cell(rows + cell.begin, cell.size, ids);
  }
}

}  // namespace

void NeighbourGrid::choose_parts() {
  const size_t cells = shape_.cell_count();
  const size_t parts =
      std::clamp<size_t>(shape_.count / world::piece_size(kRowsAPart), 1, size_t(world::thread_count()));
  parts_.resize(parts);
  for (size_t i = 0; i < parts; ++i) parts_[i] = {uint32_t(cells * i / parts), uint32_t(cells * (i + 1) / parts)};
}

template <class Work>
void NeighbourGrid::for_parts(Work work) {
  const auto one_part = [&](size_t index, size_t) { work(parts_[index]); };
  // With one thread there is one part, and a trace should still count the loop as parallel.
  const size_t least_shared = size_t(shape_.count) >= 2 * kRowsAPart ? 1 : 2;
  world::for_pieces(parts_.size(), 1, one_part, least_shared);
}

// It gives each row what GridShape::cell_of would.
void NeighbourGrid::find_cells(const Points& points, const Level& level) {
  constexpr size_t kBlocksAPiece = 8;
  const size_t block_rows = rows_a_block();
  world::for_pieces(shape_.count, block_rows * kBlocksAPiece, [&](size_t first, size_t last) {
    SKEIN_ASSERT(first % block_rows == 0);
    stop_.check();
    for (size_t begin = first; begin < last; begin += block_rows) {
      const size_t size = std::min(block_rows, last - begin);
      uint32_t* keys = keys_.data() + begin;
      std::fill_n(keys, size, 0);
      for (int axis = shape_.space.dimensions - 1; axis >= 0; --axis) {
        const double* values = points.axes[axis] + begin;
        const double origin = shape_.space.origin[axis];
        if (level.fold == 1) {
          add_axis(keys, values, size, origin, level.scale[axis], shape_.cells[axis]);
        } else {
          add_tiled_axis(keys, values, size, origin, level.scale[axis], shape_.cells[axis],
                         shape_.cells[axis] * level.fold - 1);
        }
      }
      key_spans_[begin / block_rows] = span_of(keys, size);
    }
  });
}

// Calls `visit(row, cell)` for each row whose cell is in the part. Rows are nearly in order from the last tick, so a
// part skips most blocks and takes the rest whole.
template <class Visit>
void NeighbourGrid::for_members(const Part& part, Visit visit) const {
  const uint32_t first = part.first_cell;
  const uint32_t size = part.end_cell - first;
  const size_t block_rows = rows_a_block();
  for (size_t block = 0; block < key_spans_.size(); ++block) {
    const auto [least, greatest] = key_spans_[block];
    if (greatest < first || least >= part.end_cell) continue;
    stop_.check();
    const auto end = int32_t(std::min<size_t>((block + 1) * block_rows, shape_.count));
    const uint32_t* keys = keys_.data();
    for (auto row = int32_t(block * block_rows); row < end; ++row)
      if (keys[row] - first < size) visit(row, keys[row]);  // A key below `first` wraps round to a large number.
  }
}

// Leaves each cell's count in the entry of the level's starts after its own.
void NeighbourGrid::count(int depth) {
  Level& level = shape_.levels[depth];
  starts_[depth].resize(size_t(parts_.back().end_cell) + 1);
  int32_t* counts = starts_[depth].data() + 1;
  for_parts([&](Part& part) {
    std::fill(counts + part.first_cell, counts + part.end_cell, 0);
    for_members(part, [counts](int32_t, uint32_t cell) { ++counts[cell]; });
    const auto [sum, squares, fullest] = tally(counts + part.first_cell, part.end_cell - part.first_cell);
    part.count = int32_t(sum);
    part.fullest = fullest;
    part.squares = squares;
  });

  int32_t rows = 0;
  int64_t squares = 0;
  level.fullest = 0;
  for (Part& part : parts_) {
    level.fullest = std::max(level.fullest, part.fullest);
    part.rows_before = rows;
    rows += part.count;
    squares += part.squares;
  }
  SKEIN_ASSERT(rows == shape_.count);
  level.crowding = double(squares) / std::max(shape_.count, 1);
}

// Each count becomes the place where its cell starts, and moves on as the cell is filled. It ends up where the next
// cell starts, which is what that entry should hold.
void NeighbourGrid::place(const Points& points, int depth, const RowsById& rows_by_id) {
  const Level& level = shape_.levels[depth];
  const int32_t first_of_level = depth * shape_.count;
  rows_.reserve((size_t(first_of_level) + keys_.capacity()) * sizeof(int32_t));
  int32_t* sorted = rows_.as<int32_t>();
  int32_t* ends = starts_[depth].data() + 1;
  starts_[depth][0] = first_of_level;
  const std::span<const int32_t> by_id = level.crowding > kSlowToSort ? rows_by_id() : std::span<const int32_t>{};
  const auto put = [sorted, ends](int32_t row, uint32_t cell) {
    const int32_t at = ends[cell];
    ends[cell] = at + 1;
    sorted[at] = row;
  };

  for_parts([&](const Part& part) {
    const std::span<int32_t> own_ends(ends + part.first_cell, ends + part.end_cell);
    const int32_t first = first_of_level + part.rows_before;
    int32_t start = first;
    for (int32_t& entry : own_ends) {
      const int32_t size = entry;
      entry = start;
      start += size;
    }

    if (by_id.empty()) {
      for_members(part, put);
      stop_.check();
      sort_cells(sorted, first, own_ends, points.ids);
    } else {
      stop_.for_each(by_id, [&](int32_t row) {
        const uint32_t cell = keys_[row];
        if (cell >= part.first_cell && cell < part.end_cell) put(row, cell);
      });
    }
  });
}

void NeighbourGrid::build(const Points& points, const RowsById& rows_by_id, const world::StopFlag& stop) {
  stop_ = stop;
  arranged_ = false;
  shape_.begin(*points.space, points.count);
  choose_parts();
  keys_.resize(shape_.count);
  key_spans_.resize((shape_.count + rows_a_block() - 1) / rows_a_block());

  const auto sort = [&](int depth) {
    find_cells(points, shape_.levels[depth]);
    count(depth);
    place(points, depth, rows_by_id);
  };
  const auto take_samples = [&](int depth) {
    GridShape::Samples samples{};
    for (int number = 0; number < GridShape::kSamples; ++number)
      samples[number] = shape_.sample(number, points.axes, rows_.as<int32_t>(), starts_[depth].data(), keys_.data());
    return samples;
  };
  shape_.choose_levels(sort, take_samples);
}

// The first `levels` still name the old rows. The keys are no longer needed, so they hold the new row of each.
void NeighbourGrid::renumber(std::span<const int32_t> order, int levels) {
  SKEIN_ASSERT(!arranged_ && order.size() == size_t(shape_.count));
  for (int32_t i = 0; i < shape_.count; ++i) keys_[order[i]] = i;
  for (int32_t& row : std::span(rows_.as<int32_t>(), size_t(levels) * shape_.count)) row = int32_t(keys_[row]);
}

void NeighbourGrid::rows_arranged() {
  if (shape_.depth > 1) renumber(order(), shape_.depth - 1);
  arranged_ = true;
}

void NeighbourGrid::rows_arranged(std::span<const int32_t> order) { renumber(order, shape_.depth); }

}  // namespace skein::space
