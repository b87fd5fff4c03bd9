// How the tree is built and kept. point_tree_search.cpp is how it is asked.
//
// It is a k-d tree. A branch cuts its entries about in half, across the axis along which they are spread the most.
// Entries that share the coordinate are parted by id, so even a crowd on one point makes a balanced tree. Each node
// keeps a box around its entries and the least of their ids. Searches rest on those alone; cuts only guide new entries.
//
// An entry that moves is taken out and put in again. If on its way down it meets a branch that has grown lopsided, or
// a leaf that is full, that node is built afresh at the end of the arrays. A node of n entries gets that way only after
// some fixed part of n changes, which pay for it. Once most of the arrays is waste, the whole tree is built afresh.
#include "space/point_tree.h"

#include <algorithm>

#include "platform/assert.h"

namespace skein::space {
namespace {

constexpr int32_t kLeafSize = 16;

}  // namespace

void PointTree::Bounds::include(const Bounds& other) {
#pragma GCC unroll 3
  for (int axis = 0; axis < 3; ++axis) {
    box.low[axis] = std::min(box.low[axis], other.box.low[axis]);
    box.high[axis] = std::max(box.high[axis], other.box.high[axis]);
  }
  least_id = std::min(least_id, other.least_id);
}

PointTree::Entry PointTree::entry_of(const Points& points, int32_t row) {
  return {points.at(row), points.ids[row], row};
}

// The cut through the middle of a sample.
PointTree::Cut PointTree::likely_median(std::span<const Entry> entries) {
  constexpr size_t kFewSamples = 7;
  constexpr size_t kManySamples = 31;
  constexpr size_t kWorthMany = 256;
  const size_t samples = entries.size() < kWorthMany ? kFewSamples : kManySamples;
  const size_t step = (entries.size() - 1) / (samples - 1);

  Bounds bounds;
  for (size_t i = 0; i < samples; ++i) bounds.include(entries[i * step]);
  const auto spread = [&](int axis) { return bounds.box.high[axis] - bounds.box.low[axis]; };
  const int axis = std::ranges::max({0, 1, 2}, {}, spread);

  std::array<std::pair<double, double>, kManySamples> keys;
  for (size_t i = 0; i < samples; ++i) keys[i] = {entries[i * step].at[axis], entries[i * step].id};
  std::nth_element(keys.begin(), keys.begin() + samples / 2, keys.begin() + samples);
  return {keys[samples / 2].first, keys[samples / 2].second, axis};
}

// Moves those below the cut to the front, and gives their number. If that leaves either side of a large node with under
// a quarter, the cut moves to the true median.
size_t PointTree::halve(std::span<Entry> entries, Cut& cut) {
  constexpr size_t kTooSmallToMatter = 64;
  const Cut guess = cut;
  size_t below = 0;
  for (Entry& entry : entries) {
    const bool is_below = guess.is_above(entry);
    std::swap(entry, entries[below]);  // Always swap: a branch here would mispredict.
    below += is_below ? 1 : 0;
  }
  const size_t smaller = std::min(below, entries.size() - below);
  if (entries.size() <= kTooSmallToMatter || smaller >= entries.size() / 4) return below;

  const size_t half = entries.size() / 2;
  const auto key = [&](const Entry& entry) { return std::pair(entry.at[guess.axis], entry.id); };
  std::ranges::nth_element(entries, entries.begin() + ptrdiff_t(half), {}, key);
  cut = {entries[half].at[guess.axis], entries[half].id, guess.axis};
  return half;
}

// Works out a node's count and bounds from what is directly below it.
void PointTree::refit(int32_t node) {
  Node& fitted = nodes_[node];
  Bounds bounds;
  if (fitted.children == kNone) {
    for (const Entry& entry : entries_of(fitted)) bounds.include(entry);
  } else {
    const Node& low = nodes_[fitted.children];
    const Node& high = nodes_[fitted.children + 1];
    bounds = low.bounds;
    bounds.include(high.bounds);
    fitted.count = low.count + high.count;
  }
  fitted.bounds = bounds;
}

// Makes a node the top of a tree over a stretch of `entries_`.
void PointTree::fill(int32_t node, int32_t first, int32_t count) {
  const std::span<Entry> entries(entries_.data() + first, size_t(count));
  const int32_t parent = nodes_[node].parent;
  if (count <= kLeafSize) {
    nodes_[node] = {.count = count, .first = first, .room = count, .parent = parent};
    for (const Entry& entry : entries) leaf_of_[entry.row] = node;
    refit(node);
    return;
  }

  if (entries.size() >= world::StopFlag::kStepsACheck) stop_.check();
  Cut cut = likely_median(entries);
  const auto below = int32_t(halve(entries, cut));
  SKEIN_ASSERT(below > 0 && below < count);

  const auto children = int32_t(nodes_.size());
  nodes_.resize(nodes_.size() + 2, {.parent = node});
  nodes_[node] = {.children = children, .parent = parent, .cut = cut};
  fill(children, first, below);
  fill(children + 1, first + below, count - below);
  refit(node);
}

// Builds the whole tree over all of `entries_`.
void PointTree::plant() {
  nodes_.assign(1, {});
  fill(kRoot, 0, int32_t(entries_.size()));
}

void PointTree::build(const Points& points, const world::StopFlag& stop) {
  space_ = points.space;
  stop_ = stop;
  stop_.check();
  leaf_of_.assign(points.count, kNone);
  entries_.clear();
  entries_.reserve(points.count);
  for (int32_t row = 0; row < points.count; ++row)
    if (!std::isnan(points.axes[0][row])) entries_.push_back(entry_of(points, row));
  nodes_.reserve(entries_.size() / (kLeafSize / 4));  // Leaves are mostly over half full, and are half of the nodes.
  plant();
}

// Calls `visit` with the number of each leaf below a node, from low to high.
template <class Visit>
void PointTree::for_leaves(int32_t node, Visit visit) const {
  const int32_t children = nodes_[node].children;
  if (children == kNone) {
    visit(node);
    return;
  }
  for_leaves(children, visit);
  for_leaves(children + 1, visit);
}

void PointTree::gather(int32_t node) {
  gathered_.clear();
  for_leaves(node, [&](int32_t leaf) {
    const std::span<const Entry> entries = entries_of(nodes_[leaf]);
    gathered_.insert(gathered_.end(), entries.begin(), entries.end());
  });
}

void PointTree::rebuild_with(int32_t node, const Entry& entry) {
  constexpr size_t kMostRoomAnEntry = 4;
  const bool is_mostly_waste = entries_.size() > kMostRoomAnEntry * size_t(nodes_[kRoot].count + kLeafSize);
  gather(is_mostly_waste ? kRoot : node);
  gathered_.push_back(entry);
  if (is_mostly_waste) {
    entries_.assign(gathered_.begin(), gathered_.end());
    plant();
    return;
  }

  const auto first = int32_t(entries_.size());
  const auto count = int32_t(gathered_.size());
  entries_.insert(entries_.end(), gathered_.begin(), gathered_.end());
  fill(node, first, count);
  if (count < kLeafSize) {
    entries_.resize(first + kLeafSize);
    nodes_[node].room = kLeafSize;
  }
}

// Whether one side holds over five sixths. `halve` leaves none with over three quarters.
bool PointTree::is_lopsided(const Node& branch) const {
  const int32_t larger = std::max(nodes_[branch.children].count, nodes_[branch.children + 1].count);
  return larger > branch.count - branch.count / 6 + kLeafSize;
}

void PointTree::insert(const Entry& entry) {
  int32_t node = kRoot;
  while (nodes_[node].children != kNone && !is_lopsided(nodes_[node])) {
    Node& branch = nodes_[node];
    branch.bounds.include(entry);
    ++branch.count;
    node = branch.children + (branch.cut.is_above(entry) ? 0 : 1);
  }

  Node& last = nodes_[node];
  if (last.children != kNone || last.count == last.room) {
    rebuild_with(node, entry);
    return;
  }
  entries_[last.first + last.count] = entry;
  last.bounds.include(entry);
  ++last.count;
  leaf_of_[entry.row] = node;
}

void PointTree::remove(int32_t row) {
  if (size_t(row) >= leaf_of_.size() || leaf_of_[row] == kNone) return;
  Node& leaf = nodes_[leaf_of_[row]];
  const std::span<Entry> entries(entries_.data() + leaf.first, size_t(leaf.count));
  const auto leaving = std::ranges::find(entries, row, &Entry::row);
  SKEIN_ASSERT(leaving != entries.end());
  *leaving = entries.back();
  --leaf.count;

  for (int32_t node = leaf_of_[row]; node != kNone; node = nodes_[node].parent) refit(node);
  leaf_of_[row] = kNone;
}

void PointTree::update(const Points& points, int32_t row) {
  if (size_t(row) >= leaf_of_.size()) leaf_of_.resize(row + 1, kNone);
  remove(row);
  if (!std::isnan(points.axes[0][row])) insert(entry_of(points, row));
}

std::vector<int32_t> PointTree::order() const {
  std::vector<int32_t> rows;
  rows.reserve(nodes_[kRoot].count);
  for_leaves(kRoot, [&](int32_t leaf) {
    for (const Entry& entry : entries_of(nodes_[leaf])) rows.push_back(entry.row);
  });
  return rows;
}

void PointTree::rows_arranged() {
  SKEIN_ASSERT(leaf_of_.size() == size_t(nodes_[kRoot].count));
  int32_t row = 0;
  for_leaves(kRoot, [&](int32_t leaf) {
    for (Entry& entry : std::span(entries_.data() + nodes_[leaf].first, size_t(nodes_[leaf].count))) {
      entry.row = row;
      leaf_of_[row] = leaf;
      ++row;
    }
  });
}

}  // namespace skein::space
