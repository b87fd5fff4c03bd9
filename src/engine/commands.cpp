#include "engine/commands.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "engine/bulk.h"

namespace skein::engine {

using Json = nlohmann::json;

void check_command(Simulation& simulation, const protocol::Command& command) { simulation.call("check", command.json); }

void check_script(Simulation& simulation, std::span<const protocol::Command> script, std::optional<int64_t> last_tick) {
  for (const protocol::Command& command : script) {
    const bool from_a_file = !command.place.file.empty();
    const bool never_reached = last_tick && command.tick.value_or(1) > *last_tick;
    if (!from_a_file || never_reached) continue;
    try {
      check_command(simulation, command);
    } catch (const Fault& fault) {
      throw Fault(fault.cause, command.place);
    }
  }
}

std::string apply_command(Simulation& simulation, const protocol::Command& command) {
  if (command.data) {
    apply_bulk_command(simulation, command);
    return "";
  }
  const std::string answer = simulation.call("apply", command.json);
  if (answer == "null") return "";  // Most commands succeed, and need no parser.
  return Json::parse(answer).get<std::string>();
}

std::string ask_host(const HostFunction& host, const std::string& name, const std::string& arguments) {
  if (host) return host(name, arguments);
  throw Fault(
      fmt::format("the model calls its host's '{0}', and this run has no host\n"
                  "Run it from C, or from Python with Simulation(model, host={{\"{0}\": function}}).",
                  name));
}

std::string read_key(Simulation& simulation, const std::string& key) {
  const std::string quoted = Json(key).dump(-1, ' ', false, Json::error_handler_t::replace);
  return simulation.call("get", quoted);
}

}  // namespace skein::engine
