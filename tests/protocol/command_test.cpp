#include "protocol/command.h"

#include <gtest/gtest.h>

namespace skein::protocol {
namespace {

std::string refusal(const std::string& text) {
  try {
    (void)parse_commands(text, "c.jsonl");
  } catch (const Fault& fault) {
    return fault.what();
  }
  return "accepted";
}

}  // namespace

TEST(Command, PrintsBackWhatItRead) {
  for (const std::string line : {
           R"({"tick":5,"set":"params/sight","value":0.30000000000000004})",
           R"({"tick":9,"arg":{"vec2":[3,4]},"order":"move","priority":"fate","replace":true,"to":"soldier/17"})",
           R"({"fields":{"pos":[1,-0.0]},"spawn":"bird"})",
           R"({"set":"bird/1/friend","value":null})",
       }) {
    EXPECT_EQ(command_text(parse_command(line)), line);
  }
}

TEST(Command, FilesKeepOrderAndLineNumbers) {
  const auto commands = parse_commands("\n{\"tick\": 3.0, \"spawn\": \"a\"}\r\n \t\r{\"spawn\": \"b\"}", "c.jsonl");
  ASSERT_EQ(commands.size(), 2);
  EXPECT_EQ(commands[0].tick, 3);
  EXPECT_EQ(commands[0].place.line, 2);
  EXPECT_EQ(commands[1].tick, 1);
  EXPECT_EQ(commands[1].place.line, 4);
  EXPECT_EQ(commands[1].json, R"({"spawn":"b"})");
}

TEST(Command, RefusalsNameTheLineAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"({"set": "a", "value": 1)", "not valid JSON"},
      {R"({"spawn": "a"} {"spawn": "b"})", "not valid JSON"},
      {R"({"set": "a", "value": 1e999})", "not valid JSON"},
      {std::string("{\"spawn\": \"a\"}\0x", 16), "zero byte"},
      {"[1]", "exactly one of"},
      {R"({"set": "a", "spawn": "b", "value": 1})", "exactly one of"},
      {R"({"set": "a"})", R"(needs "value")"},
      {R"({"set": "a", "vlaue": 1})", R"(did you mean "value")"},
      {R"({"set": 3, "value": 1})", R"("set" must be a name)"},
      {R"({"set": "a", "value": 1, "value": 2})", R"("value" twice)"},
      {R"({"order": "go", "to": "a/1", "replace": 1})", "true or false"},
      {R"({"order": "go", "to": "a/1", "priority": []})", "a priority's name"},
      {R"({"spawn": "a", "fields": [1]})", "an object"},
      {R"({"spawn": "a", "tick": 0})", "start at tick 1"},
      {R"({"spawn": "a", "tick": 1.5})", "not 1.5"},
      {R"({"spawn": "a", "tick": -2})", "not -2"},
      {R"({"spawn": "a", "tick": "5"})", R"(not "5")"},
      {R"({"spawn": "a", "tick": 1e300})", "whole number"},
      {R"({"set": "a", "value": )" + std::string(100000, '['), "nested more than"},
  };
  for (const auto& [line, cause] : cases) {
    const std::string report = refusal("{\"spawn\": \"fine\"}\n" + line);
    EXPECT_TRUE(report.starts_with("c.jsonl:2: error: ")) << report;
    EXPECT_NE(report.find(cause), std::string::npos) << report;
  }
}

}  // namespace skein::protocol
