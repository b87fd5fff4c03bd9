#pragma once

#include <functional>
#include <string>
#include <vector>

#include "places/bundle.h"
#include "places/gdal.h"

namespace skein::places {

/// One stretch of work with GDAL.
/// GDAL and PROJ follow the paths and addresses that they find in a file, or in the name of a projection. So a job runs
/// on a thread that can open no file and no socket: it has its bundle, and PROJ's database of projections. For the same
/// reason no result depends on which datum grids a machine has.
/// Threads: any may run a job, and they take turns.
class Job {
 public:
  /// Throws what `work` throws. Faults name the file `shown`.
  static void run(const std::string& shown, const std::function<void(Job&)>& work);

  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job();

  /// Opens a bundle, once. The dataset lasts as long as the job, and the bundle must too.
  Gdal::Handle open(Bundle& bundle, std::vector<const char*> options = {});

  /// The first error that GDAL has reported since the last call, or "".
  std::string take_error();
  /// Fails if GDAL has reported an error, which is then what stopped it `reading` something.
  void check(std::string_view reading);
  /// Whether PROJ has reported an error. Those two leave its errors out.
  [[nodiscard]] bool has_projection_failed() const { return has_projection_failed_; }
  [[noreturn]] void fail(const std::string& cause) const;

  const Gdal& gdal;

 private:
  Job(const Gdal& gdal, std::string shown);
  static void note_error(int severity, int number, const char* message);

  std::string shown_;
  std::string error_;
  bool has_projection_failed_ = false;
  int used_network_ = 0;
  Gdal::Handle dataset_ = nullptr;
};

}  // namespace skein::places
