#include "runtime/abi.h"

#include <cstddef>

#include "runtime/lists.h"
#include "runtime/runtime.h"
#include "space/landmarks.h"
#include "space/layer.h"
#include "space/map_file.h"
#include "world/reduce.h"

namespace skein::runtime {
namespace {

using world::Effect;
using world::Kind;
using world::OrderPart;

// Lua counts in elements, not in bytes.
constexpr double int32s(size_t bytes) { return double(bytes) / sizeof(int32_t); }
constexpr double doubles(size_t bytes) { return double(bytes) / sizeof(double); }

constexpr SharedConstant kConstants[] = {
    {"touch", "READ_OWN", kReadOwn},
    {"touch", "READ", kRead},
    {"touch", "WRITE_OWN", kWriteOwn},
    {"touch", "WRITE", kWrite},
    {"touch", "EFFECT", kEffect},
    {"touch", "BIRTH", kBirth},
    {"touch", "DEATH", kDeath},
    {"touch", "BY_SLOT", kBySlot},
    {"touch", "NEAR", kNear},
    {"touch", "ORDER", kOrder},

    {"state", "COUNT", int32s(offsetof(Kind::State, count))},
    {"state", "DYING", int32s(offsetof(Kind::State, dying))},
    {"state", "FOLLOWED", int32s(offsetof(Kind::State, followed))},
    {"state", "IN_ID_ORDER", int32s(offsetof(Kind::State, in_id_order))},
    {"state", "ROWS_ARE_SLOTS", int32s(offsetof(Kind::State, rows_are_slots))},

    {"life", "ALIVE", world::kAlive},
    {"life", "UNREADABLE", world::kUnreadable},

    {"growth", "PAST_LIMIT", double(Kind::Growth::past_limit)},
    {"growth", "OUT_OF_MEMORY", double(Kind::Growth::out_of_memory)},

    {"effect", "ADD", double(Effect::Op::add)},
    {"effect", "KEEP_MIN", double(Effect::Op::keep_min)},
    {"effect", "KEEP_MAX", double(Effect::Op::keep_max)},
    {"effect", "CLAIM", double(Effect::Op::claim)},
    {"effect", "KILL", double(Effect::Op::kill)},
    {"effect", "NO_SITE", kNoSite},

    {"reduction", "SUM", double(world::Reduction::sum)},
    {"reduction", "MIN", double(world::Reduction::min)},
    {"reduction", "MAX", double(world::Reduction::max)},

    {"neighbour", "SIZE", kNeighbourSize},
    {"neighbour", "ROW", doubles(offsetof(Neighbour, row))},
    {"neighbour", "OFFSET", doubles(offsetof(Neighbour, offset))},
    {"neighbour", "DISTANCE2", doubles(offsetof(Neighbour, distance2))},
    {"neighbour", "GROUP_END", space::NeighbourGrid::kGroupEnd},
    {"neighbour", "GROUP_LANES", space::NeighbourGrid::kGroupLanes},
    {"neighbour", "GROUP_SEAM", space::NeighbourGrid::kGroupSeam},
    {"neighbour", "GROUP_HEAD", space::NeighbourGrid::kGroupHead},

    {"order_part", "SIZE", doubles(sizeof(OrderPart))},
    {"order_part", "FORM", doubles(offsetof(OrderPart, form))},
    {"order_part", "A", doubles(offsetof(OrderPart, a))},
    {"order_part", "B", doubles(offsetof(OrderPart, b))},
    {"order_part", "C", doubles(offsetof(OrderPart, c))},

    {"step", "NO_PATH", kNoPath},
    {"step", "SAME_SQUARE", kSameSquare},
    {"step", "NEAREST_SQUARE", kNearestSquare},
    {"step", "BY_LINK", kByLink},
    {"step", "BAD_LINK", kBadLink},
    {"step", "BAD_SQUARE", kBadSquare},

    {"map", "LONGEST_SIDE", space::kLongestMapSide},
    {"map", "WIDEST_BODY", space::kWidestBody},
    {"map", "MOST_COST", space::kMostWeight},
    {"network", "MOST_COST", space::Landmarks::kMostLinkCost},

    {"minds", "ONLY_DEATH", minds::Watch::kOnlyDeath},
    {"minds", "NO_TURN", kNoTurn},

    {"field", "NO_SLOT", world::kNoSlot},
    {"field", "Q16_ONE", world::kFixedPointOne},

    {"kinds", "RADIX", kKindRadix},
    {"kinds", "MOST", kMaxKinds},
    {"kinds", "MOST_AGENTS", world::kMaxAgents},
};

}  // namespace

std::span<const SharedConstant> shared_constants() { return kConstants; }

}  // namespace skein::runtime
