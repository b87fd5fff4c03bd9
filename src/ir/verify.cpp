#include "ir/verify.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace skein::ir {
namespace {

using End = Region::End;
using Types = std::vector<Type>;

struct Flaw {
  std::string text;
};

// What an operation takes and gives.
struct Shape {
  Types args;
  Types results;
  size_t regions = 0;
};

bool is_for_prologue(Op op) { return op <= Op::lane; }

class Verifier {
 public:
  explicit Verifier(const Kernel& kernel) : kernel_(kernel), states_(kernel.types.size(), State::not_yet) {}

  void check() {
    for (const Instruction& step : kernel_.prologue.code) {
      where_ = name_of(step.op);
      require(is_for_prologue(step.op), "it may not stand in the prologue");
      check(step);
    }
    check(kernel_.body, nullptr);
  }

 private:
  enum class State : uint8_t { not_yet, defined, left_in_loop };

  void require(bool holds, std::string_view complaint) const {
    if (!holds) throw Flaw{fmt::format("{}: {}", where_, complaint)};
  }

  [[nodiscard]] Types types_of(const std::vector<Reg>& regs) const {
    Types types;
    for (const Reg reg : regs) {
      require(size_t(reg) < kernel_.types.size(), "it names a register that does not exist");
      types.push_back(kernel_.types[reg]);
    }
    return types;
  }

  void use(const std::vector<Reg>& regs) const {
    for (const Reg reg : regs) {
      require(states_[reg] != State::not_yet, "it uses a value before that is defined");
      require(states_[reg] != State::left_in_loop, "it uses a value from a loop that has ended");
    }
  }

  void define(const std::vector<Reg>& regs) {
    for (const Reg reg : regs) {
      require(states_[reg] == State::not_yet, "it defines a value that is already defined");
      states_[reg] = State::defined;
      defined_.push_back(reg);
    }
  }

  template <class Wanted>
  [[nodiscard]] const Wanted* symbol_as(const Instruction& step) const {
    require(size_t(step.symbol) < kernel_.symbols.size(), "it names no symbol");
    return std::get_if<Wanted>(&kernel_.symbols[step.symbol]);
  }

  [[nodiscard]] Shape shape_of_access(const Instruction& step) const {
    const bool is_buffer = symbol_as<runtime::BufferName>(step) != nullptr;
    const bool is_list = symbol_as<CapturedList>(step) != nullptr;
    require(is_buffer || (is_list && step.op == Op::load), "its symbol is not memory that it may use");
    const Type element = type_for(storage_of(kernel_.symbols[step.symbol]));
    if (step.op == Op::load) return {{Type::i64}, {element}};
    if (step.op == Op::prefetch) return {{Type::i64}, {}};
    return {{Type::i64, element}, {}};
  }

  [[nodiscard]] Shape shape_of_maths(const Instruction& step) const {
    const MathFunction* const* function = symbol_as<const MathFunction*>(step);
    require(function != nullptr, "its symbol is not a maths function");
    return {Types((*function)->arguments, Type::f64), {Type::f64}};
  }

  [[nodiscard]] Shape shape_of_call(const Instruction& step) const {
    require(symbol_as<const runtime::Intrinsic*>(step) != nullptr, "its symbol is not an intrinsic");
    const runtime::Intrinsic& callee = kernel_.callee(step);
    Shape shape;
    for (const runtime::CType parameter : callee.written_parameters())
      shape.args.push_back(type_for_parameter(parameter));
    if (callee.result != runtime::CType::nothing) shape.results = {type_for_result(callee.result)};
    return shape;
  }

  // Where an operation may have several types, its last argument or else its result says which it has here.
  [[nodiscard]] Shape shape_of(const Instruction& step, const Types& args, const Types& results) const {
    using enum Type;
    Type any = f64;
    if (!results.empty()) any = results.back();
    if (!args.empty()) any = args.back();
    const Type number = any == i64 ? i64 : f64;
    const Type bits = any == boolean ? boolean : i64;

    switch (step.op) {
      case Op::constant:
      case Op::undefined: return {{}, {any}};
      case Op::id:
      case Op::input: return {{}, {f64}};
      case Op::key:
      case Op::lane:
      case Op::row: return {{}, {i64}};
      case Op::copy: return {{any}, {any}};
      case Op::add:
      case Op::subtract:
      case Op::multiply: return {{number, number}, {number}};
      case Op::divide: return {{f64, f64}, {f64}};
      case Op::negate:
      case Op::abs:
      case Op::sqrt:
      case Op::floor:
      case Op::ceil:
      case Op::round_to_f32: return {{f64}, {f64}};
      case Op::less:
      case Op::at_most:
      case Op::equal: return {{number, number}, {boolean}};
      case Op::and_:
      case Op::or_:
      case Op::xor_: return {{bits, bits}, {bits}};
      case Op::shift_left:
      case Op::shift_right:
      case Op::shift_right_signed: return {{i64, i64}, {i64}};
      case Op::select: return {{boolean, any, any}, {any}};
      case Op::to_f64: return {{i64}, {f64}};
      case Op::to_i64:
      case Op::bits_of: return {{f64}, {i64}};
      case Op::everyone: return {{boolean}, {boolean}};
      case Op::maths: return shape_of_maths(step);
      case Op::load:
      case Op::prefetch:
      case Op::store: return shape_of_access(step);
      case Op::item: return {{i64, i64}, {f64}};
      case Op::put: return {{i64, i64, f64}};
      case Op::call: return shape_of_call(step);
      case Op::poll: return {};
      case Op::recall: return {{i64}, {f64}};
      case Op::note: return {{i64, f64}};
      case Op::pause: return {args};
      case Op::later: return {args, {boolean}};
      case Op::if_: return {{boolean}, results, 2};
      case Op::block:
      case Op::once: return {{}, results, 1};
      case Op::loop: return {args, {}, 1};
    }
    throw Flaw{"there is no such operation"};
  }

  void check_other_members(const Instruction& step) const {
    const Op op = step.op;
    const bool has_symbol =
        op == Op::maths || op == Op::load || op == Op::store || op == Op::prefetch || op == Op::call;
    require((step.symbol >= 0) == has_symbol, "its symbol is missing or out of place");
    require((step.input >= 0) == (op == Op::input), "its input is missing or out of place");
    require((step.site >= 0) == (op == Op::poll), "its site is missing or out of place");
    require((step.point >= 0) == (op == Op::pause || op == Op::later), "its point is missing or out of place");
    require((step.label >= 0) == step.is_block(), "its label is missing or out of place");
    require(step.bits == 0 || op == Op::constant, "only a constant has bits");
    require(!step.rare || op == Op::if_, "only an if can be rare");
    require(!step.large || op == Op::to_f64 || op == Op::to_i64, "only a conversion can be large");
  }

  void check(const Instruction& step) {
    const Types args = types_of(step.args);
    const Types results = types_of(step.results);
    const Shape shape = shape_of(step, args, results);
    require(args == shape.args, "its arguments are wrong in number or in type");
    require(results == shape.results, "its results are wrong in number or in type");
    require(step.regions.size() == shape.regions, "it has the wrong number of regions");
    check_other_members(step);
    use(step.args);

    if (step.is_block()) {
      require(labels_.insert(step.label).second, "another block has its label");
      open_blocks_.push_back(&step);
    }
    const size_t defined_before = defined_.size();
    for (const auto& inner : step.regions) check(*inner, &step);
    if (step.is_block()) open_blocks_.pop_back();
    if (step.op == Op::loop) {
      for (size_t i = defined_before; i < defined_.size(); ++i) states_[defined_[i]] = State::left_in_loop;
      defined_.resize(defined_before);
    }

    where_ = name_of(step.op);
    define(step.results);
  }

  // `owner` is null for the kernel's body.
  void check(const Region& region, const Instruction* owner) {
    const bool of_loop = owner != nullptr && owner->op == Op::loop;
    const Types parameters = types_of(region.parameters);
    require(parameters == (of_loop ? types_of(owner->args) : Types{}), "its region has the wrong parameters");
    define(region.parameters);
    for (const Instruction& step : region.code) {
      where_ = name_of(step.op);
      require(!is_for_prologue(step.op), "it belongs in the prologue");
      check(step);
    }
    check_end(region, owner);
  }

  void check_end(const Region& region, const Instruction* owner) {
    where_ = "the end of a region";
    const Types given = types_of(region.args);
    use(region.args);
    switch (region.end) {
      case End::open: require(false, "it is still open"); break;
      case End::yield:
        require(owner == nullptr || owner->op == Op::if_, "a block or a loop cannot be left by a yield");
        require(given == (owner == nullptr ? Types{} : types_of(owner->results)), "it yields the wrong values");
        break;
      case End::exit: {
        const auto block = std::ranges::find(open_blocks_, region.label, &Instruction::label);
        require(block != open_blocks_.end(), "it exits a block that is not around it");
        require(given == types_of((*block)->results), "it exits with the wrong values");
        break;
      }
      case End::repeat:
        require(owner != nullptr && owner->op == Op::loop, "only a loop's own region can repeat");
        require(given == types_of(region.parameters), "it repeats with the wrong values");
        break;
      case End::fail:
        require(region.site >= 0, "it fails at no site");
        require(given.size() <= kMaxFailureValues, "it reports too many values");
        require(given == Types(given.size(), Type::f64), "it reports a value that is not an f64");
        break;
      case End::unreachable: break;
    }
  }

  const Kernel& kernel_;
  std::string_view where_ = "the body";
  std::vector<State> states_;  // By register.
  std::vector<Reg> defined_;   // In order, less those of loops that have ended.
  std::vector<const Instruction*> open_blocks_;
  std::set<Label> labels_;
};

}  // namespace

std::optional<std::string> verify(const Kernel& kernel) {
  try {
    Verifier(kernel).check();
  } catch (const Flaw& flaw) {
    return flaw.text;
  }
  return std::nullopt;
}

}  // namespace skein::ir
