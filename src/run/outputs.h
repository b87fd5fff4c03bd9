#pragma once

#include <list>
#include <memory>
#include <vector>

#include "run/csv_outputs.h"
#include "run/file_guard.h"
#include "run/request.h"
#include "run/whole_file.h"

namespace skein::run {

/// The files that one run writes. None is touched until setup has shown what the model reads.
/// Threads:  the tick's.
/// Lifetime: the request, the simulation and the run's whole script outlive it, and it outlives the runner.
/// Failure:  throws Fault or UsageError.
class Outputs {
 public:
  /// Throws if a name is unknown, a file cannot be written, or one would overwrite another output or something that
  /// the run has read so far.
  Outputs(const Request& request, const engine::Simulation& simulation, const std::vector<protocol::Command>& script);

  [[nodiscard]] std::vector<protocol::Observer*> observers() const;
  /// Call it after setup and each tick, before the observers get it. Throws if the model has now read an output.
  void before_publishing();
  /// Call it when the run has failed. If the model read an output, which may be why it failed, this puts the file back
  /// as it was and throws.
  void after_failure();
  /// Call it when the run has ended well. It writes the save.
  void after_success(engine::Simulation& at_rest) const;

  [[nodiscard]] bool have_begun() const { return have_begun_; }

 private:
  void guard_files();
  void check_new_inputs();
  void begin();

  const Request& request_;
  const engine::Simulation& simulation_;
  const std::vector<protocol::Command>& script_;
  FileGuard guard_;
  size_t inputs_checked_ = 0;
  std::vector<std::unique_ptr<protocol::Observer>> whole_outputs_;  // Dumps and the recording.
  std::vector<std::unique_ptr<GrowingTable>> growing_tables_;
  std::list<Backup> backups_;
  bool have_begun_ = false;
};

}  // namespace skein::run
