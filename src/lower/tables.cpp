// Tables are of three sorts. One that the function makes is a set of variables, until it does what those cannot; the
// next try then keeps it in memory (heap.h). One that it captured is read now, and watched (captured_tables.cpp). A
// record is a few registers, and its metatable says how it is indexed.
#include <algorithm>

#include "lower/evaluator.h"
#include "platform/assert.h"

namespace skein::lower {
namespace {

using How = Captures::How;
using HostType = HostValue::Type;

constexpr size_t kMaxLocalEntries = 256;

constexpr const char* kGrowsLocalTable = "it adds to a local table at a place that is known only as it runs";

bool may_choose_other_than_table(const Alternative& alternative) {
  const auto is_table = [](const HostValue& option) { return option.is_nil() || option.type == HostType::table; };
  return alternative.shape == Shape::choice && !std::ranges::all_of(*alternative.options, is_table);
}

}  // namespace

// False if that is not allowed, or no news.
bool Evaluator::learn_to_move(Flow::Slot table) const {
  const Spot spot = tables_.at(table).spot;
  return lessons_ != nullptr && spot.node != nullptr && add_family(spot);
}

bool Evaluator::add_family(Spot spot) const {
  const bool is_news = lessons_->family_of.try_emplace(spot, int(lessons_->families->size())).second;
  if (is_news) lessons_->families->emplace_back();
  return is_news;
}

void Evaluator::move_to_heap(const Table& table, const std::string& reason) const {
  if (learn_to_move(table.exists)) throw TryAgain{};
  throw NotCompiled{reason, place()};
}

void Evaluator::move_to_heap(const Alternative& table, const std::string& reason) const {
  move_to_heap(tables_.at(table.object), reason);
}

Value Evaluator::as_if_moved(const Alternative& table, const std::string& reason) {
  Table& source = tables_.at(table.object);
  if (source.likeness != nullptr) return source.likeness;
  if (!is_mind_ || source.spot.node == nullptr) move_to_heap(source, reason);
  std::ignore = learn_to_move(source.exists);
  lessons_->grew = true;
  const Changed<Value> making(source.likeness, heap_->make(lessons_->family_of.at(source.spot)));
  for (const auto& [key, slot] : source.slots) {
    const Value held = flow_.get(slot);
    if (held != nullptr) store(source.likeness, values_.constant(key), held);
  }
  return source.likeness;
}

Value Evaluator::new_table(Spot spot) {
  if (heap_) {
    const auto family = lessons_->family_of.find(spot);
    if (family != lessons_->family_of.end()) return heap_->make(family->second);
  }
  const Flow::Slot exists = flow_.new_slot();
  tables_[exists] = {.exists = exists, .spot = spot, .loop_depth = flow_.loop_depth()};
  tables_[exists].is_of_engine = !frames_.empty() && in_engine();
  flow_.set(exists, values_.nil());
  return values_.one({.shape = Shape::table, .object = exists});
}

Value Evaluator::construct(const Expression* expression) {
  const std::vector<const Expression*>& parts = expression->parts;
  const Spot spot{expression, frame().calls};
  if (parts.empty() && is_mind_ && lessons_->fills_empty_tables && !in_engine()) std::ignore = add_family(spot);
  const Value table = new_table(spot);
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
  if (key.shape != Shape::number)
    move_to_heap(table, "it indexes a local table with something other than a number or a name");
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
// One with fewer than two entries is surely meant to grow.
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
  if (entries.size() < 2 || !can_hand_over() || lessons_ != nullptr) move_to_heap(table, kGrowsLocalTable);
  flow_.only_if(builder_.negation(inside), [&] { hand_over({kGrowsLocalTable, place()}, Site::Kind::outgrown); });
  for (const Entry& entry : entries) flow_.only_if(entry.is_named, [&] { flow_.set(entry.slot, value); });
}

void Evaluator::store_local(Table& table, const Alternative& key, Value value) {
  if (table.given_away) give_up("it changes a table that it has given with an order");
  const std::optional<HostValue> known = values_.known(key);
  if (!known) {
    if (key.shape != Shape::number) move_to_heap(table, kGrowsLocalTable);
    store_local_by_number(table, key.regs[0], value);
    return;
  }
  if (known->is_nil()) fail("table index is nil");
  if (known->is_nan()) fail("table index is NaN");
  if (table.slots.size() > kMaxLocalEntries && !in_engine()) move_to_heap(table, "this local table is too large");
  HostValue name = *known;
  if (name.type == HostType::number) name.numbers[0] += 0.0;  // -0 is the key 0.
  const auto [entry, is_new] = table.slots.try_emplace(name);
  if (is_new) entry->second = flow_.new_slot(table.exists);
  flow_.set(entry->second, value);
  if (is_mind_ && table.exists == context_->alternatives[0].object) note_in_turn(name, value);
}

// In a loop, one table may be given away by each turn.
void Evaluator::give_away(const Alternative& table) {
  SKEIN_ASSERT(table.shape == Shape::table);
  Table& given = tables_.at(table.object);
  if (given.given_away || given.loop_depth < flow_.loop_depth())
    give_up("it gives one local table with more than one order");
  given.given_away = true;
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
      return {or_inherited(target, key, first(cases(key, look_up, Choices::split)))};
    }
    if (target.shape == Shape::heap) {
      const Case look_up = [&](const Alternative& name) { return Values{heap_->get(target, name)}; };
      return {or_inherited(target, key, first(cases(key, look_up)))};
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
  if (target.shape == Shape::heap) {
    if (heap_->is_copy(target)) write_to_captured("a captured table");
    heap_->set(target, key, value);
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
    return cases(key, with_key, target.shape == Shape::heap ? Choices::whole : Choices::split);
  };
  cases(object, with_target, Choices::split);
}

double Evaluator::local_length(const Table& table, bool at_most) {
  for (double count = 0;; ++count) {
    const auto next = table.slots.find(HostValue::of(count + 1));
    if (next == table.slots.end()) return count;
    const Reg is_absent = equal(flow_.get(next->second), values_.nil());
    if (builder_.is_true(is_absent)) return count;
    if (!builder_.is_false(is_absent) && !at_most)
      move_to_heap(table, "it takes the length of a local table whose size varies");
  }
}

Value Evaluator::length(const Alternative& object, bool at_most) {
  if (object.shape == Shape::table)
    return values_.number(builder_.number(local_length(tables_.at(object.object), at_most)));
  if (object.shape == Shape::heap) return values_.number(heap_->length(object));
  if (object.shape == Shape::pooled) give_up("it takes the length of a string");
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
std::vector<HostValue> Evaluator::keys_in_order(const Alternative& table, size_t most_captured) {
  if (may_have_metatable(table)) give_up("it loops with pairs over a table that has a metatable");
  if (table.shape == Shape::heap) return heap_->names(table);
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
  if (keys.size() > most_captured || std::ranges::any_of(keys, is_object)) {
    std::ignore = copy_of(table);  // The next try goes through that.
    give_up("it loops with pairs over a large table, or one keyed by agents");
  }
  std::sort(keys.begin(), keys.end());
  return keys;
}

// A table that the kernel has made may have a place for a key that it lacks. As on LuaJIT, a key is visited only if it
// is there both as the loop starts and when its turn comes.
void Evaluator::each(const Alternative& table, Value visit, size_t most_captured) {
  const bool may_change = table.shape == Shape::table || table.shape == Shape::heap;
  std::vector<std::pair<Value, Reg>> at_start;
  for (const HostValue& key : keys_in_order(table, most_captured)) {
    const Value name = values_.constant(key);
    Reg was_present = builder_.boolean(true);
    if (may_change)
      was_present = builder_.negation(equal(index(values_.one(table), name, nullptr, true), values_.nil()));
    if (!builder_.is_false(was_present)) at_start.emplace_back(name, was_present);
  }

  for (const std::pair<Value, Reg>& entry : at_start) {
    const Value name = entry.first;
    const Value item = index(values_.one(table), name, nullptr, true);
    std::vector<Alternative> present = item->alternatives;
    std::erase_if(present, [](const Alternative& each) { return each.shape == Shape::nil; });
    if (present.empty()) continue;
    const Reg is_present = builder_.negation(equal(item, values_.nil()));
    flow_.only_if(builder_.both(entry.second, is_present), [&] { call(visit, {name, values_.make(present)}); });
  }
}

}  // namespace skein::lower
