#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>

namespace skein::live {

/// Notices that files have been saved, by looking: that works with any editor and on any file system.
/// Threads: any.
class FileWatch {
 public:
  /// From how it is now. Adding a file again changes nothing.
  void add(const std::filesystem::path& file);

  /// True once for each save, at the first look at which the file is there and has stopped changing.
  [[nodiscard]] bool look();

 private:
  /// When a file was written, and its size. Empty if it is not there.
  using Stamp = std::optional<std::pair<std::filesystem::file_time_type, uintmax_t>>;
  struct Watched {
    Stamp known;      ///< As of the latest save that was reported.
    Stamp last_seen;  ///< As of the latest look.
  };
  [[nodiscard]] static Stamp stamp_of(const std::filesystem::path& file);

  std::mutex mutex_;
  std::map<std::filesystem::path, Watched> files_;
};

}  // namespace skein::live
