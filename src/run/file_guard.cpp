#include "run/file_guard.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/fault.h"
#include "kernels/pack.h"
#include "platform/files.h"
#include "run/usage_error.h"

namespace skein::run {
namespace {

namespace fs = std::filesystem;

// Standard output may have been sent to a file.
fs::path path_of(const std::string& output) { return output == "-" ? platform::kStandardOutput : output; }

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code ignored;
  if (fs::exists(a, ignored)) return fs::is_regular_file(a, ignored) && fs::equivalent(a, b, ignored);
  return platform::follow_links(a) == platform::follow_links(b);
}

void check_writable(const std::string& file) {
  std::error_code error;
  const fs::file_status status = fs::status(file, error);
  if (fs::is_directory(status)) {
    error = std::make_error_code(std::errc::is_a_directory);
  } else if (fs::exists(status)) {
    error = platform::write_access(file);
  } else if (status.type() == fs::file_type::not_found) {
    // The "." makes this fail if the parent is not a folder.
    error = platform::write_access(platform::follow_links(file).parent_path() / ".");
  }
  if (error) throw Fault("cannot write this file: " + error.message(), {file});
}

std::vector<std::string> journals_of(const std::string& recording) {
  const std::string real = platform::follow_links(recording);
  return {real + "-wal", real + "-shm", real + "-journal"};
}

[[noreturn]] void refuse_input(const std::string& output) {
  const std::string name = output == "-" ? "standard output" : output;
  throw UsageError(fmt::format("{} is an input of this run, so it cannot be an output", name));
}

}  // namespace

void FileGuard::add_output(const std::string& file) {
  if (file != "-") check_writable(file);
  claim(file);
}

void FileGuard::add_output_recording(const std::string& file) {
  add_output(file);
  for (const std::string& journal : journals_of(file)) claim(journal);
}

void FileGuard::claim(const std::string& output) {
  const std::scoped_lock lock(mutex_);
  const fs::path path = path_of(output);
  for (const fs::path& input : inputs_) {
    if (is_same_file(path, input)) refuse_input(output);
  }
  for (const std::string& other : outputs_) {
    const bool both_standard = output == "-" && other == "-";
    if (both_standard || is_same_file(path, path_of(other))) {
      throw UsageError(fmt::format("{} is named for two outputs", output));
    }
  }
  outputs_.push_back(output);
}

void FileGuard::add_input(const fs::path& file) {
  const std::optional<std::string> pack = kernels::pack_folder(file);
  add_all(pack ? kernels::files_of_pack(*pack) : std::vector{file});
}

void FileGuard::add_input_recording(const std::string& file) {
  add_input(file);
  for (const std::string& journal : journals_of(file)) add_input(journal);
}

void FileGuard::add_inputs(const std::string& model, const std::map<std::string, std::string>& files) {
  if (kernels::pack_folder(model)) return add_input(model);
  const fs::path folder = fs::path(model).parent_path();
  std::vector<fs::path> paths;
  for (const auto& [name, bytes] : files)
    paths.push_back((folder / name).lexically_normal());  // As the model opens it.
  add_all(paths);
}

void FileGuard::add_all(const std::vector<fs::path>& inputs) {
  const std::scoped_lock lock(mutex_);
  for (const fs::path& input : inputs) {
    if (inputs_.contains(input)) continue;
    inputs_.insert(input);
    for (const std::string& output : outputs_) {
      if (is_same_file(path_of(output), input)) outputs_that_are_inputs_.push_back(output);
    }
  }
  if (!outputs_that_are_inputs_.empty()) refuse_input(outputs_that_are_inputs_.front());
}

bool FileGuard::is_input(const std::string& output) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::count(outputs_that_are_inputs_, output) > 0;
}

}  // namespace skein::run
