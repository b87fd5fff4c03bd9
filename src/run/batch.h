#pragma once

#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "engine/simulation.h"
#include "engine/threads.h"
#include "world/transfer.h"

namespace skein::run {

inline constexpr size_t kMostWorlds = 65536;

/// Many worlds of one model, which differ in their seeds and in what a host writes to them. Each is a simulation on one
/// thread, so it has the bits that it would have alone, and the threads share out the worlds.
/// Threads: one at a time, except that `next_warning` is for any.
/// Failure: wrong arguments throw Fault and change nothing. If worlds fail, the others still do what was asked, and the
///          first one's ModelFault is thrown. It can still be read; whatever would run, write or hash it throws that
///          again, until it is reset.
class Batch {
 public:
  /// A byte for each world, which is not zero for those that are meant. Empty means all.
  using Mask = std::span<const uint8_t>;

  /// A field or the ids of a kind, or else a metric, as numbered in the schema.
  struct Column {
    static constexpr int kMetrics = -1;
    int kind = kMetrics;
    int index = 0;
  };

  /// How the worlds' rows lie in a host's memory: each world has room for `rows`, one after another.
  struct Layout {
    size_t rows = 0;
    bool padded = false;  ///< Whether a world may have fewer. The rest of its room is then left alone.
  };

  /// Loads a world for each seed, and sets it up. `options.threads` is for all of them together.
  Batch(engine::Options options, std::span<const uint64_t> seeds);

  [[nodiscard]] const protocol::Schema& schema() const { return *schema_; }
  [[nodiscard]] size_t size() const { return worlds_.size(); }
  [[nodiscard]] std::optional<std::string> next_warning();

  /// Runs so many ticks of each world, or fewer where the model calls `sk.stop`.
  void step(int64_t ticks, Mask mask = {});
  /// Takes worlds back to tick 0. `seeds` has one for every world, or is empty to keep theirs.
  void reset(Mask mask, std::span<const uint64_t> seeds);

  [[nodiscard]] int64_t tick(size_t world) const { return worlds_[world].tick; }
  /// Whether it needs a reset to go on: the model has called `sk.stop`, or has failed.
  [[nodiscard]] bool stopped(size_t world) const { return worlds_[world].stopped || worlds_[world].failure; }
  [[nodiscard]] std::vector<uint64_t> hashes();

  /// How many rows a world has. A log has those of its latest tick, and a metric has one.
  [[nodiscard]] size_t rows(size_t world, Column column) const;
  /// A metric that was not taken is NaN. A column of strings needs `labels`.
  void read(Column column, world::NumberType type, void* room, Layout layout, world::Labels* labels);
  /// To every world, or to none.
  void write(Column column, world::NumberType type, const void* values, Layout layout,
             std::optional<std::span<const std::string>> labels);

 private:
  /// With what is asked of every world in turn, which would otherwise lie deep in each.
  struct World {
    std::unique_ptr<engine::Simulation> simulation;
    uint64_t seed = 0;
    int64_t tick = 0;
    bool stopped = false;
    std::exception_ptr failure;
  };

  /// Calls `work(world)` for each on all threads, and keeps what it throws in `failure_of(world)`.
  template <class Work, class FailureOf>
  void share_out(size_t least_a_piece, const Work& work, const FailureOf& failure_of);
  /// For work that may end a world's run.
  template <class Work>
  void advance(Mask mask, const Work& work);
  /// For work that changes nothing if it throws. It throws the first world's Fault.
  template <class Work>
  void visit(bool on_all_threads, const Work& work);
  void load(size_t world);
  void take_note(size_t world);
  void check_sound(Mask mask = {}) const;
  void check_layout(Column column, Layout layout) const;
  [[nodiscard]] size_t width_of(Column column) const;
  void warn(const std::string& text);

  std::mutex warnings_mutex_;  // Guards the next two.
  std::set<std::string> warnings_seen_;
  std::deque<std::string> warnings_;

  engine::Options options_;  // For each world, but for its seed.
  engine::Threads threads_;
  std::shared_ptr<const protocol::Schema> schema_;
  std::vector<World> worlds_;
  std::vector<uint32_t> counts_;                           // By world, then by kind.
  std::vector<std::optional<world::ColumnWrite>> writes_;  // By world, between checking and applying.
};

}  // namespace skein::run
