#include "kernels/disk_cache.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>
#include <random>
#include <sstream>
#include <vector>

#include "base/random.h"

namespace skein::kernels {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxFiles = 4000;
constexpr uint64_t kWritesBetweenSweeps = 64;
// A file is a checksum in hexadecimal, and then the object.
constexpr size_t kChecksumSize = 16;

fs::path folder() {
  if (const char* chosen = std::getenv("SKEIN_CACHE")) return chosen;
  const char* caches = std::getenv("XDG_CACHE_HOME");
  if (caches != nullptr && *caches != 0) return fs::path(caches) / "skein";
  const char* home = std::getenv("HOME");
  return home == nullptr ? fs::path() : fs::path(home) / ".cache/skein";
}

// It covers the name, so that one kernel's file cannot pass for another's.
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

std::optional<std::string> find_on_disk(const std::string& name) {
  const fs::path cache = folder();
  if (cache.empty()) return std::nullopt;
  std::ostringstream bytes;
  bytes << std::ifstream(cache / (name + ".kernel"), std::ios::binary).rdbuf();
  const std::string_view file = bytes.view();
  if (file.size() <= kChecksumSize) return std::nullopt;
  const std::string_view object = file.substr(kChecksumSize);
  if (!file.starts_with(checksum(name, object))) return std::nullopt;
  return std::string(object);
}

void keep_on_disk(const std::string& name, const std::string& object) {
  const fs::path cache = folder();
  if (cache.empty()) return;
  std::error_code error;
  fs::create_directories(cache, error);
  // Renaming is atomic, so a reader sees a whole file or none. Writers may be on different machines.
  const fs::path draft = cache / fmt::format("{}.{:x}", name, std::random_device()());
  std::ofstream(draft, std::ios::binary) << checksum(name, object) << object;
  fs::rename(draft, cache / (name + ".kernel"), error);
  if (error) fs::remove(draft, error);
  // Names are hashes, so this picks writes at random with no count to share.
  if (hash_text(name) % kWritesBetweenSweeps == 0) drop_oldest_half_if_full(cache);
}

}  // namespace

// Two hashes make 128 bits.
std::string name_for(const std::string& text) {
  return fmt::format("k{:016x}{:016x}", hash_text(text), hash_text(text + '.'));
}

std::string through_disk(const std::string& identity, const std::string& name,
                         const std::function<std::string()>& make) {
  const std::string file = name_for(identity + name);
  if (std::optional<std::string> found = find_on_disk(file)) return std::move(*found);
  std::string object = make();
  keep_on_disk(file, object);
  return object;
}

}  // namespace skein::kernels
