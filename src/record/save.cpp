#include "record/save.h"

#include <filesystem>

#include "platform/assert.h"
#include "record/tick_writer.h"

namespace skein::record {

std::string save_bytes(const Origin& origin, const Files& files, const std::shared_ptr<const protocol::Frame>& frame) {
  SKEIN_ASSERT(origin.starts_from_checkpoint && frame->checkpoint && frame->hash);
  const Database database{Blob{}, "the save"};
  // Each table takes a page at least, and most hold one row.
  database.execute("PRAGMA page_size = 1024; PRAGMA journal_mode = OFF; BEGIN");
  write_origin(database, origin, *frame->schema);
  TickWriter writer(database, *frame->schema);
  writer.add_files(files);
  writer.add_to_script(origin.script, frame->tick);
  writer.add_tick({.frame = frame});
  writer.add_frame(frame);
  writer.add_checkpoint(*frame);
  database.execute("COMMIT");
  return database.bytes();
}

void remove_journals(const std::string& path) {
  std::error_code absent;
  for (const char* suffix : {"-wal", "-shm", "-journal"}) std::filesystem::remove(path + suffix, absent);
}

}  // namespace skein::record
