#include "record/journal.h"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>

#include "base/fault.h"
#include "platform/disks.h"

namespace skein::record {

Journal journal_for(const std::string& path) {
  const char* const variable = std::getenv("SKEIN_JOURNAL");
  const std::string_view chosen = variable != nullptr ? variable : "";
  if (chosen == "wal") return Journal::wal;
  if (chosen == "rollback") return Journal::rollback;
  if (!chosen.empty()) throw Fault(fmt::format("SKEIN_JOURNAL must be wal or rollback, not '{}'", chosen));

  // Links are followed, as SQLite follows them to put its journal beside the real file.
  std::error_code ignored;
  const std::filesystem::path file = std::filesystem::weakly_canonical(std::filesystem::absolute(path), ignored);
  return platform::is_on_network_disk(file.parent_path()) ? Journal::rollback : Journal::wal;
}

}  // namespace skein::record
