// The points of a mind's kernel. Every value of a frame lives in a variable, so the code after a point finds it there
// whether it was computed or read back.
#include <cstddef>
#include <utility>

#include "codegen/emitter.h"
#include "platform/assert.h"

namespace skein::codegen {

using kernels::Launch;

void Emitter::find_points() {
  ir::for_each_region(kernel_.body, [&](const ir::Region& code) {
    for (const Instruction& step : code.code) {
      if (step.point < 0) continue;
      SKEIN_ASSERT(lanes_ == 1 && !points_.contains(step.point));
      points_[step.point] = new_block();
      for (const Reg reg : step.args)
        if (!escaped_.contains(reg)) escaped_.emplace(reg, variable(type(reg)));
    }
  });
}

void Emitter::go_to_point() {
  if (points_.empty()) return;
  const Block start = new_block();
  const Value point = read(launch_member(offsetof(Launch, point), i64_));
  const Value choice = LLVMBuildSwitch(b_, point, start, points_.size());
  for (const auto& [number, block] : points_) LLVMAddCase(choice, integer(number), block);
  continue_in(start);
}

LLVMValueRef Emitter::turn_word(Reg index) {
  return at(f64_, read(launch_member(offsetof(Launch, turn), pointer_)), get(index));
}

void Emitter::write_frame(const Instruction& step) {
  const Value words = read(launch_member(offsetof(Launch, spilled), pointer_));
  write({words, f64_}, LLVMConstReal(f64_, double(step.args.size())));
  for (size_t i = 0; i < step.args.size(); ++i)
    write({word(words, i + 1), i64_}, LLVMBuildZExtOrBitCast(b_, get(step.args[i]), i64_, ""));
}

void Emitter::read_frame(const Instruction& step) {
  continue_in(points_.at(step.point));
  const Value words = read(launch_member(offsetof(Launch, frame), pointer_));
  for (size_t i = 0; i < step.args.size(); ++i) {
    const Reg reg = step.args[i];
    write(escaped_.at(reg), LLVMBuildTruncOrBitCast(b_, read({word(words, i), i64_}), type(reg), ""));
  }
}

void Emitter::pause(const Instruction& step) {
  write_frame(step);
  write(launch_member(offsetof(Launch, point), i64_), integer(step.point));
  write(launch_member(offsetof(Launch, has_paused), i64_), integer(1));
  LLVMBuildRet(b_, LLVMGetParam(function_, 2));
  read_frame(step);
}

void Emitter::later(const Instruction& step) {
  write_frame(step);
  define(step.results[0], LLVMConstInt(bool_, 0, 0));
  later_ = &step;
}

// The way in goes straight to that side, since the other may need values that are not in the frame.
void Emitter::enter_if_later(const Instruction& choice, Block first_side) {
  if (later_ == nullptr) return;
  SKEIN_ASSERT(choice.args[0] == later_->results[0]);
  read_frame(*std::exchange(later_, nullptr));
  jump(first_side);
}

}  // namespace skein::codegen
