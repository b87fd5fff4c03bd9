#include "engine/compiled_rule.h"

#include <algorithm>
#include <set>

#include "base/timeline.h"
#include "codegen/jit.h"
#include "engine/minds.h"
#include "ir/scout.h"
#include "ir/verify.h"
#include "platform/assert.h"
#include "world/parallel.h"

namespace skein::engine {
namespace {

using SiteKind = lower::Site::Kind;

constexpr double kLeastSharedMs = 0.03;  // Waking a thread costs some microseconds, so shorter work stays on one.
constexpr double kPieceMs = 0.02;        // A piece this long is worth taking.
constexpr double kLeastMsAnAgent = 1e-7;
constexpr size_t kPieceStep = 64;  // Whole blocks of lanes, and whole lines of the cache in any column.
constexpr size_t kLargestPiece = 16384;

size_t piece_size_for(double ms_an_agent) {
  const size_t steps = size_t(kPieceMs / ms_an_agent) / kPieceStep + 1;
  return world::piece_size(std::min(steps * kPieceStep, kLargestPiece));
}

}  // namespace

CompiledRule::CompiledRule(Context& context, const script::RuleInfo& rule, const lower::Request& request)
    : context_(context), rule_(rule), kind_(context.kind_of(rule)), lowered_(lower::lower(request)) {
  for (const auto& [resource, touch] : lowered_.touched) {
    touches_.push_back({resource, touch.bits});
    spatial_ |= (touch.bits & runtime::kNear) != 0;
  }
  is_cut_ = lowered_.has_site(SiteKind::cut);
  may_hand_over_ = is_cut_ || lowered_.has_site(SiteKind::outgrown);
}

bool CompiledRule::note_hand_over(const lower::Site& site) {
  if (site.kind == SiteKind::outgrown) is_outgrown_ = true;
  if (site.kind == SiteKind::cut) cut_reached_ = {site.pieces.front().text, site.place};
  return site.kind == SiteKind::outgrown || site.kind == SiteKind::cut;
}

kernels::Target target_of(const script::RuleInfo& rule, int lanes) {
  return {.lanes = rule.all_at_once() ? lanes : 1,
          .dense = rule.turns == script::RuleInfo::Turns::none && !rule.stagger};
}

bool CompiledRule::generate() {
  const kernels::Target target = target_of(rule_, context_.options.lanes);
  const kernels::Cache& cache = codegen::native_kernels();
  const int64_t before = cache.generated();
  code_ = context_.code_for(lowered_.kernel, target);
  const bool is_new = cache.generated() > before;
  if (has_code() && rule_.all_at_once()) generate_scout(target);
  return is_new;
}

// Only for many agents, who look into a kind that is too large for a core's own cache. Cells that look at
// their own kind mostly look next door, which needs no scout.
void CompiledRule::generate_scout(kernels::Target target) {
  constexpr int32_t kFewestAgents = 32768;
  constexpr int32_t kSmallestKind = 200'000;
  const auto is_large = [&](const Touch& touch) {
    const bool looks_in = (touch.bits & runtime::kBySlot) != 0 ||
                          ((touch.bits & runtime::kRead) != 0 && context_.world().field_of(touch.resource) != nullptr);
    const world::Kind& kind = context_.world().kind_of(touch.resource);
    const bool is_next_door = &kind == kind_ && kind.info.role == protocol::Role::cells;
    return looks_in && !is_next_door && kind.count() >= kSmallestKind;
  };
  const bool may_pay = kind_->count() >= kFewestAgents && std::ranges::any_of(touches_, is_large);
  if (!may_pay && !world::always_splits() && !context_.options.on_kernel) return;
  scout_ = ir::make_scout(lowered_.kernel, target.dense);
  if (!scout_) return;
  SKEIN_ASSERT(!ir::verify(*scout_));
  scout_code_ = context_.code_for(*scout_, target);
  if (scout_code_.run == nullptr) scout_.reset();
}

std::optional<Place> CompiledRule::place_of(int32_t site) const {
  if (site < 0) return std::nullopt;
  return lowered_.sites[site].place;
}

Outcome CompiledRule::run(int64_t key, Rows rows) {
  SKEIN_ASSERT(has_code());
  prepare_indexes();
  const std::optional<Rows> left = rule_.all_at_once() ? run_all_at_once(key, rows) : run_in_turn(key, rows);
  give_warnings();
  return {.executor = this, .touches = touches_, .logs = logs_, .results = threads_[0]->worker.results, .left = left};
}

// In the order of their sites, whichever threads came to them.
void CompiledRule::give_warnings() {
  std::set<int32_t> sites;
  for (const auto& thread : threads_) {
    std::vector<int32_t>& noted = thread->worker.warning_sites;
    sites.insert(noted.begin(), noted.end());
    noted.clear();
  }
  for (const int32_t number : sites) {
    const lower::Site& site = lowered_.sites[number];
    if (!note_hand_over(site)) context_.warnings.add(site.place, site.pieces.front().text);
  }
}

void build_indexes(Context& context, std::span<const Touch> touches) {
  for (const Touch& touch : touches) {
    if ((touch.bits & (runtime::kNear | runtime::kBySlot)) == 0) continue;
    world::Kind& kind = context.world().kind_of(touch.resource);
    if ((touch.bits & runtime::kNear) != 0) std::ignore = context.runtime.indexes[kind.index].grid();
    if ((touch.bits & runtime::kBySlot) != 0) kind.index_slots();
  }
}

void CompiledRule::prepare_indexes() {
  build_indexes(context_, touches_);
  // A list that is built as the kernel runs has only one thread, while the others wait for it. So those that the last
  // pass asked for are built now.
  for (const auto& thread : threads_) {
    for (runtime::MemberLists* lists : thread->worker.member_lists) lists->refresh();
    thread->worker.member_lists.clear();
  }
}

// A field that others read must keep its old values until the commit. So must an array, which is written as the agent
// goes, and may have to be taken back.
void CompiledRule::detach_columns() {
  for (const Touch& touch : touches_) {
    if ((touch.bits & runtime::kWriteOwn) == 0) continue;
    world::Field& field = *context_.world().field_of(touch.resource);
    const bool is_array = field.info.length > 0;
    const bool others_read = (touch.bits & runtime::kRead) != 0 || is_cut_;
    if (!is_array && !others_read) continue;
    const bool writes_every_element = !is_array && !rule_.stagger;
    for (world::Column& column : field.columns) column.detach(writes_every_element ? 0 : kind_->count());
  }
}

void CompiledRule::prepare_threads(int64_t key, Rows rows, size_t threads) {
  while (threads_.size() < threads) {
    threads_.push_back(std::make_unique<kernels::Launcher>(context_.runtime, lowered_, code_));
    logs_.push_back(&threads_.back()->worker.log);
    if (scout_) scouts_.push_back(std::make_unique<kernels::Scout>(context_.runtime, lowered_, *scout_, scout_code_));
  }
  for (size_t i = 0; i < threads; ++i) {
    threads_[i]->begin(key, rows.list);
    if (scout_) scouts_[i]->begin(key, rows.list);
  }
}

// Asks for the memory that these agents' own fields lie in.
void CompiledRule::prefetch_own(std::span<const int32_t> rows) const {
  const auto prefetch = [&](const world::Column& column) {
    const std::byte* const start = column.as<std::byte>();
    const size_t row_bytes = column.row_bytes();
    for (const int32_t row : rows) __builtin_prefetch(start + row * row_bytes);
  };
  prefetch(kind_->ids);
  for (const Touch& touch : touches_) {
    if ((touch.bits & (runtime::kReadOwn | runtime::kWriteOwn)) == 0) continue;
    for (const world::Column& column : context_.world().field_of(touch.resource)->columns) prefetch(column);
  }
}

// Turns that jump about a large kind would each wait for memory. So they go a few at a time, and the next few are
// fetched meanwhile. Gives how many were finished.
size_t CompiledRule::take_turns(Rows rows) {
  constexpr int32_t kSmallestKind = 65536;
  constexpr size_t kFew = 32;
  kernels::Launcher& thread = *threads_[0];
  if (kind_ == nullptr) return thread.run(0, 1);
  const bool jumps =
      rule_.turns != script::RuleInfo::Turns::id && (kind_->count() >= kSmallestKind || world::always_splits());
  if (!jumps) return thread.run(0, rows.count);

  for (size_t begin = 0; begin < rows.count; begin += kFew) {
    const size_t end = std::min(begin + kFew, rows.count);
    prefetch_own({rows.list + end, std::min(kFew, rows.count - end)});
    const size_t reached = thread.run(begin, end);
    if (reached < end) return reached;
  }
  return rows.count;
}

std::optional<Rows> CompiledRule::run_in_turn(int64_t key, Rows rows) {
  prepare_threads(key, rows, 1);
  const kernels::Launch& launch = threads_[0]->launch;
  const size_t count = kind_ == nullptr ? 1 : rows.count;
  const size_t reached = take_turns(rows);
  if (reached == count) return std::nullopt;

  const bool hands_over = note_hand_over(lowered_.sites[launch.failed_site]);
  if (hands_over) return Rows{rows.list + reached, rows.count - reached};
  if (kind_ == nullptr) fail(launch, std::nullopt);
  fail(launch, rows.at(reached));
}

std::optional<Rows> CompiledRule::run_all_at_once(int64_t key, Rows rows) {
  const bool worth_sharing = ms_an_agent_ * double(rows.count) > kLeastSharedMs || world::always_splits();
  const bool shared = worth_sharing && world::thread_count() > 1;
  const size_t size = piece_size_for(ms_an_agent_);
  detach_columns();
  prepare_threads(key, rows, shared ? world::thread_count() : 1);
  reached_.assign((rows.count + size - 1) / size, 0);

  std::atomic<bool> failed{false};
  const auto run_piece = [&](size_t begin, size_t end) {
    const Timeline::Span span(rule_.name, true);
    size_t reached = begin;
    if (!failed.load(std::memory_order_relaxed) && context_.runtime.halt == runtime::Halt::none) {
      const int index = shared ? world::thread_index() : 0;
      kernels::Launcher& thread = *threads_[index];
      reached = scout_ ? scouts_[index]->lead(thread, begin, end) : thread.run(begin, end);
    }
    reached_[begin / size] = reached;
    if (reached < end) failed = true;
  };
  // Less than the smallest piece is never shared, and reading the clock would be much of its cost.
  const bool is_timed = rows.count > kPieceStep;
  const Clock::time_point start = is_timed ? Clock::now() : Clock::time_point();
  world::for_pieces(rows.count, size, run_piece, worth_sharing ? 2 : SIZE_MAX);
  if (is_timed) {
    const double work_ms = ms_since(start) * (shared ? 2 : 1);  // At least two threads did shared work.
    ms_an_agent_ = std::max(work_ms / double(rows.count + 1), kLeastMsAnAgent);
  }

  if (failed) return recover(rows, size);
  const auto has_handed_over = [](const auto& thread) { return !thread->worker.handed_over.empty(); };
  if (std::ranges::none_of(threads_, has_handed_over)) return std::nullopt;
  return take_back_left(rows, {});
}

// Lists by id those who are unfinished or were handed over, and undoes what they began.
Rows CompiledRule::take_back_left(Rows rows, std::span<const size_t> unfinished) {
  left_.clear();
  for (const size_t position : unfinished) left_.push_back(rows.at(position));
  for (const auto& thread : threads_) {
    std::ranges::copy(thread->worker.handed_over, std::back_inserter(left_));
    thread->worker.handed_over.clear();
  }
  std::ranges::sort(left_, {}, [&](int32_t row) { return kind_->id(row); });
  left_.erase(std::unique(left_.begin(), left_.end()), left_.end());
  take_back(left_);
  return {left_.data(), left_.size()};
}

// Which block failed first was chance. So everyone who had not finished starts again, one by one and by id, as they
// would on LuaJIT. The fault then names the same agent however the work was split.
Rows CompiledRule::recover(Rows rows, size_t piece_size) {
  fail_if_halted(rows);
  const std::vector<size_t> positions = unfinished_by_id(rows, piece_size);
  const Rows left = take_back_left(rows, positions);
  if (!may_hand_over_) fail_at_first(rows, positions);
  return left;
}

// Once the run is halted every loop fails at once, so only an agent that was stuck in one is to blame.
void CompiledRule::fail_if_halted(Rows rows) const {
  const auto id_of = [&](const kernels::Launch& launch) { return kind_->id(rows.at(launch.stopped_at)); };
  const kernels::Launch* stuck = nullptr;
  for (const auto& thread : threads_) {
    const kernels::Launch& launch = thread->launch;
    if (launch.stopped_at < 0) continue;
    if (stuck == nullptr || id_of(launch) < id_of(*stuck)) stuck = &launch;
  }
  if (stuck != nullptr) fail(*stuck, rows.at(stuck->stopped_at));
  context_.stop_if_halted();
}

std::vector<size_t> CompiledRule::unfinished_by_id(Rows rows, size_t piece_size) const {
  std::vector<size_t> positions;
  for (size_t piece = 0; piece < reached_.size(); ++piece) {
    const size_t end = std::min(rows.count, (piece + 1) * piece_size);
    for (size_t position = reached_[piece]; position < end; ++position) positions.push_back(position);
  }
  std::ranges::sort(positions, {}, [&](size_t position) { return kind_->id(rows.at(position)); });
  return positions;
}

// Undoes what agents began in blocks that were left part way. Their rows come by id.
void CompiledRule::take_back(std::span<const int32_t> rows) {
  std::vector<double> ids;
  for (const int32_t row : rows) {
    ids.push_back(kind_->id(row));
    for (world::Column* column : kind_->columns()) column->undo(row);
  }
  for (world::EffectLog* log : logs_) log->forget(ids);
}

void CompiledRule::fail_at_first(Rows rows, std::span<const size_t> positions) {
  kernels::Launch seen = threads_[0]->launch;
  for (const auto& thread : threads_)
    if (thread->launch.failed_site > seen.failed_site) seen = thread->launch;

  kernels::Launcher& thread = *threads_[0];
  for (const size_t position : positions) {
    thread.launch.failed_site = kernels::Launch::kNone;
    thread.worker.log.clear();
    thread.run(position, position + 1);
    if (thread.launch.failed_site >= 0) fail(thread.launch, rows.at(position));
  }
  // No agent fails alone, as when together they fill a log.
  fail(seen, std::nullopt);
}

void CompiledRule::fail(const kernels::Launch& launch, std::optional<int32_t> row) const {
  Fault fault(context_.halt_cause());
  if (launch.failed_site >= 0) {
    const lower::Site& site = lowered_.sites[launch.failed_site];
    fault.place = site.place;
    if (site.kind == SiteKind::fault) fault.cause = site.message(launch.failed_values, context_.world().strings);
  }
  if (row) fault.agent = agent_name(*kind_, kind_->id(*row));
  throw fault;
}

std::optional<std::vector<double>> run_for_lua(Context& context, const lower::Request& request, int64_t key) {
  if (!context.options.compile) return std::nullopt;
  const Clock::time_point start = Clock::now();
  const script::RuleInfo once;
  std::optional<CompiledRule> kernel;
  try {
    kernel.emplace(context, once, request);
    const bool needs_lua = kernel->may_hand_over() || concerns_minds(context, kernel->touches());
    if (!needs_lua) kernel->generate();
    if (!needs_lua && !kernel->has_code()) context.warn_of_missing_kernel("a large spawn or total", {});
  } catch (const lower::NotCompiled&) {
    kernel.reset();
  } catch (const Fault&) {
    kernel.reset();  // LuaJIT reports it if it gets there.
  }
  context.compile_ms += ms_since(start);
  if (!kernel || !kernel->has_code()) return std::nullopt;

  context.add_touches(kernel->touches());
  const Outcome outcome = kernel->run(key, {});
  return std::vector<double>(outcome.results.begin(), outcome.results.end());
}

}  // namespace skein::engine
