#include "lower/captures.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "lower/copies.h"
#include "platform/assert.h"

namespace skein::lower {
namespace {

// Fewer readings than this take microseconds, and a model without seals pays least for its stores.
constexpr size_t kFewestSealed = 128;
// Checking the seals means reading everything, so even a build with assertions leaves large tables alone.
[[maybe_unused]] constexpr size_t kMostChecked = 4096;

bool same_bits(double a, double b) { return std::bit_cast<int64_t>(a) == std::bit_cast<int64_t>(b); }

bool same_but_for_numbers(const HostValue& a, const HostValue& b) {
  return a.type == b.type && a.object == b.object && a.text == b.text;
}

}  // namespace

HostValue Captures::number_range(int table) {
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;
  for (const HostValue& key : host_->keys(table)) {
    if (key.type != HostValue::Type::number) continue;
    const double number = key.numbers[0];
    if (number != std::floor(number)) return {};
    least = std::min(least, number);
    greatest = std::max(greatest, number);
  }
  return {HostValue::Type::other, 0, {least, greatest}};
}

HostValue Captures::fetch(How how, int object, const HostValue& key) {
  switch (how) {
    case How::get: return host_->raw_get(object, key);
    case How::upvalue: return host_->upvalue(object, key.text);
    case How::metatable: return host_->metatable(object);
    case How::length: return HostValue::of(host_->length(object));
    case How::key_count: return HostValue::of(double(host_->keys(object).size()));
    case How::number_range: return number_range(object);
  }
  return {};
}

Captures::Reading Captures::read(How how, int object, const HostValue& key, bool watch) {
  if (!watch) return {fetch(how, object, key)};
  const auto [entry, is_new] = ids_.try_emplace({how, object, key}, int(watched_.size()));
  if (is_new) {
    // The other readings are of a table's shape, on which the code itself rests.
    const bool may_be_input = how == How::get || how == How::upvalue;
    watched_.push_back({how, object, key, fetch(how, object, key), !may_be_input});
  }
  const int id = entry->second;
  return {watched_[id].value, id};
}

void Captures::pin(const Reading& reading) {
  if (reading.is_watched()) watched_[reading.id].pinned = true;
}

double Captures::pin_input(int index) {
  const auto is_that_input = [&](const Follower& follower) {
    return follower.list == Follower::kInputs && follower.index == size_t(index);
  };
  for (Watched& each : watched_) each.pinned |= std::ranges::any_of(each.followers, is_that_input);
  return inputs_[index];
}

int Captures::follow(const Reading& reading, size_t part) {
  SKEIN_ASSERT(part < reading.value.numbers.size());
  const size_t index = inputs_.size();
  if (reading.is_watched()) {
    std::vector<Follower>& followers = watched_[reading.id].followers;
    for (const Follower& follower : followers)
      if (follower.list == Follower::kInputs && follower.part == part) return int(follower.index);
    followers.push_back({part, Follower::kInputs, index});
  }
  inputs_.push_back(reading.value.numbers[part]);
  return int(index);
}

ir::CapturedList Captures::follow_all(const std::vector<Reading>& readings, size_t part) {
  const auto number = int(lists_.size());
  std::vector<double>& list = lists_.emplace_back(readings.size());
  for (size_t i = 0; i < readings.size(); ++i) {
    const Reading& reading = readings[i];
    if (part >= reading.value.numbers.size()) continue;
    list[i] = reading.value.numbers[part];
    if (reading.is_watched()) watched_[reading.id].followers.push_back({part, number, i});
  }
  return {number};
}

void Captures::read_in_bulk(const std::vector<Reading>& readings) {
  if (readings.size() < kFewestSealed) return;
  for (const Reading& reading : readings)
    if (reading.is_watched()) by_sealed_table_.try_emplace(watched_[reading.id].object);
}

int Captures::copies_input() {
  if (!copies_input_) copies_input_ = follow({HostValue::of(0.0)}, 0);
  return *copies_input_;
}

void Captures::adopt(std::shared_ptr<Copies> copies) {
  if (!copies_input_) return;
  copies_ = std::move(copies);
  inputs_[*copies_input_] = copies_->write();
}

// It waits for the first refresh, since many kernels never have one.
void Captures::seal_tables() {
  has_sealed_ = true;
  std::erase_if(by_sealed_table_, [&](const auto& entry) { return !host_->seal(entry.first); });
  for (int id = 0; id < int(watched_.size()); ++id) {
    const auto sealed = by_sealed_table_.find(watched_[id].object);
    (sealed == by_sealed_table_.end() ? unsealed_ : sealed->second).push_back(id);
  }
}

bool Captures::refresh() {
  std::vector<int> changed = host_->take_broken_seals();
  if (copies_ && !copies_->refresh(changed)) return false;
  values_read_ = copies_ ? copies_->entries_read() : 0;
  std::erase_if(changed, [&](int table) { return !has_sealed_ || !by_sealed_table_.contains(table); });
  if (!has_sealed_) {
    seal_tables();
    for (const auto& entry : by_sealed_table_) changed.push_back(entry.first);
  }
  for (const int table : changed) {
    const std::vector<int>& ids = by_sealed_table_.at(table);
    if (!refresh_each(ids)) return false;
    if (host_->seal(table)) continue;
    unsealed_.insert(unsealed_.end(), ids.begin(), ids.end());
    by_sealed_table_.erase(table);
  }
  if (!refresh_each(unsealed_)) return false;
  SKEIN_ASSERT(watched_.size() > kMostChecked || is_fresh());
  return true;
}

// Whether no change has got past a seal.
bool Captures::is_fresh() {
  return std::ranges::all_of(watched_, [&](const Watched& was) {
    const HostValue now = fetch(was.how, was.object, was.key);
    const auto follows = [&](const Follower& follower) {
      return same_bits(place_of(follower), now.numbers[follower.part]);
    };
    return fits(was, now) && std::ranges::all_of(was.followers, follows);
  });
}

bool Captures::fits(const Watched& was, const HostValue& now) {
  if (!same_but_for_numbers(now, was.value)) return false;
  return !was.pinned || std::ranges::equal(now.numbers, was.value.numbers, same_bits);
}

double& Captures::place_of(const Follower& follower) {
  std::vector<double>& numbers = follower.list == Follower::kInputs ? inputs_ : lists_[follower.list];
  return numbers[follower.index];
}

bool Captures::refresh_each(const std::vector<int>& ids) {
  values_read_ += ids.size();
  for (const int id : ids) {
    const Watched& was = watched_[id];
    const HostValue now = fetch(was.how, was.object, was.key);
    if (!fits(was, now)) return false;
    for (const Follower& follower : was.followers) place_of(follower) = now.numbers[follower.part];
  }
  return true;
}

}  // namespace skein::lower
