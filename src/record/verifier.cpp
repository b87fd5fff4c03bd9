#include "record/verifier.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "record/format.h"

namespace skein::record {

using protocol::Frame;

Verifier::Verifier(const Recording& recording, std::string release, int64_t first, int64_t last)
    : recording_(recording), release_(std::move(release)), first_(first), hashes_(recording.hashes(first, last)) {}

bool Verifier::has_frame(int64_t tick) const { return std::ranges::binary_search(recording_.frame_ticks(), tick); }

std::optional<protocol::FrameRequest> Verifier::request(int64_t tick) {
  return protocol::FrameRequest{.all_fields = has_frame(tick), .hash = true};
}

void Verifier::observe(const protocol::Update& update) {
  const Frame& frame = *update.frame;
  seen_ = frame.tick;
  const uint64_t recorded = hashes_.at(static_cast<size_t>(seen_ - first_));
  if (mismatch_.empty() && frame.hash != recorded) {
    mismatch_ = fmt::format("the replay first differs at tick {}: its hash was {} and is now {}", seen_,
                            hash_text(recorded), hash_text(frame.hash.value_or(0)));
  }
  if (mismatch_.empty()) return;

  if (has_frame(seen_)) {
    const std::string found = first_difference(*recording_.frame(seen_), frame);
    difference_ =
        fmt::format("At the next stored frame, tick {}, {}.", seen_, found.empty() ? "every field is the same" : found);
  } else if (seen_ > recording_.frame_ticks().back()) {
    difference_ = "No later frame is stored, so the field cannot be named.";
  }
  if (!difference_.empty()) throw Fault(mismatch_);
}

void Verifier::conclude(int64_t last_tick, const Fault* fault) const {
  if (mismatch_.empty() && fault == nullptr && seen_ >= last_tick) return;
  const bool same_release = release_ == recording_.origin().release;
  if (mismatch_.empty() && fault != nullptr && same_release) throw Fault(*fault);

  std::string report = mismatch_.empty() ? fmt::format("the replay does not reach tick {}", last_tick) : mismatch_;
  if (!difference_.empty()) {
    report += "\n" + difference_;
  } else if (fault != nullptr) {
    report += fmt::format("\nIt failed: {}", fault->what());
  } else {
    report += fmt::format("\nIt ended at tick {}.", seen_);
  }
  if (!same_release) {
    report += fmt::format(
        "\nRelease {} made this recording, and it no longer replays in release {}. It can still be viewed and "
        "exported.",
        recording_.origin().release, release_);
  }
  throw Fault(report, {recording_.path()});
}

}  // namespace skein::record
