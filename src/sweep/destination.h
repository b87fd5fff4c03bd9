#pragma once

#include <memory>
#include <string>

#include "protocol/schema.h"
#include "run/file_guard.h"
#include "sweep/journal.h"
#include "sweep/plan.h"

namespace skein::sweep {

/// The files that a sweep writes: its table, what it gathers and its journal. None may be one that it reads.
/// Lifetime: the plan outlives it, and it outlives its journal.
/// Failure:  throws Fault. No file has then been left half written.
class Destination {
 public:
  /// "-" is standard output. Nothing is written yet.
  Destination(const Plan& plan, const std::string& output);

  /// Takes note of a file that the model has read, by its path from the model's folder. Any thread may call it.
  void add_input(const std::string& name);
  /// The files of its results are added as inputs, as they come.
  [[nodiscard]] std::unique_ptr<Journal> open_journal();
  /// Writes the tables from a journal that has every run, and then removes the journal's file.
  void finish(const protocol::Schema& schema, const Journal& journal) const;

 private:
  void guard_input(const std::function<void()>& add) const;
  void check_replaceable(const std::string& file, const Journal& journal) const;

  const Plan& plan_;
  std::vector<std::string> tables_;  // The gatherings' files, and last the table's.
  std::string journal_path_;         // Empty if the table goes to a stream.
  run::FileGuard guard_;
};

}  // namespace skein::sweep
