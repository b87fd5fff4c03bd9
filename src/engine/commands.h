#pragma once

#include <span>
#include <string>

#include "engine/simulation.h"
#include "protocol/command.h"

// What may be asked of a model from outside, between ticks or as one begins. A Fault from these does not end the run.
namespace skein::engine {

/// Throws Fault if the command is wrong for the model, whenever it were to come. Changes nothing.
void check_command(Simulation& simulation, const protocol::Command& command);

/// The same, at its line, for each command from a file whose turn comes by `last_tick`. A slip in a file is better
/// found at once than an hour into the run.
void check_script(Simulation& simulation, std::span<const protocol::Command> script, std::optional<int64_t> last_tick);

/// Tries one command. Returns why it failed alone, or "". Throws Fault if it is wrong for the model.
[[nodiscard]] std::string apply_command(Simulation& simulation, const protocol::Command& command);

/// Calls a function of the host's. Throws Fault if it fails, or if there is no host.
[[nodiscard]] std::string ask_host(const HostFunction& host, const std::string& name, const std::string& arguments);

/// The value of a key such as "bird/17/vel", as JSON. Throws Fault if there is no such key.
[[nodiscard]] std::string read_key(Simulation& simulation, const std::string& key);

}  // namespace skein::engine
