#include "minds/store.h"

#include <algorithm>

namespace skein::minds {

Command Store::add_command(const std::string& name) {
  const auto place = std::ranges::find(command_names, name) - command_names.begin();
  if (place == std::ssize(command_names)) command_names.push_back(name);
  ++commands;
  return {commands, int32_t(place)};
}

}  // namespace skein::minds
