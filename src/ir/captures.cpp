#include "ir/captures.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace skein::ir {

HostValue Captures::fetch(How how, int object, const HostValue& key) {
  switch (how) {
    case How::get: return host_->raw_get(object, key);
    case How::upvalue: return host_->upvalue(object, key.text);
    case How::metatable: return host_->metatable(object);
    case How::length: return HostValue::of(host_->length(object));
    case How::key_count: return HostValue::of(double(host_->keys(object).size()));
    case How::number_range: break;
  }
  double least = HUGE_VAL, greatest = -HUGE_VAL;
  for (const HostValue& each : host_->keys(object)) {
    if (each.type != HostValue::Type::number) continue;
    if (each.numbers[0] != std::floor(each.numbers[0])) return {};
    least = std::min(least, each.numbers[0]);
    greatest = std::max(greatest, each.numbers[0]);
  }
  return {HostValue::Type::other, 0, {least, greatest}};
}

Captures::Reading Captures::read(How how, int object, const HostValue& key, bool watch) {
  if (!watch) return {fetch(how, object, key)};
  const auto [found, added] = ids_.try_emplace({how, object, key}, int(watched_.size()));
  if (added) watched_.push_back({how, object, key, fetch(how, object, key), how != How::get && how != How::upvalue});
  return {watched_[found->second].value, found->second};
}

void Captures::pin(const Reading& reading) {
  if (reading.id >= 0) watched_[reading.id].pinned = true;
}

double Captures::pin_input(int index) {
  const auto is_it = [&](const Follower& follower) { return follower.list < 0 && follower.index == size_t(index); };
  for (Watched& each : watched_) each.pinned |= std::ranges::any_of(each.followers, is_it);
  return std::bit_cast<double>(inputs_[index]);
}

int Captures::word(int64_t bits) {
  const auto [found, added] = words_.try_emplace(bits, int(inputs_.size()));
  if (added) inputs_.push_back(bits);
  return found->second;
}

int Captures::follow(const Reading& reading, size_t part) {
  if (reading.id >= 0) {
    std::vector<Follower>& followers = watched_[reading.id].followers;
    const auto found = std::ranges::find_if(followers, [&](const Follower& f) { return f.part == part && f.list < 0; });
    if (found != followers.end()) return int(found->index);
    followers.push_back({part, -1, inputs_.size()});
  }
  inputs_.push_back(std::bit_cast<int64_t>(reading.value.numbers[part]));
  return int(inputs_.size()) - 1;
}

int Captures::follow_all(const std::vector<Reading>& readings, size_t part) {
  std::vector<double>& list = lists_.emplace_back(readings.size());
  for (size_t i = 0; i < readings.size(); ++i) {
    if (part >= readings[i].value.numbers.size()) continue;
    list[i] = readings[i].value.numbers[part];
    if (readings[i].id >= 0) watched_[readings[i].id].followers.push_back({part, int(lists_.size()) - 1, i});
  }
  return word(reinterpret_cast<int64_t>(list.data()));
}

bool Captures::refresh() {
  const auto same_bits = [](double a, double b) { return std::bit_cast<int64_t>(a) == std::bit_cast<int64_t>(b); };
  for (const Watched& was : watched_) {
    const HostValue now = fetch(was.how, was.object, was.key);
    if (now.type != was.value.type || now.object != was.value.object || now.text != was.value.text) return false;
    if (was.pinned && !std::ranges::equal(now.numbers, was.value.numbers, same_bits)) return false;
    for (const Follower& follower : was.followers) {
      if (follower.list < 0)
        inputs_[follower.index] = std::bit_cast<int64_t>(now.numbers[follower.part]);
      else
        lists_[follower.list][follower.index] = now.numbers[follower.part];
    }
  }
  return true;
}

}  // namespace skein::ir
