#include "capi/values.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace skein::capi {
namespace {

using Json = nlohmann::json;

// Adds the numbers in `value`. False if it holds anything else.
bool gather(const Json& value, std::vector<double>& numbers) {
  if (value.is_array()) return std::ranges::all_of(value, [&](const Json& item) { return gather(item, numbers); });
  if (value.is_boolean()) numbers.push_back(value.get<bool>() ? 1 : 0);
  if (value.is_number()) numbers.push_back(value.get<double>());
  return value.is_boolean() || value.is_number();
}

std::string json_string(const std::string& text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

std::string json_numbers(std::span<const double> numbers) {
  const auto odd = std::ranges::find_if_not(numbers, [](double number) { return std::isfinite(number); });
  if (odd != numbers.end()) throw Fault(fmt::format("a value from outside must be finite, not {}", number_text(*odd)));
  return numbers.size() == 1 ? Json(numbers[0]).dump() : Json(std::vector(numbers.begin(), numbers.end())).dump();
}

std::vector<double> numbers_in(const std::string& json, const std::string& key) {
  std::vector<double> numbers;
  if (!gather(Json::parse(json), numbers)) throw Fault(fmt::format("'{}' is {}, which is not numbers", key, json));
  return numbers;
}

protocol::Command set_command(const std::string& key, const std::string& json) {
  if (!Json::accept(json)) throw Fault(fmt::format("the value for '{}' is not JSON\nA string needs its quotes.", key));
  return protocol::parse_command(fmt::format(R"({{"set":{},"value":{}}})", json_string(key), json));
}

}  // namespace skein::capi
