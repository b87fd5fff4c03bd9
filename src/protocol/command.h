#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/fault.h"

namespace skein::protocol {

/// A change asked of a run from outside: set a key, give an order or spawn an agent.
/// Its form has been checked; whether the model has such a key, kind or order is found out when it is applied.
struct Command {
  std::optional<int64_t> tick;  ///< Applied as this tick begins. Empty: the next one.
  std::string json;             ///< Without the tick: on one line, with sorted keys and exact numbers.
  Place place;                  ///< Where it was written, if in a file.
  /// A host did it at once, between two ticks. It is then applied just before its tick begins, and may be of a form
  /// that `parse_command` does not know.
  bool early = false;
  std::function<std::string()> data;  ///< Gives the arrays that go with such a form. Empty if it has none.
};

/// What a host's function gave back to a model.
struct HostAnswer {
  int64_t tick = 0;
  std::string name;  ///< Of the function.
  std::string text;  ///< Its result as JSON, or why it failed.
  bool failed = false;
};

/// A command that has had its turn.
struct Outcome {
  Command command;    ///< Its tick is the one in which it was tried.
  std::string error;  ///< Empty if it was applied. A command that fails changes nothing.
};

/// Reads one JSON object. Throws Fault, at `place`, if it is not a command.
[[nodiscard]] Command parse_command(std::string_view text, const Place& place = {});

/// Reads one command a line, skipping blank lines. They keep the text's order; one without a tick is for tick 1.
[[nodiscard]] std::vector<Command> parse_commands(std::string_view text, const std::string& file);

/// As `parse_commands`, from a file in any encoding that `read_text_file` takes.
[[nodiscard]] std::vector<Command> read_commands(const std::string& file);

/// The line that `parse_command` reads back as this command.
[[nodiscard]] std::string command_text(const Command& command);

}  // namespace skein::protocol
