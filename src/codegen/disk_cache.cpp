#include "codegen/disk_cache.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <vector>

#include "base/random.h"

namespace skein::codegen {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxFiles = 4000;
constexpr size_t kChecksumSize = 16;

fs::path folder() {
  if (const char* chosen = std::getenv("SKEIN_CACHE")) return chosen;
  if (const char* caches = std::getenv("XDG_CACHE_HOME"); caches != nullptr && *caches != 0)
    return fs::path(caches) / "skein";
  const char* home = std::getenv("HOME");
  return home == nullptr ? fs::path() : fs::path(home) / ".cache/skein";
}

std::string checksum(const std::string& name, std::string_view object) {
  return fmt::format("{:016x}", hash_text(object) ^ hash_text(name));
}

void drop_oldest_half_if_full(const fs::path& cache) {
  std::error_code error;
  std::vector<std::pair<fs::file_time_type, fs::path>> files;
  for (fs::directory_iterator file(cache, error); !error && file != fs::directory_iterator(); file.increment(error)) {
    std::error_code gone;
    if (file->path().extension() == ".kernel") files.emplace_back(file->last_write_time(gone), file->path());
  }
  if (files.size() <= kMaxFiles) return;
  std::ranges::sort(files);
  for (size_t i = 0; i < files.size() / 2; ++i) fs::remove(files[i].second, error);
}

}  // namespace

std::optional<std::string> find_on_disk(const std::string& name) {
  const fs::path cache = folder();
  if (cache.empty()) return std::nullopt;
  std::ostringstream bytes;
  bytes << std::ifstream(cache / (name + ".kernel"), std::ios::binary).rdbuf();
  const std::string_view file = bytes.view();
  if (file.size() <= kChecksumSize || !file.starts_with(checksum(name, file.substr(kChecksumSize))))
    return std::nullopt;
  return std::string(file.substr(kChecksumSize));
}

void keep_on_disk(const std::string& name, const std::string& object) {
  const fs::path cache = folder();
  if (cache.empty()) return;
  std::error_code error;
  fs::create_directories(cache, error);
  // Renaming is atomic, so a reader sees a whole file or none.
  const fs::path draft = cache / fmt::format("{}.{}", name, gettid());
  std::ofstream(draft, std::ios::binary) << checksum(name, object) << object;
  fs::rename(draft, cache / (name + ".kernel"), error);
  if (error) fs::remove(draft, error);
  constexpr uint64_t kWritesBetweenSweeps = 64;
  if (hash_text(name) % kWritesBetweenSweeps == 0) drop_oldest_half_if_full(cache);
}

}  // namespace skein::codegen
