#include "record/recorder.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <filesystem>
#include <utility>

#include "data/locked_file.h"
#include "platform/process.h"
#include "record/tick_writer.h"

namespace skein::record {
namespace {

namespace fs = std::filesystem;

constexpr auto kCommitEvery = std::chrono::milliseconds(100);
constexpr double kWeightOfLatest = 0.2;  // In the running mean of the time that an update takes.

// With a rollback journal, a commit needs a moment with no reader. The run does not wait for one: its ticks stay in
// memory until the next try. It waits only when they are too many, or at the end.
constexpr auto kBriefWait = std::chrono::milliseconds(10);
constexpr auto kLongWait = std::chrono::seconds(30);
constexpr size_t kMostUnsavedBytes = size_t{256} << 20U;

void check_free(const std::string& path, bool replace) {
  if (!fs::exists(replaceable_path(path))) return;
  if (!replace) throw Fault("this file exists already\nGive another name, or --force to replace it.", {path});
  const LockedFile unused(path);
}

// SQLite would apply what a killed run left beside the old file to the new one.
void remove_with_journals(const std::string& path) {
  std::error_code absent;
  for (const char* suffix : {"", "-wal", "-shm", "-journal"}) fs::remove(path + suffix, absent);
}

}  // namespace

// A recording that is open for writing, and always in a transaction.
class Recorder::File {
 public:
  File(const std::string& path, const std::string& name, const char* pragmas) : lock(path), database(path, name) {
    database.execute(fmt::format("PRAGMA synchronous = OFF; {}; BEGIN", pragmas));
  }

  static std::unique_ptr<File> open(const std::string& path, Journal journal) {
    // Copying the log back at each commit keeps it small.
    constexpr const char* kWal = "PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 1";
    // Spilling pages before a commit would lock readers out until then.
    constexpr const char* kRollback = "PRAGMA journal_mode = DELETE; PRAGMA cache_spill = OFF";
    return std::make_unique<File>(path, path, journal == Journal::wal ? kWal : kRollback);
  }

  TickWriter& writer(const protocol::Schema& schema) {
    if (!writer_) writer_.emplace(database, schema);
    return *writer_;
  }

  LockedFile lock;
  Database database;

 private:
  std::optional<TickWriter> writer_;
};

Recorder::Recorder(std::string path, Origin origin, const Files& files, bool replace)
    : path_(std::move(path)),
      journal_(journal_for(path_)),
      origin_(std::move(origin)),
      replace_(replace),
      files_(files) {
  check_free(path_, replace_);
  committer_ = std::jthread([this](const std::stop_token& stop) { commit_when_idle(stop); });
}

Recorder::Recorder(std::string path, int64_t frame_every, int64_t last_tick, const Files& files)
    : path_(std::move(path)),
      journal_(journal_for(path_)),
      origin_{.frame_every = frame_every},
      recorded_before_(last_tick),
      files_(files),
      file_(File::open(path_, journal_)) {
  Statement last = file_->database.prepare("SELECT max(tick) FROM ticks");
  if (!last.next() || last.integer(0) != last_tick) throw Fault("another run of Skein has added to this file", {path_});
  Statement row = file_->database.prepare("SELECT path FROM files");
  while (row.next()) noticed_.emplace(row.bytes(0));
  committer_ = std::jthread([this](const std::stop_token& stop) { commit_when_idle(stop); });
}

Recorder::~Recorder() = default;

// What waits is not yet safe, so there is room only for what could be written soon, at the recent pace.
// Two frames at most, since a disk can stall without warning.
size_t Recorder::backlog() const {
  constexpr double kSoonSeconds = 0.1;
  constexpr double kMost = 256;
  const double two_frames = origin_.frame_every > 0 ? 2 * static_cast<double>(origin_.frame_every) : kMost;
  const double written_soon = kSoonSeconds / seconds_an_update_;
  return static_cast<size_t>(std::clamp(written_soon, 1.0, std::min(two_frames, kMost)));
}

bool Recorder::keeps_frame(int64_t tick) const {
  return origin_.frame_every > 0 ? tick % origin_.frame_every == 0 : tick == 0;
}

std::optional<protocol::FrameRequest> Recorder::request(int64_t tick) {
  if (tick <= recorded_before_) return std::nullopt;
  if (files_.size() != files_seen_) notice_new_files();
  return protocol::FrameRequest{.all_fields = keeps_frame(tick), .hash = true};
}

void Recorder::notice_new_files() {
  files_seen_ = files_.size();
  const std::scoped_lock lock(new_files_mutex_);
  for (const auto& [path, bytes] : files_) {
    const bool is_new = noticed_.insert(path).second;
    if (is_new) new_files_.emplace(path, bytes);
  }
}

Files Recorder::take_new_files() {
  const std::scoped_lock lock(new_files_mutex_);
  return std::exchange(new_files_, {});
}

// After a failure the file is closed, which drops the tick that was half written.
template <class Work>
void Recorder::attempt(const Work& work) {
  if (failure_) return;
  try {
    work();
  } catch (Fault& fault) {
    if (committed_ >= 0) {
      fault.cause +=
          fmt::format("\nThe recording is whole up to tick {}, and `skein resume` can go on from there.", committed_);
    }
    failure_ = std::current_exception();
    file_.reset();
  } catch (const std::exception&) {
    failure_ = std::current_exception();
    file_.reset();
  }
}

void Recorder::observe(const protocol::Update& update) {
  const Clock::time_point begun = Clock::now();
  const std::scoped_lock lock(mutex_);
  attempt([&] {
    if (file_) {
      write(update);
    } else {
      create(update);
    }
    if (Clock::now() - committed_at_ >= kCommitEvery) commit();
  });
  if (failure_) std::rethrow_exception(failure_);
  const double seconds = std::chrono::duration<double>(Clock::now() - begun).count();
  seconds_an_update_ = std::lerp(seconds_an_update_.load(), seconds, kWeightOfLatest);
}

// Tick 0 is written under another name, so the file never exists without it, and a setup that fails replaces nothing.
void Recorder::create(const protocol::Update& first) {
  const std::string target = replaceable_path(path_);
  const std::string draft = fmt::format("{}.{}.new", target, platform::process_id());
  try {
    remove_with_journals(draft);
    file_ = std::make_unique<File>(draft, path_, "PRAGMA page_size = 16384; PRAGMA journal_mode = MEMORY");
    write_origin(file_->database, origin_, *first.frame->schema);
    write(first);
    file_->database.execute("COMMIT");
    if (journal_ == Journal::wal) file_->database.execute("PRAGMA journal_mode = WAL");
    file_.reset();
    check_free(path_, replace_);
    remove_with_journals(target);
    fs::rename(draft, target);
  } catch (const std::exception&) {
    file_.reset();
    remove_with_journals(draft);
    throw;
  }
  committed_ = written_;
  file_ = File::open(path_, journal_);
  file_->writer(*first.frame->schema).go_on_from(first.frame);
}

void Recorder::write(const protocol::Update& update) {
  TickWriter& writer = file_->writer(*update.frame->schema);
  writer.add_files(take_new_files());
  writer.add_tick(update);
  if (keeps_frame(update.frame->tick)) writer.add_frame(update.frame);
  written_ = update.frame->tick;
}

void Recorder::commit() {
  committed_at_ = Clock::now();
  if (!file_ || committed_ == written_) return;
  if (file_->database.try_commit(kBriefWait)) {
    begin_again();
  } else if (file_->database.cached_bytes() > kMostUnsavedBytes) {
    commit_or_fail();
  }
  // A commit over a network may take longer than the interval, and must not then follow every tick.
  if (journal_ == Journal::rollback) committed_at_ = Clock::now();
}

void Recorder::commit_or_fail() {
  if (!file_->database.try_commit(kLongWait)) {
    throw Fault(fmt::format("another program has kept on reading this file for {} s, so it cannot be added to",
                            kLongWait.count()),
                {path_});
  }
  begin_again();
}

void Recorder::begin_again() {
  committed_ = written_;
  file_->database.execute("BEGIN");
}

// The next tick may be long in coming, or the run paused.
void Recorder::commit_when_idle(const std::stop_token& stop) {
  std::condition_variable_any timer;
  std::unique_lock lock(mutex_);
  while (true) {
    const bool stopped = timer.wait_for(lock, stop, kCommitEvery, [&] { return stop.stop_requested(); });
    if (stopped) return;
    attempt([&] { commit(); });
  }
}

void Recorder::finish(const std::shared_ptr<const protocol::Frame>& last) {
  committer_ = {};  // Stops that thread, and waits for it.
  attempt([&] {
    if (!file_) return;
    commit_or_fail();
    const bool lacks_last_frame = last && last->tick == written_ && !keeps_frame(written_);
    if (lacks_last_frame) file_->writer(*last->schema).add_frame(last);
    commit_or_fail();
    file_->database.execute("END");
    // Without its log any program can open the file, even in a read-only folder or on a network disk. This fails only
    // while someone else has it open.
    file_->database.try_to("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE");
    file_.reset();
  });
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace skein::record
