#include "runtime/abi.h"

#include <cstddef>

#include "runtime/gpu_calls.h"
#include "runtime/lists.h"
#include "runtime/runtime.h"
#include "space/landmarks.h"
#include "space/layer.h"
#include "space/map_file.h"
#include "world/reduce.h"

namespace skein::runtime {
namespace {

using minds::TurnWords;
using Sort = minds::Argument::Sort;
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

    {"walk", "WRAPPED", walk::kWrapped},
    {"walk", "FIRST", walk::kFirst},
    {"walk", "CELLS", walk::kCells},
    {"walk", "AXIS_PARTS", walk::kAxisParts},
    {"walk", "SEAM", walk::kSeam},
    {"walk", "IN_ORDER", walk::kInOrder},

    {"total", "SHARED", total::kShared},
    {"total", "KNOWN", total::kKnown},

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
    {"minds", "NOTHING", minds::kNothing},
    {"minds", "NOT_YET", minds::kNotYet},
    {"minds", "IDLE", minds::kIdle},
    {"minds", "MOST_OWN_ORDERS", minds::Turn::kMostOwnOrders},
    {"minds", "TICKET_HANDLES", kTicketHandles},
    {"minds", "REPLACES", kOrderReplaces},
    {"minds", "IS_OF_LUA", kOrderIsOfLua},

    {"mind_step", "NONE", double(minds::Step::What::none)},
    {"mind_step", "START", double(minds::Step::What::start)},
    {"mind_step", "RESUME", double(minds::Step::What::resume)},

    {"ending", "PAUSED", double(minds::Ending::paused)},
    {"ending", "DONE", double(minds::Ending::done)},
    {"ending", "FAILED", double(minds::Ending::failed)},

    {"status", "queued", double(minds::Status::queued)},
    {"status", "running", double(minds::Status::running)},
    {"status", "done", double(minds::Status::done)},
    {"status", "failed", double(minds::Status::failed)},
    {"status", "cancelled", double(minds::Status::cancelled)},

    {"argument", "NIL", double(Sort::nil)},
    {"argument", "BOOLEAN", double(Sort::boolean)},
    {"argument", "NUMBER", double(Sort::number)},
    {"argument", "VEC2", double(Sort::vec2)},
    {"argument", "VEC3", double(Sort::vec3)},
    {"argument", "AGENT", double(Sort::agent)},
    {"argument", "TEXT", double(Sort::text)},
    {"argument", "CONSTANT", double(Sort::constant)},
    {"argument", "KEPT", double(Sort::kept)},
    {"argument", "OF_LUA", double(Sort::of_lua)},

    {"turn", "KIND", doubles(offsetof(TurnWords, kind))},
    {"turn", "SLOT", doubles(offsetof(TurnWords, slot))},
    {"turn", "ID", doubles(offsetof(TurnWords, id))},
    {"turn", "KEY", doubles(offsetof(TurnWords, key))},
    {"turn", "IS_APART", doubles(offsetof(TurnWords, is_apart))},
    {"turn", "DRAWS", doubles(offsetof(TurnWords, draws))},
    {"turn", "BIRTHS", doubles(offsetof(TurnWords, births))},
    {"turn", "DIED", doubles(offsetof(TurnWords, died))},
    {"turn", "CODE", doubles(offsetof(TurnWords, code))},
    {"turn", "TICKET", doubles(offsetof(TurnWords, ticket))},
    {"turn", "SORT", doubles(offsetof(TurnWords, sort))},
    {"turn", "PARTS", doubles(offsetof(TurnWords, parts))},
    {"turn", "ANSWER", doubles(offsetof(TurnWords, answer))},
    {"turn", "IS_CHOICE", doubles(offsetof(TurnWords, is_choice))},
    {"turn", "WAKE_AT", doubles(offsetof(TurnWords, wake_at))},
    {"turn", "ENDING", doubles(offsetof(TurnWords, ending))},

    {"field", "NO_SLOT", world::kNoSlot},
    {"field", "Q16_ONE", world::kFixedPointOne},

    {"kinds", "RADIX", kKindRadix},
    {"kinds", "MOST", kMaxKinds},
    {"kinds", "MOST_AGENTS", world::kMaxAgents},
};

}  // namespace

std::span<const SharedConstant> shared_constants() { return kConstants; }

}  // namespace skein::runtime
