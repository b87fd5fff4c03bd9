#include "engine/analysis.h"

#include <fmt/core.h>

#include "base/timeline.h"
#include "engine/minds.h"
#include "engine/obstacles.h"

namespace skein::engine {
namespace {

using script::RuleInfo;

constexpr int kMaxKernels = 40;  // For one rule. Past this, compiling costs more than it saves.
// So does following what it has captured, once that has taken so many times as long as running it.
constexpr int kFreeUpdates = 4;
constexpr double kFreeMs = 1000;
constexpr double kMostShare = 30;

// Passes are compared row by row, so rows must not move between them.
bool may_move_rows(const world::World& world, const RuleInfo& rule) {
  return rule.all_at_once() && world.kinds[rule.kind]->position() != nullptr && rule.passes != RuleInfo::kUntilStable;
}

}  // namespace

void Analysis::find_access() {
  world::World& world = context_.world();
  concerns_minds_ = kernel_ && engine::concerns_minds(context_, kernel_->touches());
  arranges_ = kernel_ && kernel_->is_spatial() && may_move_rows(world, rule_);
  access_ = {.everything = needs_lua() || concerns_minds_ || rule_.shares_draws};
  if (!kernel_) return;

  for (const Touch& touch : kernel_->touches()) {
    const world::Kind& kind = world.kind_of(touch.resource);
    access_.reads.insert({touch.resource, kind.resource});
    if ((touch.bits & (runtime::kChangesField | runtime::kChangesMembers)) != 0) access_.writes.insert(touch.resource);
    if ((touch.bits & runtime::kDeath) == 0) continue;
    // A death clears every ref to the dead.
    for (const world::Field* ref : world.refs_to(kind)) {
      access_.writes.insert(ref->resource);
      access_.reads.insert(ref->kind.resource);
    }
  }
  if (arranges_) access_.writes.insert(world.kinds[rule_.kind]->resource);
}

void Analysis::refuse_captured_writes() const {
  const std::optional<lower::CapturedWrite> write = context_.script.find_captured_write(rule_, lower::Reach::names);
  if (write) throw Fault(lower::captured_write_cause(write->what), write->place);
}

// A kernel that is not plain may include code that never runs. If that breaks an access list, LuaJIT gets the rule,
// and is held only to what it does.
void Analysis::lower_and_check() {
  lower::Request request = context_.script.request(rule_);
  request.arrays_grow = arrays_grow_;
  kernel_ = std::make_unique<CompiledRule>(context_, rule_, request);
  try {
    check_.check(kernel_->lowered());
  } catch (const Fault& fault) {
    if (kernel_->lowered().is_plain) throw;
    throw lower::NotCompiled{fault.cause.substr(0, fault.cause.find('\n')), fault.place};
  }
}

void Analysis::place() {
  if (context_.options.gpu == GpuUse::none) return;
  lower::Request request = context_.script.request(rule_);
  request.arrays_grow = arrays_grow_;
  gpu_rule_ = std::make_unique<GpuRule>(context_, rule_, is_compiled() ? kernel_.get() : nullptr, request);
}

void Analysis::analyse() {
  const Clock::time_point start = Clock::now();
  kernel_.reset();
  gpu_rule_.reset();
  lacks_code_ = false;
  try {
    lower_and_check();
  } catch (const lower::NotCompiled& obstacle) {
    kernel_.reset();
    obstacle_ = obstacle;
    if (obstacle_.place.file.empty()) obstacle_.place = rule_.place;
  }
  if (rule_.all_at_once() && !knows_all_touches()) refuse_captured_writes();
  find_access();
  place();
  context_.compile_ms += ms_since(start);
}

// A survey has fewer ways than lowering has. If it fails where a kernel has been made, it shows nothing.
std::vector<lower::NotCompiled> Analysis::survey() const {
  const lower::Request request = context_.script.request(rule_);
  if (knows_all_touches() && !lower::survey(request, false).empty()) return {};
  return lower::survey(request, true);
}

void Analysis::load_on_gpu() {
  const Clock::time_point start = Clock::now();
  if (!gpu_rule_->load()) return;
  ++kernels_made_;
  context_.compile_ms += ms_since(start);
}

void Analysis::generate() {
  if (!is_compiled() || kernel_->has_code()) return;
  const Clock::time_point start = Clock::now();
  const Timeline::Span span("compiling");
  const bool is_new = kernel_->generate();
  if (is_new) ++kernels_made_;
  context_.compile_ms += ms_since(start);
  if (kernel_->has_code()) return;

  lacks_code_ = true;
  find_access();
  context_.warn_of_missing_kernel(rule_.title(), rule_.place);
}

void Analysis::give_up() {
  given_up_ = true;
  if (rule_.compiled == true)
    throw Fault(fmt::format("{} cannot be compiled: {}", rule_.title(), obstacle_.reason), obstacle_.place);
  warn_once("is not compiled", obstacle_);
}

void Analysis::warn_once(std::string_view verdict, const lower::NotCompiled& obstacle) {
  const bool wants_compiling = rule_.compiled != false && context_.options.compile;
  if (rule_.role == RuleInfo::Role::setup || !wants_compiling || warned_) return;
  warned_ = true;
  const Clock::time_point start = Clock::now();
  std::string text = fmt::format("{} {}: {}", rule_.title(), verdict, obstacle.reason);
  for (const std::string& line : further_lines(obstacle, survey())) text += '\n' + line;
  context_.warnings.add(obstacle.place, text);
  context_.compile_ms += ms_since(start);
}

void Analysis::begin() {
  epoch_ = context_.script.epoch();
  analyse();
}

void Analysis::begin_again() {
  given_up_ = false;
  try {
    begin();
  } catch (const Fault&) {
    kernel_.reset();
    place();
    epoch_ = 0;
  }
}

void Analysis::update(double running_ms) {
  if (given_up_) return;
  if (kernel_ && kernel_->is_outgrown() && !arrays_grow_) {
    arrays_grow_ = true;
    begin();
  }
  if (epoch_ != context_.script.epoch()) {
    epoch_ = context_.script.epoch();
    const Clock::time_point start = Clock::now();
    const bool still_holds = kernel_ && kernel_->refresh() && (!gpu_rule_ || gpu_rule_->refresh());
    if (!still_holds) analyse();
    ++updates_;
    if (updates_ > kFreeUpdates) updating_ms_ += ms_since(start);
  }
  if (is_for_gpu()) {
    load_on_gpu();
  } else {
    generate();
  }

  const bool is_mostly_updated =
      kernel_ && !kernel_->lowered().is_plain && updating_ms_ > kFreeMs + kMostShare * running_ms;
  if ((kernels_made_ > kMaxKernels || is_mostly_updated) && rule_.compiled != true) {
    kernel_.reset();
    obstacle_ = {"what it has captured keeps changing its shape", rule_.place};
    find_access();
    place();
  }
  if (!kernel_) give_up();
}

void Analysis::check_afterwards(std::span<const Touch> touches) const {
  if (!knows_all_touches()) check_.check(touches);
}

void Analysis::warn_of_hand_over() {
  if (kernel_->cut_reached()) warn_once("ran partly uncompiled", *kernel_->cut_reached());
}

}  // namespace skein::engine
