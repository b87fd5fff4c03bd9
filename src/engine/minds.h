#pragma once

#include "engine/context.h"

/// Where minds come into a tick. Only the thread that runs Lua may call what is not marked otherwise.
namespace skein::engine {

/// Gives this tick's turns. It runs no Lua if every mind is asleep.
void run_minds(Context& context);

/// Whether a rule that does this may give orders, kill an agent that has a mind, or make a circle of leaders.
/// Any thread may call it.
[[nodiscard]] bool concerns_minds(Context& context, std::span<const Touch> touches);

/// Ends such a rule, before it is published: delivers its orders, and ends the minds of the dead while their fields
/// can still be read.
void tell_minds(Context& context, std::span<const Outcome> outcomes);

}  // namespace skein::engine
