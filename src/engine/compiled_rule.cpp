#include "engine/compiled_rule.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <unordered_set>

#include "base/timeline.h"
#include "world/parallel.h"

namespace skein::engine {
namespace {

using SiteKind = ir::Site::Kind;

// Waking a thread costs some microseconds, so shorter work stays on one; and a piece is long enough to be worth taking.
constexpr double kLeastSharedMs = 0.03, kPieceMs = 0.02;
constexpr size_t kPieceStep = 64, kLargestPiece = 16384;

}  // namespace

std::string agent_name(const world::Kind& kind, double id) { return fmt::format("{}/{}", kind.info.name, int64_t(id)); }

CompiledRule::CompiledRule(Context& context, ir::Lowered lowered, codegen::Target target)
    : context_(context), lowered_(std::move(lowered)), target_(target) {
  for (const auto& [resource, touch] : lowered_.touched) {
    touches_.push_back({resource, touch.bits});
    spatial_ |= (touch.bits & runtime::kNear) != 0;
  }
  may_hand_over_ = std::ranges::count(lowered_.sites, SiteKind::hand_over, &ir::Site::kind) > 0;
}

void CompiledRule::prepare_indexes() {
  for (const Touch& touch : touches_) {
    world::Kind& kind = context_.world().kind_of(touch.resource);
    if ((touch.bits & runtime::kNear) != 0) std::ignore = context_.runtime.indexes[kind.index].grid();
    if ((touch.bits & runtime::kBySlot) != 0) kind.index_slots();
  }
}

void CompiledRule::begin(int64_t key, const int32_t* rows, size_t threads) {
  while (threads_.size() < threads) threads_.push_back(std::make_unique<Thread>(runtime::Worker(context_.runtime)));
  for (size_t i = 0; i < threads; ++i) {
    Thread& thread = *threads_[i];
    thread.worker.results.clear();
    thread.memo.assign(code_.memo_words, 0);
    thread.launch = {&thread.worker,         lowered_.captures->inputs(), rows, key,
                     &context_.runtime.halt, thread.memo.data()};
  }
}

void CompiledRule::fail(const codegen::Launch& launch, const world::Kind* kind, int32_t row) const {
  Fault fault(context_.halt_cause());
  if (launch.failed_site >= 0) fault.place = site_of(launch).place;
  if (launch.failed_site >= 0 && site_of(launch).kind == SiteKind::fault)
    fault.cause = site_of(launch).message(launch.failed_values);
  if (kind != nullptr) fault.agent = agent_name(*kind, kind->id(row));
  throw fault;
}

size_t CompiledRule::run_in_turn(int64_t key, const world::Kind* kind, std::span<const int32_t> rows) {
  begin(key, rows.data(), 1);
  codegen::Launch& launch = threads_[0]->launch;
  const int64_t count = kind == nullptr ? 1 : std::ssize(rows), reached = code_.run(&launch, 0, count);
  if (reached < count && site_of(launch).kind != SiteKind::hand_over)
    fail(launch, kind, kind == nullptr ? 0 : rows[reached]);
  return reached;
}

// Takes back what agents began in blocks that were left part way.
void CompiledRule::forget(world::Kind& kind, std::span<const int32_t> rows) {
  std::unordered_set<double> ids;
  for (const int32_t row : rows) {
    ids.insert(kind.id(row));
    for (world::Column* column : kind.columns()) column->undo(row);
  }
  for (const auto& thread : threads_) {
    std::erase_if(thread->worker.log.effects, [&](const auto& effect) { return ids.contains(effect.source); });
    std::erase_if(thread->worker.log.births, [&](const auto& birth) { return ids.contains(birth.source); });
    std::erase_if(thread->worker.log.orders, [&](const auto& part) { return ids.contains(part.source); });
  }
}

std::vector<int32_t> CompiledRule::run_all_at_once(std::string_view name, int64_t key, world::Kind& kind,
                                                   const int32_t* rows, size_t count) {
  const bool shared = ms_an_agent_ * double(count) > kLeastSharedMs && world::thread_count() > 1;
  begin(key, rows, shared ? world::thread_count() : 1);
  const size_t size = std::min(size_t(kPieceMs / ms_an_agent_) / kPieceStep * kPieceStep + kPieceStep, kLargestPiece);
  reached_.assign((count + size - 1) / size, 0);
  std::atomic<bool> failed{false};
  const Clock::time_point start = Clock::now();
  world::for_pieces(
      count, size,
      [&](size_t begin, size_t end) {
        const Timeline::Span span(name, true);
        size_t reached = begin;
        if (!failed.load(std::memory_order_relaxed) && context_.runtime.halt == runtime::Halt::none)
          reached = code_.run(&threads_[shared ? world::thread_index() : 0]->launch, int64_t(begin), int64_t(end));
        reached_[begin / size] = reached;
        if (reached < end) failed = true;
      },
      shared ? 2 : SIZE_MAX);
  ms_an_agent_ = std::max(ms_since(start) * (shared ? 2 : 1) / double(count + 1), 1e-7);
  if (!failed) return {};

  // Which block failed first was chance. Go through the rest by id, one by one, as LuaJIT would.
  const auto row_at = [&](size_t position) { return rows == nullptr ? int32_t(position) : rows[position]; };
  const auto stuck_id = [&](const auto& thread) {
    return thread->launch.stopped_at < 0 ? HUGE_VAL : kind.id(row_at(thread->launch.stopped_at));
  };
  // Once halted every loop fails at once, so only an agent that was stuck counts.
  if (const codegen::Launch& stuck = (*std::ranges::min_element(threads_, {}, stuck_id))->launch; stuck.stopped_at >= 0)
    fail(stuck, &kind, row_at(stuck.stopped_at));
  if (context_.runtime.halt != runtime::Halt::none) throw Fault(context_.halt_cause());
  std::vector<size_t> positions;
  for (size_t piece = 0; piece < reached_.size(); ++piece)
    for (size_t position = reached_[piece]; position < std::min(count, (piece + 1) * size); ++position)
      positions.push_back(position);
  std::ranges::sort(positions, {}, [&](size_t position) { return kind.id(row_at(position)); });
  std::vector<int32_t> left(positions.size());
  std::ranges::transform(positions, left.begin(), row_at);
  codegen::Launch first = std::ranges::max(threads_ | std::views::transform([](const auto& t) { return t->launch; }),
                                           {}, &codegen::Launch::failed_site);
  forget(kind, left);
  if (may_hand_over_) return left;

  codegen::Launch& launch = threads_[0]->launch;
  for (const size_t position : positions) {
    launch.failed_site = -1;
    threads_[0]->worker.log.clear();
    code_.run(&launch, int64_t(position), int64_t(position) + 1);
    if (launch.failed_site >= 0) fail(launch, &kind, row_at(position));
  }
  fail(first, nullptr, 0);
}

void CompiledRule::add_logs(std::vector<world::EffectLog*>& logs) const {
  for (const auto& thread : threads_) logs.push_back(&thread->worker.log);
}

}  // namespace skein::engine
