#pragma once

#include <span>

#include "space/points.h"

namespace skein::space {

/// Agents that ask together who is near them.
struct Askers {
  Box box;         ///< Holds them all.
  double radius;   ///< The greatest of theirs.
  unsigned lanes;  ///< A bit for each.
  bool seam;       ///< Whether they can see across a wrapped edge.
};

/// A stretch of a list of rows.
struct Run {
  int32_t begin;
  int32_t end;
};

/// The next askers stand a little further along, so this many rows or cells ahead are fetched for them.
constexpr int kLookAhead = 32;

/// How far past the rows that it is given `sift` may write.
constexpr size_t kSieveSlack = 8;

/// Copies to `out`, in order, those of `rows` in the runs that may be within the radius of the box, and gives the end.
/// Null `rows` are 0, 1, 2 and so on. How many others slip through depends on the processor.
/// With null rows it reads up to three positions past a run, as a world::Buffer allows.
double* sift(const Points& points, const int32_t* rows, std::span<const Run> runs, const Askers& askers, double* out);

/// What `sift` does on a processor that has no wide vectors.
double* let_all_through(const int32_t* rows, std::span<const Run> runs, double* out);

}  // namespace skein::space
