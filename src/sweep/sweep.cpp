#include "sweep/sweep.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <random>

#include "platform/cpus.h"
#include "sweep/exchange.h"
#include "sweep/table.h"
#include "sweep/values.h"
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
  const int shared = std::min(machine, platform::cpu_quota().value_or(machine));
  return std::clamp(shared / ranks->neighbours(), 1, usable);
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

engine::Options with_first_values(const Plan& plan, Colons colons) {
  engine::Options options = plan.model;
  for (const Axis& axis : plan.axes) options.settings.emplace_back(axis.param, first_value(axis.text, colons));
  return options;
}

// For a model that needs its varied params in order to load. Their types are not known until it has.
std::shared_ptr<const protocol::Schema> load_with_first_values(const Plan& plan, const std::string& output) {
  const engine::Options as_numbers = with_first_values(plan, Colons::ranges);
  const engine::Options as_strings = with_first_values(plan, Colons::either);
  try {
    return load_once(as_numbers, output);
  } catch (const Fault&) {
    if (as_strings.settings == as_numbers.settings) throw;
  }
  return load_once(as_strings, output);
}

// A mistake that every run would make is one error now, not a table of them.
std::shared_ptr<const protocol::Schema> load_model(const Plan& plan, const std::string& output) {
  try {
    return load_once(plan.model, output);
  } catch (const Fault&) {
    return load_with_first_values(plan, output);
  }
}

const protocol::ParamInfo& varied_param(const protocol::Schema& schema, const std::string& name) {
  std::vector<std::string> names;
  for (const protocol::ParamInfo& param : schema.params) {
    if (param.name == name) return param;
    names.push_back(param.name);
  }
  const std::string guess = nearest_name(name, names);
  std::string advice = fmt::format("Its params: {}.", fmt::join(names, ", "));
  if (names.empty()) advice = "It has none.";
  if (!guess.empty()) advice = fmt::format("Did you mean '{}'?", guess);
  throw Fault(fmt::format("--vary: the model has no param '{}'\n{}", name, advice));
}

// A `Colons` for each axis. Where a string's value could have been meant as text, it says what it made of it.
std::string choose_colons(const Plan& plan, const protocol::Schema& schema) {
  std::string chosen;
  for (const Axis& axis : plan.axes) {
    const Colons colons = colons_for(varied_param(schema, axis.param));
    chosen += static_cast<char>(colons);
    const std::string_view range = first_range(axis.text, colons);
    if (colons != Colons::either || range.empty() || !plan.model.warn) continue;
    plan.model.warn(
        fmt::format("warning: --vary: '{}' is taken for a range, though '{}' is a string\n"
                    "  If it is one value, write each colon as \\: and put the list in quotes.",
                    range, axis.param));
  }
  return chosen;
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

void help_rank_0(Plan& plan, Ranks& ranks, int threads) {
  RemoteSource source(ranks);
  const std::optional<std::string> colons = source.await_beginning();
  if (!colons) return;
  plan.read_values(*colons);
  const Workers workers(plan, source, threads, plan.runs());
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

std::optional<Outcome> run_sweep(Plan plan, const std::string& output,
                                 const std::function<void(const Progress&)>& on_progress) {
  plan.check_params();
  const std::unique_ptr<Ranks> ranks = plan.use_mpi ? Ranks::join(plan.model.warn) : nullptr;
  const int threads = threads_for(plan, ranks.get());
  if (ranks && ranks->rank() > 0) {
    help_rank_0(plan, *ranks, threads);
    return std::nullopt;
  }

  Dispatcher dispatcher(ranks.get());
  const std::shared_ptr<const protocol::Schema> schema = load_model(plan, output);
  const std::string colons = choose_colons(plan, *schema);
  plan.read_values(colons);

  const bool stream = is_stream(output);
  const std::string target = stream ? output : replaceable_path(output);
  std::optional<ScratchFolder> scratch;
  if (stream) scratch.emplace();
  const std::string journal_path = scratch ? (scratch->path() / "journal").string() : target + ".partial";
  Journal journal(plan, journal_path);
  scratch.reset();  // The open file lives on without a name, so even a kill leaves nothing behind.

  dispatcher.begin(colons);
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
