#include "run/diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "record/difference.h"
#include "record/recording.h"
#include "run/export.h"
#include "run/save.h"

namespace skein::run {
namespace {

using engine::Difference;
using record::Recording;

constexpr size_t kMostOfASort = 10;

void add_first(std::vector<record::FieldDifference> more, std::vector<Difference>& found) {
  more.resize(std::min(more.size(), kMostOfASort));
  for (const auto& [where, first, second] : more) found.push_back({where, first, second});
}

// Runs that have parted differ in many alarms and many minds. So only a few are given of those whose names start alike,
// which leaves room for the rest.
void add_from_checkpoints(const Moment& first, const Moment& second, std::vector<Difference>& found) {
  constexpr size_t kMostLookedAt = 10'000;
  constexpr size_t kMostAlike = 3;
  std::map<std::string, size_t> given{{"tick", kMostAlike}};  // The frames have shown that.
  const size_t end = found.size() + (2 * kMostOfASort);
  for (Difference& each : engine::differences(*first.frame->schema, first.checkpoint.value_or(""),
                                              *second.frame->schema, second.checkpoint.value_or(""), kMostLookedAt)) {
    size_t& alike = given[each.where.substr(0, each.where.find('/'))];
    ++alike;
    if (alike <= kMostAlike && found.size() < end) found.push_back(std::move(each));
  }
}

// Once one list has a command that the other lacks, all that follow would differ. So only the first is given.
void add_waiting(const Moment& first, const Moment& second, std::vector<Difference>& found) {
  const auto text_at = [](const Moment& moment, size_t index) {
    return index < moment.waiting.size() ? protocol::command_text(moment.waiting[index]) : "none";
  };
  for (size_t index = 0; index < std::max(first.waiting.size(), second.waiting.size()); ++index) {
    Difference commands{fmt::format("waiting command {}", index + 1), text_at(first, index), text_at(second, index)};
    if (commands.first == commands.second) continue;
    found.push_back(std::move(commands));
    return;
  }
}

std::optional<int64_t> parting_tick(const Recording& first, const Recording& second) {
  const int64_t from = std::max(first.first_tick(), second.first_tick());
  const int64_t to = std::min(first.last_tick(), second.last_tick());
  const std::vector<uint64_t> ours = first.hashes(from, to);
  const auto parting = std::ranges::mismatch(ours, second.hashes(from, to), {}).in1;
  if (parting == ours.end()) return std::nullopt;
  return from + (parting - ours.begin());
}

std::optional<int64_t> shared_frame_from(const Recording& first, const Recording& second, int64_t from) {
  for (const int64_t tick : first.frame_ticks()) {
    if (tick >= from && std::ranges::binary_search(second.frame_ticks(), tick)) return tick;
  }
  return std::nullopt;
}

Moment stored_moment(const Recording& recording, std::optional<int64_t> tick) {
  if (tick) check_has_frame(recording, *tick);
  recording.check_inputs();
  Moment moment{.frame = recording.frame(tick.value_or(recording.last_tick()))};
  const int64_t stored = moment.frame->tick;
  if (std::ranges::binary_search(recording.checkpoint_ticks(), stored)) {
    moment.checkpoint = recording.checkpoint(*moment.frame);
  }
  moment.waiting = recording.waiting(stored);
  return moment;
}

}  // namespace

Moment moment_of(engine::Simulation& simulation, std::vector<protocol::Command> waiting) {
  const std::shared_ptr<const protocol::Frame> frame = whole_frame(simulation);
  return {.frame = frame, .checkpoint = frame->checkpoint->bytes(), .waiting = std::move(waiting)};
}

std::vector<Difference> differences(const Moment& first, const Moment& second) {
  std::vector<Difference> found;
  if (first.frame->tick != second.frame->tick) {
    found.push_back({"tick", std::to_string(first.frame->tick), std::to_string(second.frame->tick)});
  }
  add_first(record::field_differences(*first.frame, *second.frame), found);
  if (first.checkpoint && second.checkpoint) {
    add_from_checkpoints(first, second, found);
  } else {
    add_first(record::param_differences(*first.frame, *second.frame), found);
  }
  add_waiting(first, second, found);
  return found;
}

std::string differences_text(const std::vector<Difference>& found) {
  std::string text;
  for (const Difference& each : found)
    text += fmt::format("  {}: {} against {}\n", each.where, each.first, each.second);
  return text;
}

Comparison compare_files(const std::string& first, const std::string& second, std::optional<int64_t> tick) {
  const Recording ours(first);
  const Recording theirs(second);
  const std::optional<int64_t> parting = parting_tick(ours, theirs);
  if (!tick && parting) tick = shared_frame_from(ours, theirs, *parting);

  const Moment here = stored_moment(ours, tick);
  const Moment there = stored_moment(theirs, tick);
  return {.parting_tick = parting,
          .first_tick = here.frame->tick,
          .second_tick = there.frame->tick,
          .has_checkpoints = here.checkpoint && there.checkpoint,
          .differences = differences(here, there)};
}

}  // namespace skein::run
