#include "space/network.h"

#include <gtest/gtest.h>

#include <thread>

#include "naive_map.h"

namespace skein::space {
namespace {

/// Streets on a grid, with some missing, and costs drawn from those given.
Links town(int side, bool both_ways, const std::vector<double>& costs, Dice& dice) {
  Links links{{}, both_ways};
  const auto add = [&](int from, int to) {
    if (dice.below(8) != 0) links.list.push_back({from, to, costs[dice.below(static_cast<int>(costs.size()))]});
  };
  for (int node = 0; node < side * side; ++node) {
    for (const int next : {node % side + 1 < side ? node + 1 : node, node + side < side * side ? node + side : node}) {
      add(node, next);
      if (!both_ways) add(next, node);
    }
  }
  return links;
}

/// The oracle: Bellman and Ford's method.
std::vector<double> costs_from(const Links& links, int nodes, int start) {
  std::vector<double> costs(nodes, kNoPath);
  costs[start] = 0;
  for (std::vector<double> before; before != costs;) {
    before = costs;
    for (const Link& link : links.list) {
      costs[link.to] = std::min(costs[link.to], costs[link.from] + link.cost);
      if (links.both_ways) costs[link.from] = std::min(costs[link.from], costs[link.to] + link.cost);
    }
  }
  return costs;
}

double cost_of(const std::vector<ArcId>& path, const Links& links, int node, int goal) {
  double cost = 0;
  for (const ArcId arc : path) {
    const Link& link = links.list[arc / 2];
    const bool backward = arc % 2 == 1;
    EXPECT_TRUE(node == (backward ? link.to : link.from) && (links.both_ways || !backward));
    node = backward ? link.from : link.to;
    cost += link.cost;
  }
  return node == goal ? cost : kNoPath;
}

std::vector<std::vector<double>> sets_of_costs() {
  return {{1}, {0}, {0, 0, 1, 2}, {0.1, 0.2, 0.3, 0.7}, {1e-300, 1e-9, 1, 1e9, 1e20}, {1, 1.5, 4, kNoPath}};
}

TEST(Network, IsCheapestAndGivesWhatANewOneWouldWhateverItHasBeenAsked) {
  constexpr int kSide = 11;
  constexpr int kNodes = kSide * kSide;
  Dice dice(20);
  int lost = 0;
  for (const std::vector<double>& costs : sets_of_costs()) {
    for (const bool both_ways : {false, true}) {
      Links links = town(kSide, both_ways, costs, dice);
      Network network;
      // The first round makes landmarks, and the rest try them on other costs, and then on other links.
      for (int round = 0; round < 5; ++round) {
        network.update(links);
        for (int trip = 0; trip < 8; ++trip) {
          const int from = dice.below(kNodes);
          const std::vector<double> expected = costs_from(links, kNodes, from);
          for (int i = 0; i < 15; ++i) {
            const int goal = i < 3 ? i * 50 : dice.below(kNodes);
            const std::vector<ArcId> path = network.path(from, goal);
            const double cost = cost_of(path, links, from, goal);
            ASSERT_TRUE(cost == expected[goal] || std::abs(cost - expected[goal]) < 1e-12 * cost);
            ASSERT_EQ(network.first_arc(from, goal), path.empty() ? kNoArc : path.front());
            Network fresh;
            fresh.update(links);
            ASSERT_EQ(fresh.path(from, goal), path);
            lost += cost == kNoPath ? 1 : 0;
          }
        }
        for (int i = 0; i < 30; ++i) {
          double& cost = links.list[dice.below(static_cast<int>(links.list.size()))].cost;
          cost = cost > 1e10 ? cost : cost * (round == 1 ? 0.4 : 3);
        }
        if (round == 3) links.list.front().to = kNodes - 1;
      }
    }
  }
  EXPECT_GT(lost, 50);
}

TEST(Network, KeepsTheWaysThatLinksGoingOrGrowingDearerLeaveAlone) {
  constexpr int kNodes = 225;
  Dice dice(25);
  for (const bool both_ways : {false, true}) {
    Links links = town(15, both_ways, {0, 1, 1, 2, 3}, dice);
    for (int i = 0; i < 300; i += 9) links.list.insert(links.list.begin() + i, Link(links.list[i]));  // Twins.
    Network network;
    int spared = 0;
    for (int round = 0; round < 20; ++round) {
      network.update(links);
      Network fresh;
      fresh.update(links);
      for (int trip = 0; trip < 30; ++trip) {
        const size_t searched = network.nodes_searched();
        ASSERT_EQ(network.path(trip * 7, trip * 53 % kNodes), fresh.path(trip * 7, trip * 53 % kNodes));
        spared += network.nodes_searched() == searched ? 1 : 0;
      }
      links.list.erase(links.list.begin() + dice.below(static_cast<int>(links.list.size())));
      links.list[dice.below(static_cast<int>(links.list.size()))].cost += round % 2 == 0 ? 1 : kNoPath;
    }
    EXPECT_GT(spared, 450);
    EXPECT_LT(spared, 570);
  }
}

TEST(Network, GivesTheSameHoweverItsNodesAreNumbered) {
  Dice dice(21);
  const Links links = town(12, false, {0, 1, 1}, dice);
  const auto renumbered = [](int node) { return node * 37 % 149; };
  Links others = links;
  for (Link& link : others.list) link = {renumbered(link.from), renumbered(link.to), link.cost};
  Network first;
  Network second;
  first.update(links);
  second.update(others);
  for (int i = 0; i < 500; ++i) {
    const int from = dice.below(144);
    const int goal = dice.below(144);
    ASSERT_EQ(first.path(from, goal), second.path(renumbered(from), renumbered(goal)));
  }
}

TEST(Network, SearchesOnceForATripAndLittleForACrowd) {
  constexpr int kNodes = 2500;
  Dice dice(22);
  const Links links = town(50, true, {1, 1.3, 1.7, 2.9}, dice);
  Network network;
  network.update(links);
  const auto searched_by = [&](int trips, auto goal) {
    const size_t before = network.nodes_searched();
    for (int i = 0; i < trips; ++i) std::ignore = network.first_arc(dice.below(kNodes), goal());
    return network.nodes_searched() - before;
  };

  const std::vector<ArcId> way = network.path(51, 2400);
  const size_t for_the_way = network.nodes_searched();
  ASSERT_GT(way.size(), 40);
  for (const ArcId arc : way) {
    const Link& link = links.list[arc / 2];
    EXPECT_EQ(network.first_arc(arc % 2 == 0 ? link.from : link.to, 2400), arc);
  }
  EXPECT_EQ(network.nodes_searched(), for_the_way);

  EXPECT_LT(searched_by(2000, [] { return 1275; }), 4 * kNodes);
  searched_by(100, [&] { return dice.below(kNodes); });
  EXPECT_LT(searched_by(100, [&] { return dice.below(kNodes); }), 100 * kNodes / 8);
}

TEST(Network, AnswersAlikeWhenTinyAndSharedByThreads) {
  Dice dice(23);
  const Links links = town(25, false, {0.1, 0.2, 0.3}, dice);
  const auto answers = [&](Network& network) {
    Dice trips(24);
    std::vector<ArcId> all;
    for (int i = 0; i < 1500; ++i) {
      const int from = trips.below(625);
      all.push_back(network.first_arc(from, i % 2 == 0 ? trips.below(625) : trips.below(8) * 70));
    }
    return all;
  };
  Network roomy;
  Network tiny({}, 20'000);
  roomy.update(links);
  tiny.update(links);
  const std::vector<ArcId> expected = answers(roomy);
  std::vector<std::jthread> threads(4);
  for (auto& thread : threads) thread = std::jthread([&] { EXPECT_EQ(answers(tiny), expected); });
}

TEST(Network, GivesUpWhenToldToStopAndGoesOnAfterwards) {
  std::atomic<int> halt{1};
  Network network{world::StopFlag(halt)};
  network.update({{{0, 1, 2}, {1, 2, 0}}, false});
  EXPECT_THROW(std::ignore = network.path(0, 2), world::Stopped);
  halt = 0;
  EXPECT_EQ(network.path(0, 2), (std::vector<ArcId>{0, 2}));
  EXPECT_EQ(network.first_arc(2, 0), kNoArc);
  EXPECT_EQ(network.first_arc(0, 3), kNoArc);
}

}  // namespace
}  // namespace skein::space
