#pragma once

#include "engine/plan.h"

namespace skein::engine {

/// What `explain` says of a simulation that is to use a GPU: where each rule runs, why, and what is copied for it in a
/// tick in which all are due.
class GpuExplanation {
 public:
  GpuExplanation(Context& context, const Plan& tick, const Plan& metrics);

  /// Both are empty if there is to be no GPU.
  [[nodiscard]] std::vector<std::string> lines_for(const Rule& rule) const;
  [[nodiscard]] std::vector<std::string> lines_for_minds() const;

 private:
  /// Gives the lines for what has to be copied first.
  std::vector<std::string> take_turn(const schedule::Access& access, bool on_gpu);

  const world::World& world_;
  const bool uses_gpu_;
  std::set<int> only_on_gpu_;
  std::set<int> only_at_home_;
  std::vector<std::string> copies_for_minds_;
  std::map<const Rule*, std::vector<std::string>> copies_;
};

}  // namespace skein::engine
