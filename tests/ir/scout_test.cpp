#include "ir/scout.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "ir/builder.h"
#include "ir/verify.h"

namespace skein::ir {
namespace {

using runtime::BufferName;
using runtime::intrinsic_named;
using Part = BufferName::Part;

constexpr BufferName kRefs{.part = Part::now, .resource = 1, .storage = world::Storage::i32};
constexpr BufferName kRows{.part = Part::row_of_slot, .resource = 0, .storage = world::Storage::i32};
constexpr BufferName kValues{.part = Part::now, .resource = 2};
constexpr BufferName kOwnValues{.part = Part::next, .resource = 2};

class Scout : public testing::Test {
 protected:
  // me.value = me.ref.value
  void follow_a_ref() {
    const Reg other = builder.load(kRows, builder.load(kRefs, row));
    builder.store(kOwnValues, row, builder.load(kValues, other));
  }

  std::optional<Kernel> made() {
    kernel.prologue.end = Region::End::yield;
    kernel.body.end = Region::End::yield;
    return make_scout(kernel, true);
  }

  Kernel kernel;
  Builder builder{kernel};
  Reg row = builder.emit(Op::row, Type::i64, {});
};

TEST_F(Scout, LoadsTheWayToAnElementAndOnlyAsksForTheElement) {
  follow_a_ref();
  builder.call(intrinsic_named("stage"), {builder.call(intrinsic_named("stage_birth"), {row, row}), row});
  const std::optional<Kernel> scout = made();
  ASSERT_TRUE(scout);
  EXPECT_EQ(verify(*scout), std::nullopt);

  std::vector<Op> ops;
  for (const Instruction& step : scout->body.code) ops.push_back(step.op);
  EXPECT_EQ(ops, (std::vector{Op::row, Op::load, Op::load, Op::prefetch}));
  EXPECT_EQ(std::get<BufferName>(scout->symbols[scout->body.code.back().symbol]), kValues);
}

TEST_F(Scout, IsNotMadeForAnAgentThatReadsOnlyItsOwnRow) {
  builder.store(kOwnValues, row, builder.load(kValues, row));
  EXPECT_FALSE(made());
}

TEST_F(Scout, IsNotMadeWhereItWouldHaveToStore) {
  follow_a_ref();
  builder.load(kOwnValues, row);
  EXPECT_FALSE(made());
}

TEST_F(Scout, IsNotMadeWhereItWouldHaveToMakeACallThatActs) {
  follow_a_ref();
  builder.call(intrinsic_named("birth"), {row});
  EXPECT_FALSE(made());
}

}  // namespace
}  // namespace skein::ir
