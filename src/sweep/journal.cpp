#include "sweep/journal.h"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <unordered_map>

#include "data/text_file.h"

namespace skein::sweep {
namespace {

// After this, each record is its size and then its bytes.
constexpr std::string_view kHeading = "Finished runs of a Skein sweep. Start the same sweep again to go on.\n";

}  // namespace

Journal::Journal(const Plan& plan, const std::string& path)
    : plan_(plan),
      path_(path),
      file_(path),
      extents_(plan.runs()),
      end_(kHeading.size()),
      progress_{.total = plan.runs()} {
  const std::string start = file_.read(0, kHeading.size());
  if (!kHeading.starts_with(start))
    throw Fault("the sweep needs this name for its finished runs\nMove the file away.", {path});
  file_.append(kHeading.substr(start.size()));
  read_earlier_results();
  file_.truncate(end_);
}

void Journal::read_earlier_results() {
  std::unordered_map<uint64_t, Extent> sound;
  for (const size_t size = file_.size(); end_ + sizeof(size_t) <= size;) {
    Extent extent{end_ + sizeof(size_t)};
    std::memcpy(&extent.size, file_.read(end_, sizeof(size_t)).data(), sizeof(size_t));
    const auto result =
        extent.size <= size - extent.offset ? decode(file_.read(extent.offset, extent.size)) : std::nullopt;
    if (!result) break;
    const auto unchanged = [&](const auto& file) { return is_unchanged(file.first, file.second); };
    if (result->error.empty() && std::ranges::all_of(result->files, unchanged)) sound[result->key] = extent;
    end_ = extent.offset + extent.size;
  }
  for (size_t run = 0; run < extents_.size() && !sound.empty(); ++run) {
    const auto found = sound.find(plan_.key_of(run));
    if (found == sound.end()) continue;
    extents_[run] = found->second;
    progress_.done = ++progress_.kept;
  }
}

bool Journal::is_unchanged(const std::string& file, uint64_t sum) {
  const auto [known, is_new] = checksums_.try_emplace(file);
  try {
    if (is_new) known->second = checksum(read_file(std::filesystem::path(plan_.model.model).parent_path() / file));
  } catch (const Fault&) {
    // A file that is gone has changed.
  }
  return known->second == sum;
}

std::optional<size_t> Journal::take() {
  const std::scoped_lock lock(mutex_);
  while (next_ < extents_.size() && extents_[next_].size > 0) ++next_;
  return next_ < extents_.size() && !failure_ ? std::optional(next_++) : std::nullopt;
}

void Journal::give(size_t run, const Result& result) {
  const std::string bytes = encode(result);
  const size_t size = bytes.size();
  const std::scoped_lock lock(mutex_);
  if (failure_) return;
  try {
    if (result.key != plan_.key_of(run)) throw Fault("the ranks were not all given the same command and release");
    for (const auto& [file, sum] : result.files) {
      if (checksums_.try_emplace(file, sum).first->second == sum) continue;
      throw Fault("this file changed during the sweep, or differs between machines", {file});
    }
    file_.append(std::string(reinterpret_cast<const char*>(&size), sizeof size) + bytes);
  } catch (const Fault&) {
    failure_ = std::current_exception();
    return;
  }
  extents_.at(run) = {end_ + sizeof size, size};
  end_ += sizeof size + size;
  ++progress_.done;
  progress_.failed += result.error.empty() ? 0 : 1;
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
