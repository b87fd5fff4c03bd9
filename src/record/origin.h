#pragma once

#include <cstdint>
#include <map>
#include <optional>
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
  /// These two are what the model is loaded with. A checkpoint has the seed and the params of its own tick.
  uint64_t seed = 1;
  std::vector<std::pair<std::string, std::string>> settings;  ///< A param's name, and its value as typed.
  /// The commands that wait at the first tick, even those never reached. A reader has `Recording::waiting` instead.
  std::vector<protocol::Command> script;
  int64_t frame_every = 10;             ///< 0 keeps only the first and last frames.
  bool starts_from_checkpoint = false;  ///< Otherwise the first tick is what setup makes.
  std::optional<uint64_t> later_seed;   ///< Of the recorded ticks' draws, if it is not `seed`.
};

}  // namespace skein::record
