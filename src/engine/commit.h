#pragma once

#include "engine/context.h"
#include "world/apply.h"

namespace skein::engine {

/// The one place where what a pass of a rule did becomes the state of the world, whichever executors ran it.
/// Order:    agents' own writes, then effects, deaths and births by source id, then news for minds. Last, the dead
///           lose their rows.
/// Threads:  rules whose access sets do not conflict may commit side by side, unless they concern minds.
/// Failure:  throws Fault if an effect does not fit its field or a kind cannot grow. The run is then over.
class Commit {
 public:
  Commit(Context& context, const script::RuleInfo& rule) : context_(context), rule_(rule) {}

  void run(int64_t key, std::span<const Outcome> outcomes, bool concerns_minds);

 private:
  void show_own_writes(std::span<const Outcome> outcomes);
  void apply_logs(int64_t key, std::span<const Outcome> outcomes);

  Context& context_;
  const script::RuleInfo& rule_;
  std::vector<world::EffectLog*> logs_;
  world::Applier applier_;
};

/// A commit's last step, and the only one that Lua needs when it ran outside any rule: says that the fields have
/// changed, and settles births and deaths.
void publish(Context& context, std::span<const Touch> touches);

}  // namespace skein::engine
