// A frame holds the values that are live at its point. They are found by going through the code backwards, from what is
// live after each piece to what is live before it. A loop is gone through again until what is live at its start stops
// growing.
//
// A value may be used outside the region that defines it, and then seems live all along the paths that miss that
// region. So a frame takes only values that are defined before it in the text, since none is used in a later turn of
// its loop.
#include "ir/frames.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

namespace skein::ir {
namespace {

using Live = std::set<Reg>;

class FrameFinder {
 public:
  explicit FrameFinder(Kernel& kernel) : kernel_(kernel), defined_at_(kernel.types.size(), kAlwaysThere) {}

  size_t run() {
    number(kernel_.body);
    if (frames_.empty()) return 0;
    Live nothing;
    pass(kernel_.body, nothing, {});

    size_t longest = 0;
    for (auto& [step, frame] : frames_) {
      for (const Reg reg : step->args) frame.live.erase(reg);
      for (const Reg reg : frame.live)
        if (defined_at_[reg] < frame.place) step->args.push_back(reg);
      longest = std::max(longest, step->args.size());
    }
    return longest;
  }

 private:
  static constexpr int kAlwaysThere = INT32_MAX;

  struct Frame {
    int place;
    Live live;
  };

  void number(Region& region) {
    for (const Reg reg : region.parameters) defined_at_[reg] = places_;
    for (Instruction& step : region.code) {
      ++places_;
      if (step.point >= 0) frames_[&step] = {places_};
      if (step.op == Op::later) later_steps_[step.results[0]] = &step;
      for (const auto& inner : step.regions) number(*inner);
      if (step.op == Op::row || step.op == Op::id) continue;
      for (const Reg reg : step.results) defined_at_[reg] = places_;
    }
  }

  void use(const std::vector<Reg>& regs, Live& live) const {
    for (const Reg reg : regs)
      if (defined_at_[reg] != kAlwaysThere) live.insert(reg);
  }

  void pass_if(Instruction& choice, Live& live) {
    Live otherwise = live;
    pass(*choice.regions[0], live, {});
    if (const auto later = later_steps_.find(choice.args[0]); later != later_steps_.end())
      frames_.at(later->second).live = live;
    pass(*choice.regions[1], otherwise, {});
    live.merge(otherwise);
  }

  void pass_loop(Region& body, Live& live) {
    Live& at_start = at_loops_[&body];
    size_t known = 0;
    do {
      known = at_start.size();
      pass(body, live, at_start);
      at_start.insert(live.begin(), live.end());
    } while (at_start.size() > known);
  }

  // Takes `live` from what is live where the region yields to what is live before it.
  void pass(Region& region, Live& live, const Live& at_repeat) {
    if (region.end == Region::End::exit) live = after_blocks_.at(region.label);
    if (region.end == Region::End::repeat) live = at_repeat;
    if (region.end == Region::End::fail || region.end == Region::End::unreachable) live.clear();
    use(region.args, live);

    for (Instruction& step : std::views::reverse(region.code)) {
      for (const Reg reg : step.results) live.erase(reg);
      if (step.op == Op::pause) frames_.at(&step).live = live;
      if (step.op == Op::if_) pass_if(step, live);
      if (step.op == Op::loop) pass_loop(*step.regions[0], live);
      if (step.is_block()) {
        after_blocks_[step.label] = live;
        pass(*step.regions[0], live, {});
      }
      use(step.args, live);
    }
    for (const Reg reg : region.parameters) live.erase(reg);
  }

  Kernel& kernel_;
  std::vector<int> defined_at_;  // By register: the place in the text.
  int places_ = 0;
  std::map<Instruction*, Frame> frames_;
  std::map<Reg, Instruction*> later_steps_;  // By their results.
  std::map<Label, Live> after_blocks_;
  std::map<const Region*, Live> at_loops_;
};

}  // namespace

size_t complete_frames(Kernel& kernel) { return FrameFinder(kernel).run(); }

}  // namespace skein::ir
