#include "data/text_file.h"
#include "protocol/command.h"
#include "target.h"

void skein::fuzz::read(std::string_view input) {
  for (const protocol::Command& command : protocol::parse_commands(decode_text(input, "input"), "input")) {
    // With no place given, a Fault from here is a find too.
    const protocol::Command again = protocol::parse_command(protocol::command_text(command));
    require(again.json == command.json && again.tick == command.tick, "a command does not read back as itself");
  }
}
