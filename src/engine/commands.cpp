#include "engine/commands.h"

#include <nlohmann/json.hpp>

namespace skein::engine {

using Json = nlohmann::json;

void check_command(Simulation& simulation, const protocol::Command& command) { simulation.call("check", command.json); }

std::string apply_command(Simulation& simulation, const protocol::Command& command) {
  const std::string answer = simulation.call("apply", command.json);
  if (answer == "null") return "";  // Most commands succeed, and need no parser.
  return Json::parse(answer).get<std::string>();
}

std::string read_key(Simulation& simulation, const std::string& key) {
  const std::string quoted = Json(key).dump(-1, ' ', false, Json::error_handler_t::replace);
  return simulation.call("get", quoted);
}

}  // namespace skein::engine
