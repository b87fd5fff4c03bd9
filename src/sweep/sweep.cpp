#include "sweep/sweep.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <random>

#include "platform/cpus.h"
#include "sweep/exchange.h"
#include "sweep/table.h"
#include "sweep/workers.h"

namespace skein::sweep {
namespace {

namespace fs = std::filesystem;

// Ranks on one machine share its cores, unless the launcher has given each its own.
int threads_for(const Plan& plan, const Ranks* ranks) {
  if (plan.model.threads > 0) return plan.model.threads;
  const int usable = platform::usable_cpus();
  if (ranks == nullptr) return usable;
  const int machine = platform::portable::usable_cpus();
  return std::clamp(machine / ranks->neighbours(), 1, usable);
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

// A new folder that only this user can enter. It is removed, with what it holds, when this goes.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::random_device random;
    std::error_code error;
    path_ = fs::temp_directory_path() / fmt::format("skein-sweep-{:08x}{:08x}", random(), random());
    const bool made = fs::create_directory(path_, error);
    if (!made) throw Fault("cannot make a temporary folder: " + error.message(), {path_});
    fs::permissions(path_, fs::perms::owner_all, error);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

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

void do_missing_runs(const Plan& plan, Journal& journal, Dispatcher& dispatcher, int threads,
                     const std::function<void(const Progress&)>& on_progress) {
  on_progress(journal.progress());
  const Workers workers(plan, journal, threads, plan.runs() - journal.progress().kept);
  while (workers.busy() || dispatcher.busy()) {
    dispatcher.serve(&journal);
    on_progress(journal.progress());
  }
  journal.check();
}

std::string first_error(const Journal& journal) {
  const Progress progress = journal.progress();
  if (progress.failed == 0) return "";
  for (size_t run = 0; run < progress.total; ++run) {
    std::string error = journal.result(run).error;
    if (!error.empty()) return error;
  }
  return "";
}

}  // namespace

std::optional<Outcome> run_sweep(const Plan& plan, const std::string& output,
                                 const std::function<void(const Progress&)>& on_progress) {
  plan.check();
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
  std::optional<ScratchFolder> scratch;
  if (stream) scratch.emplace();
  const std::string journal_path = scratch ? (scratch->path() / "journal").string() : target + ".partial";
  Journal journal(plan, journal_path);
  scratch.reset();  // The open file lives on without a name, so even a kill leaves nothing behind.

  do_missing_runs(plan, journal, dispatcher, threads, on_progress);
  Outcome outcome{.progress = journal.progress(), .first_error = first_error(journal)};
  if (stream) {
    write_stream(plan, *schema, journal, target);
  } else {
    write_file(plan, *schema, journal, target);
    fs::remove(journal_path);
  }
  return outcome;
}

}  // namespace skein::sweep
