#pragma once

#include <cstdint>
#include <string>

namespace skein::record {

/// How SQLite keeps a recording whole while it is being written. The finished file is the same either way.
enum class Journal : uint8_t {
  /// Readers and the recorder never wait for each other. They share memory, so they must all be on one machine:
  /// SQLite says that it "does not work over a network filesystem".
  wal,
  /// Needs only file locks. A reader keeps the recorder from saving for as long as its query lasts.
  rollback,
};

/// The one that SKEIN_JOURNAL names, or else the one that suits the disk of `path`, which need not exist yet.
/// Throws Fault if the variable names neither.
[[nodiscard]] Journal journal_for(const std::string& path);

}  // namespace skein::record
