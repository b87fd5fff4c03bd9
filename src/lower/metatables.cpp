// Metatables on the tables that a mind makes, as far as classes need them. The metatable is one more entry, under a key
// that no model can name. It must be a captured table whose only metamethod is an `__index` that leads to plain tables.
#include "lower/evaluator.h"

namespace skein::lower {
namespace {

constexpr std::array kOtherMetamethods{"__newindex", "__call", "__add", "__sub", "__mul",      "__div",
                                       "__mod",      "__pow",  "__unm", "__eq",  "__lt",       "__le",
                                       "__concat",   "__mode", "__len", "__get", "__metatable"};
constexpr int kLongestLineage = 16;

}  // namespace

// `ipairs` and `table` pass metatables by, and their compiled forms do not. So no number may be inherited.
void Evaluator::check_metatable(const HostValue& metatable) {
  using How = Captures::How;
  if (metatable.type != HostValue::Type::table) give_up("it sets a metatable that is not a captured table");
  for (const char* name : kOtherMetamethods) {
    const bool has_it = !captures_.read(How::get, metatable.object, HostValue::of(name), true).value.is_nil();
    if (has_it) give_up(std::string("it sets a metatable that has ") + name);
  }

  HostValue meta = metatable;
  for (int depth = 0; !meta.is_nil(); ++depth) {
    const HostValue parent = captures_.read(How::get, meta.object, HostValue::of("__index"), true).value;
    if (parent.is_nil()) return;
    if (parent.type != HostValue::Type::table || depth > kLongestLineage)
      give_up("it sets a metatable whose __index is not a table");
    const HostValue range = captures_.read(How::number_range, parent.object, {}, true).value;
    if (range.is_nil() || range.numbers[0] <= range.numbers[1]) give_up("it sets a metatable whose __index is a list");
    meta = metatable_of(parent, true);
  }
}

void Evaluator::set_metatable(const Alternative& table, Value metatable) {
  const bool is_own = table.shape == Shape::table || (table.shape == Shape::heap && !heap_->is_copy(table));
  if (!is_own) give_up("it sets a metatable on a table that it did not make");
  for (const Alternative& each : metatable->alternatives) {
    if (each.shape != Shape::choice) give_up("it sets a metatable that is not a captured table");
    for (const HostValue& option : *each.options)
      if (!option.is_nil()) check_metatable(option);
  }
  store(values_.one(table), values_.constant(metatable_key()), metatable);
}

bool Evaluator::may_have_metatable(const Alternative& table) const {
  if (table.shape == Shape::table) return tables_.at(table.object).slots.contains(metatable_key());
  return table.shape == Shape::heap && (*lessons_->families)[table.object].names.contains(metatable_key());
}

Value Evaluator::or_inherited(const Alternative& table, Value key, Value found) {
  if (!may_have_metatable(table)) return found;
  const Alternative name = values_.constant(metatable_key())->alternatives[0];
  const Flow::Code own = [&] { return Values{values_.narrowed(found, "nil", false)}; };
  const Flow::Code inherited = [&] {
    const Value metatable =
        table.shape == Shape::table ? index_local(tables_.at(table.object), name) : heap_->get(table, name);
    const Case ask = [&](const Alternative& each) {
      if (each.shape == Shape::nil) return Values{values_.nil()};
      return Values{inherit(constant(each).object, values_.one(table), key, true)};
    };
    return cases(metatable, ask, Choices::split);
  };
  return first(flow_.branch(equal(found, values_.nil()), inherited, own));
}

}  // namespace skein::lower
