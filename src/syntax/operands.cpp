#include "syntax/operands.h"

#include <cmath>
#include <map>
#include <optional>

#include "platform/luajit.h"

namespace skein::syntax {
namespace {

using Form = Expression::Form;

// What LuaJIT's parser knows of a value without running anything.
struct Known {
  const Local* local = nullptr;
  std::optional<bool> truth;  // Of a constant.
  std::optional<double> number;
};

// It folds no arithmetic that gives NaN or -0.
Known known_number(double number) {
  const bool is_awkward = std::isnan(number) || (number == 0 && std::signbit(number));
  if (is_awkward) return {};
  return {.truth = true, .number = number};
}

Known folded(Operator op, double left, double right) {
  switch (op) {
    case Operator::add: return known_number(left + right);
    case Operator::subtract: return known_number(left - right);
    case Operator::multiply: return known_number(left * right);
    case Operator::divide: return known_number(left / right);
    case Operator::modulo: return known_number(left - std::floor(left / right) * right);
    default: return {};
  }
}

Known known(const Expression& value);

Known known_of_operation(const Expression& value) {
  // The right of a long chain is shallow and its left is deep, so the right is asked first.
  const Known last = known(*value.parts.back());
  if (!last.truth && last.local == nullptr) return {};
  if (value.op == Operator::not_) return last.truth ? Known{.truth = !*last.truth} : Known{};
  if (value.op == Operator::negate) return last.number ? known_number(-*last.number) : Known{};

  const bool chooses = value.op == Operator::and_ || value.op == Operator::or_;
  if (value.form != Form::binary || (!chooses && !last.number)) return {};
  const Known first = known(*value.parts[0]);
  if (chooses) return first.truth == (value.op == Operator::and_) ? last : Known{};
  return first.number && last.number ? folded(value.op, *first.number, *last.number) : Known{};
}

Known known(const Expression& value) {
  switch (value.form) {
    case Form::nil:
    case Form::false_: return {.truth = false};
    case Form::true_:
    case Form::string: return {.truth = true};
    case Form::number: return known_number(value.number);
    case Form::local: return {.local = value.local};
    case Form::parentheses: return known(*value.parts[0]);
    case Form::unary:
    case Form::binary: return known_of_operation(value);
    default: return {};
  }
}

}  // namespace

const Local* plain_local(const Expression& value, const Function& function) {
  const Local* local = known(value).local;
  return local != nullptr && local->owner == &function ? local : nullptr;
}

bool keeps_left_operand(const Expression& binary, const Function& function) {
  if (binary.op == Operator::and_ || binary.op == Operator::or_) return false;
  if (binary.op == Operator::concat || binary.op == Operator::power) return true;
  if (plain_local(*binary.parts[0], function) != nullptr) return false;
  const Known left = known(*binary.parts[0]);
  const bool takes_any_constant = binary.op == Operator::equal || binary.op == Operator::unequal;
  return takes_any_constant ? !left.truth : !left.number;
}

// What LuaJIT folds is left to be folded, since that decides which operands wait in slots, and so what a save holds.
const Expression* operand_to_make_double(const Expression& operation) {
  const bool negates = operation.form == Form::unary && operation.op == Operator::negate;
  const bool multiplies = operation.form == Form::binary && operation.op == Operator::multiply;
  if (!platform::kLuaJitHasIntegers || !(negates || multiplies) || known(operation).number) return nullptr;
  for (const Expression* operand : operation.parts) {
    const std::optional<double> constant = known(*operand).number;
    if (constant && (*constant > 0 || *constant != std::floor(*constant))) return nullptr;
  }
  return operation.parts.back();
}

std::string with_doubles_made_by(std::string_view function, const Chunk& chunk) {
  std::map<size_t, std::string> insertions;
  for (const Expression& operation : chunk.expressions) {
    const Expression* operand = operand_to_make_double(operation);
    if (operand == nullptr) continue;
    insertions[operand->begin].append(function).append("(");
    insertions[operand->end] += ')';
  }

  std::string source;
  size_t copied = 0;
  for (const auto& [place, text] : insertions) {
    source.append(chunk.source, copied, place - copied).append(text);
    copied = place;
  }
  return source.append(chunk.source, copied);
}

}  // namespace skein::syntax
