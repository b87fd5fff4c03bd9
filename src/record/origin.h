#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "protocol/command.h"

namespace skein::record {

/// A model's sources and data, by their paths from the main file's folder.
using Files = std::map<std::string, std::string>;

/// How a recorded run was started.
struct Origin {
  std::string release;
  std::string model;  ///< The main file's name, without its folder.
  uint64_t seed = 1;
  std::vector<std::pair<std::string, std::string>> settings;  ///< A param's name, and its value as typed.
  std::vector<protocol::Command> script;                      ///< The file of commands, even those never reached.
  int64_t frame_every = 10;                                   ///< 0 keeps only the first and last frames.
};

}  // namespace skein::record
