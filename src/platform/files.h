#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

// What the standard library lacks for files. All of it is POSIX, but for the lock, which has a POSIX form too.
namespace skein::platform {

/// A path that opens standard output again.
inline constexpr const char* kStandardOutput = "/dev/stdout";

/// Whether the path leads to a file that the process has open already, as /dev/stdout and /dev/fd/3 do.
[[nodiscard]] bool names_a_descriptor(const std::filesystem::path& path);

/// The absolute path of the file that writing to `path` would change or make, even through a link to nothing.
[[nodiscard]] std::filesystem::path follow_links(const std::filesystem::path& path);

/// Why this process may not write to a file or in a folder. No error if it may.
[[nodiscard]] std::error_code write_access(const std::filesystem::path& path);

/// A file that is open for reading anywhere and for writing at its end, with no buffer.
/// Threads: any, once it is open.
/// Failure: each call returns its error.
class AppendFile {
 public:
  AppendFile() = default;
  AppendFile(const AppendFile&) = delete;
  AppendFile& operator=(const AppendFile&) = delete;
  ~AppendFile();

  /// Call it once, first. It makes the file if there is none.
  [[nodiscard]] std::error_code open(const std::filesystem::path& path);
  /// Takes a lock that lasts as long as this object. False if another has it; true on a file system without locks.
  [[nodiscard]] bool try_lock() const;

  [[nodiscard]] std::error_code append(std::string_view bytes) const;
  /// Fills `bytes` from `offset` on, and shortens it if the file ends first.
  [[nodiscard]] std::error_code read(size_t offset, std::string& bytes) const;
  [[nodiscard]] std::error_code measure(size_t& size) const;
  [[nodiscard]] std::error_code truncate(size_t size) const;
  /// Waits until the disk has it all.
  [[nodiscard]] std::error_code sync() const;

 private:
  int descriptor_ = -1;
};

}  // namespace skein::platform
