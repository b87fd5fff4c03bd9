#pragma once

// What the library shares with the intrinsics that only a GPU has. gpu_calls.cpp lists those.
namespace skein::runtime {

/// The parts of a walk of a grid. Along each axis it covers kCells cells: first the kWrapped from 0 on, which it
/// reaches across a seam, and then the rest from kFirst on.
namespace walk {
constexpr int kWrapped = 0;
constexpr int kFirst = 1;
constexpr int kCells = 2;
constexpr int kAxisParts = 3;
constexpr int kSeam = 3 * kAxisParts;  ///< 1 if offsets may cross a seam.
constexpr int kInOrder = kSeam + 1;    ///< 1 if places in the grid are rows.
constexpr int kParts = kInOrder + 1;
}  // namespace walk

/// How a thread is to take a total.
namespace total {
constexpr int kAlone = 0;
constexpr int kShared = 1;
constexpr int kKnown = 2;
}  // namespace total

}  // namespace skein::runtime
