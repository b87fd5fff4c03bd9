#include <algorithm>
#include <cmath>

#include "ir/evaluator.h"

namespace skein::ir {
namespace {

using How = Captures::How;
using HostType = HostValue::Type;

constexpr double kMaxCapturedEntries = 1 << 21;
constexpr size_t kMaxLocalEntries = 256;

}  // namespace

Value Evaluator::import(const Reading& reading) {
  if (!eager_ || reading.value.type != HostType::number) return values_.input(reading);
  captures_.pin(reading);
  return values_.constant(reading.value);
}

Value Evaluator::new_table() {
  const Flow::Slot exists = flow_.new_slot();
  tables_[exists] = {.exists = exists, .loop_depth = flow_.loop_depth()};
  flow_.set(exists, values_.nil());
  return values_.one({Shape::table, {}, exists});
}

Value Evaluator::construct(const Expression* expression) {
  const Value table = new_table();
  double position = 0;
  for (size_t i = 0; i < expression->parts.size(); i += 2) {
    const Expression *key = expression->parts[i], *value = expression->parts[i + 1];
    if (key != nullptr) {
      const Value named = evaluate(key);
      store(table, named, evaluate(value));
      continue;
    }
    for (const Value item : i + 2 == expression->parts.size() ? evaluate_all(value) : Values{evaluate(value)})
      store(table, values_.number(builder_.number(++position)), item);
  }
  return table;
}

Value Evaluator::index_local(const Table& table, const Alternative& key) {
  if (const std::optional<HostValue> known = values_.known(key)) {
    const auto found = table.slots.find(*known);
    return found == table.slots.end() ? values_.nil() : flow_.get(found->second);
  }
  if (key.shape != Shape::number) give_up("it indexes a local table with something other than a number or a name");
  Value result = values_.nil();
  for (const auto& [held, slot] : table.slots) {
    if (held.type != HostType::number) continue;
    const Value item = flow_.get(slot);
    const Reg here = builder_.arithmetic(Op::equal, key.regs[0], builder_.number(held.numbers[0]));
    result = first(flow_.branch(here, [&] { return Values{item}; }, [&] { return Values{result}; }));
  }
  return result;
}

void Evaluator::store_local(Table& table, const Alternative& key, Value value) {
  if (table.given_away) give_up("it changes a table that it has given with an order");
  if (const std::optional<HostValue> known = values_.known(key)) {
    if (known->is_nil()) fail("table index is nil");
    if (known->type == HostType::number && std::isnan(known->numbers[0])) fail("table index is NaN");
    if (table.slots.size() > kMaxLocalEntries && !in_engine()) give_up("this local table is too large");
    const auto [found, added] = table.slots.try_emplace(*known);
    if (added) found->second = flow_.new_slot(table.exists);
    return flow_.set(found->second, value);
  }
  const char* const grows = "it adds to a local table at a place that is known only as it runs";
  if (key.shape != Shape::number) give_up(grows);
  Reg inside = builder_.boolean(false);
  std::vector<std::pair<Reg, Flow::Slot>> places;
  for (const auto& [held, slot] : table.slots) {
    if (held.type != HostType::number) continue;
    places.emplace_back(builder_.arithmetic(Op::equal, key.regs[0], builder_.number(held.numbers[0])), slot);
    inside = builder_.either(inside, places.back().first);
  }
  if (places.empty()) give_up(grows);
  const Flow::Code nothing = [] { return Values{}; };
  flow_.branch(builder_.negation(inside), [&]() -> Values { hand_over(grows); }, nothing);
  for (const auto& place : places)
    flow_.branch(place.first, [&] { return flow_.set(place.second, value), Values{}; }, nothing);
}

// A record's `__get` and `__set` say what its `__index` and `__newindex` do, without LuaJIT's shortcuts.
Value Evaluator::inherit(int metatable, Value object, Value key, bool watch) {
  HostValue handler = host_.raw_get(metatable, HostValue::of("__get"));
  if (watch || handler.is_nil()) handler = captures_.read(How::get, metatable, HostValue::of("__index"), watch).value;
  if (handler.is_nil()) return values_.nil();
  if (handler.type == HostType::function) return first(call(values_.constant(handler), {object, key}));
  return index(values_.constant(handler), key, nullptr, watch);
}

Value Evaluator::index_host_by_number(const Alternative& tables, Reg key, bool watch) {
  double least = HUGE_VAL, greatest = -HUGE_VAL;
  for (const HostValue& table : *tables.options) {
    if (table.is_nil()) continue;
    const HostValue range = captures_.read(How::number_range, table.object, {}, watch).value;
    if (range.is_nil() || !captures_.read(How::metatable, table.object, {}, watch).value.is_nil())
      give_up("it looks a number up in a captured table that is not a plain array");
    least = std::min(least, range.numbers[0]);
    greatest = std::max(greatest, range.numbers[1]);
  }
  if (least > greatest) return values_.nil();
  const double span = greatest - least + 1;
  if (!(span * double(tables.options->size()) <= kMaxCapturedEntries))
    give_up("it looks a number up in a captured table that is too large");
  std::vector<Reading> readings;
  std::vector<bool> possible;
  for (const HostValue& table : *tables.options) {
    for (int i = 0; i < int(span); ++i) {
      readings.push_back(table.is_nil() ? Reading{}
                                        : captures_.read(How::get, table.object, HostValue::of(least + i), watch));
      possible.push_back(!table.is_nil());
    }
  }
  Reg inside = builder_.arithmetic(Op::at_most, builder_.number(least), key);
  inside = builder_.both(inside, builder_.arithmetic(Op::at_most, key, builder_.number(greatest)));
  inside = builder_.both(inside, builder_.arithmetic(Op::equal, builder_.unary(Op::floor, key), key));
  const Reg offset = builder_.convert(builder_.arithmetic(Op::subtract, key, builder_.number(least)), Type::i64);
  const Reg row = builder_.arithmetic(Op::multiply, tables.regs[0], builder_.number(span));
  const Value found = values_.pick(
      builder_.arithmetic(Op::add, builder_.select(inside, offset, builder_.integer(0)), row), readings, possible);
  return first(flow_.branch(inside, [&] { return Values{found}; }, [&] { return Values{values_.nil()}; }));
}

Value Evaluator::index_host(const Alternative& tables, const Alternative& key, bool watch) {
  const std::optional<HostValue> table = values_.known(tables), name = values_.known(key);
  const auto again = [&](const Alternative& t, const Alternative& k) {
    return Values{index(values_.one(t), values_.one(k), nullptr, watch)};
  };
  const auto metatable = [&](const HostValue& of) {
    return captures_.read(How::metatable, of.object, {}, watch).value;
  };
  if (table && name) {
    if (name->is_nil() || (name->type == HostType::number && std::isnan(name->numbers[0]))) return values_.nil();
    const Reading reading = captures_.read(How::get, table->object, *name, watch);
    if (const HostValue meta = reading.value.is_nil() ? metatable(*table) : HostValue{}; !meta.is_nil())
      return inherit(meta.object, values_.one(tables), values_.one(key), watch);
    return watch ? import(reading) : values_.constant(reading.value);
  }
  if (key.shape == Shape::number && !name) return index_host_by_number(tables, key.regs[0], watch);
  if (key.shape == Shape::boolean && !name) {
    const auto with = [&](bool truth) { return again(tables, values_.boolean(truth)->alternatives[0]); };
    return first(flow_.branch(key.regs[0], [&] { return with(true); }, [&] { return with(false); }));
  }
  if (key.shape != Shape::choice && !name)
    give_up("it indexes a captured table with an agent, a table or a string that it built");

  // One side is a choice: look every option up now, and pick among the answers.
  const Alternative& open = name ? tables : key;
  const auto one_by_one = [&] {
    return first(cases(
        values_.one(open), [&](const Alternative& each) { return name ? again(each, key) : again(tables, each); },
        true));
  };
  if (!table && !name) return one_by_one();
  std::vector<Reading> readings;
  std::vector<bool> possible;
  for (const HostValue& option : *open.options) {
    possible.push_back(!option.is_nil());
    const HostValue& from = table ? *table : option;
    readings.push_back(option.is_nil() ? Reading{}
                                       : captures_.read(How::get, from.object, name ? *name : option, watch));
    if (possible.back() && readings.back().value.is_nil() && !metatable(from).is_nil()) return one_by_one();
  }
  return values_.pick(open.regs[0], readings, possible);
}

// The engine's own tables never change once a model has loaded, so only `captured` reads by it are watched.
Value Evaluator::index(Value object, Value key, const Expression* named, bool captured) {
  const auto is_table = [](const HostValue& option) { return option.is_nil() || option.type == HostType::table; };
  const auto mixed = [&](const Alternative& each) {
    return each.shape == Shape::choice && !std::ranges::all_of(*each.options, is_table);
  };
  return first(cases(
      object,
      [&](const Alternative& target) -> Values {
        if (target.shape == Shape::table)
          return cases(key, [&](const Alternative& k) { return Values{index_local(tables_[target.object], k)}; }, true);
        if (target.shape == Shape::record) {
          const std::optional<HostValue> part =
              key->alternatives.size() == 1 ? values_.known(key->alternatives[0]) : std::nullopt;
          if (in_engine() && part && part->type == HostType::number && part->numbers[0] <= double(target.regs.size()))
            return {values_.number(target.regs[size_t(part->numbers[0]) - 1])};
          return cases(
              key,
              [&](const Alternative& k) {
                return Values{inherit(target.object, values_.one(target), values_.one(k), false)};
              },
              true);
        }
        if (type_name(target) == "string") give_up("it calls a method of a string");
        if (type_name(target) != "table") fail_to("index", target, named);
        return cases(key,
                     [&](const Alternative& k) { return Values{index_host(target, k, captured || !in_engine())}; });
      },
      std::ranges::any_of(object->alternatives, mixed)));
}

void Evaluator::store(Value object, Value key, Value value, const Expression* named) {
  cases(
      object,
      [&](const Alternative& target) {
        return cases(
            key,
            [&](const Alternative& k) -> Values {
              if (target.shape == Shape::table) return store_local(tables_[target.object], k, value), Values{};
              if (type_name(target) != "table") fail_to("index", target, named);
              const int meta =
                  target.shape == Shape::record ? target.object : host_.metatable(values_.known(target)->object).object;
              HostValue handler;
              for (const char* name : {"__set", "__newindex"})
                if (meta != 0 && handler.is_nil()) handler = host_.raw_get(meta, HostValue::of(name));
              const syntax::Function* definition =
                  handler.type == HostType::function ? host_.definition(handler.object) : nullptr;
              if (definition == nullptr || definition->chunk->author != syntax::Author::engine)
                write_to_captured("a captured table");
              call(values_.constant(handler), {values_.one(target), values_.one(k), value});
              return {};
            },
            true);
      },
      true);
}

Value Evaluator::length(const Alternative& object, bool at_most) {
  if (object.shape == Shape::table) {
    const Table& table = tables_[object.object];
    double count = 0;
    for (auto found = table.slots.begin(); (found = table.slots.find(HostValue::of(count + 1))) != table.slots.end();
         ++count) {
      const std::optional<double> absent = builder_.known(equal(flow_.get(found->second), values_.nil()));
      if (absent == 1) break;
      if (!absent && !at_most) give_up("it takes the length of a local table whose size varies");
    }
    return values_.number(builder_.number(count));
  }
  if (object.shape != Shape::choice) fail_to("get length of", object, nullptr);
  std::vector<Reading> readings;
  std::vector<bool> possible;
  for (const HostValue& option : *object.options) {
    possible.push_back(!option.is_nil());
    const bool table = option.type == HostType::table;
    readings.push_back({table ? captures_.read(How::length, option.object, {}, true).value
                              : HostValue::of(double(option.text.size()))});
  }
  return values_.pick(object.regs[0], readings, possible);
}

Values Evaluator::each(const Alternative& table, Value visit) {
  std::vector<HostValue> keys;
  if (table.shape == Shape::table) {
    for (const auto& entry : tables_[table.object].slots) keys.push_back(entry.first);
  } else if (const std::optional<HostValue> known = values_.known(table); known && known->type == HostType::table) {
    if (!host_.metatable(known->object).is_nil()) give_up("it loops with pairs over a table that has a metatable");
    captures_.read(How::key_count, known->object, {}, true);
    keys = host_.keys(known->object);
    if (keys.size() > kMaxLocalEntries ||
        std::ranges::any_of(keys, [](auto& key) { return key.type > HostType::string; }))
      give_up("it loops with pairs over a large table, or one keyed by agents");
    std::sort(keys.begin(), keys.end());
  } else {
    give_up("it loops with pairs over something that is not a table");
  }
  for (const HostValue& key : keys) {
    const Value name = values_.constant(key), item = index(values_.one(table), name, nullptr, true);
    std::vector<Alternative> present = item->alternatives;
    std::erase_if(present, [](const Alternative& each) { return each.shape == Shape::nil; });
    const auto hand = [&] { return call(visit, {name, values_.make(present)}), Values{}; };
    if (!present.empty()) flow_.branch(builder_.negation(equal(item, values_.nil())), hand, [] { return Values{}; });
  }
  return {};
}

}  // namespace skein::ir
