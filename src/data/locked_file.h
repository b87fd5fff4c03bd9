#pragma once

#include <string>
#include <string_view>
#include <system_error>

#include "platform/files.h"

namespace skein {

/// A regular file, open for reading and appending, that no other LockedFile in any process has while this one lives.
/// Failure: throws a Fault that names the file, also if another has it.
class LockedFile {
 public:
  /// Makes the file if there is none.
  explicit LockedFile(std::string path);
  LockedFile(const LockedFile&) = delete;
  LockedFile& operator=(const LockedFile&) = delete;

  void append(std::string_view bytes) const;
  [[nodiscard]] std::string read(size_t offset, size_t size) const;
  [[nodiscard]] size_t size() const;
  void truncate(size_t size) const;
  /// Waits until the disk has it all.
  void sync() const;

 private:
  void check(std::error_code error, std::string_view verb) const;

  std::string path_;
  platform::AppendFile file_;
};

/// The file that writing to `path` would make or replace, with links followed.
/// Throws a Fault unless that is a regular file or nothing, in a folder that can be written to.
[[nodiscard]] std::string replaceable_path(const std::string& path);

}  // namespace skein
