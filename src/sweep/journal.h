#pragma once

#include <exception>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "data/locked_file.h"
#include "sweep/plan.h"
#include "sweep/run_source.h"

namespace skein::sweep {

struct Progress {
  size_t total = 0;
  size_t done = 0;  ///< With those that were kept.
  size_t kept = 0;  ///< From an earlier start.
  size_t failed = 0;
  double run_ms = 0;  ///< Summed over the runs done since this start.
};

/// Hands out the runs of a plan that have no result yet, and appends each result to a file as it comes.
/// What the file holds already is kept for every run that went well, with the same key and files that are unchanged.
/// Failure: the constructor throws Fault. After that a failure ends the handing out, and `check` throws it.
class Journal final : public RunSource {
 public:
  using OnInput = std::function<void(const std::string&)>;

  /// `on_input` is told of each file that a result was made from, and may throw Fault.
  Journal(const Plan& plan, const std::string& path, OnInput on_input);

  [[nodiscard]] std::optional<size_t> take() override;
  void give(size_t run, const Result& result) override;

  [[nodiscard]] Progress progress() const;
  void check() const;
  /// Of a run that is done.
  [[nodiscard]] Result result(size_t run) const;

 private:
  /// Where a result's bytes are in the file. A run with no result has no size.
  struct Extent {
    size_t offset = 0;
    size_t size = 0;
  };

  /// Nothing if the file ends before the record does.
  [[nodiscard]] std::optional<Extent> record_at(size_t offset, size_t file_size) const;
  void read_earlier_results();
  /// Throws Fault unless the result is of that run, from the same files as all the others.
  void check_belongs(size_t run, const Result& result);
  void note_checksum(const std::string& file);
  [[nodiscard]] bool is_unchanged(const std::string& file, uint64_t sum);

  const Plan& plan_;
  std::string path_;
  OnInput on_input_;
  LockedFile file_;
  mutable std::mutex mutex_;
  std::vector<Extent> extents_;                               // By run.
  std::map<std::string, std::optional<uint64_t>> checksums_;  // Of the model's files. Empty for one that is gone.
  size_t end_ = 0;                                            // Of the file.
  size_t next_ = 0;                                           // The first run that may still need handing out.
  Progress progress_;
  std::exception_ptr failure_;
};

}  // namespace skein::sweep
