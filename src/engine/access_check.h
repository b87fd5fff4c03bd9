#pragma once

#include "engine/context.h"

namespace skein::engine {

/// Holds a rule to the access lists that its author gave, and to the fields that exist by the time it runs.
class AccessCheck {
 public:
  /// `rules` are all of the model's. Throws Fault if a list names a field too early.
  AccessCheck(const world::World& world, const script::RuleInfo& rule, std::span<const script::RuleInfo> rules);

  /// Both throw Fault. The second is for code that the compiler cannot follow, and judges what it has just done.
  void check(const lower::Lowered& lowered) const;
  void check(std::span<const Touch> touches) const;

 private:
  void check(int resource, int bit, const Place& place) const;

  const world::World& world_;
  script::RuleInfo rule_;
  std::map<int, std::string> created_later_;  ///< By whom.
};

}  // namespace skein::engine
