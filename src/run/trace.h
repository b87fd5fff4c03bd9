#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/timeline.h"
#include "run/request.h"
#include "run/whole_file.h"

namespace skein::run {

/// The timeline of a job, which may be several runs, on its way to a file. `with_trace` makes one.
/// Threads: the job's.
class Trace {
 public:
  explicit Trace(const std::string& file);

  /// A run has got through setup without reading the file.
  void allow_replacing() { may_replace_ = true; }
  /// A run has read the file, which must now stay as it is.
  void give_up() { given_up_ = true; }
  /// Throws Fault if any of it could not be written.
  void close();

 private:
  WholeFile file_;
  std::optional<Timeline> timeline_;
  bool may_replace_;
  bool given_up_ = false;
};

/// Calls `job` with the request, and meanwhile makes the trace that it asks for, if any. The trace of a job that fails
/// is kept too. But it replaces an older file only after a setup has succeeded, since until then nobody knows that the
/// model would not have read that file.
void with_trace(Request request, const std::function<void(const Request&)>& job);

}  // namespace skein::run
