#include "run/request.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace skein::run {

std::vector<std::string> OutputFiles::names() const {
  std::vector<std::string> files;
  if (!recording.empty()) files.push_back(recording);
  if (!save.empty()) files.push_back(save);
  if (!metrics.empty()) files.push_back(metrics);
  for (const TableFile& dump : dumps) files.push_back(dump.file);
  for (const TableFile& log : logs) files.push_back(log.file);
  if (!trace.empty()) files.push_back(trace);
  return files;
}

bool OutputFiles::use_standard_output() const { return std::ranges::count(names(), "-") > 0; }

void read_commands(Request& request) {
  if (request.commands_file.empty()) return;
  request.plan.script = protocol::read_commands(request.commands_file);
  if (request.plan.script.empty() && request.model.warn) {
    request.model.warn(request.commands_file + ": warning: this file holds no commands");
  }
}

engine::OnOutcome warn_of_failed_commands(Warn warn) {
  if (!warn) return {};
  return [warn = std::move(warn)](const protocol::Outcome& outcome) {
    const Place& place = outcome.command.place;
    const std::string where = place.file.empty() ? "" : fmt::format("{}:{}: ", place.file, place.line);
    const int64_t tick = outcome.command.tick.value_or(0);
    warn(fmt::format("{}warning: a command failed at tick {}: {}", where, tick, outcome.error));
  };
}

}  // namespace skein::run
