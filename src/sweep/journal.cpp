#include "sweep/journal.h"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <unordered_map>

#include "data/text_file.h"
#include "kernels/pack.h"

namespace skein::sweep {
namespace {

// After this, each record is its size and then its bytes.
constexpr std::string_view kHeading = "Finished runs of a Skein sweep. Start the same sweep again to go on.\n";

}  // namespace

Journal::Journal(const Plan& plan, const std::string& path, OnInput on_input)
    : plan_(plan),
      path_(path),
      on_input_(std::move(on_input)),
      file_(path),
      extents_(plan.runs()),
      end_(kHeading.size()),
      progress_{.total = plan.runs()} {
  const std::string start = file_.read(0, kHeading.size());
  if (!kHeading.starts_with(start)) {
    throw Fault("the sweep needs this name for its finished runs\nMove the file away.", {path});
  }
  file_.append(kHeading.substr(start.size()));
  read_earlier_results();
  file_.truncate(end_);
}

std::optional<Journal::Extent> Journal::record_at(size_t offset, size_t file_size) const {
  Extent extent{.offset = offset + sizeof(size_t)};
  if (extent.offset > file_size) return std::nullopt;
  std::memcpy(&extent.size, file_.read(offset, sizeof(size_t)).data(), sizeof(size_t));
  if (extent.size > file_size - extent.offset) return std::nullopt;
  return extent;
}

// Records are only ever appended, so a kill can spoil only the last. `end_` is left after the last sound one.
// They are matched to runs by key and not by number, so the plan may have gained or lost runs in between.
void Journal::read_earlier_results() {
  std::unordered_map<uint64_t, Extent> usable;
  const size_t file_size = file_.size();
  while (const std::optional<Extent> extent = record_at(end_, file_size)) {
    const std::optional<Result> result = decode(file_.read(extent->offset, extent->size));
    if (!result) break;
    const auto unchanged = [&](const auto& file) { return is_unchanged(file.first, file.second); };
    if (result->error.empty() && std::ranges::all_of(result->files, unchanged)) {
      usable[result->key] = *extent;
      for (const auto& [file, sum] : result->files) on_input_(file);
    }
    end_ = extent->offset + extent->size;
  }
  if (usable.empty()) return;

  for (size_t run = 0; run < extents_.size(); ++run) {
    const auto found = usable.find(plan_.key_of(run));
    if (found == usable.end()) continue;
    extents_[run] = found->second;
    ++progress_.kept;
    ++progress_.done;
  }
}

// A pack is read whole, so all its files are noted at once.
void Journal::note_checksum(const std::string& file) {
  const std::string& model = plan_.model.model;
  if (const std::optional<std::string> pack = kernels::pack_folder(model)) {
    const kernels::Pack contents = kernels::read_pack(*pack);
    for (const auto& [name, bytes] : contents.files) checksums_[name] = checksum(bytes);
  } else {
    checksums_[file] = checksum(read_file(std::filesystem::path(model).parent_path() / file));
  }
}

bool Journal::is_unchanged(const std::string& file, uint64_t sum) {
  const auto [known, is_new] = checksums_.try_emplace(file);
  try {
    if (is_new) note_checksum(file);
  } catch (const Fault&) {
    // A file that is gone has changed.
  }
  return known->second == sum;
}

std::optional<size_t> Journal::take() {
  const std::scoped_lock lock(mutex_);
  while (next_ < extents_.size() && extents_[next_].size > 0) ++next_;
  if (next_ == extents_.size() || failure_) return std::nullopt;
  const size_t run = next_;
  ++next_;
  return run;
}

void Journal::check_belongs(size_t run, const Result& result) {
  if (result.key != plan_.key_of(run)) throw Fault("the ranks were not all given the same command, files and release");
  for (const auto& [file, sum] : result.files) {
    on_input_(file);
    const auto first_seen = checksums_.try_emplace(file, sum).first;
    if (first_seen->second != sum)
      throw Fault("this file changed during the sweep, or differs between machines", {file});
  }
}

void Journal::give(size_t run, const Result& result) {
  const std::string bytes = encode(result);
  const size_t size = bytes.size();
  const std::scoped_lock lock(mutex_);
  if (failure_) return;
  try {
    check_belongs(run, result);
    file_.append(std::string(reinterpret_cast<const char*>(&size), sizeof size) + bytes);
  } catch (const Fault&) {
    failure_ = std::current_exception();
    return;
  }

  extents_.at(run) = {end_ + sizeof size, size};
  end_ += sizeof size + size;
  ++progress_.done;
  if (!result.error.empty()) ++progress_.failed;
  progress_.run_ms += result.run_ms;
}

Progress Journal::progress() const {
  const std::scoped_lock lock(mutex_);
  return progress_;
}

void Journal::check() const {
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
}

Result Journal::result(size_t run) const {
  const std::scoped_lock lock(mutex_);
  std::optional<Result> result = decode(file_.read(extents_.at(run).offset, extents_[run].size));
  if (!result) throw Fault("something else changed this file during the sweep", {path_});
  return std::move(*result);
}

}  // namespace skein::sweep
