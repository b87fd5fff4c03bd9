#pragma once

#include "run/request.h"

// A restart never loses what an earlier run wrote: run 1 writes out.csv, run 2 writes out-2.csv, and so on.
namespace skein::live {

/// The files of the run with this number. Streams and the trace, which all runs share, keep their names.
[[nodiscard]] run::OutputFiles numbered(run::OutputFiles files, int number);

/// The first number after `last` for which none of the files exists. After 0 comes 1, whose names the user chose.
[[nodiscard]] int next_free_number(const run::OutputFiles& files, int last);

}  // namespace skein::live
