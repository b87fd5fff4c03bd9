#include "space/landmarks.h"

#include <cmath>

namespace skein::space {

// Each landmark is the node that is furthest, there and back, from the nearest of those before it.
Landmarks::Landmarks(const Links& links, int32_t seed, NetworkSearch& search, const world::StopFlag& stop)
    : links_(links.list) {
  const Arcs outward(links, Arcs::Listed::at_start);
  const Arcs inward(links, Arcs::Listed::at_end);
  const int32_t nodes = outward.nodes();
  marks_.resize(nodes);

  const auto mark = [&](int32_t landmark, int number) {
    const auto found = [&](int32_t node) { return static_cast<float>(std::min<double>(search.cost(node), kNever)); };
    search.run(outward, landmark, stop);
    for (int32_t node = 0; node < nodes; ++node) marks_[node].of[number] = found(node);
    if (!links.both_ways) search.run(inward, landmark, stop);
    for (int32_t node = 0; node < nodes; ++node) marks_[node].of[kCount + number] = -found(node);
  };
  const auto round_trip = [&](int32_t node, int number) {
    const float cost = marks_[node].of[number] - marks_[node].of[kCount + number];
    return cost < kNever ? cost : -1;
  };

  // The seed only leads to the first, which then takes its place.
  mark(seed, 0);
  std::vector<float> nearest(nodes);
  for (int32_t node = 0; node < nodes; ++node) nearest[node] = round_trip(node, 0);
  for (int number = 0; number < kCount; ++number) {
    mark(static_cast<int32_t>(std::ranges::max_element(nearest) - nearest.begin()), number);
    for (int32_t node = 0; node < nodes; ++node) nearest[node] = std::min(nearest[node], round_trip(node, number));
  }
}

double Landmarks::trust_in(const Links& links) const {
  double trust = 1;
  auto then = links_.begin();
  for (const Link& now : links.list) {
    then =
        std::find_if(then, links_.end(), [&](const Link& each) { return each.from == now.from && each.to == now.to; });
    if (then == links_.end()) return 0;
    if (now.cost < then->cost) trust = std::min(trust, now.cost / then->cost);
    ++then;
  }
  return trust;
}

// Marks are rounded, so estimates are lowered by more than that: by a share of the start's marks, of their own size,
// and by a little that stands for underflow.
Landmarks::From::From(const Landmarks& landmarks, int32_t start, double trust)
    : start_(landmarks.marks_[start]), marks_(landmarks.marks_), share_(static_cast<float>(trust * 0.999)) {
  for (float& mark : start_.of) mark += (std::abs(mark) * 1e-6F) + 1e-30F;
}

}  // namespace skein::space
