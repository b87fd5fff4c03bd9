#include "sweep/sweep.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "sweep/exchange.h"
#include "sweep/table.h"
#include "sweep/workers.h"

namespace skein::sweep {
namespace {

namespace fs = std::filesystem;

// Ranks on one machine share its cores, unless the launcher has given each its own.
int threads_for(const Plan& plan, const Ranks* ranks) {
  if (plan.model.threads > 0) return plan.model.threads;
  if (ranks == nullptr) return usable_cores();
  return std::clamp(static_cast<int>(std::thread::hardware_concurrency()) / ranks->neighbours(), 1, usable_cores());
}

std::shared_ptr<const protocol::Schema> load_once(engine::Options options, const std::string& output) {
  options.warn = [](const std::string&) {};  // The runs will give them.
  options.threads = 1;
  const engine::Simulation simulation(options);
  for (const auto& [name, bytes] : simulation.files()) {
    std::error_code absent;
    if (fs::equivalent(fs::path(options.model).parent_path() / name, output, absent)) {
      throw Fault("this is an input of the sweep, so it cannot be its output", {output});
    }
  }
  return simulation.schema();
}

// A mistake that every run would make is one error now, not a table of them.
std::shared_ptr<const protocol::Schema> check_model(const Plan& plan, const std::string& output) {
  std::shared_ptr<const protocol::Schema> schema;
  try {
    schema = load_once(plan.model, output);
  } catch (const Fault&) {
    return load_once(plan.options_of(0), output);  // It may need the varied params in order to load.
  }
  std::vector<std::string> names;
  for (const protocol::ParamInfo& param : schema->params) names.push_back(param.name);
  for (const Axis& axis : plan.axes) {
    if (std::ranges::find(names, axis.param) != names.end()) continue;
    throw Fault(fmt::format(
        "--vary: the model has no param '{}'\n{}", axis.param,
        names.empty() ? "It has none." : fmt::format("Did you mean '{}'?", nearest_name(axis.param, names))));
  }
  return schema;
}

// A pipe or a device is written as it is, and its journal has no name to be found by.
bool is_stream(const std::string& output) {
  std::error_code absent;
  return output == "-" || output.starts_with("/dev/std") || fs::is_other(output, absent);
}

std::string scratch_file() {
  std::string path = fs::temp_directory_path() / "skein-sweep-XXXXXX";
  const int made = mkstemp(path.data());
  if (made < 0) throw Fault("cannot make a temporary file", {path});
  close(made);
  return path;
}

void write_stream(const Plan& plan, const protocol::Schema& schema, const Journal& journal, const std::string& path) {
  CsvWriter csv(path);
  write_table(csv, plan, schema, journal);
  csv.close();
}

// Whoever finds a file of that name finds the whole table.
void write_file(const Plan& plan, const protocol::Schema& schema, const Journal& journal, const std::string& path) {
  const std::string draft = path + ".partial.new";
  try {
    write_stream(plan, schema, journal, draft);
    LockedFile(draft).sync();
    fs::rename(draft, path);
  } catch (const std::exception&) {
    std::error_code absent;
    fs::remove(draft, absent);
    throw;
  }
}

}  // namespace

std::optional<Outcome> run_sweep(const Plan& plan, const std::string& output,
                                 const std::function<void(const Progress&)>& on_progress) {
  const std::unique_ptr<Ranks> ranks = Ranks::join();
  const int threads = threads_for(plan, ranks.get());
  if (ranks && ranks->rank() > 0) {
    RemoteSource source(*ranks);
    const Workers workers(plan, source, threads, plan.runs());
    return std::nullopt;
  }

  Dispatcher dispatcher(ranks.get());
  const std::shared_ptr<const protocol::Schema> schema = check_model(plan, output);
  const bool stream = is_stream(output);
  const std::string target = stream ? output : replaceable_path(output);
  const std::string journal_path = stream ? scratch_file() : target + ".partial";
  Journal journal(plan, journal_path);
  if (stream) fs::remove(journal_path);
  on_progress(journal.progress());
  for (const Workers workers(plan, journal, threads, plan.runs() - journal.progress().kept);
       workers.busy() || dispatcher.busy();) {
    dispatcher.serve(&journal);
    on_progress(journal.progress());
  }
  journal.check();

  Outcome outcome{journal.progress()};
  for (size_t run = 0; outcome.progress.failed > 0 && outcome.first_error.empty(); ++run)
    outcome.first_error = journal.result(run).error;
  (stream ? write_stream : write_file)(plan, *schema, journal, target);
  if (!stream) fs::remove(journal_path);
  return outcome;
}

}  // namespace skein::sweep
