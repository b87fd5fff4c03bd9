// An index is a line that names its release, a line with a checksum of the rest, and then a Pack as CBOR. The first
// line is all that releases need agree on.
#include "kernels/pack.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/fault.h"
#include "base/random.h"
#include "data/text_file.h"
#include "kernels/release.h"
#include "platform/instruction_set.h"

namespace skein::kernels {
namespace {

using nlohmann::json;

constexpr std::string_view kIndexStart = "skein pack ";
constexpr size_t kLongestRelease = 64;

Fault damaged_pack(std::string_view cause, const std::string& file) {
  return Fault(fmt::format("this pack is damaged: {}\nCopy it afresh, or make it again with skein build.", cause),
               {file});
}

std::string checksum_line(std::string_view body) { return fmt::format("{:016x}\n", hash_text(body)); }

// Takes the first line off.
void check_release(std::string_view& bytes, const std::string& file) {
  const size_t line_end = bytes.find('\n');
  if (!bytes.starts_with(kIndexStart) || line_end > kIndexStart.size() + kLongestRelease)
    throw damaged_pack("this file does not start as a pack's does", file);
  const std::string_view theirs = bytes.substr(kIndexStart.size(), line_end - kIndexStart.size());
  if (!std::ranges::all_of(theirs, [](char letter) { return letter > ' ' && letter <= '~'; }))
    throw damaged_pack("the name of its release cannot be read", file);
  if (theirs != release()) {
    throw Fault(
        fmt::format("this pack is of Skein {}, and this is Skein {}\nMake it again with this release's skein build.",
                    theirs, release()),
        {file});
  }
  bytes.remove_prefix(line_end + 1);
}

}  // namespace

std::string library_name(int lanes, uint64_t hash) { return fmt::format("kernels-{}-{:016x}.so", lanes, hash); }

std::string index_bytes(const Pack& pack) {
  json files = json::object();
  for (const auto& [name, bytes] : pack.files) files[name] = json::binary({bytes.begin(), bytes.end()});
  std::string body;
  json::to_cbor({{"family", pack.family}, {"main", pack.main}, {"files", files}, {"libraries", pack.libraries}}, body);
  return fmt::format("{}{}\n{}{}", kIndexStart, release(), checksum_line(body), body);
}

Pack parse_index(std::string_view bytes, const std::string& file) {
  check_release(bytes, file);
  const std::string_view body = bytes.substr(std::min(checksum_line("").size(), bytes.size()));
  if (!bytes.starts_with(checksum_line(body))) throw damaged_pack("this file has been changed or cut short", file);

  Pack pack;
  try {
    const json index = json::from_cbor(body);
    index.at("family").get_to(pack.family);
    index.at("main").get_to(pack.main);
    index.at("libraries").get_to(pack.libraries);
    for (const auto& entry : index.at("files").items()) {
      const json::binary_t& content = entry.value().get_binary();
      pack.files[entry.key()].assign(content.begin(), content.end());
    }
  } catch (const json::exception&) {
    throw damaged_pack("its list of files cannot be read", file);
  }
  if (!pack.files.contains(pack.main)) throw damaged_pack("it lacks its model", file);
  return pack;
}

std::optional<std::string> pack_folder(const std::string& path) {
  const std::filesystem::path given = path;
  if (given.filename() == kPackIndex) return given.has_parent_path() ? given.parent_path() : ".";
  std::error_code ignored;
  if (!path.empty() && std::filesystem::exists(given / kPackIndex, ignored)) return path;
  return std::nullopt;
}

std::vector<std::filesystem::path> files_of_pack(const std::string& folder) {
  std::vector<std::filesystem::path> files;
  std::error_code ignored;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename();
    const bool is_library =
        name.size() == library_name(1, 0).size() && name.starts_with("kernels-") && name.ends_with(".so");
    if (is_library || name == kPackIndex) files.push_back(entry.path());
  }
  return files;
}

Pack read_pack(const std::string& folder) {
  const std::string index = std::filesystem::path(folder) / kPackIndex;
  Pack pack = parse_index(read_file(index, kMaxPackIndexBytes), index);
  for (const auto& [lanes, hash] : pack.libraries) {
    const std::string library = std::filesystem::path(folder) / library_name(lanes, hash);
    std::error_code ignored;
    if (!std::filesystem::exists(library, ignored)) throw damaged_pack("this file is missing", library);
    if (hash_text(read_file(library)) != hash) throw damaged_pack("this file has been changed or cut short", library);
  }
  return pack;
}

int load_library(const std::string& folder, const Pack& pack, int most_lanes, Cache& cache) {
  const std::string_view family = platform::native_instruction_set().family;
  if (pack.family != family) {
    throw Fault(fmt::format("this pack is for {0}, and this processor is {1}\nMake one with skein build --target {1}.",
                            pack.family, family),
                {folder});
  }
  for (const platform::InstructionSet& set : platform::instruction_sets()) {
    const auto library = pack.libraries.find(set.lanes);
    if (library == pack.libraries.end() || set.lanes > most_lanes || !platform::can_run(set)) continue;
    cache.add_library(std::filesystem::absolute(folder) / library_name(set.lanes, library->second));
    return set.lanes;
  }
  return most_lanes;
}

}  // namespace skein::kernels
