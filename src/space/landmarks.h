#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <vector>

#include "space/network_search.h"

namespace skein::space {

/// The costs between every node and a few far ones, from which the triangle inequality gives a least cost between any
/// two (Goldberg and Harrelson's ALT).
/// Threads: any number may read.
class Landmarks {
 public:
  static constexpr int kCount = 8;
  /// Making them takes so many searches of the whole network.
  static constexpr int kSearches = 2 * (kCount + 1);
  /// With costs of at most this, no sum comes near the end of a float's range.
  static constexpr double kMostLinkCost = 1e20;

  /// They are chosen among the nodes that `seed` can both reach and be reached from.
  Landmarks(const Links& links, int32_t seed, NetworkSearch& search, const world::StopFlag& stop);

  /// The share of their estimates that surely holds for these links, whose costs may have fallen since: 0 to 1.
  [[nodiscard]] double trust_in(const Links& links) const;

  /// For each landmark, the cost from it to a node; then for each, minus the cost from the node to it. So any of a
  /// node's marks, less the same mark of another, is no more than the cost from that other to it.
  struct alignas(64) Marks {
    std::array<float, size_t{2} * kCount> of{};
  };

  /// Gives least costs from one node to others, and infinity for some that it cannot reach.
  class From {
   public:
    From(const Landmarks& landmarks, int32_t start, double trust);

    float operator()(int32_t node) const {
      float most = 0;
      for (size_t i = 0; i < start_.of.size(); ++i) most = std::max(most, marks_[node].of[i] - start_.of[i]);
      return most > kNever / 2 ? std::numeric_limits<float>::infinity() : most * share_;
    }
    void prefetch(int32_t node) const { world::prefetch(&marks_[node], sizeof(Marks)); }

   private:
    Marks start_;
    const std::vector<Marks>& marks_;
    float share_;
  };

 private:
  /// The mark where there is no way. Infinity would give NaN when taken from itself.
  static constexpr float kNever = 1e37F;

  std::vector<Link> links_;  ///< As they were.
  std::vector<Marks> marks_;
};

}  // namespace skein::space
