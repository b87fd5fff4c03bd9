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
constexpr std::array<std::string_view, 6> kActions{"play", "pause", "step", "rate", "seek", "restart"};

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

std::string as_typed(const Json& value) {
  if (value.is_number()) return number_text(value.get<double>());
  return value.is_boolean() ? value.dump() : value.get<std::string>();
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
                    .value = json.value("value", 0.0)};
    if (control.value < 0) throw Fault(fmt::format("'{}' takes a number from 0", name));
    if (control.action != Control::Action::restart) return control;
    control.seed = seed_of(json.at("seed").get<std::string>());
    for (const auto& param : json.at("params").items()) {
      control.settings.emplace_back(param.key(), as_typed(param.value()));
    }
    return control;
  });
}

}  // namespace skein::serve
