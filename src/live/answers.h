#pragma once

#include <string>

#include "engine/simulation.h"
#include "live/records.h"
#include "serve/feed.h"
#include "serve/host.h"

namespace skein::live {

/// What the page is told of a model's params, which its schema does not say.
[[nodiscard]] serve::ParamNotes param_notes(engine::Simulation& simulation);

/// Answers what needs only the present tick and the records of its past, and gives "null" for an agent's fate.
/// If a table has gaps, the feed is told. Throws Fault.
[[nodiscard]] std::string answer_from(engine::Simulation& simulation, const Records& records, serve::Feed& feed,
                                      serve::Question question, const std::string& key);

}  // namespace skein::live
