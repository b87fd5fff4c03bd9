#include "run/diff.h"

#include <fmt/core.h>

#include <memory>

#include "cli/subcommands.h"

namespace skein::cli {
namespace {

using Text = const std::string&;

struct DiffOptions {
  std::string first;
  std::string second;
  std::optional<int64_t> tick;
};

int diff(const DiffOptions& options) {
  const run::Comparison found = run::compare_files(options.first, options.second, options.tick);
  const bool is_same = found.differences.empty();
  if (found.parting_tick && *found.parting_tick != found.first_tick) {
    fmt::print("Their hashes first differ at tick {}.\n", *found.parting_tick);
  }
  if (is_same) {
    fmt::print("They are the same at tick {}.\n", found.first_tick);
  } else {
    fmt::print("{} at tick {}, against {} at tick {}:\n{}", options.first, found.first_tick, options.second,
               found.second_tick, run::differences_text(found.differences));
  }
  if (!found.has_checkpoints) fmt::print("One has no checkpoint there, so minds and variables were not compared.\n");
  return is_same && (options.tick || !found.parting_tick) ? 0 : 1;
}

}  // namespace

Subcommand diff_subcommand() {
  const auto shared = std::make_shared<DiffOptions>();
  DiffOptions& options = *shared;
  Subcommand subcommand{"diff", "Show the first fields, queues and variables in which two saves or recordings differ"};
  subcommand.add({
      {"A", "", "A save or a recording", [&](Text text) { options.first = text; }},
      {"B", "", "Another", [&](Text text) { options.second = text; }},
      {"--at", "TICK", "The stored frame to compare (default: the first once they part, or else the last)",
       [&](Text text) { options.tick = static_cast<int64_t>(whole_number(text)); }},
  });
  subcommand.run = [shared] { return diff(*shared); };
  return subcommand;
}

}  // namespace skein::cli
