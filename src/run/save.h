#pragma once

#include <string>
#include <vector>

#include "engine/simulation.h"
#include "record/origin.h"

namespace skein::run {

/// How a recording that begins at the simulation's present tick is to say that it began.
[[nodiscard]] record::Origin origin_of(const engine::Simulation& simulation, std::vector<protocol::Command> waiting,
                                       bool from_checkpoint);

/// The present tick with every field, its hash and its checkpoint. Throws the Fault that says why there is none.
[[nodiscard]] std::shared_ptr<const protocol::Frame> whole_frame(engine::Simulation& simulation);

/// A save of the present tick. Throws Fault, and changes nothing, if something cannot be saved.
[[nodiscard]] std::string save_bytes(engine::Simulation& simulation, std::vector<protocol::Command> waiting);

/// Replaces a file with a save, whole or not at all, and waits until the disk has it.
/// Throws a Fault that names the file if it cannot, or if a run is recording to it.
void write_save(const std::string& file, std::string_view bytes);

}  // namespace skein::run
