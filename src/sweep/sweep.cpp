#include "sweep/sweep.h"

#include <algorithm>

#include "platform/cpus.h"
#include "sweep/destination.h"
#include "sweep/exchange.h"
#include "sweep/survey.h"
#include "sweep/workers.h"

namespace skein::sweep {
namespace {

// Ranks on one machine share its cores, unless the launcher has given each its own.
int threads_for(const Plan& plan, const Ranks* ranks) {
  if (plan.model.threads > 0) return plan.model.threads;
  const int usable = platform::usable_cpus();
  if (ranks == nullptr) return usable;
  const int machine = platform::portable::usable_cpus();
  const int shared = std::min(machine, platform::cpu_quota().value_or(machine));
  return std::clamp(shared / ranks->neighbours(), 1, usable);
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
  const Survey survey = survey_model(plan);
  const std::string colons = choose_colons(plan, *survey.schema);
  plan.read_values(colons);

  Destination destination(plan, output);
  for (const std::string& file : survey.files) destination.add_input(file);
  const std::unique_ptr<Journal> journal = destination.open_journal();

  dispatcher.begin(colons);
  do_missing_runs(plan, *journal, dispatcher, threads, on_progress);
  Outcome outcome{.progress = journal->progress(), .first_error = first_error(*journal)};
  destination.finish(*survey.schema, *journal);
  return outcome;
}

}  // namespace skein::sweep
