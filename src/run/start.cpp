#include "run/start.h"

#include <fmt/core.h>

#include <set>

#include "data/text_file.h"
#include "run/usage_error.h"

namespace skein::run {
namespace {

void check_is_saved_model(const std::string& model, const record::Recording& recording) {
  const record::Files files = recording.files();
  const auto saved = files.find(recording.origin().model);
  if (saved != files.end() && saved->second == read_file(model, kMaxFileBytes)) return;
  throw UsageError(
      fmt::format("{} holds its own model, and {} is not that one; leave it out", recording.path(), model));
}

// The file that the saved run had may well be given again.
void add_new_commands(const Request& request, Loaded& loaded) {
  std::multiset<std::string> waiting;
  for (const protocol::Command& command : loaded.waiting) waiting.insert(protocol::command_text(command));

  const int64_t tick = loaded.simulation->tick();
  std::vector<Place> past;
  for (const protocol::Command& command : request.plan.script) {
    const auto same = waiting.find(protocol::command_text(command));
    if (same != waiting.end()) {
      waiting.erase(same);
    } else if (command.tick.value_or(1) <= tick) {
      past.push_back(command.place);
    } else {
      loaded.waiting.push_back(command);
    }
  }

  if (past.empty() || !request.model.warn) return;
  const std::string others = past.size() > 1 ? fmt::format(", with {} more", past.size() - 1) : "";
  request.model.warn(fmt::format("{}:{}: warning: the run starts after tick {}, so this command is passed over{}",
                                 past.front().file, past.front().line, tick, others));
}

}  // namespace

Loaded start(const Request& request) {
  engine::Options options = request.model;
  options.may_go_on_later = !request.outputs.save.empty() || !request.outputs.recording.empty();
  if (request.from.file.empty()) {
    return {.simulation = std::make_unique<engine::Simulation>(std::move(options)), .waiting = request.plan.script};
  }

  const record::Recording recording(request.from.file);
  if (!options.model.empty()) check_is_saved_model(options.model, recording);
  const int64_t tick = request.from.tick.value_or(recording.last_tick());
  check_has_tick(recording, tick);
  if (request.plan.ticks && *request.plan.ticks < tick) {
    throw UsageError(fmt::format("--ticks is the tick to stop at, and this run starts at tick {}; for {} more, give {}",
                                 tick, *request.plan.ticks, tick + *request.plan.ticks));
  }

  Loaded loaded = load(recording, tick, options);
  engine::Branch branch{.settings = options.settings};
  if (request.from.reseeds) branch.seed = options.seed;
  loaded.simulation->branch(branch);
  add_new_commands(request, loaded);
  return loaded;
}

}  // namespace skein::run
