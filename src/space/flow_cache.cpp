#include "space/flow_cache.h"

#include <oneapi/tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <list>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "base/random.h"

namespace skein::space {
namespace {

constexpr int kShortestReach = 16;
constexpr int kReachGrowth = 4;
constexpr size_t kHandSize = 4096;
constexpr size_t kHandsABudget = 8;
constexpr size_t kFieldOverheadBytes = 384;
constexpr uint64_t kNever = UINT64_MAX;

/// Says which field is wanted.
struct Wish {
  const Layer& layer;
  std::span<const Square> goals;
  int reach;

  [[nodiscard]] uint64_t hash() const {
    uint64_t hash = (layer.serial() << 32U) + reach;
    for (const Square goal : goals) hash = (hash * kGoldenGamma) + layer.terrain().index(goal);
    return mix(hash);
  }
};

struct Entry {
  explicit Entry(const Wish& wish)
      : hash(wish.hash()),
        serial(wish.layer.serial()),
        reach(wish.reach),
        goals(wish.goals.begin(), wish.goals.end()) {}

  [[nodiscard]] bool is_for(const Wish& wish) const {
    return serial == wish.layer.serial() && reach == wish.reach && std::ranges::equal(goals, wish.goals);
  }

  uint64_t hash;
  uint64_t serial;
  int reach;
  std::vector<Square> goals;
  std::mutex making;  // Not a once_flag: making may throw, which leaves that stuck under the thread sanitizer.
  std::atomic<uint64_t> epoch{kNever};  ///< That of the layer for which the field is right.
  std::optional<FlowField> field;
  size_t bytes = 0;
};

/// The fields that one thread has used lately, by their hashes.
struct Hand {
  std::vector<std::shared_ptr<Entry>> entries{kHandSize};
  size_t dropped = 0;  ///< The cache's count, when this was last emptied.
};

}  // namespace

struct FlowCache::State {
  explicit State(size_t budget) : budget(budget) {}

  // A crowd asks for the same few fields, so each thread keeps those at hand and takes no lock for them. It lets go of
  // them all once the cache has dropped a share of its budget, which frees those and shows which are still in use.
  const FlowField& field(const Wish& wish) {
    Hand& hand = hands.local();
    if (dropped - hand.dropped > budget / kHandsABudget) {
      std::ranges::fill(hand.entries, nullptr);
      hand.dropped = dropped;
    }
    std::shared_ptr<Entry>& entry = hand.entries[wish.hash() % kHandSize];
    if (!entry || !entry->is_for(wish)) entry = find_or_add(wish);
    if (entry->epoch != wish.layer.epoch()) bring_up_to_date(entry, wish);
    return *entry->field;
  }

  // The first thread to ask does the work, outside the cache's lock, and any others wait for that. Nobody can be
  // reading a field that is out of date, so it is mended in place.
  void bring_up_to_date(const std::shared_ptr<Entry>& entry, const Wish& wish) {
    const std::scoped_lock lock(entry->making);
    if (entry->epoch == wish.layer.epoch()) return;
    const uint64_t before = entry->epoch.exchange(kNever);
    const auto changes = before == kNever ? std::nullopt : wish.layer.changes_since(before);
    if (!changes || !entry->field->mend(wish.layer, *changes)) {
      entry->field.emplace(wish.layer, wish.goals, wish.reach);
      charge(entry);
    }
    entry->epoch = wish.layer.epoch();
  }

  std::shared_ptr<Entry> find_or_add(const Wish& wish) {
    const std::scoped_lock lock(mutex);
    const auto found = by_hash.find(wish.hash());
    if (found != by_hash.end() && (*found->second)->is_for(wish)) {
      newest_first.splice(newest_first.begin(), newest_first, found->second);
      return newest_first.front();
    }
    if (found != by_hash.end()) drop(found->second);
    newest_first.push_front(std::make_shared<Entry>(wish));
    by_hash.emplace(wish.hash(), newest_first.begin());
    return newest_first.front();
  }

  // Counts a new field against the budget, and drops old ones to make room.
  void charge(const std::shared_ptr<Entry>& entry) {
    const std::scoped_lock lock(mutex);
    ++made;
    const auto found = by_hash.find(entry->hash);
    if (found == by_hash.end() || *found->second != entry) return;  // It has been dropped.
    bytes -= entry->bytes;
    entry->bytes = entry->field->bytes() + kFieldOverheadBytes;
    bytes += entry->bytes;
    while (bytes > budget && newest_first.size() > 1) drop(std::prev(newest_first.end()));
  }

  void drop(std::list<std::shared_ptr<Entry>>::iterator entry) {
    bytes -= (*entry)->bytes;
    dropped += (*entry)->bytes;
    by_hash.erase((*entry)->hash);
    newest_first.erase(entry);
  }

  size_t budget;
  tbb::enumerable_thread_specific<Hand> hands;
  std::atomic<size_t> dropped{0};  ///< Bytes, ever.

  std::mutex mutex;  ///< Guards all that follows.
  std::list<std::shared_ptr<Entry>> newest_first;
  std::unordered_map<uint64_t, std::list<std::shared_ptr<Entry>>::iterator> by_hash;
  size_t bytes = 0;
  size_t made = 0;
};

FlowCache::FlowCache(size_t budget) : state_(std::make_unique<State>(budget)) {}

FlowCache::~FlowCache() = default;

// Tries ever wider fields, and goes straight to the whole map once one would cover half of it.
const FlowField* FlowCache::field(const Layer& layer, Square from, std::span<const Square> goals) {
  Cost least = kUnreached;
  for (const Square goal : goals) least = std::min(least, open_cost(goal - from));
  for (int reach = kShortestReach;; reach *= kReachGrowth) {
    const size_t side = size_t{2} * reach;
    const bool is_whole = 2 * side * side > layer.terrain().area();
    if (!is_whole && reach * kStraightCost < least) continue;
    const FlowField& field = state_->field({layer, goals, is_whole ? FlowField::kWholeMap : reach});
    if (field.reaches(from)) return &field;
    if (is_whole) return nullptr;
  }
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
