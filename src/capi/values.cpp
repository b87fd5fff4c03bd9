#include "capi/values.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/unknown_name.h"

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

protocol::Command orders_command(const std::string& kind, std::span<const int64_t> ids, const std::string& order,
                                 const std::string& options) {
  constexpr int kDeepest = 32;
  const auto check_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > kDeepest) throw Fault(fmt::format("an order's argument is nested more than {} deep", kDeepest));
    return true;
  };
  Json command = Json::parse(options, check_depth, false);
  if (!command.is_object()) throw Fault(R"(an order's options are a JSON object, such as {"arg": 5, "replace": true})");
  const std::vector<std::string> known{"arg", "each", "priority", "replace"};
  for (const auto& [key, value] : command.items()) {
    if (std::ranges::count(known, key) == 0) throw unknown_name("an order", "option", key, known);
    if (key == "replace" && !value.is_boolean()) throw Fault("'replace' is true or false");
    if (key == "priority" && !value.is_number() && !value.is_string()) throw Fault("a priority is a number or a name");
    if (key == "each" && (!value.is_array() || command.contains("arg"))) {
      throw Fault("'each' is a list with an argument for each agent, in place of one for all");
    }
  }

  command["orders"] = order;
  command["kind"] = kind;
  command["ids"] = std::vector(ids.begin(), ids.end());
  return {.json = command.dump(-1, ' ', false, Json::error_handler_t::replace)};
}

std::string json_list(std::span<const int64_t> numbers) { return fmt::format("[{}]", fmt::join(numbers, ",")); }

std::vector<std::string> strings_in(const std::string& json) { return Json::parse(json); }

bool is_json(const std::string& text) { return Json::accept(text); }

std::string valid_utf8(const std::string& text) {
  const bool is_ascii = std::ranges::all_of(text, [](char letter) { return static_cast<signed char>(letter) >= 0; });
  return is_ascii ? text : Json::parse(json_string(text)).get<std::string>();
}

}  // namespace skein::capi
