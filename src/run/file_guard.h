#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

namespace skein::run {

/// Keeps a job from writing over what it reads, or writing two things to one file. Every output is shown to one before
/// it is touched, and every input as soon as it is known, in any order. Files are compared, not names, so symbolic
/// and hard links are seen through. Devices and pipes lose nothing by being shared, and never clash.
/// Threads: any.
/// Failure: a clash throws UsageError. An input's clash is thrown again by every later call that adds inputs.
class FileGuard {
 public:
  /// "-" is standard output. Also throws a Fault if the file cannot be written.
  void add_output(const std::string& file);
  /// A pack stands for all its files.
  void add_input(const std::filesystem::path& file);
  /// A recording is its file, and the journals that SQLite keeps beside it.
  void add_output_recording(const std::string& file);
  void add_input_recording(const std::string& file);
  /// Adds what `Simulation::files()` lists. A model may read more in setup, and `require` more in any tick.
  void add_inputs(const std::string& model, const std::map<std::string, std::string>& files);

  /// Whether an output has turned out to be one of the inputs.
  [[nodiscard]] bool is_input(const std::string& output) const;

 private:
  void claim(const std::string& output);
  void add_all(const std::vector<std::filesystem::path>& inputs);

  mutable std::mutex mutex_;  // Guards the rest.
  std::set<std::filesystem::path> inputs_;
  std::vector<std::string> outputs_;
  std::vector<std::string> outputs_that_are_inputs_;
};

}  // namespace skein::run
