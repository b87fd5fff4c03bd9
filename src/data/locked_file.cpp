#include "data/locked_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

#include "base/fault.h"

namespace skein {

LockedFile::LockedFile(std::string path)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail("write");
  // The first byte alone, which SQLite never locks. A file system without locks is no reason to refuse.
  struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = 0, .l_len = 1};
  if (fcntl(descriptor_, F_OFD_SETLK, &lock) != 0 && (errno == EAGAIN || errno == EACCES)) {
    close(descriptor_);
    throw Fault("another run of Skein is writing this file", {path_});
  }
}

LockedFile::~LockedFile() { close(descriptor_); }

void LockedFile::append(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail("write");
    if (written > 0) bytes.remove_prefix(static_cast<size_t>(written));
  }
}

std::string LockedFile::read(size_t offset, size_t size) const {
  std::string bytes(size, '\0');
  size_t done = 0;
  while (done < size) {
    const ssize_t count = pread(descriptor_, bytes.data() + done, size - done, static_cast<off_t>(offset + done));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) fail("read");
    if (count > 0) done += static_cast<size_t>(count);
  }
  bytes.resize(done);
  return bytes;
}

size_t LockedFile::size() const {
  const off_t end = lseek(descriptor_, 0, SEEK_END);
  if (end < 0) fail("read");
  return static_cast<size_t>(end);
}

void LockedFile::truncate(size_t size) const {
  if (ftruncate(descriptor_, static_cast<off_t>(size)) != 0) fail("write");
}

void LockedFile::sync() const {
  if (fsync(descriptor_) != 0 && errno != EINVAL) fail("write");
}

void LockedFile::fail(const char* verb) const {
  throw Fault(fmt::format("cannot {} this file: {}", verb, std::generic_category().message(errno)), {path_});
}

std::string replaceable_path(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (path.empty() || (fs::exists(path, error) && !fs::is_regular_file(path, error))) {
    throw Fault("cannot write here: this is not a regular file", {path});
  }
  const fs::path real = fs::weakly_canonical(fs::absolute(path), error);
  if (!error && access(real.parent_path().c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error) throw Fault("cannot write in this file's folder: " + error.message(), {path});
  return real;
}

}  // namespace skein
