#include "lower/captures.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "platform/assert.h"

namespace skein::lower {
namespace {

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

bool Captures::refresh() {
  for (const Watched& was : watched_) {
    const HostValue now = fetch(was.how, was.object, was.key);
    if (!same_but_for_numbers(now, was.value)) return false;
    if (was.pinned && !std::ranges::equal(now.numbers, was.value.numbers, same_bits)) return false;
    for (const Follower& follower : was.followers) {
      std::vector<double>& numbers = follower.list == Follower::kInputs ? inputs_ : lists_[follower.list];
      numbers[follower.index] = now.numbers[follower.part];
    }
  }
  return true;
}

}  // namespace skein::lower
