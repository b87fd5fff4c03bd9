// Ways along networks, for lua/skein/private/declare/networks.lua. Nodes and links go by their slots.
#include "runtime/calls.h"
#include "runtime/networks.h"

namespace skein::runtime {
namespace {

Network& network_at(Worker* worker, int network) { return *worker->runtime.routing.networks[network]; }

// Twice the next link's slot, and one more if it is taken backward; or kNoPath or kBadLink.
int next_link(Worker* worker, int index, int from, int goal) noexcept {
  return guarded(worker, kNoPath, [&] {
    Network& network = network_at(worker, index);
    space::Network& router = network.router();
    if (network.links().bad_slot() != world::kNoSlot) return kBadLink;
    const space::ArcId arc = router.first_arc(from, goal);
    if (arc == space::kNoArc) return kNoPath;
    return (2 * network.links().slot_of(arc / 2)) + (arc % 2);
  });
}

// How many links, their cost, and then each. It is empty if there is no way, and has only kBadLink if there is one.
const double* network_path(Worker* worker, int scratch, int index, int from, int goal) noexcept {
  return listed(worker, scratch, [&](std::vector<double>& list) {
    Network& network = network_at(worker, index);
    space::Network& router = network.router();
    const LinkTable& table = network.links();
    if (table.bad_slot() != world::kNoSlot) {
      list = {kBadLink};
      return;
    }
    const std::vector<space::ArcId> arcs = router.path(from, goal);
    double cost = 0;
    for (const space::ArcId arc : arcs) cost += table.links().list[arc / 2].cost;
    list = {static_cast<double>(arcs.size()), cost};
    for (const space::ArcId arc : arcs) list.push_back(table.slot_of(arc / 2));
  });
}

// After kBadLink, its slot.
int bad_network_link(Worker* worker, int index) noexcept { return network_at(worker, index).links().bad_slot(); }

}  // namespace

std::vector<Intrinsic> network_intrinsics() {
  return {
      intrinsic("next_link", next_link, Purity::pure),
      intrinsic("network_path", network_path),
      intrinsic("bad_network_link", bad_network_link, Purity::pure),
  };
}

}  // namespace skein::runtime
