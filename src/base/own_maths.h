// The maths functions of edition 2, written once for every processor, vector width and GPU.
//
// Each is a template over `double` or a vector of 2, 4 or 8 doubles.
// Accuracy: the error is below one unit in the last place, so a result that a double can hold is exact. Zeros,
//           infinities and NaN are as in Annex F of the C standard.
// Sameness: only + - * /, square roots, comparisons and operations on bits are used, and no lane depends on another.
//           A NaN is the plain one for `double`, and any in a vector. Build with -ffp-contract=off.
// The order of the operations fixes the results of models, so any change to it belongs to a new edition.
// These headers are freestanding: they use no library.
#pragma once

#include "base/own_maths_angles.h"
#include "base/own_maths_circular.h"
#include "base/own_maths_exponentials.h"
#include "base/own_maths_logarithms.h"

/// The name of each function, and the number of its arguments.
#define SKEIN_OWN_MATHS(EACH) \
  EACH(sin, 1)                \
  EACH(cos, 1)                \
  EACH(tan, 1)                \
  EACH(asin, 1)               \
  EACH(acos, 1)               \
  EACH(atan, 1)               \
  EACH(sinh, 1)               \
  EACH(cosh, 1)               \
  EACH(tanh, 1)               \
  EACH(exp, 1)                \
  EACH(log, 1)                \
  EACH(log2, 1)               \
  EACH(log10, 1)              \
  EACH(atan2, 2)              \
  EACH(pow, 2)
