#include "lower/lower.h"

#include <algorithm>
#include <stdexcept>

#include "ir/frames.h"
#include "ir/simplify.h"
#include "ir/verify.h"
#include "lower/evaluator.h"

namespace skein::lower {
namespace {

using Manner = Evaluator::Manner;

// LLVM cannot be stopped, and its time grows with the square of these.
constexpr size_t kMaxRegions = 6000;
constexpr size_t kMaxInstructions = 60'000;
// Over all the tries at one function.
constexpr int kMaxStepsInAll = 6'000'000;

void check_size(const ir::Kernel& kernel) {
  size_t regions = 0;
  size_t instructions = 0;
  ir::for_each_region(kernel.body, [&](const ir::Region& region) {
    ++regions;
    instructions += region.code.size();
  });
  if (regions > kMaxRegions || instructions > kMaxInstructions) throw NotCompiled{kTooLarge};
}

// Like an assertion, but it can say what is wrong.
void check_form([[maybe_unused]] const ir::Kernel& kernel) {
#ifdef SKEIN_ASSERTS
  if (const std::optional<std::string> flaw = ir::verify(kernel))
    throw std::logic_error("a kernel is malformed, at " + *flaw);
#endif
}

// All tries share one host, so that its names for tables and functions hold from one to the next.
class Lowering {
 public:
  explicit Lowering(const Request& request) : request_(request), host_(request.open(call_)) {}

  Lowered in_registers(Manner manner) {
    Lowered out = blank();
    Evaluator(out, request_, manner, nullptr).run(call_);
    return finished(std::move(out));
  }

  // A try that learns anything is thrown away, along with whatever it gave up on.
  Lowered by_lessons(Manner manner, Lessons& lessons) {
    for (int steps = 0; steps < kMaxStepsInAll;) {
      if (lessons.copies) lessons.copies->catch_up();
      lessons.grew = false;
      Lowered out = blank();
      out.is_plain = false;
      Evaluator evaluator(out, request_, manner, &lessons);
      try {
        evaluator.run(call_);
        if (!lessons.grew && !lessons.surveys) out.captures->adopt(lessons.copies);
        out.handlers = lessons.handlers;
        out.families = lessons.families;
        if (!lessons.grew) return finished(std::move(out));
      } catch (const TryAgain&) {
        lessons.grew = true;
      } catch (const NotCompiled&) {
        if (!lessons.grew) throw;
      }
      steps += evaluator.steps();
    }
    throw NotCompiled{kTooLarge};
  }

  // Each table that has to move to memory costs a try, and a mind may have dozens. So it first guesses.
  Lowered as_mind() {
    try {
      Lessons guessing{.fills_empty_tables = true};
      return by_lessons(Manner::plain, guessing);
    } catch (const NotCompiled& obstacle) {
      if (obstacle.reason != kKeepsFunction) throw;
    }
    Lessons lessons;
    return by_lessons(Manner::plain, lessons);
  }

 private:
  Lowered blank() {
    Lowered out;
    out.captures = std::make_unique<Captures>(host_);
    out.kernel.buffers_stay = request_.all_at_once;
    return out;
  }

  static Lowered finished(Lowered out) {
    check_form(out.kernel);
    ir::simplify(out.kernel);
    check_size(out.kernel);
    out.longest_frame = ir::complete_frames(out.kernel);
    check_form(out.kernel);
    return out;
  }

  const Request& request_;
  std::vector<HostValue> call_;
  std::shared_ptr<Host> host_;
};

bool compiles_whole(const Request& request) {
  try {
    std::ignore = Lowering(request).as_mind();
    return true;
  } catch (const NotCompiled&) {
    return false;
  }
}

}  // namespace

bool Lowered::has_site(Site::Kind kind) const { return std::ranges::find(sites, kind, &Site::kind) != sites.end(); }

// Tables in registers are the fastest, so each manner is first tried with nothing else. A kernel that can finish every
// agent is better than one that hands some over, which in turn serves until an array does outgrow its registers.
// A mind cannot be handed over, and has no lanes to gain by registers alone.
Lowered lower(const Request& request) {
  Lowering lowering(request);
  if (request.is_mind) return lowering.as_mind();

  std::optional<Lowered> partial;
  for (const Manner manner : {Manner::plain, Manner::eager}) {
    try {
      Lowered lowered = lowering.in_registers(manner);
      if (!lowered.has_site(Site::Kind::outgrown)) return lowered;
      if (!partial) partial = std::move(lowered);
    } catch (const NotCompiled&) {
      continue;  // The tries below say why, if they fail too.
    }
  }
  if (partial && !request.arrays_grow) return std::move(*partial);

  Lessons lessons{.may_cut = request.may_cut};
  try {
    return lowering.by_lessons(Manner::plain, lessons);
  } catch (const NotCompiled&) {
    if (!partial) throw;
  }
  return std::move(*partial);
}

std::vector<NotCompiled> survey(const Request& request, bool both_ways) {
  Lessons lessons{.may_cut = true, .surveys = true, .goes_both_ways = both_ways};
  if (request.is_mind && !both_ways && compiles_whole(request)) return {};
  try {
    std::ignore = Lowering(request).by_lessons(Manner::plain, lessons);
  } catch (const NotCompiled& obstacle) {
    lessons.obstacles.push_back(obstacle);
  }

  // What follows from a statement that was passed over is no news.
  std::vector<NotCompiled> found;
  for (const NotCompiled& obstacle : lessons.obstacles) {
    const auto is_on_its_line = [&](const NotCompiled& other) {
      return other.place.line == obstacle.place.line && other.place.file == obstacle.place.file;
    };
    const bool may_follow = obstacle.reason == kTooLarge || (!found.empty() && obstacle.reason == kKeepsFromLoop);
    if (!may_follow && std::ranges::none_of(found, is_on_its_line)) found.push_back(obstacle);
  }
  return found;
}

}  // namespace skein::lower
