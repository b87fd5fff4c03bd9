// Mends a flow field after a change, by Ramalingam and Reps's method for shortest paths.
//
// A square's `best` is the least, over its steps and links, of that step's cost plus the cost of where it leads. In a
// sound field each square's cost is its best. A change spoils that for a few, and they are put right cheapest first:
// one whose best is lower takes it, and one whose best is higher forgets its cost, to take it again later. Either may
// spoil the squares that lead to it. No step is free, so only one set of costs is sound, and the result is the very
// field that a new search would give.
#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <queue>
#include <utility>

#include "space/flow_field.h"

namespace skein::space {

class FlowField::Mending {
 public:
  Mending(FlowField& field, const Layer& layer)
      : field_(field),
        layer_(layer),
        pages_across_((field.box_.width() / kPageSide) + 1),
        page_numbers_(pages_across_ * ((field.box_.height() / kPageSide) + 1)) {}

  bool run(std::span<const Square> changes) {
    const Rect near = field_.box_.grown(2);
    for (const Square changed : changes) {
      if (near.contains(changed)) {
        Rect::of(changed).grown(1).within(layer_.terrain().box()).for_each([&](Square at) { reconsider(at); });
      } else if (layer_.terrain().is_entrance(changed)) {
        reconsider(changed);
      }
      if (is_hopeless()) return false;
    }
    while (!spoilt_.empty() && !is_hopeless()) {
      layer_.terrain().stop().check();
      const auto [key, at] = spoilt_.top();
      spoilt_.pop();
      const State state = state_of(at);
      if (state.cost != state.best && key == std::min(state.cost, state.best)) put_right(at, state);
    }
    if (is_hopeless()) return false;
    store_all();
    return true;
  }

 private:
  /// Mending a square takes about as long as finding so many anew.
  static constexpr size_t kSlowness = 10;
  static constexpr size_t kAlwaysWorthIt = 64;
  static constexpr size_t kPageSide = 16;
  static constexpr Cost kNotLoaded = -1;

  struct State {
    Cost cost = kNotLoaded;
    Cost best = kNotLoaded;
    bool is_touched = false;  ///< Its ways may have changed.
  };
  /// States are kept by the block of squares, and only for blocks that are looked at.
  using Page = std::array<State, kPageSide * kPageSide>;

  [[nodiscard]] bool is_hopeless() const {
    return has_left_box_ || touched_.size() > kAlwaysWorthIt + (field_.box_.area() / kSlowness);
  }

  State& state_of(Square at) {
    if (!field_.box_.contains(at)) return outside_;
    const auto x = static_cast<size_t>(at.x - field_.box_.low.x);
    const auto y = static_cast<size_t>(at.y - field_.box_.low.y);
    uint32_t& number = page_numbers_[(y / kPageSide * pages_across_) + (x / kPageSide)];
    if (number == 0) number = add_page();
    State& state = (*pages_[number - 1])[(y % kPageSide * kPageSide) + (x % kPageSide)];
    if (state.cost == kNotLoaded) {
      state.cost = field_.cost(at);
      state.best = state.cost;
    }
    return state;
  }

  [[gnu::noinline]] uint32_t add_page() {
    pages_.push_back(std::make_unique<Page>());
    return pages_.size();
  }

  [[nodiscard]] Cost after(Cost cost, Cost step) const {
    return cost == kUnreached || cost + step > field_.limit_ ? kUnreached : cost + step;
  }

  void set_best(Square at, Cost best) {
    if (!field_.box_.contains(at)) {
      has_left_box_ = has_left_box_ || best != kUnreached;
      return;
    }
    State& state = state_of(at);
    state.best = best;
    if (!state.is_touched) touched_.push_back(at);
    state.is_touched = true;
    if (state.cost != best) spoilt_.emplace(std::min(state.cost, best), at);
  }

  void reconsider(Square at) {
    const bool is_goal = state_of(at).cost == 0;
    if (is_goal) return;
    Cost best = kUnreached;
    layer_.for_each_step(
        at, [&](int /*way*/, Square next, Cost step) { best = std::min(best, after(state_of(next).cost, step)); });
    for (const Hop& hop : layer_.hops_from(at)) best = std::min(best, after(state_of(hop.to).cost, hop.cost));
    set_best(at, best);
  }

  void put_right(Square at, State old) {
    const bool falls = old.best < old.cost;
    state_of(at).cost = falls ? old.best : kUnreached;
    if (!falls) set_best(at, old.best);
    const auto tell = [&](Square earlier, Cost step) {
      const Cost through_here = after(falls ? old.best : old.cost, step);
      if (through_here == kUnreached) return;
      const Cost best = state_of(earlier).best;
      if (falls && through_here <= best) set_best(earlier, through_here);
      if (!falls && through_here == best) reconsider(earlier);
    };
    layer_.for_each_step(at, [&](int /*way*/, Square next, Cost step) { tell(next, step); });
    for (const Hop& hop : layer_.hops_to(at)) tell(hop.from, hop.cost);
  }

  // The costs that did not change are found from the old ways, so nothing is stored until all is known.
  void store_all() {
    std::vector<Ways> all_ways;
    all_ways.reserve(touched_.size());
    for (const Square at : touched_) {
      const Cost cost = state_of(at).cost;
      Ways ways = 0;
      layer_.for_each_step(at, [&](int way, Square next, Cost step) {
        if (cost != kUnreached && after(state_of(next).cost, step) == cost) ways |= 1U << way;
      });
      all_ways.push_back(ways);
    }
    for (size_t i = 0; i < touched_.size(); ++i) field_.store(touched_[i], state_of(touched_[i]).cost, all_ways[i]);
  }

  FlowField& field_;
  const Layer& layer_;
  size_t pages_across_;
  std::vector<uint32_t> page_numbers_;  ///< From 1, or 0 where there is no page yet.
  std::vector<std::unique_ptr<Page>> pages_;
  State outside_{kUnreached, kUnreached};  ///< That of every square outside the box. It never changes.
  std::priority_queue<std::pair<Cost, Square>, std::vector<std::pair<Cost, Square>>, std::greater<>> spoilt_;
  std::vector<Square> touched_;
  bool has_left_box_ = false;
};

bool FlowField::mend(const Layer& layer, std::span<const Square> changes) { return Mending(*this, layer).run(changes); }

}  // namespace skein::space
