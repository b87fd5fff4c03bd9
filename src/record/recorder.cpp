#include "record/recorder.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <filesystem>
#include <utility>

#include "data/locked_file.h"
#include "platform/process.h"
#include "record/save.h"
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

// Checkpoints are spaced so that they cost a run about this many values a tick, however large its Lua state is.
constexpr size_t kCheckpointWeightATick = 500;

void check_free(const std::string& path, bool replace) {
  if (!fs::exists(replaceable_path(path))) return;
  if (!replace) throw Fault("this file exists already\nGive another name, or --force to replace it.", {path});
  const LockedFile unused(path);
}

void remove_with_journals(const std::string& path) {
  std::error_code absent;
  fs::remove(path, absent);
  remove_journals(path);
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

  /// Of a file that has had a tick written to it.
  TickWriter& latest_writer() { return writer_.value(); }

  LockedFile lock;
  Database database;

 private:
  std::optional<TickWriter> writer_;
};

Recorder::Recorder(std::string path, Origin origin, const Files& files, bool replace, Warn warn)
    : path_(std::move(path)),
      journal_(journal_for(path_)),
      origin_(std::move(origin)),
      replace_(replace),
      warn_(std::move(warn)),
      files_(files) {
  check_free(path_, replace_);
  committer_ = std::jthread([this](const std::stop_token& stop) { commit_when_idle(stop); });
}

Recorder::Recorder(std::string path, int64_t frame_every, int64_t last_tick, const Files& files, Warn warn)
    : path_(std::move(path)),
      journal_(journal_for(path_)),
      origin_{.frame_every = frame_every},
      recorded_before_(last_tick),
      warn_(std::move(warn)),
      files_(files),
      file_(File::open(path_, journal_)) {
  if (one_row(file_->database, "the last tick", "SELECT max(tick) FROM ticks").integer(0) != last_tick) {
    throw Fault("another run of Skein has added to this file", {path_});
  }
  upgrade(file_->database);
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
  return tick == first_tick_ || (origin_.frame_every > 0 && tick % origin_.frame_every == 0);
}

bool Recorder::keeps_checkpoint(int64_t tick) const {
  if (!keeps_frame(tick)) return false;
  if (!checkpoint_asked_at_) return true;
  return std::cmp_greater(tick - *checkpoint_asked_at_, checkpoint_weight_ / kCheckpointWeightATick);
}

std::optional<protocol::FrameRequest> Recorder::request(int64_t tick) {
  if (tick <= recorded_before_) return std::nullopt;
  const bool is_new_file = recorded_before_ < 0;
  if (is_new_file && !first_tick_) first_tick_ = tick;
  if (files_.size() != files_seen_) notice_new_files();
  const bool checkpoint = keeps_checkpoint(tick);
  if (checkpoint) checkpoint_asked_at_ = tick;
  return protocol::FrameRequest{.all_fields = keeps_frame(tick), .hash = true, .checkpoint = checkpoint};
}

protocol::FrameRequest Recorder::closing_request() {
  notice_new_files();
  return {.all_fields = true, .checkpoint = true};
}

void Recorder::add_notes(int64_t tick, Notes notes) {
  const std::scoped_lock lock(handover_mutex_);
  notes_[tick] = std::move(notes);
}

std::optional<Recorder::Notes> Recorder::take_notes(int64_t tick) {
  const std::scoped_lock lock(handover_mutex_);
  auto taken = notes_.extract(tick);
  if (!taken) return std::nullopt;
  return std::move(taken.mapped());
}

void Recorder::notice_new_files() {
  files_seen_ = files_.size();
  const std::scoped_lock lock(handover_mutex_);
  for (const auto& [path, bytes] : files_) {
    const bool is_new = noticed_.insert(path).second;
    if (is_new) new_files_.emplace(path, bytes);
  }
}

Files Recorder::take_new_files() {
  const std::scoped_lock lock(handover_mutex_);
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

// The first tick is written under another name, so the file never exists without it, and a setup that fails replaces
// nothing.
void Recorder::create(const protocol::Update& first) {
  const std::string target = replaceable_path(path_);
  const std::string draft = fmt::format("{}.{}.new", target, platform::process_id());
  try {
    remove_with_journals(draft);
    file_ = std::make_unique<File>(draft, path_, "PRAGMA page_size = 16384; PRAGMA journal_mode = MEMORY");
    write_origin(file_->database, origin_, *first.frame->schema);
    file_->writer(*first.frame->schema).add_to_script(origin_.script, first.frame->tick);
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
  const protocol::Frame& frame = *update.frame;
  TickWriter& writer = file_->writer(*frame.schema);
  writer.add_files(take_new_files());
  write_notes(frame.tick, frame.tick);
  writer.add_tick(update);
  if (keeps_frame(frame.tick)) writer.add_frame(update.frame);
  write_checkpoint(frame);
  written_ = frame.tick;
}

void Recorder::write_notes(int64_t tick, int64_t known) {
  const std::optional<Notes> notes = take_notes(tick);
  if (!notes) return;
  TickWriter& writer = file_->latest_writer();
  writer.add_to_script(notes->waiting, known);
  writer.add_answers(notes->answers);
  for (const auto& rows : notes->late_rows) writer.add_logs(*rows);
}

void Recorder::write_checkpoint(const protocol::Frame& frame) {
  if (frame.checkpoint && frame.tick != checkpointed_) {
    file_->writer(*frame.schema).add_checkpoint(frame);
    checkpoint_weight_ = frame.checkpoint->weight();
    checkpointed_ = frame.tick;
  }
  if (!frame.not_saved || has_warned_ || !warn_) return;

  has_warned_ = true;
  const Place& place = frame.not_saved->place;
  const std::string where = place.line > 0 ? fmt::format("{}:{}", place.file, place.line) : path_;
  const std::string cause = frame.not_saved->cause.substr(0, frame.not_saved->cause.find('\n'));
  warn_(fmt::format("{}: warning: tick {} is recorded without a checkpoint: {}", where, frame.tick, cause));
}

void Recorder::cut_back(int64_t tick) {
  if (checkpoint_asked_at_ > tick) checkpoint_asked_at_.reset();
  const std::scoped_lock lock(mutex_);
  attempt([&] {
    file_->latest_writer().cut_back(tick);
    is_cut_ = true;
    written_ = tick;
    committed_ = std::min(committed_, tick);
    if (checkpointed_ > tick) checkpointed_ = -1;
  });
  if (failure_) std::rethrow_exception(failure_);
}

void Recorder::commit() {
  committed_at_ = Clock::now();
  if (!file_ || (committed_ == written_ && !is_cut_)) return;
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
  is_cut_ = false;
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

void Recorder::write_end(const std::shared_ptr<const protocol::Frame>& last) {
  write_notes(written_ + 1, written_);
  if (!last || last->tick != written_) return;
  TickWriter& writer = file_->writer(*last->schema);
  writer.add_files(take_new_files());
  if (!keeps_frame(written_)) writer.add_frame(last);
  write_checkpoint(*last);
}

void Recorder::finish(const std::shared_ptr<const protocol::Frame>& last) {
  committer_ = {};  // Stops that thread, and waits for it.
  attempt([&] {
    if (!file_) return;
    commit_or_fail();
    write_end(last);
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
