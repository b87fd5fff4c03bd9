#pragma once

#include "minds/round.h"
#include "runtime/indexes.h"
#include "runtime/kept_tables.h"
#include "runtime/local_tables.h"
#include "runtime/member_lists.h"
#include "runtime/routing.h"
#include "world/effects.h"

namespace skein::runtime {

/// What a rule did to a resource, as bits.
enum Touch : uint16_t {
  // These are of a field.
  kReadOwn = 1,
  kRead = 2,
  kWriteOwn = 4,
  kWrite = 8,
  kEffect = 16,
  // These are of a kind.
  kBirth = 32,
  kDeath = 64,
  kBySlot = 128,  ///< Needs `index_slots`.
  kNear = 256,    ///< Needs the neighbour grid.
  kOrder = 512,
};
constexpr int kChangesField = kWriteOwn | kWrite | kEffect;
constexpr int kChangesMembers = kBirth | kDeath;

/// Why everything must stop now.
enum class Halt : int32_t { none, timeout, interrupt, out_of_memory };

/// A world, with all that running code needs around it.
/// Threads: any thread may set `halt` at any time.
struct Runtime {
  world::World world;
  std::deque<Indexes> indexes;  ///< By kind.
  Routing routing;
  MemberListStore member_lists{world};
  minds::Agenda agenda{world};
  minds::Minds minds{world, agenda};
  minds::Round round{minds};
  KeptTables kept;
  /// While it is set, it gives the totals of fields, whose columns may be on a GPU. It is given a field's resource, a
  /// component and a world::Reduction.
  std::function<double(int, int, int)> reduce_elsewhere;
  double tick = 0;
  double* const tick_cell = &tick;  ///< Code reaches the tick as it does a column: through the place of its address.
  double setup_draws = 0;  ///< How far the steps of setup have got in the stream that they share from edition 2.
  std::atomic<Halt> halt{Halt::none};
  std::atomic<bool> last_tick{false};  ///< The model has called `sk.stop`.
};

/// The candidates of a search among agents that take turns. One from the same place, and no wider, can use them again.
struct Search {
  static constexpr int kNoKind = -1;

  int kind = kNoKind;
  uint64_t moment = 0;  ///< See Indexes::moment.
  space::Point at{};
  double radius = 0;
  std::vector<int32_t> room;
  space::PointTree::Finds finds;
  std::span<int32_t> rows;  ///< In `room` or in `finds`.
  bool by_id = false;       ///< Whether they have been sorted.
};

/// One thread's part in one rule. No result depends on what it keeps from call to call, other than its log.
struct Worker {
  explicit Worker(Runtime& runtime) : runtime(runtime), turn(&runtime.round.turn) {}

  /// A list that lasts until it is asked for again.
  std::vector<double>& scratch(int number) {
    if (size_t(number) >= lists.size()) lists.resize(number + 1);
    return lists[number];
  }

  Runtime& runtime;
  minds::Turn* turn;
  KeptTables::Growth kept_growth;
  world::EffectLog log;
  std::vector<double> results;         ///< What the running function gave.
  std::vector<int32_t> warning_sites;  ///< Those that its kernel has come to, once each.
  std::vector<int32_t> handed_over;    ///< The rows of agents acting all at once that its kernel has left to LuaJIT.
  std::vector<world::OrderPart> taken_orders;
  LocalTables tables;
  std::vector<std::vector<double>> lists;
  std::vector<MemberLists*> member_lists;  ///< Those that it has asked for lately. Finding them here takes no lock.

  // Room for searches, kept so that they seldom allocate.
  std::vector<int32_t> rows;
  std::vector<double> candidates;
  space::PointTree::Finds finds;
  Search last_search;
  double last_reach = 0;  ///< Where the last search for the k nearest ended: a guess for the next.
};

}  // namespace skein::runtime
