#include "data/locked_file.h"

#include <fmt/core.h>

#include <filesystem>
#include <utility>

#include "base/fault.h"

namespace skein {

LockedFile::LockedFile(std::string path) : path_(std::move(path)) {
  check(file_.open(path_), "write");
  if (!file_.try_lock()) throw Fault("another run of Skein is writing this file", {path_});
}

void LockedFile::append(std::string_view bytes) const { check(file_.append(bytes), "write"); }

std::string LockedFile::read(size_t offset, size_t size) const {
  std::string bytes(size, '\0');
  check(file_.read(offset, bytes), "read");
  return bytes;
}

size_t LockedFile::size() const {
  size_t size = 0;
  check(file_.measure(size), "read");
  return size;
}

void LockedFile::truncate(size_t size) const { check(file_.truncate(size), "write"); }

void LockedFile::sync() const { check(file_.sync(), "write"); }

void LockedFile::check(std::error_code error, std::string_view verb) const {
  if (error) throw Fault(fmt::format("cannot {} this file: {}", verb, error.message()), {path_});
}

std::string replaceable_path(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (path.empty() || (fs::exists(path, error) && !fs::is_regular_file(path, error))) {
    throw Fault("cannot write here: this is not a regular file", {path});
  }
  const fs::path real = fs::weakly_canonical(fs::absolute(path), error);
  if (!error) error = platform::write_access(real.parent_path());
  if (error) throw Fault("cannot write in this file's folder: " + error.message(), {path});
  return real;
}

}  // namespace skein
