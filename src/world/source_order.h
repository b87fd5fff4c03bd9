#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "world/stop_flag.h"

namespace skein::world {

/// Puts records in the order of their `source`, which is an agent's id. Those of one source stay as they were added.
///
/// Threads mostly run agents by id, a stretch each. Their records then make a few long ascending runs, which are merged
/// where they lie, with nothing copied. Records in any other order are copied and sorted.
/// Failure: it may throw Stopped or std::bad_alloc. It keeps its memory from one use to the next.
template <class Record>
class SourceOrder {
 public:
  using Stretch = std::span<const Record>;

  void clear() {
    added_.clear();
    count_ = 0;
  }

  /// The records must stay where they are until the next `clear`.
  void add(Stretch records) {
    count_ += records.size();
    cut_up(records, added_);
  }

  [[nodiscard]] size_t count() const { return count_; }

  /// Stretches of records, one after another, each short enough to go through between two checks of the stop flag.
  /// They hold until the next call of any kind.
  [[nodiscard]] std::span<const Stretch> as_added() const { return added_; }
  [[nodiscard]] std::span<const Stretch> by_source(const StopFlag& stop) {
    ordered_.clear();
    const Disorder disorder = find_runs(stop);
    if (disorder == Disorder::none) return added_;
    if (disorder == Disorder::long_runs) {
      merge_runs(stop);
    } else {
      cut_up(sorted(stop), ordered_);
    }
    return ordered_;
  }

 private:
  enum class Disorder : uint8_t { none, long_runs, great };

  struct Run {
    double first_source;
    size_t number;  ///< Runs that were added earlier come first among equal sources.
    Stretch records;

    [[nodiscard]] bool comes_after(double source, size_t other_number) const {
      return first_source != source ? first_source > source : number > other_number;
    }
  };

  static void cut_up(Stretch records, std::vector<Stretch>& into) {
    while (!records.empty()) {
      const size_t size = std::min(records.size(), StopFlag::kStepsACheck);
      into.push_back(records.first(size));
      records = records.subspan(size);
    }
  }

  // It gives up on listing them once there are so many that a sort is quicker.
  Disorder find_runs(const StopFlag& stop) {
    constexpr size_t kShortestWorthMerging = 64;
    const size_t most_runs = added_.size() + count_ / kShortestWorthMerging;
    runs_.clear();
    Disorder disorder = Disorder::none;
    for (Stretch rest : added_) {
      stop.check();
      while (!rest.empty()) {
        if (runs_.size() == most_runs) return Disorder::great;
        if (!runs_.empty() && rest[0].source < runs_.back().records.back().source) disorder = Disorder::long_runs;
        const auto size = size_t(std::ranges::is_sorted_until(rest, {}, &Record::source) - rest.begin());
        runs_.push_back({rest[0].source, runs_.size(), rest.first(size)});
        rest = rest.subspan(size);
      }
    }
    return disorder;
  }

  // A heap has the run that starts earliest on top. It gives up all that it has before the start of the next.
  void merge_runs(const StopFlag& stop) {
    const auto later = [](const Run& a, const Run& b) { return a.comes_after(b.first_source, b.number); };
    std::ranges::make_heap(runs_, later);
    while (runs_.size() > 1) {
      stop.check();
      std::ranges::pop_heap(runs_, later);
      Run& run = runs_.back();
      const Run& next = runs_.front();
      const auto is_due = [&](const Record& record) { return next.comes_after(record.source, run.number); };
      if (is_due(run.records.back())) {
        ordered_.push_back(run.records);
        runs_.pop_back();
        continue;
      }
      const auto due = size_t(std::ranges::find_if_not(run.records, is_due) - run.records.begin());
      ordered_.push_back(run.records.first(due));
      run.records = run.records.subspan(due);
      run.first_source = run.records[0].source;
      std::ranges::push_heap(runs_, later);
    }
    ordered_.push_back(runs_[0].records);
  }

  // A radix sort on the ids less the lowest, from the last digit to the first. Each round is stable.
  // Few records get short digits, so that counting the digits costs no more than moving the records.
  Stretch sorted(const StopFlag& stop) {
    constexpr int kShortestDigit = 5;
    make_room();
    const auto [lowest, highest] = range_of_sources(stop);
    const int bits = int(std::bit_width(uint64_t(highest - lowest)));
    const int longest_digit = std::clamp(int(std::bit_width(count_)), kShortestDigit, kLongestDigit);
    const int rounds = std::max((bits + longest_digit - 1) / longest_digit, 1);
    const int digit_bits = (bits + rounds - 1) / rounds;

    Record* to = room_.get();
    Record* other = to + count_;
    Stretch done;
    for (int round = 0; round < rounds; ++round) {
      const std::span<const Stretch> from = round == 0 ? as_added() : std::span(&done, 1);
      sort_by_digit(from, to, {lowest, round * digit_bits, (size_t{1} << digit_bits) - 1}, stop);
      done = {to, count_};
      std::swap(to, other);
    }
    return done;
  }

  struct Digit {
    int64_t lowest;
    int shift;
    size_t mask;

    [[nodiscard]] size_t of(const Record& record) const {
      return size_t((int64_t(record.source) - lowest) >> shift) & mask;
    }
  };

  static void sort_by_digit(std::span<const Stretch> from, Record* to, Digit digit, const StopFlag& stop) {
    std::array<size_t, size_t{1} << kLongestDigit> room;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    const std::span<size_t> places(room.data(), digit.mask + 1);
    std::ranges::fill(places, 0);
    for (const Stretch records : from)
      stop.for_each(records, [places, digit](const Record& record) { ++places[digit.of(record)]; });

    size_t start = 0;
    for (size_t& place : places) {
      const size_t count = place;
      place = start;
      start += count;
    }

    for (const Stretch records : from) {
      stop.for_each(records, [places, digit, to](const Record& record) {
        size_t& place = places[digit.of(record)];
        to[place] = record;
        ++place;
      });
    }
  }

  [[nodiscard]] std::array<int64_t, 2> range_of_sources(const StopFlag& stop) const {
    int64_t lowest = INT64_MAX;
    int64_t highest = 0;
    for (const Stretch records : added_) {
      stop.check();
      for (const Record& record : records) {
        lowest = std::min(lowest, int64_t(record.source));
        highest = std::max(highest, int64_t(record.source));
      }
    }
    return {lowest, highest};
  }

  // Twice the records, and an eighth more so that a count that creeps up seldom allocates.
  void make_room() {
    if (room_size_ >= 2 * count_) return;
    const size_t size = 2 * count_ + count_ / 4;
    room_size_ = 0;
    room_.reset();
    room_ = std::make_unique_for_overwrite<Record[]>(size);
    room_size_ = size;
  }

  static constexpr int kLongestDigit = 11;

  std::vector<Stretch> added_;
  size_t count_ = 0;
  std::vector<Run> runs_;
  std::vector<Stretch> ordered_;
  std::unique_ptr<Record[]> room_;
  size_t room_size_ = 0;
};

}  // namespace skein::world
