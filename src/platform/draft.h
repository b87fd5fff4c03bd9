#pragma once

#include <filesystem>
#include <string>
#include <system_error>

namespace skein::platform {

/// A file that nobody else can find until it is given its name, and that is gone if that never happens.
/// Where Linux and the file system allow, it has no name at all, so even `kill -9` leaves nothing. Elsewhere it has a
/// hidden one, which the destructor or `remove_drafts` takes away.
/// Threads: one at a time.
/// Failure: each call returns its error.
class Draft {
 public:
  Draft() = default;
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  /// Makes it, empty. Call it until it succeeds, and before the rest. The user's umask is taken off `permissions`.
  [[nodiscard]] std::error_code create(const std::filesystem::path& folder, std::filesystem::perms permissions);
  /// What this process can open it by.
  [[nodiscard]] const std::string& path() const { return path_; }
  /// Puts it in the place of `file` in one step. It takes the owner and permissions of a file that is there, if it may.
  [[nodiscard]] std::error_code replace(const std::filesystem::path& file);

 private:
  [[nodiscard]] bool create_unnamed(std::filesystem::perms permissions);

  std::filesystem::path folder_;
  std::string path_;
  std::string name_;  // Empty while it has none.
  int descriptor_ = -1;
};

/// For a process that is about to end without running destructors. Not for a signal handler.
void remove_drafts();

}  // namespace skein::platform
