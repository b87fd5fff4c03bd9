// LuaJIT names a value after the last instruction that could have made it, whichever did.
#include "lower/origin.h"

namespace skein::lower {
namespace {

using syntax::Expression;
using syntax::Operator;
using Form = Expression::Form;

bool is_logical(const Expression& e) {
  return e.form == Form::binary && (e.op == Operator::and_ || e.op == Operator::or_);
}

bool is_comparison(const Expression& e) {
  return e.form == Form::binary && e.op >= Operator::equal && e.op <= Operator::at_least;
}

// The truth of its left side on which `and` or `or` stops.
bool stops_on(const Expression& logical) { return logical.op == Operator::or_; }

// Whether a test of `e` can come out as `truth` with no value in hand. An instruction at the very end then makes one.
bool decides_bare(const Expression& e, bool truth) {
  if (e.form == Form::parentheses) return decides_bare(*e.parts[0], truth);
  if (is_logical(e)) {
    const bool left_decides = truth == stops_on(e) && decides_bare(*e.parts[0], truth);
    return left_decides || decides_bare(*e.parts[1], truth);
  }
  const bool is_not = e.form == Form::unary && e.op == Operator::not_;
  return is_not || is_comparison(e);
}

}  // namespace

Origin origin_of(const Expression* value, const syntax::Function* within) {
  if (value == nullptr) return {};
  if (is_logical(*value)) {
    if (decides_bare(*value->parts[0], stops_on(*value))) return {};
    return origin_of(value->parts[1], within);
  }
  switch (value->form) {
    case Form::parentheses: return origin_of(value->parts[0], within);
    case Form::local: return {value->local->owner == within ? "local" : "upvalue", value->text};
    case Form::global: return {"global", value->text};
    case Form::index: return value->parts[1]->form == Form::string ? Origin{"field", value->parts[1]->text} : Origin{};
    default: return {};
  }
}

}  // namespace skein::lower
