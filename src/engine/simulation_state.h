#pragma once

#include <deque>

#include "engine/metric_taker.h"
#include "engine/plan.h"
#include "engine/threads.h"
#include "engine/watchdog.h"
#include "world/snapshot.h"

namespace skein::engine {

/// All that a Simulation holds, for the files that make it up.
struct Simulation::State {
  explicit State(Options options);

  /// Runs work on the simulation's threads and under its timeout, and adds the source line to a Fault.
  void work(const std::function<void()>& job);
  /// The same for setup or a tick, after whose Fault the run is over.
  void advance(const std::function<void()>& job);
  void load();

  Context context;
  std::stop_callback<std::function<void()>> on_interrupt;
  Watchdog watchdog;
  Threads threads;
  std::deque<Rule> rules;
  Plan setup;
  Plan modules;
  Plan metrics;
  MetricTaker metric_taker{context, metrics};
  std::shared_ptr<const protocol::Schema> schema;
  std::vector<protocol::ParamValue> params;
  world::FrameMaker frames;
  std::optional<Fault> failure;
  /// For `restart`: the world and Lua as loading left them.
  std::shared_ptr<const protocol::Frame> loaded_world;
  std::optional<uint64_t> loaded_lua;
};

}  // namespace skein::engine
