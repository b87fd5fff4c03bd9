#include "minds/chain.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <tuple>

namespace skein::minds {
namespace {

constexpr int32_t kClimbing = -1;
constexpr int kMostNamed = 8;

}  // namespace

void Chain::add(const world::Field& leader) {
  leaders_.resize(std::max<size_t>(leaders_.size(), leader.kind.index + 1));
  leaders_[leader.kind.index] = &leader;
}

bool Chain::may_circle(int resource) const {
  const world::Field* const start = world_.field_of(resource);
  if (start == nullptr || leader_field(start->kind.index) != start) return false;
  const world::Field* at = start;
  for (size_t steps = 0; at != nullptr && steps < leaders_.size(); ++steps) {
    at = leader_field(at->info.target);
    if (at == start) return true;
  }
  return false;
}

Who Chain::leader_of(Who who) const {
  const world::Field* field = leader_field(who.kind);
  if (field == nullptr) return {};
  const int32_t row = field->kind.row_of(who.slot);
  const int32_t slot = field->columns[0].as<int32_t>()[row];
  const world::Kind& above = *world_.kinds[field->info.target];
  if (slot == world::kNoSlot || above.is_dead(above.row_of(slot))) return {};
  return {above.index, slot};
}

// Climbs to the top, or to an agent whose depth is known, and notes the depths on the way back down. To meet an agent
// that this climb has already passed is to have gone round a circle.
int32_t Chain::climb(Who who) {
  int32_t depth = -1;
  path_.clear();
  for (Who at = who; at; at = leader_of(at)) {
    Known& known = known_[at];
    if (known.stamp == stamp_) {
      if (known.depth == kClimbing) report_circle(at);
      depth = known.depth;
      break;
    }
    known = {stamp_, kClimbing};
    path_.push_back(at);
  }
  for (const Who at : std::views::reverse(path_)) {
    ++depth;
    known_[at].depth = depth;
  }
  return depth;
}

int32_t Chain::count_above(Who who) const {
  constexpr int32_t kFew = 4;
  int32_t depth = 0;
  for (Who above = leader_of(who); above; above = leader_of(above)) {
    ++depth;
    if (depth > kFew) return -1;
  }
  return depth;
}

std::string Chain::name_of(Who who) const {
  const world::Kind& kind = *world_.kinds[who.kind];
  return fmt::format("{}/{}", kind.info.name, int64_t(kind.id(kind.row_of(who.slot))));
}

std::string Chain::circle_text(Who start, Who leader) const {
  std::string names = name_of(start);
  int count = 0;
  for (Who at = leader; at != start; at = leader_of(at)) {
    ++count;
    if (count < kMostNamed) names += " -> " + name_of(at);
    if (count == kMostNamed) names += " -> ...";
  }
  return fmt::format("a circle of leaders: {} -> {}\nSomebody in it must have no leader.", names, name_of(start));
}

void Chain::report_circle(Who start) const {
  Fault fault(circle_text(start, leader_of(start)));
  fault.agent = name_of(start);
  throw fault;
}

std::string Chain::objection(Who who, Who leader) const {
  const world::Kind& kind = *world_.kinds[leader.kind];
  if (kind.is_dead(kind.row_of(leader.slot))) return "";
  for (Who at = leader; at; at = leader_of(at)) {
    if (at == who) return circle_text(who, leader);
    world_.stop.check();
  }
  return "";
}

void Chain::refuse_circles() {
  const auto circling = [&](const world::Field* field) { return field != nullptr && may_circle(field->resource); };
  uint64_t versions = 0;
  for (const world::Field* field : leaders_ | std::views::filter(circling))
    versions += field->version + field->kind.members_version;
  if (checked_versions_ == versions) return;
  checked_versions_ = versions;

  forget();
  for (const auto& kind : world_.kinds) kind->index_slots();
  for (const world::Field* field : leaders_ | std::views::filter(circling)) {
    const world::Kind& kind = field->kind;
    for (int32_t rank = 0; rank < kind.count(); ++rank)
      std::ignore = climb({kind.index, kind.slot_of(kind.row_by_id(rank))});
  }
}

}  // namespace skein::minds
