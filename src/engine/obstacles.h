#pragma once

#include <span>
#include <string>
#include <vector>

#include "lower/lower.h"

// How an author is told what keeps a rule from being compiled.
namespace skein::engine {

/// A way to do the same that does compile, as a sentence, or "".
[[nodiscard]] std::string direct_form(const lower::NotCompiled& obstacle);

/// "it prints (flock.lua:12)"
[[nodiscard]] std::string with_place(const lower::NotCompiled& obstacle);

/// What follows a line that gives the `first` obstacle: its direct form, then those of `all` that are on other lines.
[[nodiscard]] std::vector<std::string> further_lines(const lower::NotCompiled& first,
                                                     std::span<const lower::NotCompiled> all);

}  // namespace skein::engine
