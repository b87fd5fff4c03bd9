#pragma once

#include <deque>

#include "engine/checkpoint.h"
#include "engine/metric_taker.h"
#include "engine/plan.h"
#include "engine/threads.h"
#include "engine/watchdog.h"
#include "world/image.h"
#include "world/snapshot.h"

namespace skein::engine {

/// How a run began.
struct Start {
  uint64_t seed = 0;  ///< Which noise keeps, whatever seed later draws get.
  script::Settings settings;
  std::shared_ptr<const protocol::Schema> schema;
  uint64_t likeness =
      0;  ///< Stands for all that loading read. Runs that have the same can take each other's snapshots.
};

/// All that a Simulation holds, for the files that make it up.
struct Simulation::State {
  explicit State(Options options);

  /// Runs work on the simulation's threads and under its timeout, and adds the source line to a Fault.
  void work(const std::function<void()>& job);
  /// The same for setup or a tick, after whose Fault the run is over.
  void advance(const std::function<void()>& job);
  void load(Before next);
  /// Makes what a failed tick has left fit to be read, or to be restored over.
  void tidy();

  // These are in saving.cpp.
  [[nodiscard]] uint64_t likeness();
  [[nodiscard]] Standing standing();
  [[nodiscard]] std::shared_ptr<const Checkpoint> checkpoint();
  void set_params(std::vector<protocol::ParamValue> values);
  void start_from(std::shared_ptr<const Start> other);
  /// The world must be the one that goes with it.
  void stand_at(const Standing& standing);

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
  world::Imager imager{context.world()};
  std::shared_ptr<const Start> start;
  std::shared_ptr<const Snapshot> loaded;  ///< For `restart`.
  /// Of this tick, from before its last metrics were taken.
  std::shared_ptr<const Checkpoint> unfinished;
  std::optional<Fault> failure;
  bool is_untidy = false;
  bool has_stale_rules = false;  ///< They have yet to be analysed, or may hold what a failed tick put off.
};

}  // namespace skein::engine
