#include "ir/verify.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "ir/builder.h"
#include "ir/simplify.h"

namespace skein::ir {
namespace {

using End = Region::End;
using runtime::BufferName;
using runtime::intrinsic_named;
using testing::HasSubstr;
using testing::Optional;

constexpr BufferName kColumn{.part = BufferName::Part::now, .resource = 1, .storage = world::Storage::f64};
constexpr BufferName kBytes{.part = BufferName::Part::dead, .resource = 0, .storage = world::Storage::u8};

// block { loop (i) { if i < x { exit i }  repeat i + 1 } }, whose result is stored after a call and a sine.
class Verify : public testing::Test {
 protected:
  Verify() {
    Builder builder(kernel);
    const Reg row = builder.emit(Op::row, Type::i64, {});
    const Reg x = builder.load(kColumn, row);
    builder.load(kBytes, row);

    Instruction block{.op = Op::block, .results = {builder.fresh(Type::f64)}, .label = 1};
    Instruction loop{.op = Op::loop, .args = {builder.number(0)}};
    Instruction choice{.op = Op::if_};
    around_loop = add_region(block);
    turn = add_region(loop);
    leaving = add_region(choice);
    add_region(choice)->end = End::yield;

    counter = builder.fresh(Type::f64);
    turn->parameters = {counter};
    *leaving = {.end = End::exit, .args = {counter}, .label = 1};
    builder.region = turn;
    choice.args = {builder.arithmetic(Op::less, counter, x)};
    builder.append(std::move(choice));
    turn->args = {builder.arithmetic(Op::add, counter, builder.number(1))};
    turn->end = End::repeat;
    around_loop->code.push_back(std::move(loop));
    around_loop->end = End::unreachable;

    const Reg found = block.results[0];
    builder.region = &kernel.body;
    builder.append(std::move(block));
    builder.call(intrinsic_named("give"), {found});
    builder.store(kColumn, row, builder.maths(*math_function("sin"), {found}));
    kernel.prologue.end = End::yield;
    kernel.body.end = End::yield;
  }

  static Region* add_region(Instruction& step) { return step.regions.emplace_back(std::make_unique<Region>()).get(); }
  Instruction& first(Op op) { return *std::ranges::find(kernel.body.code, op, &Instruction::op); }
  void expect_flaw(const std::string& words) { EXPECT_THAT(verify(kernel), Optional(HasSubstr(words))); }

  Kernel kernel;
  Region* around_loop;
  Region* turn;
  Region* leaving;
  Reg counter;
};

TEST_F(Verify, PassesASoundKernelBeforeAndAfterSimplifying) {
  EXPECT_EQ(verify(kernel), std::nullopt);
  simplify(kernel);
  EXPECT_EQ(verify(kernel), std::nullopt);
}

TEST_F(Verify, ASimplifiedKernelNamesJustWhatItTouches) {
  simplify(kernel);
  std::vector<std::string> names;
  for (const Symbol& symbol : kernel.symbols) names.push_back(to_text(symbol));
  EXPECT_THAT(names, testing::ElementsAre("buffer now 1.0 f64", "intrinsic give void (*)(void*, double)", "maths sin"));
}

TEST_F(Verify, SeesOperandsThatAreWrongInNumberOrType) {
  Instruction& store = first(Op::store);
  std::swap(store.args[0], store.args[1]);
  expect_flaw("store: its arguments are wrong");
  std::swap(store.args[0], store.args[1]);
  first(Op::call).args.clear();
  expect_flaw("call: its arguments are wrong");
  kernel.types[first(Op::load).results[0]] = Type::i64;
  expect_flaw("load: its results are wrong");
}

TEST_F(Verify, SeesASymbolOfTheWrongSort) {
  first(Op::maths).symbol = first(Op::load).symbol;
  expect_flaw("not a maths function");
  first(Op::call).symbol = first(Op::load).symbol;
  expect_flaw("not an intrinsic");
  first(Op::load).symbol = int(kernel.symbols.size());
  expect_flaw("names no symbol");
}

TEST_F(Verify, SeesAStoreToACapturedList) {
  first(Op::store).symbol = int(kernel.symbols.size());
  kernel.symbols.emplace_back(CapturedList{0});
  expect_flaw("not memory that it may use");
}

TEST_F(Verify, SeesAValueThatIsUsedTooEarlyOrTooLate) {
  first(Op::call).args = {counter};
  expect_flaw("from a loop that has ended");
  first(Op::call).args = first(Op::maths).results;
  expect_flaw("before that is defined");
}

TEST_F(Verify, SeesAValueThatIsDefinedTwice) {
  first(Op::maths).results = first(Op::load).results;
  expect_flaw("already defined");
}

TEST_F(Verify, SeesARegionThatEndsWrongly) {
  around_loop->end = End::open;
  expect_flaw("still open");
  turn->args.clear();
  expect_flaw("repeats with the wrong values");
  leaving->args.clear();
  expect_flaw("exits with the wrong values");
  leaving->label = 2;
  expect_flaw("not around it");
  leaving->end = End::repeat;
  expect_flaw("only a loop's own region can repeat");
}

TEST_F(Verify, SeesAMemberThatIsOutOfPlace) {
  first(Op::load).rare = true;
  expect_flaw("only an if can be rare");
  first(Op::row).op = Op::key;
  expect_flaw("belongs in the prologue");
}

int takes_everything(runtime::Worker* /*worker*/, int whole, double /*number*/, const double* /*lanes*/,
                     runtime::LaneMask /*running*/) noexcept {
  return whole;
}

TEST(Intrinsic, TakesItsSignatureFromItsType) {
  const runtime::Intrinsic made = runtime::intrinsic("f", takes_everything);
  EXPECT_EQ(made.c_type(), "int32_t (*)(void*, int32_t, double, const double*, uint32_t)");
  EXPECT_TRUE(made.takes_all_lanes());
  EXPECT_EQ(made.written_parameters().size(), 3);
  EXPECT_TRUE(made.may_change_world());
  EXPECT_FALSE(intrinsic_named("near_list").may_change_world());
  EXPECT_FALSE(intrinsic_named("reduce").may_change_world());
}

}  // namespace
}  // namespace skein::ir
