#include "space/flow_cache.h"

#include <oneapi/tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <list>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "base/random.h"

namespace skein::space {
namespace {

constexpr int kShortestReach = 16;
constexpr int kReachGrowth = 4;
constexpr int kHandBits = 8;
constexpr size_t kMostAtHand = size_t{1} << kHandBits;
constexpr size_t kHandsABudget = 8;
constexpr size_t kBookkeepingBytes = 256;

struct Entry {
  explicit Entry(uint64_t key) : key(key) {}

  uint64_t key;
  std::mutex making;  // Not a once_flag: making may throw, which leaves that stuck under the thread sanitizer.
  std::shared_ptr<const FlowField> field;
  size_t bytes = 0;
};

}  // namespace

struct FlowCache::State {
  State(const Terrain& terrain, size_t budget)
      : terrain(terrain),
        budget(budget),
        hand_size(std::bit_floor(std::clamp<size_t>(budget / kHandsABudget / terrain.area(), 1, kMostAtHand))) {}

  // A crowd asks for the same few fields, so each thread keeps those at hand and takes no lock for them.
  const FlowField& field(Square goal, int reach) {
    const uint64_t key = (static_cast<uint64_t>(reach) << 32) | terrain.index(goal);
    auto& hand = hands.local();
    if (hand.empty()) hand.resize(hand_size);
    const size_t hash = (key * kGoldenGamma) >> (64 - kHandBits);
    auto& slot = hand[hash & (hand_size - 1)];
    if (!slot.field || slot.key != key) slot = {key, shared_field(key, goal, reach)};
    return *slot.field;
  }

  // The first thread to ask makes it, outside the lock, and any others wait for that.
  std::shared_ptr<const FlowField> shared_field(uint64_t key, Square goal, int reach) {
    const std::shared_ptr<Entry> entry = find_or_add(key);
    const std::scoped_lock lock(entry->making);
    if (!entry->field) {
      entry->field = std::make_shared<const FlowField>(terrain, goal, reach);
      charge(entry);
    }
    return entry->field;
  }

  std::shared_ptr<Entry> find_or_add(uint64_t key) {
    const std::scoped_lock lock(mutex);
    const auto found = by_key.find(key);
    if (found != by_key.end()) {
      newest_first.splice(newest_first.begin(), newest_first, found->second);
    } else {
      newest_first.push_front(std::make_shared<Entry>(key));
      by_key.emplace(key, newest_first.begin());
    }
    return newest_first.front();
  }

  // Counts a new field against the budget, and drops old ones to make room.
  void charge(const std::shared_ptr<Entry>& entry) {
    const std::scoped_lock lock(mutex);
    ++made;
    const auto found = by_key.find(entry->key);
    if (found == by_key.end() || *found->second != entry) return;  // Dropped while it was being made.
    entry->bytes = entry->field->bytes() + kBookkeepingBytes;
    bytes += entry->bytes;
    while (bytes > budget && newest_first.size() > 1) {
      bytes -= newest_first.back()->bytes;
      by_key.erase(newest_first.back()->key);
      newest_first.pop_back();
    }
  }

  struct Slot {
    uint64_t key = 0;
    std::shared_ptr<const FlowField> field;
  };

  const Terrain& terrain;
  size_t budget;
  size_t hand_size;
  tbb::enumerable_thread_specific<std::vector<Slot>> hands;

  std::mutex mutex;  ///< Guards all that follows.
  std::list<std::shared_ptr<Entry>> newest_first;
  std::unordered_map<uint64_t, std::list<std::shared_ptr<Entry>>::iterator> by_key;
  size_t bytes = 0;
  size_t made = 0;
};

FlowCache::FlowCache(const Terrain& terrain, size_t budget) : state_(std::make_unique<State>(terrain, budget)) {}

FlowCache::~FlowCache() = default;

// Tries ever wider fields, and goes straight to the whole map once one would cover half of it.
Ways FlowCache::ways(Square from, Square goal) {
  const Cost least = open_cost(goal - from);
  for (int reach = kShortestReach;; reach *= kReachGrowth) {
    const size_t side = size_t{2} * reach;
    if (2 * side * side > state_->terrain.area()) return state_->field(goal, FlowField::kWholeMap).ways(from);
    if (reach * kStraightCost < least) continue;
    const FlowField& field = state_->field(goal, reach);
    const Ways found = field.ways(from);
    if (found != 0 || field.complete()) return found;
  }
}

void FlowCache::clear() {
  state_->hands.clear();
  state_->by_key.clear();
  state_->newest_first.clear();
  state_->bytes = 0;
}

size_t FlowCache::bytes() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->bytes;
}

size_t FlowCache::fields_made() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->made;
}

}  // namespace skein::space
