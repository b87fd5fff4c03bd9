#include "lower/lower.h"

#include <algorithm>
#include <stdexcept>

#include "ir/simplify.h"
#include "ir/verify.h"
#include "lower/evaluator.h"

namespace skein::lower {
namespace {

using Manner = Evaluator::Manner;

// LLVM cannot be stopped, and its time grows with the square of these.
constexpr size_t kMaxRegions = 6000;
constexpr size_t kMaxInstructions = 60'000;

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

Lowered attempt(const Request& request, Manner manner) {
  std::vector<HostValue> call;
  Lowered out;
  out.captures = std::make_unique<Captures>(request.open(call));
  out.kernel.buffers_stay = request.all_at_once;
  Evaluator(out, request.all_at_once, manner).run(call);
  check_form(out.kernel);
  ir::simplify(out.kernel);
  check_form(out.kernel);
  check_size(out.kernel);
  return out;
}

}  // namespace

const Site* Lowered::hand_over_site() const {
  const auto found = std::ranges::find(sites, Site::Kind::hand_over, &Site::kind);
  return found == sites.end() ? nullptr : &*found;
}

// Tries each manner in turn, and takes the first kernel that can finish every agent. Failing that it takes the first
// that can hand agents over. Only a rule that must compile, and has neither, gets one that fails for such agents.
Lowered lower(const Request& request) {
  std::optional<Lowered> partial;
  std::optional<NotCompiled> first_obstacle;
  for (const Manner manner : {Manner::plain, Manner::eager, Manner::insistent}) {
    if (manner == Manner::insistent && (partial || !request.must_compile)) break;
    try {
      Lowered lowered = attempt(request, manner);
      if (lowered.hand_over_site() == nullptr) return lowered;
      if (!partial) partial = std::move(lowered);
    } catch (const NotCompiled& obstacle) {
      if (!first_obstacle) first_obstacle = obstacle;
    }
  }
  if (!partial) throw NotCompiled(*first_obstacle);
  return std::move(*partial);
}

}  // namespace skein::lower
