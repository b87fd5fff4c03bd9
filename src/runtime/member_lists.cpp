// The lists come of two counting sorts, each on all threads. The first takes the agents by id and deals them out to
// parts, which are ranges of groups. The second makes one part's lists, which fit in a core's cache.
// Both are stable, so each list is by id however the work was split.
#include "runtime/member_lists.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

#include "platform/assert.h"
#include "world/parallel.h"

namespace skein::runtime {
namespace {

constexpr int32_t kNoGroup = world::kNoSlot;

// With a little over, so that a count that creeps up seldom allocates.
template <class T>
void make_room(world::Buffer& buffer, size_t count) {
  const size_t step = std::max<size_t>(std::bit_floor(count) / 4, 1);
  buffer.reserve((count / step + 1) * step * sizeof(T));
}

}  // namespace

MemberLists::MemberLists(const world::World& world, world::Kind& kind, int resource)
    : kind_index_(kind.index),
      resource_(resource),
      world_(world),
      kind_(kind),
      cells_(world.field_of(resource) == nullptr ? &world.kind_of(resource) : nullptr),
      field_(cells_ != nullptr ? *kind.position() : *world.field_of(resource)) {}

// For the agents of these ranks.
void MemberLists::find_groups(size_t begin, size_t end) {
  const std::span members(by_id_.as<Member>() + begin, end - begin);
  for (size_t i = 0; i < members.size(); ++i) members[i] = {0, kind_.row_by_id(int32_t(begin + i))};

  if (cells_ == nullptr) {
    const int32_t* refs = field_.columns[0].as<int32_t>();
    for (Member& member : members) member.group = refs[member.row];
    return;
  }
  const double side = cells_->info.side;
  for (int axis = int(field_.columns.size()) - 1; axis >= 0; --axis) {
    const double* places = field_.columns[axis].as<double>();
    const int32_t squares = cells_->info.squares[axis];
    const double origin = world_.spaces[cells_->info.space].origin[axis];
    for (Member& member : members) {
      // One whose initialiser failed, in a call that caught the error, may have no position.
      const double place = places[member.row] - origin;
      const bool is_nowhere = member.group == kNoGroup || std::isnan(place);
      member.group = is_nowhere ? kNoGroup : member.group * squares + std::min(int32_t(place / side), squares - 1);
    }
  }
}

// `places_` has a number for each piece of the agents and each part: first how many it has there, then where they go.
void MemberLists::sort_into_parts() {
  constexpr size_t kSmallestPiece = 8192;
  constexpr size_t kMostPieces = 128;
  const auto count = size_t(kind_.count());
  const size_t piece = world::piece_size(std::max(kSmallestPiece, count / kMostPieces + 1));
  const size_t pieces = (count + piece - 1) / piece;
  const size_t parts = parts_.size() - 1;
  const int shift = part_bits_;
  const auto for_members = [&](size_t begin, size_t end, auto visit) {
    world_.stop.check();
    uint32_t* places = &places_[begin / piece * parts];
    for (const Member& member : std::span(by_id_.as<Member>() + begin, end - begin))
      if (member.group != kNoGroup) visit(member, places[member.group >> shift]);
  };

  places_.assign(pieces * parts, 0);
  world::for_pieces(count, piece, [&](size_t begin, size_t end) {
    find_groups(begin, end);
    for_members(begin, end, [](const Member&, uint32_t& members) { ++members; });
  });

  uint32_t placed = 0;
  for (size_t part = 0; part < parts; ++part) {
    parts_[part].first_member = placed;
    for (size_t at = part; at < places_.size(); at += parts) {
      const uint32_t members = places_[at];
      places_[at] = placed;
      placed += members;
    }
  }
  parts_[parts].first_member = placed;

  world::for_pieces(count, piece, [&](size_t begin, size_t end) {
    for_members(begin, end, [to = by_part_.as<Member>()](const Member& member, uint32_t& place) {
      to[place] = member;
      ++place;
    });
  });
}

size_t MemberLists::groups_in(size_t part) const {
  return std::min(size_t{1} << part_bits_, groups_ - (part << part_bits_));
}

// Most of such a part's groups are empty, so they share one list, and it is not worth going through them.
bool MemberLists::is_sparse(size_t part) const {
  constexpr size_t kGroupsAMember = 4;
  return groups_in(part) > kGroupsAMember * (parts_[part + 1].first_member - parts_[part].first_member);
}

// Until a group has been given its place, its start holds the number of its members, made negative.
void MemberLists::make_lists(size_t part) {
  const std::span members(by_part_.as<Member>() + parts_[part].first_member,
                          by_part_.as<Member>() + parts_[part + 1].first_member);
  auto* const starts = starts_.as<int32_t>();
  auto* const lists = lists_.as<double>();
  const std::span own_starts(starts + (part << part_bits_), groups_in(part));
  static_assert(kEmpty == 0);
  std::ranges::fill(own_starts, 0);
  world_.stop.for_each(members, [=](const Member& member) { --starts[member.group]; });

  // A list is filled from its end, so its start is that end for now.
  auto next = int32_t(parts_[part].first_number);
  const auto give_place = [&](int32_t& start) {
    const int32_t count = -start;
    lists[next] = count;
    start = next + count;
    next = start + 1;
  };
  if (is_sparse(part)) {
    for (const Member& member : members)
      if (starts[member.group] < 0) give_place(starts[member.group]);
  } else {
    for (int32_t& start : own_starts) give_place(start);
  }
  SKEIN_ASSERT(size_t(next) <= parts_[part + 1].first_number);

  for (size_t left = members.size(); left > 0; --left) {
    if (left % world::StopFlag::kStepsACheck == 0) world_.stop.check();
    const Member& member = members[left - 1];
    int32_t& start = starts[member.group];
    lists[start] = member.row;
    --start;
  }
}

// Whoever finds the lists stale takes the lock, looks again, builds them, and stores the new stamp last.
void MemberLists::build() {
  constexpr int kSmallestPartBits = 12;
  constexpr int kBitsOfMostParts = 7;
  const std::scoped_lock lock(building_);
  if (built_at_ == stamp()) return;
  SKEIN_ASSERT(kind_.state.dying == 0);

  kind_.index_slots();
  groups_ = size_t(cells_ != nullptr ? cells_->count() : world_.kinds[field_.info.target]->slot_count());
  const int smallest_bits = std::countr_zero(world::piece_size(size_t{1} << kSmallestPartBits));
  part_bits_ = std::max(smallest_bits, int(std::bit_width(groups_)) - kBitsOfMostParts);
  const size_t parts = (groups_ >> part_bits_) + 1;
  parts_.resize(parts + 1);
  make_room<Member>(by_id_, kind_.count());
  make_room<Member>(by_part_, kind_.count());
  sort_into_parts();

  parts_[0].first_number = kEmpty + 1;
  for (size_t part = 0; part < parts; ++part) {
    const size_t members = parts_[part + 1].first_member - parts_[part].first_member;
    const size_t most_lists = is_sparse(part) ? members : groups_in(part);
    parts_[part + 1].first_number = parts_[part].first_number + most_lists + members;
  }
  make_room<int32_t>(starts_, groups_);
  make_room<double>(lists_, parts_[parts].first_number);
  world::for_pieces(parts, 1, [&](size_t part, size_t) { make_lists(part); });
  built_at_.store(stamp(), std::memory_order_release);
}

MemberLists& MemberListStore::find_or_add(int kind, int resource) {
  const std::scoped_lock lock(mutex_);
  for (MemberLists& lists : all_)
    if (lists.are_for(kind, resource)) return lists;
  return all_.emplace_back(world_, *world_.kinds[kind], resource);
}

}  // namespace skein::runtime
