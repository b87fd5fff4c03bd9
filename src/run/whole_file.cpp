#include "run/whole_file.h"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <utility>

#include "base/fault.h"
#include "platform/files.h"
#include "script/sources.h"

namespace skein::run {
namespace {

namespace fs = std::filesystem;
using fs::perms;

constexpr perms kForOwner = perms::owner_read | perms::owner_write;
constexpr perms kForAll = kForOwner | perms::group_read | perms::group_write | perms::others_read | perms::others_write;

void check(std::error_code error, const std::string& file) {
  if (error) throw Fault("cannot write this file: " + error.message(), {file});
}

// A file may be open to writing and yet not to replacing: in a folder that is not ours, or mounted into a container.
bool cannot_be_replaced(std::error_code error) {
  using std::errc;
  return error == errc::permission_denied || error == errc::operation_not_permitted ||
         error == errc::read_only_file_system || error == errc::device_or_resource_busy ||
         error == errc::cross_device_link;
}

std::error_code create_scratch(platform::Draft& draft) {
  std::error_code error;
  const fs::path folder = fs::temp_directory_path(error);
  return error ? error : draft.create(folder, kForOwner);
}

// The bytes alone, unlike std::filesystem::copy_file, which fails if it may not set the permissions too.
std::error_code copy_bytes(const std::string& from, const std::string& to) {
  errno = 0;
  std::ifstream source(from, std::ios::binary);
  if (source) {
    std::ofstream target(to, std::ios::binary);
    const auto is_at_end = [&] { return source.peek() == std::ifstream::traits_type::eof(); };
    if (!is_at_end()) target << source.rdbuf();
    target.close();
    if (target && is_at_end()) return {};
  }
  return {errno != 0 ? errno : EIO, std::generic_category()};
}

}  // namespace

bool is_stream(const std::string& file) {
  std::error_code ignored;
  return file == "-" || fs::is_other(file, ignored) || platform::names_a_descriptor(file);
}

WholeFile::WholeFile(std::string file) : file_(std::move(file)), is_stream_(is_stream(file_)) {
  if (is_stream_) return;
  std::error_code error = draft_.create(platform::follow_links(file_).parent_path(), kForAll);
  if (cannot_be_replaced(error)) error = create_scratch(draft_);
  check(error, file_);
}

void WholeFile::write(const std::function<void(const std::string& path)>& work) const {
  const std::string& path = is_stream_ ? file_ : draft_.path();
  try {
    work(path);
  } catch (Fault& fault) {
    if (fault.place.file == path) fault.place.file = file_;
    throw;
  }
}

void WholeFile::commit() {
  if (is_stream_) return;
  std::error_code error = draft_.replace(platform::follow_links(file_));
  if (cannot_be_replaced(error)) error = copy_bytes(draft_.path(), file_);
  check(error, file_);
}

void write_csv_file(const std::string& file, const std::function<void(CsvWriter&)>& write) {
  WholeFile whole(file);
  whole.write([&](const std::string& path) {
    CsvWriter csv(path);
    write(csv);
    csv.close();
  });
  whole.commit();
}

Backup::Backup(std::string file) : file_(std::move(file)) {
  std::error_code error;
  const uintmax_t size = fs::file_size(file_, error);
  if (error || size > script::kMaxSourceBytes || is_stream(file_)) return;
  error = create_scratch(copy_);
  if (!error) error = copy_bytes(file_, copy_.path());
  is_kept_ = !error;
}

void Backup::restore() const {
  if (is_kept_) check(copy_bytes(copy_.path(), file_), file_);
}

}  // namespace skein::run
