#include "platform/draft.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <functional>
#include <mutex>
#include <set>
#include <tuple>

#include "platform/assert.h"
#include "platform/last_error.h"
#include "platform/process.h"

namespace skein::platform {
namespace {

namespace fs = std::filesystem;

// The hidden names that drafts have now.
struct Names {
  std::mutex mutex;
  std::set<std::string> in_use;
};

Names& names() {
  static Names all;
  return all;
}

// Offers hidden names to `make` until it finds one that is free. It returns false, and sets errno, if it fails.
std::error_code take_name(const fs::path& folder, const std::function<bool(const char*)>& make, std::string& name) {
  const std::scoped_lock lock(names().mutex);
  for (int attempt = 1;; ++attempt) {
    const std::string candidate = folder / fmt::format(".skein-draft-{}-{}", process_id(), attempt);
    if (make(candidate.c_str())) {
      name = candidate;
      names().in_use.insert(name);
      return {};
    }
    if (errno != EEXIST) return last_error();
  }
}

void forget_name(std::string& name) {
  const std::scoped_lock lock(names().mutex);
  names().in_use.erase(name);
  name.clear();
}

}  // namespace

Draft::~Draft() {
  if (descriptor_ >= 0) close(descriptor_);
  if (name_.empty()) return;
  unlink(name_.c_str());
  forget_name(name_);
}

std::error_code Draft::create(const fs::path& folder, fs::perms permissions) {
  SKEIN_ASSERT(descriptor_ < 0);
  folder_ = folder;
  if (create_unnamed(permissions)) return {};

  const auto make = [&](const char* name) {
    descriptor_ = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, static_cast<mode_t>(permissions));
    return descriptor_ >= 0;
  };
  const std::error_code error = take_name(folder_, make, name_);
  path_ = name_;
  return error;
}

bool Draft::create_unnamed([[maybe_unused]] fs::perms permissions) {
#ifdef O_TMPFILE
  const int made = open(folder_.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, static_cast<mode_t>(permissions));
  if (made < 0) return false;
  path_ = fmt::format("/proc/self/fd/{}", made);
  if (access(path_.c_str(), W_OK) == 0) {
    descriptor_ = made;
    return true;
  }
  close(made);  // There is no /proc.
#endif
  return false;
}

std::error_code Draft::replace(const fs::path& file) {
  SKEIN_ASSERT(descriptor_ >= 0);
  // A link cannot replace a file, so an unnamed draft needs a name of its own for a moment.
  if (name_.empty()) {
    const auto make = [&](const char* name) {
      return linkat(AT_FDCWD, path_.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
    };
    const std::error_code error = take_name(folder_, make, name_);
    if (error) return error;
  }

  struct stat old{};
  if (stat(file.c_str(), &old) == 0) {
    std::ignore = fchown(descriptor_, old.st_uid, old.st_gid);
    std::ignore = fchmod(descriptor_, old.st_mode & static_cast<mode_t>(fs::perms::all));
  }

  if (rename(name_.c_str(), file.c_str()) != 0) return last_error();
  forget_name(name_);
  return {};
}

void remove_drafts() {
  const std::scoped_lock lock(names().mutex);
  for (const std::string& name : names().in_use) unlink(name.c_str());
}

}  // namespace skein::platform
