#include "live/numbering.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "run/whole_file.h"

namespace skein::live {
namespace {

namespace fs = std::filesystem;

// The names that take a number.
std::vector<std::string*> own_files(run::OutputFiles& files) {
  std::vector<std::string*> names{&files.metrics, &files.recording, &files.save};
  for (run::TableFile& dump : files.dumps) names.push_back(&dump.file);
  for (run::TableFile& log : files.logs) names.push_back(&log.file);
  std::erase_if(names, [](const std::string* name) { return name->empty() || run::is_stream(*name); });
  return names;
}

std::string with_number(fs::path file, int number) {
  file.replace_filename(fmt::format("{}-{}{}", file.stem().string(), number, file.extension().string()));
  return file;
}

}  // namespace

run::OutputFiles numbered(run::OutputFiles files, int number) {
  if (number == 1) return files;
  for (std::string* const name : own_files(files)) *name = with_number(*name, number);
  return files;
}

int next_free_number(const run::OutputFiles& files, int last) {
  if (last == 0) return 1;
  run::OutputFiles copy = files;
  const std::vector<std::string*> names = own_files(copy);
  for (int number = last + 1;; ++number) {
    const auto is_taken = [&](const std::string* name) {
      std::error_code ignored;
      return fs::exists(fs::symlink_status(with_number(*name, number), ignored));
    };
    if (std::ranges::none_of(names, is_taken)) return number;
  }
}

}  // namespace skein::live
