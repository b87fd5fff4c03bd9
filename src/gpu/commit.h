#pragma once

#include "gpu/launcher.h"

namespace skein::gpu {

/// Makes what a launch has written and put off the state of the world, as engine::Commit does on the CPU.
class Commit {
 public:
  /// The launcher's last launch must have run to its end, with this report.
  Commit(Gpu& gpu, const Program& program, const Turn& turn, const device::Report& report,
         device::Report* report_on_gpu)
      : gpu_(gpu), world_(gpu.runtime.world), program_(program), turn_(turn), report_(report), on_gpu_(report_on_gpu) {}

  /// False, with nothing changed, if an effect does not fit or a kind cannot grow.
  [[nodiscard]] bool run();
  /// Whether it changed anything but a log. It is known only if the turn looks for that.
  [[nodiscard]] bool has_changed() const { return has_changed_; }

 private:
  struct Litter {
    world::Kind* kind;
    int32_t size;
  };

  /// The resources whose touch has one of these bits.
  [[nodiscard]] std::vector<int> touched(int bits) const;
  [[nodiscard]] bool apply_effects(world::Field& field, bool is_written);
  void look_for_change(const world::Field& field);
  [[nodiscard]] Litter sort_births(world::Kind& kind);
  void give_birth(const Litter& litter);
  void bury(world::Kind& kind);
  void tell_minds(const world::Kind& kind, const int32_t* freed, int32_t deaths);
  void note_members_changed(world::Kind& kind);

  Gpu& gpu_;
  world::World& world_;
  const Program& program_;
  const Turn& turn_;
  const device::Report& report_;
  device::Report* on_gpu_;
  bool has_changed_ = false;
};

}  // namespace skein::gpu
