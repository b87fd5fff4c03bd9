#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/cache.h"

// A pack is a folder. It has a shared library of kernels for each width of vector, and an index that holds the rest.
namespace skein::kernels {

inline constexpr const char* kPackIndex = "skein.pack";
inline constexpr size_t kMaxPackIndexBytes = size_t{1} << 30;

/// What the index holds.
struct Pack {
  std::string family;                        ///< Of processors.
  std::string main;                          ///< The name of the model's main file.
  std::map<std::string, std::string> files;  ///< By their paths from the main file's folder.
  std::map<int, uint64_t> libraries;         ///< The `hash_text` of each, by its lanes. None if it has no kernels.
};

/// The hash is in it because a process loads a library of one name only once, and a pack may be rebuilt meanwhile.
[[nodiscard]] std::string library_name(int lanes, uint64_t hash);

[[nodiscard]] std::string index_bytes(const Pack& pack);
/// Throws a Fault that names `file` if it is damaged or of another release.
[[nodiscard]] Pack parse_index(std::string_view bytes, const std::string& file);

/// The pack's folder, if the path is that of a pack or of its index.
[[nodiscard]] std::optional<std::string> pack_folder(const std::string& path);
/// Its index, and whatever in its folder is named as a library is.
[[nodiscard]] std::vector<std::filesystem::path> files_of_pack(const std::string& folder);
/// Checks every file of a pack, and throws a Fault that names one that is missing, damaged or of another release.
[[nodiscard]] Pack read_pack(const std::string& folder);
/// Gives the cache the widest library that this processor can run, of no more lanes than asked, and returns its lanes.
/// Throws Fault if the pack is for another family.
[[nodiscard]] int load_library(const std::string& folder, const Pack& pack, int most_lanes, Cache& cache);

}  // namespace skein::kernels
