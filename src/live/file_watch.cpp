#include "live/file_watch.h"

#include <utility>

namespace skein::live {

FileWatch::Stamp FileWatch::stamp_of(const std::filesystem::path& file) {
  std::error_code error;
  const auto written = std::filesystem::last_write_time(file, error);
  if (error) return std::nullopt;
  const uintmax_t size = std::filesystem::file_size(file, error);
  if (error) return std::nullopt;
  return std::pair(written, size);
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
    const bool settled = now && now == watched.last_seen;
    watched.last_seen = now;
    if (settled && now != watched.known) {
      watched.known = now;
      saved = true;
    }
  }
  return saved;
}

}  // namespace skein::live
