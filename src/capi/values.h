#pragma once

#include <span>
#include <string>
#include <vector>

#include "protocol/command.h"

namespace skein::capi {

// A host's values to and from JSON. Each throws Fault for what cannot be.

/// One number alone, several as an array.
[[nodiscard]] std::string json_numbers(std::span<const double> numbers);
/// Every number in the value of `key`, in order. A boolean is 0 or 1.
[[nodiscard]] std::vector<double> numbers_in(const std::string& json, const std::string& key);
/// The command that gives `key` this value.
[[nodiscard]] protocol::Command set_command(const std::string& key, const std::string& json);

}  // namespace skein::capi
