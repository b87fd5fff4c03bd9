#pragma once

#include <fmt/format.h>

#include <span>
#include <string>
#include <string_view>

#include "base/fault.h"

namespace skein {

/// Says that `owner` has no such thing, with the name that was probably meant, or else all that there are.
[[nodiscard]] inline Fault unknown_name(std::string_view owner, std::string_view noun, std::string_view name,
                                        std::span<const std::string> known) {
  const std::string lack = fmt::format("{} has no {} '{}'", owner, noun, name);
  const std::string guess = nearest_name(name, known);
  if (!guess.empty()) return Fault(fmt::format("{}; did you mean '{}'?", lack, guess));
  return Fault(known.empty() ? lack : fmt::format("{}\nIt has {}.", lack, fmt::join(known, ", ")));
}

}  // namespace skein
