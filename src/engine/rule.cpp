#include "engine/rule.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/random.h"
#include "base/timeline.h"
#include "engine/minds.h"
#include "engine/stability.h"

namespace skein::engine {
namespace {

using script::RuleInfo;

constexpr int kMaxPasses = 100'000;
constexpr int kMaxKernels = 40;  // For one rule. Past this, compiling costs more than it saves.

}  // namespace

Rule::Rule(Context& context, RuleInfo given, AccessCheck check)
    : info(std::move(given)),
      context_(context),
      check_(std::move(check)),
      kind_(info.kind < 0 ? nullptr : context.world().kinds[info.kind].get()),
      name_hash_(hash_text(info.title() + info.name)) {}

template <class Work>
void Rule::named(Work work) {
  try {
    try {
      work();
    } catch (const std::bad_alloc&) {
      throw Fault("there is not enough memory to go on");
    }
  } catch (Fault& fault) {
    fault.rule = fault.rule.empty() ? info.title() : fault.rule + ", after " + info.title();
    if (fault.place.file.empty()) fault.place = info.place;
    throw;
  }
}

bool Rule::arranges() const {
  return analysis_->is_spatial() && info.all_at_once() && kind_->position() != nullptr &&
         info.passes != RuleInfo::kUntilStable;
}

void Rule::find_access() {
  concerns_minds_ = analysis_ && engine::concerns_minds(context_, analysis_->touches());
  access_ = {.everything = needs_lua() || concerns_minds_};
  if (!analysis_) return;
  world::World& world = context_.world();
  for (const Touch& touch : analysis_->touches()) {
    const world::Kind& kind = world.kind_of(touch.resource);
    access_.reads.insert({touch.resource, kind.resource});
    if ((touch.bits & (runtime::kChangesField | runtime::kChangesMembers)) != 0) access_.writes.insert(touch.resource);
    if ((touch.bits & runtime::kDeath) == 0) continue;
    for (const world::Field* ref : world.refs_to(kind))
      access_.writes.insert(ref->resource), access_.reads.insert(ref->kind.resource);
  }
  if (arranges()) access_.writes.insert(kind_->resource);
}

void Rule::analyse() {
  const Clock::time_point start = Clock::now();
  analysis_.reset();
  try {
    const codegen::Target target{info.all_at_once() ? context_.lanes : 1,
                                 info.turns == RuleInfo::Turns::none && !info.stagger};
    analysis_ = std::make_unique<CompiledRule>(context_, ir::lower(context_.script.request(info)), target);
    check_.check(analysis_->lowered());
  } catch (const ir::NotCompiled& obstacle) {
    obstacle_ = obstacle;
    if (obstacle_.place.file.empty()) obstacle_.place = info.place;
    if (info.all_at_once()) context_.script.refuse_captured_writes(info);
  }
  find_access();
  context_.compile_ms += ms_since(start);
}

void Rule::analyse_after_loading() {
  analysed_epoch_ = context_.script.epoch();
  named([&] { analyse(); });
}

void Rule::report_obstacle() {
  if (info.compiled == true)
    throw Fault(fmt::format("{} cannot be compiled: {}", info.title(), obstacle_.reason), obstacle_.place);
  warn("is not compiled", obstacle_);
}

void Rule::warn(std::string_view verdict, const ir::NotCompiled& obstacle) {
  if (info.role != RuleInfo::Role::module || info.compiled == false || !context_.options.compile ||
      !context_.options.warn)
    return;
  if (std::exchange(warned_, true)) return;
  context_.options.warn(fmt::format("{}:{}: warning: {} {}: {}", obstacle.place.file, obstacle.place.line, info.title(),
                                    verdict, obstacle.reason));
}

void Rule::prepare() {
  const bool stale = std::exchange(analysed_epoch_, context_.script.epoch()) != context_.script.epoch();
  if (given_up_ || (!stale && analysis_ && (analysis_->has_code() || !is_compiled()))) return;
  named([&] {
    if (stale && !(analysis_ && analysis_->refresh())) analyse();
    if (is_compiled() && !analysis_->has_code()) {
      const Clock::time_point start = Clock::now();
      const int64_t before = codegen::kernels_generated();
      const Timeline::Span span("compiling");
      analysis_->generate();
      kernels_made_ += codegen::kernels_generated() > before ? 1 : 0;
      context_.compile_ms += ms_since(start);
    }
    if (kernels_made_ > kMaxKernels && info.compiled != true) {
      analysis_.reset();
      obstacle_ = {"what it has captured keeps changing its shape", info.place};
      find_access();
    }
    given_up_ = !analysis_;
    if (given_up_) report_obstacle();
  });
}

void Rule::choose_rows(int64_t key) {
  const world::Kind& kind = *kind_;
  const bool any_order = is_compiled() && info.all_at_once();
  rows_.resize(kind.count());
  if (any_order || kind.state.in_id_order != 0) {
    std::iota(rows_.begin(), rows_.end(), 0);
  } else {
    kind_->index_slots();
    for (int32_t rank = 0; rank < kind.count(); ++rank) rows_[rank] = kind.row_by_id(rank);
  }
  if (info.stagger) {
    const auto tick = uint64_t(context_.runtime.tick), every = uint64_t(info.every);
    const bool power_of_two = (every & (every - 1)) == 0;
    int32_t* kept = rows_.data();
    for (const int32_t row : rows_) {
      const uint64_t turn = tick + uint64_t(int64_t(kind.id(*kept = row)));
      kept += (power_of_two ? turn & (every - 1) : turn % every) == 0 ? 1 : 0;
    }
    rows_.resize(kept - rows_.data());
  }
  if (info.turns != RuleInfo::Turns::random) return;
  for (size_t left = rows_.size(); left > 1; --left)
    std::swap(rows_[left - 1], rows_[size_t((__uint128_t{draw_bits(key, -1, int64_t(left))} * left) >> 64)]);
}

void Rule::hand_over(int64_t key, std::span<const int32_t> rows) {
  context_.script.interpret(info, key, rows);
  const ir::Site& site = *std::ranges::find(analysis_->lowered().sites, ir::Site::Kind::hand_over, &ir::Site::kind);
  warn("ran partly uncompiled", {site.message({}), site.place});
}

void Rule::run_compiled(int64_t key) {
  if (arranges()) {
    const Timeline::Span span("sorting into the grid");
    context_.runtime.indexes[info.kind].arrange();
  }
  analysis_->prepare_indexes();
  if (kind_ != nullptr && (info.stagger || !info.all_at_once())) choose_rows(key);
  if (!info.all_at_once()) {
    const size_t finished = analysis_->run_in_turn(key, kind_, rows_);
    if (finished < (kind_ == nullptr ? 1 : rows_.size())) hand_over(key, std::span(rows_).subspan(finished));
    return;
  }
  // A field that others read must keep its old values until the end; and an array is written as the agent goes.
  for (const Touch& touch : analysis_->touches()) {
    world::Field* field = context_.world().field_of(touch.resource);
    if ((touch.bits & runtime::kWriteOwn) == 0 || ((touch.bits & runtime::kRead) == 0 && field->info.length == 0))
      continue;
    for (world::Column& column : field->columns)
      column.detach(info.stagger || field->info.length > 0 ? kind_->count() : 0);
  }
  const std::vector<int32_t> left = analysis_->run_all_at_once(
      info.name, key, *kind_, info.stagger ? rows_.data() : nullptr, info.stagger ? rows_.size() : kind_->count());
  if (!left.empty()) hand_over(key, left);
}

void Rule::apply_effects(int64_t key) {
  logs_.clear();
  if (is_compiled()) analysis_->add_logs(logs_);
  if (needs_lua()) logs_.push_back(&context_.script.worker.log);
  const std::optional<world::EffectFailure> failure = world::apply(context_.world(), logs_, key);
  if (!failure) return;
  Fault fault(failure->cause);
  fault.agent = agent_name(*kind_, failure->source);
  const int site = failure->site.value_or(-1);
  if (site != -1) fault.place = site >= 0 ? analysis_->lowered().sites[site].place : context_.script.sites[-2 - site];
  throw fault;
}

void Rule::run_pass(int pass) {
  const int64_t key = rule_key(context_.options.seed, name_hash_, int64_t(context_.runtime.tick), pass);
  if (needs_lua()) context_.script.worker.results.clear();
  if (is_compiled()) {
    run_compiled(key);
  } else {
    if (kind_ != nullptr) choose_rows(key);
    context_.script.interpret(info, key, rows_);
  }
  if (context_.runtime.halt != runtime::Halt::none) throw Fault(context_.halt_cause());

  const std::vector<Touch> by_lua = needs_lua() ? context_.take_lua_touches() : std::vector<Touch>{};
  if (!analysis_) check_.check(by_lua);
  const std::span<const Touch> by_kernel = is_compiled() ? analysis_->touches() : std::span<const Touch>{};
  if (info.all_at_once()) {
    int all = 0;
    for (const std::span<const Touch> touches : {std::span(by_lua), by_kernel}) {
      for (const Touch& touch : touches) {
        all |= touch.bits;
        if ((touch.bits & runtime::kWriteOwn) != 0)
          std::ranges::for_each(context_.world().field_of(touch.resource)->columns, &world::Column::commit);
      }
    }
    if ((all & (runtime::kEffect | runtime::kChangesMembers | runtime::kOrder)) != 0) apply_effects(key);
  }
  if (concerns_minds_ || engine::concerns_minds(context_, by_lua)) tell_minds(context_, by_lua, by_kernel);
  context_.publish(by_lua);
  context_.publish(by_kernel);
  if (info.role != RuleInfo::Role::metric) return;
  value.reset();
  const auto take = [&](const std::vector<double>& results) {
    if (!results.empty()) value = std::isnan(results[0]) ? NAN : results[0];
  };
  if (is_compiled()) take(analysis_->results());
  if (needs_lua()) take(context_.script.worker.results);
}

void Rule::run_until_stable() {
  Stability stability(context_.world(), analysis_ ? &access_.writes : nullptr);
  for (int pass = 0;; ++pass) {
    stability.remember();
    run_pass(pass);
    const std::optional<Stability::Change> change = stability.first_change();
    if (!change) return;
    if (pass + 1 < kMaxPasses) continue;
    Fault fault(
        fmt::format("{} is not stable after {} passes: {} still changes", info.title(), kMaxPasses, change->what));
    fault.agent = change->agent;
    throw fault;
  }
}

void Rule::run() {
  const Timeline::Span span(info.role == RuleInfo::Role::setup ? std::string_view("setup") : info.name);
  const Clock::time_point start = Clock::now();
  named([&] {
    if (info.passes == RuleInfo::kUntilStable) run_until_stable();
    for (int pass = 0; pass < info.passes; ++pass) run_pass(pass);
  });
  total_ms += last_ms = ms_since(start);
}

}  // namespace skein::engine
