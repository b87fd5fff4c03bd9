#pragma once

#include "minds/agenda.h"
#include "runtime/indexes.h"
#include "runtime/maps.h"
#include "world/effects.h"

namespace skein::runtime {

/// What a rule did to a resource. lua/skein/private/core/intrinsics.lua has the same bits.
enum Touch : uint16_t {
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
constexpr int kChangesField = kWriteOwn | kWrite | kEffect, kChangesMembers = kBirth | kDeath;

/// Why everything must stop now.
enum class Halt : int32_t { none, timeout, interrupt, out_of_memory };

/// A world, with all that running code needs around it.
struct Runtime {
  world::World world;
  std::deque<Indexes> indexes;  ///< By kind.
  std::deque<Map> maps;
  minds::Agenda agenda{world};
  double tick = 0;
  double* const tick_cell = &tick;
  std::atomic<Halt> halt{Halt::none};
  std::atomic<bool> last_tick{false};
};

/// One thread's part in one rule.
struct Worker {
  explicit Worker(Runtime& runtime) : runtime(runtime) {}

  /// A list that lasts until it is asked for again.
  std::vector<double>& scratch(int number) {
    if (size_t(number) >= lists.size()) lists.resize(number + 1);
    return lists[number];
  }

  Runtime& runtime;
  world::EffectLog log;
  std::vector<world::OrderPart> taken_orders;
  std::vector<std::vector<double>> lists;
  std::vector<int32_t> rows;
  /// The last search among agents that take turns. One from the same place and no wider can start from its rows.
  struct {
    int kind = -1;
    uint64_t moment = 0;
    space::Point at{};
    double radius = 0;
    std::vector<int32_t> room;
    std::span<int32_t> rows;  ///< By id, in `room`.
  } last_search;
  std::vector<double> candidates;
  std::vector<double> results;  ///< What the running function gave.
  double last_reach = 0;        ///< Where the last search for the k nearest ended: a guess for the next.
};

}  // namespace skein::runtime
