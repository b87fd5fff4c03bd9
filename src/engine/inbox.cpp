#include "engine/inbox.h"

#include <algorithm>
#include <utility>

namespace skein::engine {
namespace {

int64_t tick_of(const protocol::Command& command) { return command.tick.value_or(1); }

}  // namespace

Inbox::Inbox(std::vector<protocol::Command> script, size_t capacity) : script_(std::move(script)), capacity_(capacity) {
  std::ranges::stable_sort(script_, {}, tick_of);
}

// `submit` raises `active_` and then reads `taken_through_`; `take` does the mirror image. So either the sender sees
// that the tick has begun, or the tick sees the sender and waits for the lock: no letter is left behind.
Admission Inbox::submit(Letter letter) {
  const std::scoped_lock lock(mutex_);
  if (closed_) return Admission::ended;
  active_ = true;
  const int64_t next = taken_through_ + 1;
  const int64_t tick = letter.command.tick.value_or(next);
  if (tick < next) return Admission::late;

  const bool came_early = tick > next;
  if (count_of(came_early) >= capacity_) return Admission::full;
  letters_.emplace(tick, Waiting{std::move(letter), came_early});
  ++count_of(came_early);
  return Admission::accepted;
}

void Inbox::start_after(int64_t tick) {
  taken_through_ = tick;
  while (next_scripted_ < script_.size() && tick_of(script_[next_scripted_]) <= tick) ++next_scripted_;
}

void Inbox::start_over(int64_t tick, std::vector<protocol::Command> script) {
  script_ = std::move(script);
  std::ranges::stable_sort(script_, {}, tick_of);
  next_scripted_ = 0;

  const std::scoped_lock lock(mutex_);
  letters_.clear();
  early_count_ = 0;
  prompt_count_ = 0;
  start_after(tick);
}

std::vector<protocol::Command> Inbox::waiting() {
  std::vector<protocol::Command> all(script().begin(), script().end());
  const std::scoped_lock lock(mutex_);
  for (const auto& [tick, each] : letters_) all.emplace_back(each.letter.command).tick = tick;
  std::ranges::inplace_merge(all, all.begin() + std::ssize(script()), {}, tick_of);
  return all;
}

std::vector<Inbox::Letter> Inbox::take(int64_t tick) {
  std::vector<Letter> batch;
  while (next_scripted_ < script_.size() && tick_of(script_[next_scripted_]) <= tick) {
    batch.push_back({std::move(script_[next_scripted_]), {}});
    ++next_scripted_;
  }

  taken_through_ = tick;
  if (!active_) return batch;
  const std::scoped_lock lock(mutex_);
  while (!letters_.empty() && letters_.begin()->first <= tick) {
    Waiting& first = letters_.begin()->second;
    --count_of(first.came_early);
    batch.push_back(std::move(first.letter));
    letters_.erase(letters_.begin());
  }
  active_ = !letters_.empty();
  return batch;
}

std::vector<Inbox::Letter> Inbox::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  std::vector<Letter> left;
  for (auto& [tick, waiting] : letters_) left.push_back(std::move(waiting.letter));
  letters_.clear();
  return left;
}

}  // namespace skein::engine
