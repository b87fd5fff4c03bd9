#include <fmt/core.h>
#include <skein.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <nlohmann/json.hpp>

#include "capi/arguments.h"
#include "capi/boundary.h"
#include "capi/own_luajit.h"
#include "record/recording.h"
#include "run/session.h"
#include "run/usage_error.h"
#include "sweep/held_sweep.h"
#include "world/transfer.h"

namespace skein::capi {
namespace {

// A sweep's results, a column each. A run that fails has a row with its error, after any ticks that it finished.
class Results {
 public:
  Results(const sweep::HeldSweep& sweep, std::span<const sweep::Result> runs) {
    for (const char* name : {"runs.row", "runs.seed", "runs.error", "runs.tick"}) columns_.push_back({name});
    const sweep::Plan& plan = sweep.plan();
    for (size_t run = 0; run < plan.runs(); ++run) add_run(plan, run, runs[run]);
    if (columns_.size() == kFirstMetric) {
      for (const std::string& metric : sweep.schema().metrics) std::ignore = place_of(metric);
    }
    for (Column& column : columns_) show(column);
  }

  [[nodiscard]] std::span<const skein_column> shown() const { return shown_; }

 private:
  enum : uint8_t { kRow, kSeed, kError, kTick, kFirstMetric };

  struct Column {
    std::string name;
    std::vector<double> numbers;
    world::Labels labels;
    std::vector<const char*> label_list;
  };

  // The metrics may depend on params, so a run leaves blank those that it lacks.
  size_t place_of(const std::string& metric) {
    const std::string name = "metrics." + metric;
    const size_t place = std::ranges::find(columns_, name, &Column::name) - columns_.begin();
    if (place == columns_.size()) columns_.push_back({name, std::vector<double>(columns_[kRow].numbers.size(), NAN)});
    return place;
  }

  void add_row(const sweep::Plan& plan, size_t run, const std::string& error) {
    for (Column& column : columns_) column.numbers.push_back(NAN);
    const size_t row = run / (plan.runs() / plan.design.rows);
    columns_[kRow].numbers.back() = double(row);
    columns_[kSeed].numbers.back() = double(columns_[kSeed].labels.number_of(std::to_string(plan.seed_of(run))));
    columns_[kError].numbers.back() = double(columns_[kError].labels.number_of(error));
  }

  void add_run(const sweep::Plan& plan, size_t run, const sweep::Result& result) {
    std::vector<size_t> places;
    for (const std::string& metric : result.metrics) places.push_back(place_of(metric));
    for (size_t row = 0; row < result.rows; ++row) {
      add_row(plan, run, "");
      columns_[kTick].numbers.back() = double(result.first_tick) + double(row);
      for (size_t metric = 0; metric < places.size(); ++metric)
        columns_[places[metric]].numbers.back() = result.values[row * places.size() + metric].value_or(NAN);
    }
    if (!result.error.empty()) add_row(plan, run, result.error);
  }

  void show(Column& column) {
    for (const std::string& label : column.labels.texts()) column.label_list.push_back(label.c_str());
    shown_.push_back({.name = column.name.c_str(),
                      .type = column.label_list.empty() ? "f64" : "string",
                      .values = column.numbers.data(),
                      .rows = column.numbers.size(),
                      .components = 1,
                      .width = 1,
                      .labels = column.label_list.data(),
                      .label_count = column.label_list.size()});
  }

  std::deque<Column> columns_;
  std::vector<skein_column> shown_;
};

std::shared_ptr<const protocol::Schema> schema_of(const engine::Options& options) {
  try {
    return engine::Simulation(options).schema();
  } catch (const Fault& fault) {
    throw run::ModelFault(fault);
  }
}

sweep::Design design_of(const skein_sweep_plan& plan) {
  if (plan.rows == 0) throw Fault("the design has no rows");
  if (plan.rows > sweep::kMostRuns || plan.seed_count > sweep::kMostRuns)
    throw Fault(fmt::format("that is over the limit of {} runs", sweep::kMostRuns));
  sweep::Design design{.params = strings_of(plan.params), .rows = plan.rows};
  for (size_t cell = 0; cell < plan.rows * design.params.size(); ++cell)
    design.values.emplace_back(GIVEN(GIVEN(plan.values)[cell]));
  return design;
}

sweep::Plan plan_of(engine::Options model, const skein_sweep_plan& given_plan) {
  if (given_plan.size != sizeof given_plan) throw Fault("the plan is not of this release's size");
  if (given_plan.ticks < 0) throw Fault(fmt::format("'ticks' must be 0 or more, not {}", given_plan.ticks));
  sweep::Plan plan{.model = std::move(model),
                   .design = design_of(given_plan),
                   .ticks = given_plan.ticks,
                   .every_tick = given_plan.every_tick != 0};
  if (given_plan.from_save != 0) plan.from = plan.model.model;
  if (given_plan.seeds == nullptr) return plan;

  if (given_plan.seed_count == 0) throw Fault("there are no seeds");
  const bool by_row = given_plan.seed_by_row != 0;
  if (by_row && given_plan.seed_count != given_plan.rows)
    throw Fault(fmt::format("{} rows need as many seeds, not {}", given_plan.rows, given_plan.seed_count));
  std::vector<uint64_t>& seeds = by_row ? plan.design.seeds : plan.seeds;
  seeds.assign(given_plan.seeds, given_plan.seeds + given_plan.seed_count);
  return plan;
}

}  // namespace
}  // namespace skein::capi

struct skein_sweep {
  explicit skein_sweep(skein::sweep::Plan plan) : runs(std::move(plan)) {}

  skein::sweep::HeldSweep runs;
  std::once_flag gathering;
  std::optional<skein::capi::Results> results;
};

using skein::Fault;
using skein::capi::guarded;

skein_status skein_param_names(const char* model, const skein_options* options, int from_save, const char** json) {
  return guarded([&] {
    thread_local std::string text;
    *GIVEN(json) = nullptr;
    skein::engine::Options how = skein::capi::engine_options(GIVEN(model), options);
    how.threads = 1;
    skein::capi::load_own_luajit();
    const auto schema = from_save != 0 ? skein::record::Recording(model).schema() : skein::capi::schema_of(how);
    nlohmann::json names = nlohmann::json::array();
    for (const skein::protocol::ParamInfo& param : schema->params) names.push_back(param.name);
    text = names.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    *json = text.c_str();
  });
}

skein_status skein_start_sweep(const char* model, const skein_options* options, const skein_sweep_plan* plan,
                               skein_sweep** sweep) {
  return guarded([&] {
    *GIVEN(sweep) = nullptr;
    skein::sweep::Plan checked = skein::capi::plan_of(skein::capi::engine_options(GIVEN(model), options), *GIVEN(plan));
    skein::capi::load_own_luajit();
    try {
      *sweep = new skein_sweep(std::move(checked));
    } catch (const skein::run::UsageError& error) {
      throw Fault(error.what());
    } catch (const Fault& fault) {
      const bool is_the_models = !fault.place.file.empty() && plan->from_save == 0;
      if (is_the_models) throw skein::run::ModelFault(fault);
      throw;
    }
  });
}

void skein_close_sweep(skein_sweep* sweep) { delete sweep; }

skein_status skein_sweep_wait(skein_sweep* sweep, double seconds, size_t* done, size_t* total) {
  return guarded([&] {
    constexpr double kLongestSeconds = 1e9;  // Any more would overflow the clock.
    if (!(seconds >= 0)) throw Fault("'seconds' must be a number of 0 or more");
    const std::chrono::duration<double> longest(std::min(seconds, kLongestSeconds));
    const skein::sweep::Progress progress = GIVEN(sweep)->runs.wait(longest);
    *GIVEN(done) = progress.done;
    *GIVEN(total) = progress.total;
  });
}

skein_status skein_sweep_next_warning(skein_sweep* sweep, const char** warning) {
  return guarded([&] {
    thread_local std::optional<std::string> taken;
    *GIVEN(warning) = nullptr;
    taken = GIVEN(sweep)->runs.next_warning();
    if (taken) *warning = taken->c_str();
  });
}

skein_status skein_sweep_results(skein_sweep* sweep, const skein_column** columns, size_t* count) {
  return guarded([&] {
    const std::vector<skein::sweep::Result>& finished = GIVEN(sweep)->runs.results();
    std::call_once(sweep->gathering, [&] { sweep->results.emplace(sweep->runs, finished); });
    *GIVEN(columns) = sweep->results->shown().data();
    *GIVEN(count) = sweep->results->shown().size();
  });
}
