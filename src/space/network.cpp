// Every search runs backward from the goal, so the rest of a way is the way from each node on it. Three things then
// spare searches, and each is made only once going without it has cost as much:
//  * the ways that have been found, by goal, which answer a traveller for the whole of its trip. While links only go
//    or grow dearer, a way that takes none of those is still the cheapest, and still wins its ties;
//  * for a goal that many are bound for, a tree with the next arc of every node;
//  * landmarks, which aim a search at its start. They outlast any change but a new link.
#include "space/network.h"

#include <oneapi/tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <deque>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "platform/assert.h"
#include "space/landmarks.h"
#include "space/network_search.h"

namespace skein::space {
namespace {

constexpr size_t kShelves = 64;
constexpr size_t kBookkeepingBytes = 96;
constexpr int32_t kLost = -1;
constexpr size_t kPatienceWithOldLandmarks = 4;

struct Turn {
  int32_t node;
  ArcId arc;  ///< kNoArc if there is no way.
};

/// What is known of the ways to one goal.
struct Known {
  std::vector<Turn> turns;  ///< By node. With any node comes the rest of its way.
  size_t searched = 0;

  [[nodiscard]] const Turn* at(int32_t node) const {
    const auto found = std::ranges::lower_bound(turns, node, {}, &Turn::node);
    return found != turns.end() && found->node == node ? &*found : nullptr;
  }
  [[nodiscard]] size_t bytes() const { return kBookkeepingBytes + (turns.size() * sizeof(Turn)); }

  /// Gives its links their new numbers. Returns false, part way, if one is lost.
  bool renumber(const std::vector<int32_t>& numbers) {
    for (Turn& turn : turns) {
      if (turn.arc == kNoArc) continue;
      const int32_t link = numbers[turn.arc / 2];
      if (link == kLost) return false;
      turn.arc = (2 * link) + (turn.arc % 2);
    }
    return true;
  }
};

/// Goals are shared out over several of these, so that threads seldom wait. One that is full is emptied.
struct Shelf {
  std::mutex mutex;
  std::unordered_map<int32_t, Known> by_goal;
  size_t bytes = 0;

  void clear() {
    by_goal.clear();
    bytes = 0;
  }
  void renumber(const std::vector<int32_t>& numbers) {
    for (auto entry = by_goal.begin(); entry != by_goal.end();) {
      Known& known = entry->second;
      known.searched = 0;  // Its tree, if it had one, is gone.
      if (known.renumber(numbers)) {
        ++entry;
      } else {
        bytes -= known.bytes();
        entry = by_goal.erase(entry);
      }
    }
  }
};

/// If `now` is `before` with some links gone or dearer: the new number of each old link, or kLost for those.
/// Twins may be mistaken for each other, which is harmless, since the match keeps their order.
std::optional<std::vector<int32_t>> survivors(const Links& before, const Links& now) {
  if (before.both_ways != now.both_ways) return std::nullopt;
  std::vector<int32_t> numbers(before.list.size(), kLost);
  auto old = before.list.begin();
  for (int32_t number = 0; number < std::ssize(now.list); ++number) {
    const Link& link = now.list[number];
    old = std::find_if(old, before.list.end(), [&](const Link& each) {
      return each.from == link.from && each.to == link.to && each.cost <= link.cost;
    });
    if (old == before.list.end()) return std::nullopt;
    if (old->cost == link.cost) numbers[old - before.list.begin()] = number;
    ++old;
  }
  return numbers;
}

using Tree = std::vector<ArcId>;

struct Guide {
  std::shared_ptr<const Landmarks> landmarks;
  double trust = 0;
};

}  // namespace

class Network::State {
 public:
  State(world::StopFlag stop, size_t budget) : stop_(stop), budget_(budget) {}

  void update(const Links& links) {
    // All that may throw comes before any change.
    const std::optional<std::vector<int32_t>> numbers = survivors(links_, links);
    Links copy = links;
    Arcs inward(links, Arcs::Listed::at_end);
    std::vector<std::atomic<const Tree*>> no_trees(inward.nodes());

    links_ = std::move(copy);
    inward_ = std::move(inward);
    for (Shelf& shelf : shelves_) {
      if (numbers) {
        shelf.renumber(*numbers);
      } else {
        shelf.clear();
      }
    }
    tree_of_ = std::move(no_trees);
    trees_.clear();
    guide_.trust = guide_.landmarks ? guide_.landmarks->trust_in(links) : 0;
    if (guide_.trust == 0) guide_.landmarks.reset();
    guide_is_fresh_ = false;
  }

  /// Calls `take(arc)` along the way, for as long as it returns true.
  template <class Take>
  void follow(int32_t from, int32_t goal, Take take) {
    if (from == goal || std::max(from, goal) >= inward_.nodes()) return;
    const auto go_by = [&](auto arc_at) {
      for (int32_t node = from; node != goal;) {
        const ArcId arc = arc_at(node);
        if (arc == kNoArc || !take(arc)) return;
        node = end_of(arc);
      }
    };

    const Tree* tree = tree_of_[goal];
    if (tree != nullptr) return go_by([&](int32_t node) { return (*tree)[node]; });
    {
      Shelf& shelf = shelves_[goal % kShelves];
      const std::scoped_lock lock(shelf.mutex);
      const auto known = shelf.by_goal.find(goal);
      if (known != shelf.by_goal.end() && known->second.at(from) != nullptr)
        return go_by([&](int32_t node) { return known->second.at(node)->arc; });
    }
    NetworkSearch& search = searches_.local();
    find(search, from, goal);
    go_by([&](int32_t node) { return search.arc(node); });
    learn_from(search, from, goal);
  }

  [[nodiscard]] size_t nodes_searched() const { return searched_; }

 private:
  [[nodiscard]] int32_t end_of(ArcId arc) const {
    const Link& link = links_.list[arc / 2];
    return arc % 2 == 0 ? link.to : link.from;
  }

  void find(NetworkSearch& search, int32_t from, int32_t goal) {
    std::unique_lock lock(mutex_);
    const Guide guide = guide_;
    lock.unlock();
    if (guide.landmarks) {
      search.run(inward_, goal, from, stop_, Landmarks::From(*guide.landmarks, from, guide.trust));
    } else {
      search.run(inward_, goal, from, stop_, NetworkSearch::NoEstimate());
    }
  }

  // This uses the search for more of its own.
  void learn_from(NetworkSearch& search, int32_t from, int32_t goal) {
    const size_t reached = search.reached();
    searched_ += reached;
    const bool is_popular = remember_way(search, from, goal);
    if (is_popular) plant_tree(search, goal);
    if (wants_landmarks(reached)) make_landmarks(search, goal);
  }

  // Returns whether this search has brought those for its goal up to the cost of a tree.
  bool remember_way(const NetworkSearch& search, int32_t from, int32_t goal) {
    std::vector<Turn> way;
    for (int32_t node = from; node != goal; node = end_of(way.back().arc)) {
      way.push_back({node, search.arc(node)});
      if (way.back().arc == kNoArc) break;
    }
    std::ranges::sort(way, {}, &Turn::node);

    Shelf& shelf = shelves_[goal % kShelves];
    const std::scoped_lock lock(shelf.mutex);
    if (shelf.bytes > budget_ / 2 / kShelves) shelf.clear();
    const auto [entry, is_new] = shelf.by_goal.try_emplace(goal);
    Known& known = entry->second;
    std::vector<Turn> merged;
    merged.reserve(known.turns.size() + way.size());
    std::ranges::set_union(known.turns, way, std::back_inserter(merged), {}, &Turn::node, &Turn::node);
    shelf.bytes += ((merged.size() - known.turns.size()) * sizeof(Turn)) + (is_new ? kBookkeepingBytes : 0);
    known.turns = std::move(merged);

    const auto tree_cost = static_cast<size_t>(inward_.nodes());
    const bool was_popular = known.searched > tree_cost;
    known.searched += search.reached() + known.turns.size();
    return !was_popular && known.searched > tree_cost;
  }

  // Trees are read without a lock, so none can be dropped until the next update.
  void plant_tree(NetworkSearch& search, int32_t goal) {
    std::unique_lock lock(mutex_);
    if ((trees_.size() + 1) * inward_.nodes() * sizeof(ArcId) > budget_ / 2) return;
    Tree& tree = trees_.emplace_back();
    lock.unlock();

    search.run(inward_, goal, stop_);
    searched_ += search.reached();
    tree.resize(inward_.nodes());
    for (int32_t node = 0; node < inward_.nodes(); ++node) tree[node] = search.arc(node);
    tree_of_[goal] = &tree;
  }

  // Only one thread is told so.
  bool wants_landmarks(size_t reached) {
    const std::scoped_lock lock(mutex_);
    if (guide_is_fresh_) return false;
    searched_without_ += reached;
    const size_t patience = guide_.landmarks ? kPatienceWithOldLandmarks : 1;
    if (searched_without_ < patience * Landmarks::kSearches * inward_.nodes()) return false;
    searched_without_ = 0;
    guide_is_fresh_ = true;
    return true;
  }

  void make_landmarks(NetworkSearch& search, int32_t seed) {
    auto landmarks = std::make_shared<const Landmarks>(links_, seed, search, stop_);
    searched_ += size_t{Landmarks::kSearches} * inward_.nodes();
    const std::scoped_lock lock(mutex_);
    guide_ = {std::move(landmarks), 1};
  }

  world::StopFlag stop_;
  size_t budget_;
  Links links_;
  Arcs inward_;
  tbb::enumerable_thread_specific<NetworkSearch> searches_;
  std::array<Shelf, kShelves> shelves_;
  std::vector<std::atomic<const Tree*>> tree_of_;  ///< By goal.
  std::atomic<size_t> searched_{0};

  std::mutex mutex_;  ///< Guards all that follows.
  std::deque<Tree> trees_;
  Guide guide_;
  bool guide_is_fresh_ = false;  ///< Its landmarks are for the links as they are, or such are being made.
  size_t searched_without_ = 0;  ///< Without fresh landmarks.
};

Network::Network(world::StopFlag stop, size_t budget) : state_(std::make_unique<State>(stop, budget)) {}

Network::~Network() = default;

void Network::update(const Links& links) { state_->update(links); }

ArcId Network::first_arc(int32_t from, int32_t goal) {
  SKEIN_ASSERT(from >= 0 && goal >= 0);
  ArcId first = kNoArc;
  state_->follow(from, goal, [&](ArcId arc) {
    first = arc;
    return false;
  });
  return first;
}

std::vector<ArcId> Network::path(int32_t from, int32_t goal) {
  SKEIN_ASSERT(from >= 0 && goal >= 0);
  std::vector<ArcId> arcs;
  state_->follow(from, goal, [&](ArcId arc) {
    arcs.push_back(arc);
    return true;
  });
  return arcs;
}

size_t Network::nodes_searched() const { return state_->nodes_searched(); }

}  // namespace skein::space
