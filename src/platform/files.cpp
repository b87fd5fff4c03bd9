#include "platform/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "platform/assert.h"
#include "platform/last_error.h"

namespace skein::platform {
namespace {

namespace fs = std::filesystem;

constexpr int kMostLinks = 40;                // In one path, on Linux.
constexpr mode_t kReadAndWriteForAll = 0666;  // Less the user's umask.

// For the calls that return 0 or set errno.
std::error_code error_of(int status) { return status == 0 ? std::error_code() : last_error(); }

// The path with its folder made canonical, and its last part left alone.
fs::path in_real_folder(const fs::path& path) {
  std::error_code error;
  const fs::path whole = fs::absolute(path, error);
  const fs::path folder = fs::weakly_canonical(whole.parent_path(), error);
  return error ? whole : folder / whole.filename();
}

bool is_among_descriptors(const fs::path& path) {
  const fs::path folder = path.parent_path();
  return folder == "/dev/fd" || (folder.filename() == "fd" && folder.string().starts_with("/proc/"));
}

}  // namespace

bool names_a_descriptor(const fs::path& path) { return is_among_descriptors(follow_links(path)); }

fs::path follow_links(const fs::path& path) {
  fs::path reached = in_real_folder(path);
  // A descriptor looks like a link, but what it says may be no path, or no longer the file's.
  for (int links = 0; links < kMostLinks && !is_among_descriptors(reached); ++links) {
    std::error_code not_a_link;
    const fs::path target = fs::read_symlink(reached, not_a_link);
    if (not_a_link) break;
    reached = in_real_folder(reached.parent_path() / target);
  }
  return reached;
}

std::error_code write_access(const std::filesystem::path& path) { return error_of(access(path.c_str(), W_OK)); }

AppendFile::~AppendFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::error_code AppendFile::open(const std::filesystem::path& path) {
  SKEIN_ASSERT(descriptor_ < 0);
  descriptor_ = ::open(path.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, kReadAndWriteForAll);
  return descriptor_ < 0 ? last_error() : std::error_code();
}

bool AppendFile::try_lock() const {
#ifdef F_OFD_SETLK
  constexpr int kLock = F_OFD_SETLK;  // It belongs to this descriptor, so closing another does not drop it.
#else
  constexpr int kLock = F_SETLK;
#endif
  // The first byte alone, which SQLite never locks.
  struct flock lock{};
  lock.l_type = F_WRLCK;
  lock.l_whence = SEEK_SET;
  lock.l_len = 1;
  if (fcntl(descriptor_, kLock, &lock) == 0) return true;
  return errno != EAGAIN && errno != EACCES;
}

std::error_code AppendFile::append(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return last_error();
    if (written > 0) bytes.remove_prefix(static_cast<size_t>(written));
  }
  return {};
}

std::error_code AppendFile::read(size_t offset, std::string& bytes) const {
  size_t done = 0;
  while (done < bytes.size()) {
    const auto position = static_cast<off_t>(offset + done);
    const ssize_t count = pread(descriptor_, bytes.data() + done, bytes.size() - done, position);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return last_error();
    if (count > 0) done += static_cast<size_t>(count);
  }
  bytes.resize(done);
  return {};
}

std::error_code AppendFile::measure(size_t& size) const {
  const off_t end = lseek(descriptor_, 0, SEEK_END);
  if (end < 0) return last_error();
  size = static_cast<size_t>(end);
  return {};
}

std::error_code AppendFile::truncate(size_t size) const {
  return error_of(ftruncate(descriptor_, static_cast<off_t>(size)));
}

std::error_code AppendFile::sync() const {
  const std::error_code error = error_of(fsync(descriptor_));
  const bool nothing_to_wait_for = error == std::errc::invalid_argument;
  return nothing_to_wait_for ? std::error_code() : error;
}

}  // namespace skein::platform
