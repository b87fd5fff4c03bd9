#pragma once

#include "minds/who.h"
#include "world/world.h"

namespace skein::minds {

/// The chain of command: how many leaders stand above each agent.
/// Threads: one at a time, except for the const members.
class Chain {
 public:
  explicit Chain(world::World& world) : world_(world) {}

  /// Says which ref field names a kind's leaders.
  void add(const world::Field& leader);
  [[nodiscard]] bool has_leaders() const { return !leaders_.empty(); }
  /// Whether this is a leader field that can lead back to its own kind.
  [[nodiscard]] bool may_circle(int resource) const;
  /// Throws Fault if an agent leads itself, directly or through others.
  void refuse_circles();
  /// What is wrong with giving an agent this leader, or "" if that closes no circle.
  [[nodiscard]] std::string objection(Who who, Who leader) const;
  /// Call it when a leader may have changed or died.
  void forget() { ++stamp_; }
  /// Nobody if it has none, or if its leader has just died.
  [[nodiscard]] Who leader_of(Who who) const;
  /// There must be no circle.
  [[nodiscard]] int32_t depth(Who who) { return leader_field(who.kind) == nullptr ? 0 : climb(who); }
  /// The same, which any thread may ask. It is -1 for an agent that has more than a few above it.
  [[nodiscard]] int32_t shallow_depth(Who who) const {
    return leader_field(who.kind) == nullptr ? 0 : count_above(who);
  }

 private:
  struct Known {
    uint64_t stamp = 0;
    int32_t depth = 0;
  };

  [[nodiscard]] const world::Field* leader_field(int kind) const {
    return size_t(kind) < leaders_.size() ? leaders_[kind] : nullptr;
  }
  [[nodiscard]] int32_t climb(Who who);
  [[nodiscard]] int32_t count_above(Who who) const;
  [[nodiscard]] std::string name_of(Who who) const;
  [[nodiscard]] std::string circle_text(Who start, Who leader) const;
  [[noreturn]] void report_circle(Who start) const;

  world::World& world_;
  std::vector<const world::Field*> leaders_;  ///< By kind.
  ByAgent<Known> known_;
  std::vector<Who> path_;
  uint64_t stamp_ = 1;             ///< A known depth holds while it has this stamp.
  uint64_t checked_versions_ = 0;  ///< The sum of the leader fields' versions when no circle was last found.
};

}  // namespace skein::minds
