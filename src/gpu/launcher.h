#pragma once

#include "gpu/program.h"

namespace skein::gpu {

/// What one pass of a rule is for.
struct Turn {
  world::Kind* kind = nullptr;  ///< Null for a metric.
  int64_t key = 0;
  int stagger = 1;  ///< Each agent acts once in so many ticks.
  bool arranges = false;
  bool looks_for_change = false;
};

/// Launches a program's kernel, as often as one pass needs. It commits nothing, and each launch starts afresh.
class Launcher {
 public:
  /// Has many threads play one agent, to share out a total.
  struct Sharing {
    int32_t row;
    int32_t threads;
    device::Share* shares;
    std::array<double*, 3> values;
  };

  Launcher(Gpu& gpu, Program& program, const Turn& turn) : gpu_(gpu), program_(program), turn_(turn) {}

  /// Runs every agent, or else shares out a total, and waits for what they report.
  [[nodiscard]] device::Report launch(const Sharing* sharing = nullptr);
  /// Sees that later launches have what was wanted, which is not a total. False if that is too much to ask.
  [[nodiscard]] bool provide(const device::Report& report);

  /// How many threads can run at once.
  [[nodiscard]] int64_t most_threads() const;
  /// Where the last launch's report is on the GPU.
  [[nodiscard]] device::Report* report() const { return gpu_.parcel.as<device::Report>(); }

  std::vector<device::Total> totals;

 private:
  class Parcel;

  [[nodiscard]] int64_t agents() const { return turn_.kind != nullptr ? turn_.kind->count() : 1; }
  void prepare_second_buffers();
  [[nodiscard]] const void* address_of(const runtime::BufferName& name, Parcel& parcel);
  [[nodiscard]] std::vector<uint64_t> bind(Parcel& parcel);
  [[nodiscard]] device::Scene set_scene(Parcel& parcel);
  [[nodiscard]] bool grow_effects(uint64_t wanted);
  [[nodiscard]] bool grow_births(uint64_t wanted);

  Gpu& gpu_;
  Program& program_;
  const Turn& turn_;
};

}  // namespace skein::gpu
