#include "run/file_guard.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/fault.h"
#include "platform/files.h"
#include "run/usage_error.h"

namespace skein::run {
namespace {

namespace fs = std::filesystem;

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code ignored;
  if (fs::exists(a, ignored)) return fs::is_regular_file(a, ignored) && fs::equivalent(a, b, ignored);
  return fs::weakly_canonical(fs::absolute(a), ignored) == fs::weakly_canonical(fs::absolute(b), ignored);
}

void check_writable(const std::string& file) {
  std::error_code ignored;
  // The "." makes this fail if the parent is not a folder.
  const fs::path target = fs::exists(file, ignored) ? fs::path(file) : fs::path(file).parent_path() / ".";
  std::error_code error = platform::write_access(target);
  if (fs::is_directory(file, ignored)) error = std::make_error_code(std::errc::is_a_directory);
  if (error) throw Fault("cannot write this file: " + error.message(), {file});
}

}  // namespace

void check_output_files(const std::vector<std::string>& files, const std::vector<fs::path>& inputs) {
  std::vector<fs::path> taken;
  for (const std::string& file : files) {
    if (file != "-") check_writable(file);
    const auto clashes = [&](const fs::path& other) { return is_same_file(file, other); };
    if (std::ranges::any_of(inputs, clashes)) throw UsageError(fmt::format("{} is an input of this run", file));
    if (std::ranges::any_of(taken, clashes)) throw UsageError(fmt::format("{} is named for two outputs", file));
    taken.emplace_back(file);
  }
}

}  // namespace skein::run
