#include "live/timeline.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>
#include <set>

#include "engine/snapshot_size.h"
#include "platform/assert.h"

namespace skein::live {
namespace {

using protocol::Command;

// For the next tick, and again for all later ones.
constexpr int kMostWaiting = 1024;
// A tick of another future counts as so many times as far away as one of the present.
constexpr double kOtherFuturesDistance = 4;

int64_t turn_of(const Command& command) { return command.tick.value_or(1); }

size_t bytes_of(const Future::Given& given) { return (2 * sizeof given) + given.command.json.size(); }

void weigh(Mark& mark, const Mark* before) {
  mark.bytes = engine::bytes_beyond(*mark.snapshot, before != nullptr ? before->snapshot.get() : nullptr);
  if (before == nullptr || before->edition != mark.edition) mark.bytes += mark.edition->bytes();
}

// For when the mark before that one has changed.
void weigh_first_after(Future& future, int64_t tick) {
  const auto next = future.marks.upper_bound(tick);
  if (next != future.marks.end()) weigh(*next->second, future.mark_before(tick));
}

// Those that no replay can need any more.
void forget_commands(Future& future) {
  const auto end = future.given.upper_bound(future.marks.empty() ? future.head : future.marks.begin()->first);
  for (auto each = future.given.begin(); each != end; ++each) future.given_bytes -= bytes_of(each->second);
  future.given.erase(future.given.begin(), end);
}

}  // namespace

const Mark* Future::mark_before(int64_t tick) const {
  const auto after = marks.upper_bound(tick);
  return after == marks.begin() ? nullptr : std::prev(after)->second.get();
}

std::vector<Command> Future::commands_of(int64_t tick) const {
  const auto scripted = std::ranges::equal_range(*beginning.script, tick, {}, turn_of);
  std::vector<Command> commands(scripted.begin(), scripted.end());
  for (auto [each, end] = given.equal_range(tick); each != end; ++each) commands.push_back(each->second.command);
  return commands;
}

std::vector<Command> Future::waiting_at(int64_t tick) const {
  std::vector<Command> commands(std::ranges::upper_bound(*beginning.script, tick, {}, turn_of),
                                beginning.script->end());
  for (auto each = given.upper_bound(tick); each != given.end(); ++each) {
    if (each->second.at <= tick) commands.push_back(each->second.command);
  }
  std::ranges::stable_sort(commands, {}, turn_of);
  return commands;
}

bool Future::admit(Command command) {
  const int64_t turn = turn_of(command);
  SKEIN_ASSERT(turn > head);
  const auto is_alike = [&](const auto& other) { return (other.first == other.second.at + 1) == (turn == head + 1); };
  if (std::count_if(given.upper_bound(head), given.end(), is_alike) >= kMostWaiting) return false;
  given_bytes += bytes_of(given.emplace(turn, Given{std::move(command), head})->second);
  return true;
}

const Future* Timeline::find(int number) const {
  const auto found = std::ranges::find(futures_, number, &Future::number);
  return found == futures_.end() ? nullptr : &*found;
}

void Timeline::begin(Beginning beginning, std::string cause) {
  ++futures_made_;
  const int64_t tick = beginning.tick;
  futures_.push_back({.number = futures_made_,
                      .cause = std::move(cause),
                      .beginning = std::move(beginning),
                      .fork = tick,
                      .head = tick});
}

void Timeline::fork(int64_t tick, std::string cause) {
  const Future& parent = present();
  begin(parent.beginning, std::move(cause));
  Future& child = present();
  child.fork = tick;
  child.head = tick;
  child.marks.insert(parent.marks.begin(), parent.marks.upper_bound(tick));
  child.records = parent.records.until(tick);
  for (const auto& [turn, given] : parent.given) {
    if (given.at >= tick) continue;
    child.given.emplace(turn, given);
    child.given_bytes += bytes_of(given);
  }
}

void Timeline::choose(int number) {
  SKEIN_ASSERT(find(number) != nullptr);
  futures_.splice(futures_.end(), futures_, std::ranges::find(futures_, number, &Future::number));
}

void Timeline::drop(int number) {
  std::erase_if(futures_, [&](const Future& future) { return future.number == number; });
}

void Timeline::add(Mark mark) {
  Future& future = present();
  const int64_t tick = mark.tick;
  weigh(mark, future.mark_before(tick - 1));
  future.marks[tick] = std::make_shared<Mark>(std::move(mark));
  weigh_first_after(future, tick);
}

size_t Timeline::bytes() const {
  size_t sum = 0;
  std::set<const Mark*> counted;
  for (const Future& future : futures_) {
    sum += future.given_bytes;
    for (const auto& [tick, mark] : future.marks) {
      if (counted.insert(mark.get()).second) sum += mark->bytes;
    }
  }
  return sum;
}

size_t Timeline::count_marks() const {
  std::set<const Mark*> all;
  for (const Future& future : futures_) {
    for (const auto& [tick, mark] : future.marks) all.insert(mark.get());
  }
  return all.size();
}

bool Timeline::is_starved() const {
  constexpr size_t kFewestToThin = 4;
  constexpr size_t kSparedAnyway = 2;
  std::set<const Mark*> spared;
  size_t others = 0;
  for (const Future& future : futures_) {
    for (const auto& [tick, mark] : future.marks) {
      if (mark->is_seam || tick == future.marks.begin()->first) {
        spared.insert(mark.get());
      } else {
        ++others;
      }
    }
  }
  return others <= kFewestToThin && spared.size() > kSparedAnyway;
}

// A mark is worth the gap that it would leave, over its distance from where the user is or from the head. Taking out
// the one that is worth least, again and again, leaves gaps that grow in step with that distance: so going back costs
// a like share of the time that has passed, however far that is.
const Mark* Timeline::least_useful(int64_t focus) const {
  constexpr double kPriceless = std::numeric_limits<double>::infinity();
  std::map<const Mark*, double> worths;
  for (const Future& future : futures_) {
    for (auto each = future.marks.begin(); each != future.marks.end(); ++each) {
      const auto& [tick, mark] = *each;
      double& worth = worths[mark.get()];
      if (each == future.marks.begin() || mark->is_seam) {
        worth = kPriceless;
        continue;
      }
      const int64_t next = std::next(each) == future.marks.end() ? future.head : std::next(each)->first;
      const auto gap = static_cast<double>(next - std::prev(each)->first);
      const auto age = static_cast<double>(future.head - tick + 1);
      const auto from_focus = static_cast<double>(std::abs(tick - focus) + 1);
      const double distance = &future == &present() ? std::min(age, from_focus) : kOtherFuturesDistance * age;
      worth = std::max(worth, gap / distance);
    }
  }
  const auto least = std::ranges::min_element(worths, {}, [](const auto& entry) { return entry.second; });
  return least == worths.end() || least->second == kPriceless ? nullptr : least->first;
}

void Timeline::remove(const Mark& mark) {
  const int64_t tick = mark.tick;
  const Mark* const doomed = &mark;
  for (Future& future : futures_) {
    if (future.mark_before(tick) != doomed) continue;
    future.marks.erase(tick);
    weigh_first_after(future, tick);
  }
}

// Other futures go first, and keep only their plots. Then the present loses its earliest stretch.
bool Timeline::forget_oldest() {
  const auto oldest = std::ranges::find_if(futures_, [](const Future& future) { return !future.marks.empty(); });
  if (oldest == futures_.end()) return false;
  if (&*oldest == &present()) {
    const int64_t tick = oldest->marks.begin()->first;
    oldest->marks.erase(tick);
    weigh_first_after(*oldest, tick);
  } else {
    oldest->marks.clear();
  }
  forget_commands(*oldest);
  return true;
}

bool Timeline::thin(int64_t focus) {
  bool has_forgotten = false;
  forget_commands(present());
  while (bytes() > budget_ || count_marks() > kMostMarks) {
    // Thinning the marks does nothing for commands, which would crowd them all out.
    const bool is_mostly_commands = present().given_bytes > budget_ / 2;
    if (const Mark* const mark = is_mostly_commands || is_starved() ? nullptr : least_useful(focus)) {
      remove(*mark);
    } else if (forget_oldest()) {
      has_forgotten = true;
    } else {
      break;
    }
  }
  return has_forgotten;
}

}  // namespace skein::live
