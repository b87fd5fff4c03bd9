#include "live/vigil.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/commands.h"

namespace skein::live {
namespace {

constexpr size_t kMostWatched = 4;
// A page asks several times a second while the run goes on, so one that has not for so many looks has lost interest.
constexpr int kMostLooksUnasked = 2000;
constexpr int kRestOverWork = 20;

}  // namespace

void Vigil::look(engine::Simulation& simulation, Watched& watched) {
  try {
    watched.values = engine::read_key(simulation, watched.agent);
    watched.alive = simulation.tick();
  } catch (const Fault&) {
    watched.dead = simulation.tick();
  }
}

std::string Vigil::fate_of(engine::Simulation& simulation, const std::string& agent) {
  auto found = std::ranges::find(watched_, agent, &Watched::agent);
  if (found == watched_.end()) {
    if (watched_.size() == kMostWatched) watched_.pop_front();
    found = watched_.insert(watched_.end(), {.agent = agent});
  }
  found->looks_unasked = 0;
  if (!found->dead) look(simulation, *found);
  if (found->values.empty()) {
    watched_.erase(found);  // It may yet be born.
    return "null";
  }
  if (!found->dead) return "null";
  return fmt::format(R"({{"values":{},"alive":{},"dead":{}}})", found->values, found->alive, *found->dead);
}

void Vigil::after_tick(engine::Simulation& simulation) {
  if (watched_.empty() || Clock::now() < rested_at_) return;
  const Clock::time_point begun = Clock::now();
  for (Watched& watched : watched_) {
    if (watched.dead) continue;
    look(simulation, watched);
    ++watched.looks_unasked;
  }
  std::erase_if(watched_, [](const Watched& watched) { return watched.looks_unasked > kMostLooksUnasked; });
  const Clock::time_point ended = Clock::now();
  rested_at_ = ended + (kRestOverWork * (ended - begun));
}

}  // namespace skein::live
