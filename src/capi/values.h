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
/// The command that gives an order to many agents. `options` is as skein_order takes it.
[[nodiscard]] protocol::Command orders_command(const std::string& kind, std::span<const int64_t> ids,
                                               const std::string& order, const std::string& options);
[[nodiscard]] std::string json_list(std::span<const int64_t> numbers);
/// The strings of a JSON list.
[[nodiscard]] std::vector<std::string> strings_in(const std::string& json);
[[nodiscard]] bool is_json(const std::string& text);
/// The text, with U+FFFD in place of whatever is not UTF-8.
[[nodiscard]] std::string valid_utf8(const std::string& text);

}  // namespace skein::capi
