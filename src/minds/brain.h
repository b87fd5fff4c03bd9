#pragma once

#include "minds/store.h"
#include "world/kind.h"

namespace skein::minds {

/// A handler, and what it is given, as far as its code depends on that.
struct Variant {
  int32_t code = kIdle;
  Argument::Sort sort = Argument::Sort::nil;
  int32_t detail = 0;  ///< The kind of an agent, or the place of a constant.

  static Variant of(const Ticket& ticket) {
    const Argument& given = ticket.argument;
    const bool has_detail = given.sort == Argument::Sort::agent || given.sort == Argument::Sort::constant;
    return {ticket.code, given.sort, has_detail ? int32_t(given.parts[0]) : 0};
  }
  friend auto operator<=>(const Variant&, const Variant&) = default;
};

/// What the minds of one kind share.
struct Brain {
  struct Start {
    Variant variant;
    Point point;
  };

  world::Kind* kind = nullptr;  ///< Null for a kind that has no mind.
  world::Field* doing = nullptr;
  world::Field* queued = nullptr;
  bool idles = false;
  bool at_once = false;
  bool survives_errors = false;
  double max_orders = 0;

  /// Where idle starts, and each variant of an order that has been met. The engine says.
  Point idle_start = kNoPoint;
  std::vector<Start> starts;
  /// Whether all that can start on LuaJIT does.
  bool prefers_luajit = false;
  // The engine reads these two, and sets them back.
  int64_t compiled_starts = 0;  ///< With those that could have been.
  int64_t other_starts = 0;
  double total_ms = 0;  ///< Spent in its turns.

  [[nodiscard]] bool takes_orders() const { return doing->info.names.size() > 1; }
  /// kNoPoint if the engine has yet to say.
  [[nodiscard]] Point start_of(Variant variant) const {
    if (variant.code == kIdle) return idle_start;
    for (const Start& start : starts)
      if (start.variant == variant) return start.point;
    return variant.sort == Argument::Sort::of_lua ? kOnLuaJit : kNoPoint;
  }
  [[nodiscard]] Point start_of(const Ticket& ticket) const {
    if (ticket.argument.sort == Argument::Sort::kept) return Point(ticket.argument.parts[1]);
    return start_of(Variant::of(ticket));
  }
  /// kNoPoint takes it back.
  void set_start(Variant variant, Point point) {
    if (variant.code == kIdle) idle_start = point;
    std::erase_if(starts, [&](const Start& start) { return start.variant == variant; });
    if (variant.code != kIdle && point != kNoPoint) starts.push_back({variant, point});
  }
  [[nodiscard]] std::string name_of(int32_t code) const { return code <= kIdle ? "idle" : doing->info.names[code]; }
};

}  // namespace skein::minds
