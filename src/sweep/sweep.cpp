#include "sweep/sweep.h"

#include <algorithm>

#include "platform/cpus.h"
#include "sweep/coding.h"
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

// What rank 0 has learned from the model and the design's file, and tells the others.
template <class Coder, class Colons, class ADesign>
void code_news(Coder& coder, Colons& colons, ADesign& design) {
  coder(colons);
  coder(design.params);
  coder(design.values);
  coder(design.seeds);
  coder(design.rows);
}

void help_rank_0(Plan& plan, Ranks& ranks, int threads) {
  RemoteSource source(ranks);
  const std::optional<std::string> news = source.await_beginning();
  if (!news) return;
  Decoder decoder{*news};
  std::string colons;
  code_news(decoder, colons, plan.design);
  if (!decoder.whole) throw Fault("the ranks were not all given the same command and release");
  plan.read_values(colons);
  plan.start = load_start(plan);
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

  Destination destination(plan, output);
  for (const std::string& file : survey.files) destination.add_input(file);
  const std::unique_ptr<Journal> journal = destination.open_journal();

  Encoder news;
  code_news(news, survey.colons, plan.design);
  dispatcher.begin(news.bytes);
  do_missing_runs(plan, *journal, dispatcher, threads, on_progress);
  Outcome outcome{.progress = journal->progress(), .first_error = first_error(*journal)};
  destination.finish(*survey.schema, *journal);
  return outcome;
}

}  // namespace skein::sweep
