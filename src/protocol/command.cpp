#include "protocol/command.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "data/text_file.h"

namespace skein::protocol {
namespace {

using Json = nlohmann::json;

constexpr int kDeepest = 32;
constexpr double kLastTick = 0x1p53;  // Up to here, a double holds every whole number.

struct Form {
  std::string verb;
  std::vector<std::string> needed;
  std::vector<std::string> optional;
  std::string_view example;
};

const std::vector<Form>& forms() {
  static const std::vector<Form> all{
      {"set", {"value"}, {}, R"({"tick": 5, "set": "params/sight", "value": 2})"},
      {"order", {"to"}, {"arg", "priority", "replace"}, R"({"tick": 9, "order": "move", "to": "soldier/17"})"},
      {"spawn", {}, {"fields"}, R"({"tick": 9, "spawn": "bird", "fields": {"pos": [1, 2]}})"},
  };
  return all;
}

// The library's message, less its code and a line number that counts from this command.
std::string complaint(const Json::exception& error) {
  std::string text = error.what();
  for (const std::string_view lead : {"] ", "parse error at line 1, "}) {
    if (const size_t at = text.find(lead); at != std::string::npos) text.erase(0, at + lead.size());
  }
  if (const size_t at = text.find("; last read"); at != std::string::npos) text.erase(at);
  return text;
}

Json parse_json(std::string_view text, const Place& place) {
  // The parser would silently keep the last of two equal keys, so the keys of each open object are noted.
  std::vector<std::set<std::string>> open_objects;
  const auto check = [&](int depth, Json::parse_event_t event, Json& value) {
    if (depth > kDeepest) throw Fault(fmt::format("the command is nested more than {} deep", kDeepest), place);
    if (event == Json::parse_event_t::object_start) open_objects.emplace_back();
    if (event == Json::parse_event_t::object_end) open_objects.pop_back();
    if (event == Json::parse_event_t::key) {
      const bool is_new = open_objects.back().insert(value.get<std::string>()).second;
      if (!is_new) throw Fault(fmt::format("the command has {} twice", value.dump()), place);
    }
    return true;
  };
  // The parser takes a zero byte for the end of the text.
  if (text.find('\0') != std::string_view::npos) throw Fault("the command holds a zero byte", place);
  try {
    return Json::parse(text, check);
  } catch (const Json::exception& error) {
    throw Fault(fmt::format("the command is not valid JSON: {}\nWrite one object a line, such as {}", complaint(error),
                            forms().front().example),
                place);
  }
}

const Form& form_of(const Json& command, const Place& place) {
  const auto is_used = [&](const Form& form) { return command.is_object() && command.contains(form.verb); };
  if (std::ranges::count_if(forms(), is_used) != 1) {
    throw Fault(fmt::format("a command is an object with exactly one of \"set\", \"order\" and \"spawn\"\nSuch as {}",
                            forms().front().example),
                place);
  }
  return *std::ranges::find_if(forms(), is_used);
}

std::string advice(const std::string& key, const std::vector<std::string>& known) {
  const std::string guess = nearest_name(key, known);
  if (!guess.empty()) return fmt::format(R"(did you mean "{}"?)", guess);
  return fmt::format(R"(it takes "{}")", fmt::join(known, R"(", ")"));
}

void check_form(const Json& command, const Place& place) {
  const Form& form = form_of(command, place);
  const auto refuse = [&](const std::string& cause) {
    throw Fault(fmt::format("{}\nSuch as {}", cause, form.example), place);
  };
  std::vector<std::string> known{"tick", form.verb};
  known.insert(known.end(), form.needed.begin(), form.needed.end());
  known.insert(known.end(), form.optional.begin(), form.optional.end());
  for (const auto& [key, value] : command.items()) {
    if (std::ranges::find(known, key) == known.end()) {
      refuse(fmt::format(R"(a "{}" command has no {}; {})", form.verb, Json(key).dump(), advice(key, known)));
    }
    const auto expect = [&, &key = key](bool holds, std::string_view what) {
      if (!holds) refuse(fmt::format(R"("{}" must be {})", key, what));
    };
    if (key == form.verb || key == "to") expect(value.is_string() && !value.get<std::string>().empty(), "a name");
    if (key == "fields") expect(value.is_object(), "an object");
    if (key == "replace") expect(value.is_boolean(), "true or false");
    if (key == "priority") expect(value.is_number() || value.is_string(), "a number or a priority's name");
  }
  for (const std::string& key : form.needed) {
    if (!command.contains(key)) refuse(fmt::format(R"(a "{}" command needs "{}")", form.verb, key));
  }
}

int64_t tick_of(const Json& value, const Place& place) {
  const double tick = value.is_number() ? value.get<double>() : -1;
  if (tick == 0) throw Fault("\"tick\" is 0, which is the world after setup\nCommands start at tick 1.", place);
  if (tick < 1 || tick > kLastTick || tick != std::floor(tick)) {
    throw Fault(fmt::format("\"tick\" must be a whole number from 1, not {}", value.dump()), place);
  }
  return static_cast<int64_t>(tick);
}

// Takes the first line off `text`, with its end: LF, CR LF or CR.
std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  return line;
}

}  // namespace

Command parse_command(std::string_view text, const Place& place) {
  Json json = parse_json(text, place);
  check_form(json, place);
  Command command{.place = place};
  if (json.contains("tick")) command.tick = tick_of(json["tick"], place);
  json.erase("tick");
  command.json = json.dump();
  return command;
}

std::vector<Command> parse_commands(std::string_view text, const std::string& file) {
  std::vector<Command> commands;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    if (line.find_first_not_of(" \t") == std::string_view::npos) continue;
    Command& command = commands.emplace_back(parse_command(line, {file, number}));
    command.tick = command.tick.value_or(1);
  }
  return commands;
}

std::vector<Command> read_commands(const std::string& file) { return parse_commands(read_text_file(file), file); }

std::string command_text(const Command& command) {
  if (!command.tick) return command.json;
  const std::string_view after_brace = std::string_view(command.json).substr(1);
  return fmt::format(R"({{"tick":{},{})", *command.tick, after_brace);
}

}  // namespace skein::protocol
