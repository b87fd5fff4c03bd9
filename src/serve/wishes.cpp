#include "serve/wishes.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <nlohmann/json.hpp>

namespace skein::serve {
namespace {

using Json = nlohmann::json;

// In the order of Control::Action.
constexpr std::array<std::string_view, 12> kActions{"play", "pause",  "step", "rate",   "seek",    "restart",
                                                    "back", "choose", "drop", "reload", "dismiss", "go_live"};

constexpr double kGreatestValue = 0x1p53;
constexpr std::string_view kParams = "params/";

constexpr int kDeepest = 8;

template <class Read>
auto parsed(std::string_view text, const Read& read) {
  const auto shallow = [](int depth, Json::parse_event_t, Json&) {
    if (depth > kDeepest) throw Fault("the message is nested too deeply");
    return true;
  };
  try {
    return read(Json::parse(text, shallow));
  } catch (const Json::exception& error) {
    throw Fault(fmt::format("the message is not what the page sends: {}", error.what()));
  }
}

uint64_t seed_of(const std::string& text) {
  uint64_t seed = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
  if (error != std::errc() || end != text.data() + text.size()) {
    throw Fault(fmt::format("the seed must be a whole number from 0, not '{}'", text));
  }
  return seed;
}

protocol::ParamValue param_value(const Json& value) {
  if (value.is_number()) return value.get<double>();
  if (value.is_boolean()) return value.get<bool>();
  return value.get<std::string>();
}

}  // namespace

Wish parse_wish(std::string_view text) {
  return parsed(text, [](const Json& json) {
    if (json.contains("drawn")) return Wish{.drawn = json.at("drawn").get<int>()};
    Wish wish{.run = json.at("run").get<uint64_t>()};
    for (const Json& watch : json.at("watches")) {
      wish.watches.push_back(
          {watch.at("kind").get<int>(), watch.at("fields").get<std::vector<int>>(), watch.at("whole").get<bool>()});
    }
    return wish;
  });
}

Control parse_control(std::string_view text) {
  return parsed(text, [](const Json& json) {
    const auto name = json.at("action").get<std::string>();
    const auto* const action = std::ranges::find(kActions, name);
    if (action == kActions.end()) throw Fault(fmt::format("unknown action '{}'", name));
    Control control{.action = static_cast<Control::Action>(action - kActions.begin()),
                    .value = std::min(json.value("value", 0.0), kGreatestValue),
                    .future = json.value("future", 0)};
    if (control.value < 0) throw Fault(fmt::format("'{}' takes a number from 0", name));
    if (control.action != Control::Action::restart) return control;
    control.seed = seed_of(json.at("seed").get<std::string>());
    for (const auto& param : json.at("params").items()) {
      control.settings.emplace_back(param.key(), protocol::as_typed(param_value(param.value())));
    }
    return control;
  });
}

Gist gist_of(const protocol::Command& command) {
  constexpr size_t kLongestValue = 40;
  if (const auto setting = setting_of(command))
    return {setting->first, " = " + setting->second.substr(0, kLongestValue)};
  const Json json = Json::parse(command.json);
  if (json.contains("set")) return {json["set"], " = " + json["value"].dump().substr(0, kLongestValue)};
  if (json.contains("order")) return {json["to"], ": " + json["order"].get<std::string>()};
  return {"a new " + json["spawn"].get<std::string>(), ""};
}

std::optional<std::pair<std::string, std::string>> setting_of(const protocol::Command& command) {
  const Json json = Json::parse(command.json);
  const std::string key = json.value("set", "");
  if (!key.starts_with(kParams) || json["value"].is_structured() || json["value"].is_null()) return std::nullopt;
  return std::pair(key.substr(kParams.size()), protocol::as_typed(param_value(json["value"])));
}

// JSON has null for an infinite number, and such a param is left out.
std::map<std::string, protocol::ParamValue> parse_param_values(std::string_view text) {
  const Json json = Json::parse(text);
  std::map<std::string, protocol::ParamValue> values;
  for (const auto& [name, value] : json.items()) {
    if (!value.is_null()) values.emplace(name, param_value(value));
  }
  return values;
}

}  // namespace skein::serve
