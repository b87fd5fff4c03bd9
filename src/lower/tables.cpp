// Tables are of three sorts. One that the function makes is a set of variables. One that it captured is read now, and
// watched. A record is a few registers, and its metatable says how it is indexed.
#include <algorithm>
#include <cmath>

#include "lower/evaluator.h"
#include "platform/assert.h"

namespace skein::lower {
namespace {

using How = Captures::How;
using HostType = HostValue::Type;

constexpr double kMaxCapturedEntries = 1 << 21;
constexpr size_t kMaxLocalEntries = 256;

constexpr const char* kGrowsLocalTable = "it adds to a local table at a place that is known only as it runs";

bool may_choose_other_than_table(const Alternative& alternative) {
  const auto is_table = [](const HostValue& option) { return option.is_nil() || option.type == HostType::table; };
  return alternative.shape == Shape::choice && !std::ranges::all_of(*alternative.options, is_table);
}

}  // namespace

Value Evaluator::import(const Reading& reading) {
  if (manner_ != Manner::eager || reading.value.type != HostType::number) return values_.input(reading);
  captures_.pin(reading);
  return values_.constant(reading.value);
}

Value Evaluator::new_table() {
  const Flow::Slot exists = flow_.new_slot();
  tables_[exists] = {.exists = exists, .loop_depth = flow_.loop_depth()};
  flow_.set(exists, values_.nil());
  return values_.one({.shape = Shape::table, .object = exists});
}

Value Evaluator::construct(const Expression* expression) {
  const Value table = new_table();
  const std::vector<const Expression*>& parts = expression->parts;
  double position = 0;
  for (size_t i = 0; i < parts.size(); i += 2) {
    const Expression* key = parts[i];
    const Expression* value = parts[i + 1];
    if (key != nullptr) {
      const Value name = evaluate(key);
      store(table, name, evaluate(value));
      continue;
    }
    const bool is_last = i + 2 == parts.size();
    const Values items = is_last ? evaluate_all(value) : Values{evaluate(value)};
    for (const Value item : items) {
      ++position;
      store(table, values_.number(builder_.number(position)), item);
    }
  }
  return table;
}

// A number that is not known is compared with each of the table's own.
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

// The kernel can store only to an entry that the table already has. An agent that names any other needs LuaJIT.
void Evaluator::store_local_by_number(const Table& table, Reg key, Value value) {
  struct Entry {
    Reg is_named;
    Flow::Slot slot;
  };
  std::vector<Entry> entries;
  Reg inside = builder_.boolean(false);
  for (const auto& [held, slot] : table.slots) {
    if (held.type != HostType::number) continue;
    const Reg is_named = builder_.arithmetic(Op::equal, key, builder_.number(held.numbers[0]));
    entries.push_back({is_named, slot});
    inside = builder_.either(inside, is_named);
  }
  if (entries.empty()) give_up(kGrowsLocalTable);
  flow_.only_if(builder_.negation(inside), [&] { hand_over(kGrowsLocalTable); });
  for (const Entry& entry : entries) flow_.only_if(entry.is_named, [&] { flow_.set(entry.slot, value); });
}

void Evaluator::store_local(Table& table, const Alternative& key, Value value) {
  if (table.given_away) give_up("it changes a table that it has given with an order");
  const std::optional<HostValue> known = values_.known(key);
  if (!known) {
    if (key.shape != Shape::number) give_up(kGrowsLocalTable);
    store_local_by_number(table, key.regs[0], value);
    return;
  }
  if (known->is_nil()) fail("table index is nil");
  if (known->is_nan()) fail("table index is NaN");
  if (table.slots.size() > kMaxLocalEntries && !in_engine()) give_up("this local table is too large");
  const auto [entry, is_new] = table.slots.try_emplace(*known);
  if (is_new) entry->second = flow_.new_slot(table.exists);
  flow_.set(entry->second, value);
}

// In a loop, one table may be given away by each turn.
void Evaluator::give_away(const Alternative& table) {
  SKEIN_ASSERT(table.shape == Shape::table);
  Table& given = tables_.at(table.object);
  if (given.given_away || given.loop_depth < flow_.loop_depth())
    give_up("it gives one local table with more than one order");
  given.given_away = true;
}

HostValue Evaluator::metatable_of(const HostValue& table, bool watch) {
  return captures_.read(How::metatable, table.object, {}, watch).value;
}

// A record's `__get` and `__set` say what its `__index` and `__newindex` do, without LuaJIT's shortcuts.
Value Evaluator::inherit(int metatable, Value object, Value key, bool watch) {
  HostValue handler = host_.field(metatable, "__get");
  if (watch || handler.is_nil()) handler = captures_.read(How::get, metatable, HostValue::of("__index"), watch).value;
  if (handler.is_nil()) return values_.nil();
  if (handler.type == HostType::function) return first(call(values_.constant(handler), {object, key}));
  return index(values_.constant(handler), key, nullptr, watch);
}

// Copies the tables' entries, from the least key to the greatest, into one list with a row for each table.
Value Evaluator::index_host_by_number(const Alternative& tables, Reg key, bool watch) {
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;
  for (const HostValue& table : *tables.options) {
    if (table.is_nil()) continue;
    const HostValue range = captures_.read(How::number_range, table.object, {}, watch).value;
    if (range.is_nil() || !metatable_of(table, watch).is_nil())
      give_up("it looks a number up in a captured table that is not a plain array");
    least = std::min(least, range.numbers[0]);
    greatest = std::max(greatest, range.numbers[1]);
  }
  if (least > greatest) return values_.nil();
  const double width = greatest - least + 1;
  if (!(width * double(tables.options->size()) <= kMaxCapturedEntries))
    give_up("it looks a number up in a captured table that is too large");

  std::vector<Reading> readings;
  std::vector<bool> possible;
  for (const HostValue& table : *tables.options) {
    for (int i = 0; i < int(width); ++i) {
      const HostValue position = HostValue::of(least + i);
      readings.push_back(table.is_nil() ? Reading{} : captures_.read(How::get, table.object, position, watch));
      possible.push_back(!table.is_nil());
    }
  }
  captures_.read_in_bulk(readings);

  Reg inside = builder_.arithmetic(Op::at_most, builder_.number(least), key);
  inside = builder_.both(inside, builder_.arithmetic(Op::at_most, key, builder_.number(greatest)));
  inside = builder_.both(inside, builder_.arithmetic(Op::equal, builder_.unary(Op::floor, key), key));
  const Reg offset = builder_.convert(builder_.arithmetic(Op::subtract, key, builder_.number(least)), Type::i64);
  const Reg row_start = builder_.arithmetic(Op::multiply, tables.regs[0], builder_.number(width));
  const Reg safe_offset = builder_.select(inside, offset, builder_.integer(0));
  const Value found = values_.pick(builder_.arithmetic(Op::add, safe_offset, row_start), readings, possible);
  return first(flow_.branch(inside, [&] { return Values{found}; }, [&] { return Values{values_.nil()}; }));
}

// The table or the key is a choice. Looks every option up now, and picks among the answers. Where both are choices, or
// a metatable may answer, it takes the options one by one.
Value Evaluator::index_host_by_choice(const Alternative& tables, const Alternative& key, bool watch) {
  const std::optional<HostValue> table = values_.known(tables);
  const std::optional<HostValue> name = values_.known(key);
  const Alternative& open = name ? tables : key;
  const auto one_by_one = [&] {
    const Case look_up = [&](const Alternative& option) {
      return Values{index(values_.one(name ? option : tables), values_.one(name ? key : option), nullptr, watch)};
    };
    return first(cases(values_.one(open), look_up, Choices::split));
  };
  if (!table && !name) return one_by_one();

  std::vector<Reading> readings;
  std::vector<bool> possible;
  for (const HostValue& option : *open.options) {
    possible.push_back(!option.is_nil());
    if (option.is_nil()) {
      readings.emplace_back();
      continue;
    }
    const HostValue& from = table ? *table : option;
    readings.push_back(captures_.read(How::get, from.object, name ? *name : option, watch));
    if (readings.back().value.is_nil() && !metatable_of(from, watch).is_nil()) return one_by_one();
  }
  captures_.read_in_bulk(readings);
  return values_.pick(open.regs[0], readings, possible);
}

Value Evaluator::index_host(const Alternative& tables, const Alternative& key, bool watch) {
  const std::optional<HostValue> table = values_.known(tables);
  const std::optional<HostValue> name = values_.known(key);
  if (table && name) {
    if (name->is_nil() || name->is_nan()) return values_.nil();
    const Reading reading = captures_.read(How::get, table->object, *name, watch);
    if (reading.value.is_nil()) {
      const HostValue meta = metatable_of(*table, watch);
      if (!meta.is_nil()) return inherit(meta.object, values_.one(tables), values_.one(key), watch);
    }
    return watch ? import(reading) : values_.constant(reading.value);
  }
  if (name || key.shape == Shape::choice) return index_host_by_choice(tables, key, watch);
  if (key.shape == Shape::number) return index_host_by_number(tables, key.regs[0], watch);
  if (key.shape != Shape::boolean)
    give_up("it indexes a captured table with an agent, a table or a string that it built");

  const auto with = [&](bool truth) {
    return Values{index(values_.one(tables), values_.boolean(truth), nullptr, watch)};
  };
  return first(flow_.branch(key.regs[0], [&] { return with(true); }, [&] { return with(false); }));
}

// Only the library may read a record's parts by number.
Value Evaluator::index_record(const Alternative& record, Value key) {
  const std::optional<HostValue> part = values_.known(key);
  if (in_engine() && part && part->type == HostType::number && part->numbers[0] <= double(record.regs.size()))
    return values_.number(record.regs[size_t(part->numbers[0]) - 1]);
  const Case ask_metatable = [&](const Alternative& name) {
    return Values{inherit(record.object, values_.one(record), values_.one(name), false)};
  };
  return first(cases(key, ask_metatable, Choices::split));
}

Value Evaluator::index(Value object, Value key, const Expression* named, bool captured) {
  const Case index_one = [&](const Alternative& target) -> Values {
    if (target.shape == Shape::table) {
      const Case look_up = [&](const Alternative& name) {
        return Values{index_local(tables_.at(target.object), name)};
      };
      return cases(key, look_up, Choices::split);
    }
    if (target.shape == Shape::record) return {index_record(target, key)};
    if (type_name(target) == "string") give_up("it calls a method of a string");
    if (type_name(target) != "table") fail_to("index", target, named);
    const bool watch = captured || !in_engine();
    return cases(key, [&](const Alternative& name) { return Values{index_host(target, name, watch)}; });
  };
  const bool types_differ = std::ranges::any_of(object->alternatives, may_choose_other_than_table);
  return first(cases(object, index_one, types_differ ? Choices::split : Choices::whole));
}

// Nothing captured may be stored to, unless the library handles the store, as it does for an agent.
void Evaluator::store_one(const Alternative& target, const Alternative& key, Value value, const Expression* named) {
  if (target.shape == Shape::table) {
    store_local(tables_.at(target.object), key, value);
    return;
  }
  if (type_name(target) != "table") fail_to("index", target, named);

  const HostValue meta = target.shape == Shape::record ? HostValue{HostType::table, target.object}
                                                       : host_.metatable(values_.known(target)->object);
  HostValue handler;
  if (!meta.is_nil()) handler = host_.field(meta.object, "__set");
  if (!meta.is_nil() && handler.is_nil()) handler = host_.field(meta.object, "__newindex");
  const syntax::Function* definition = handler.type == HostType::function ? host_.definition(handler.object) : nullptr;
  if (definition == nullptr || definition->chunk->author != syntax::Author::engine)
    write_to_captured("a captured table");
  call(values_.constant(handler), {values_.one(target), values_.one(key), value});
}

void Evaluator::store(Value object, Value key, Value value, const Expression* named) {
  const Case with_target = [&](const Alternative& target) {
    const Case with_key = [&](const Alternative& name) {
      store_one(target, name, value, named);
      return Values{};
    };
    return cases(key, with_key, Choices::split);
  };
  cases(object, with_target, Choices::split);
}

double Evaluator::local_length(const Table& table, bool at_most) {
  for (double count = 0;; ++count) {
    const auto next = table.slots.find(HostValue::of(count + 1));
    if (next == table.slots.end()) return count;
    const Reg is_absent = equal(flow_.get(next->second), values_.nil());
    if (builder_.is_true(is_absent)) return count;
    if (!builder_.is_false(is_absent) && !at_most) give_up("it takes the length of a local table whose size varies");
  }
}

Value Evaluator::length(const Alternative& object, bool at_most) {
  if (object.shape == Shape::table)
    return values_.number(builder_.number(local_length(tables_.at(object.object), at_most)));
  if (object.shape != Shape::choice) fail_to("get length of", object, nullptr);

  std::vector<Reading> lengths;
  std::vector<bool> possible;
  for (const HostValue& option : *object.options) {
    possible.push_back(!option.is_nil());
    if (option.type == HostType::table) {
      lengths.push_back({captures_.read(How::length, option.object, {}, true).value});
    } else {
      lengths.push_back({HostValue::of(double(option.text.size()))});
    }
  }
  return values_.pick(object.regs[0], lengths, possible);
}

// HostValues order as the library's `pairs` does: booleans, then numbers, then strings.
std::vector<HostValue> Evaluator::keys_in_order(const Alternative& table) {
  std::vector<HostValue> keys;
  if (table.shape == Shape::table) {
    for (const auto& entry : tables_.at(table.object).slots) keys.push_back(entry.first);
    return keys;
  }
  const std::optional<HostValue> known = values_.known(table);
  if (!known || known->type != HostType::table) give_up("it loops with pairs over something that is not a table");
  if (!host_.metatable(known->object).is_nil()) give_up("it loops with pairs over a table that has a metatable");

  // Each entry is watched as it is read, so the count shows any that is added.
  captures_.read(How::key_count, known->object, {}, true);
  keys = host_.keys(known->object);
  const auto is_object = [](const HostValue& key) { return key.type > HostType::string; };
  if (keys.size() > kMaxLocalEntries || std::ranges::any_of(keys, is_object))
    give_up("it loops with pairs over a large table, or one keyed by agents");
  std::sort(keys.begin(), keys.end());
  return keys;
}

void Evaluator::each(const Alternative& table, Value visit) {
  for (const HostValue& key : keys_in_order(table)) {
    const Value name = values_.constant(key);
    const Value item = index(values_.one(table), name, nullptr, true);
    std::vector<Alternative> present = item->alternatives;
    std::erase_if(present, [](const Alternative& each) { return each.shape == Shape::nil; });
    if (present.empty()) continue;
    const Reg is_present = builder_.negation(equal(item, values_.nil()));
    flow_.only_if(is_present, [&] { call(visit, {name, values_.make(present)}); });
  }
}

}  // namespace skein::lower
