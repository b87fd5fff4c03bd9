#pragma once

#include <string>

#include "live/edition.h"
#include "live/outline.h"

// What an edit of a model means for its run. `now` has the files that the run has read, as they are on the disk.
namespace skein::live {

/// Whether the edited model would run just as the running one does.
[[nodiscard]] bool is_only_of_view(const Production& running, const Production& edited, const Files& now);

/// Throws Fault if the edit leaves the agents no place to be.
void check_same_spaces(const Production& running, const Production& edited);

/// What the edit has changed that shows only after a restart, as a sentence, or "".
[[nodiscard]] std::string what_needs_restart(const Production& running, const Production& edited, const Files& now);

}  // namespace skein::live
