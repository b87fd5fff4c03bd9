#include "cli/file_watch.h"

#include <utility>

namespace skein::cli {

FileWatch::Stamp FileWatch::stamp_of(const std::filesystem::path& file) {
  std::error_code no_time, no_size;
  const Stamp stamp({std::filesystem::last_write_time(file, no_time), std::filesystem::file_size(file, no_size)});
  return no_time || no_size ? std::nullopt : stamp;
}

void FileWatch::add(const std::filesystem::path& file) {
  const Stamp now = stamp_of(file);
  const std::scoped_lock lock(mutex_);
  files_.try_emplace(file.lexically_normal(), Watched{now, now});
}

bool FileWatch::look() {
  const std::scoped_lock lock(mutex_);
  bool saved = false;
  for (auto& [file, watched] : files_) {
    const Stamp now = stamp_of(file);
    const bool settled = std::exchange(watched.last_seen, now) == now;
    if (now && settled) saved |= std::exchange(watched.known, now) != now;
  }
  return saved;
}

}  // namespace skein::cli
