// Which sort of value a cell holds is known only from its tag, so a load gives all that the family has ever stored
// there, and nil.
#include "lower/heap.h"

#include <algorithm>

#include "lower/evaluator.h"
#include "platform/assert.h"
#include "runtime/local_tables.h"

namespace skein::lower {
namespace {

using Tables = runtime::LocalTables;
using HostType = HostValue::Type;

constexpr const char* kKeysByOwn = "it keys a table by a table or a function that it made";
constexpr size_t kMostNames = 1000;
static_assert(Tables::kHead + kMostNames * Tables::kWidestCell <= Tables::kMostWords);

}  // namespace

Heap::Heap(Evaluator& evaluator, Lessons& lessons)
    : evaluator_(evaluator), builder_(evaluator.builder()), values_(evaluator.values()), lessons_(lessons) {}

void Heap::learn(bool& fact) {
  lessons_.grew |= !fact;
  fact = true;
}

Reg Heap::call(std::string_view intrinsic, std::vector<Reg> args) {
  return builder_.call(runtime::intrinsic_named(intrinsic), std::move(args));
}

Reg Heap::allocated(Reg address) {
  evaluator_.poll();
  return address;
}

Reg Heap::word(Reg address, int offset) { return builder_.item(address, builder_.integer(offset)); }

Reg Heap::cell_at(Reg address, Reg index, int size) {
  const Reg items = builder_.convert(word(address, Tables::kItems), Type::i64);
  const Reg bytes = builder_.integer(int64_t(size * sizeof(double)));
  return builder_.arithmetic(Op::add, items, builder_.arithmetic(Op::multiply, index, bytes));
}

Value Heap::make(int number) {
  const Family& family = (*lessons_.families)[number];
  outlives(number, evaluator_.flow().loop_depth());
  if (!family.is_kept) made_.push_back(&family);
  const Reg words = builder_.integer(std::max(family.offset_of(), 1));
  const Reg cell_size = builder_.integer(family.has_entries ? family.entries.cell_size : 0);
  const Reg address = family.is_kept ? call("make_kept", {words, cell_size, builder_.integer(number)})
                                     : call("make_table", {words, cell_size});
  return values_.one({Shape::heap, {allocated(address)}, number});
}

// A record that holds a row means nothing once rows have moved.
void Heap::keep(const Alternative& value) {
  if (value.shape == Shape::pooled)
    call("keep_string", {builder_.select(value.when, value.regs[0], builder_.integer(0))});
  if (value.shape == Shape::record && evaluator_.host().field(value.object, "__parts") == HostValue::of(0.0))
    evaluator_.give_up("it keeps the agent that an initialiser was given");
  if (value.shape != Shape::heap) return;
  if (is_copy(value)) evaluator_.give_up("it keeps a part of a large captured table, or of one keyed by agents");
  learn(family_of(value).is_kept);
}

Value Heap::make_box(Spot declaration) {
  const auto [entry, is_new] = lessons_.family_of.try_emplace(declaration, int(lessons_.families->size()));
  if (is_new) lessons_.families->push_back({.is_kept = true, .is_variable = true});
  return make(entry->second);
}

Value Heap::get_boxed(Value box) { return get(box->alternatives[0], values_.string("")->alternatives[0]); }

void Heap::set_boxed(Value box, Value value) { set(box->alternatives[0], values_.string("")->alternatives[0], value); }

Reg Heap::directory(Reg place) {
  const Reg start = builder_.input(evaluator_.out().captures->copies_input());
  return builder_.item(builder_.convert(start, Type::i64), place);
}

Value Heap::copy_of(const Alternative& tables) {
  const auto root_of = [&](const HostValue& table) { return *lessons_.copies->find(table.object); };
  const Reg place = values_.number_for_each(tables, [&](const HostValue& each) { return root_of(each).place; });
  const Reg address = builder_.convert(directory(place), Type::i64);
  const Reg family = values_.number_for_each(tables, [&](const HostValue& each) { return root_of(each).family; });
  std::set<int> families;
  for (const HostValue& each : *tables.options)
    if (!each.is_nil()) families.insert(root_of(each).family);

  std::vector<Alternative> copies;
  for (const int each : families) {
    const Reg is_this = builder_.arithmetic(Op::equal, family, builder_.integer(each));
    copies.push_back({.shape = Shape::heap, .regs = {address}, .object = each, .when = is_this});
  }
  return values_.make(std::move(copies));
}

// Gives the place of the value's sort among the contents, which are widened to hold it.
size_t Heap::admit(Contents& contents, const Alternative& value) {
  const Type narrowest = value.shape == Shape::boolean ? Type::boolean : Type::i64;
  const size_t place =
      contents.admit(value.shape, value.object, std::vector(value.regs.size(), narrowest), lessons_.grew);
  for (size_t part = 0; part < value.regs.size(); ++part) {
    Type& held = contents.sorts[place].parts[part];
    const bool must_be_double = value.shape == Shape::number || builder_.type(value.regs[part]) == Type::f64;
    if (held != Type::i64 || !must_be_double) continue;
    held = Type::f64;
    lessons_.grew = true;
  }
  return place;
}

// The choice's place among the sort's options, which are given any of its own that they lack.
Reg Heap::place_among(Contents::Sort& sort, const Alternative& choice) {
  return values_.number_for_each(choice, [&](const HostValue& option) { return sort.admit(option, lessons_.grew); });
}

// An integer that is not the cell's value is made 0, since it may serve as an index before its tag is looked at.
Value Heap::read(const Contents& contents, Reg address, int offset) {
  if (contents.sorts.empty()) return values_.nil();
  std::vector<Reg> words;
  for (int i = 0; i < contents.cell_size; ++i) words.push_back(word(address, offset + i));
  const auto has_tag = [&](size_t tag) {
    return builder_.arithmetic(Op::equal, words[0], builder_.number(double(tag)));
  };

  std::vector<Alternative> alternatives{{.shape = Shape::nil, .when = has_tag(0)}};
  for (const Contents::Sort& sort : contents.sorts) {
    Alternative held{.shape = sort.shape, .object = sort.object, .when = has_tag(alternatives.size())};
    if (sort.shape == Shape::choice) held.options = &names_.emplace_back(sort.options);
    for (size_t part = 0; part < sort.parts.size(); ++part) {
      Reg reg = words[1 + part];
      if (sort.parts[part] == Type::boolean) reg = builder_.arithmetic(Op::equal, reg, builder_.number(1));
      if (sort.parts[part] == Type::i64)
        reg = builder_.convert(builder_.select(held.when, reg, builder_.number(0)), Type::i64);
      held.regs.push_back(reg);
    }
    alternatives.push_back(std::move(held));
  }
  return values_.make(std::move(alternatives));
}

void Heap::write(Contents& contents, Reg address, int offset, Value value) {
  std::vector<Reg> words{builder_.number(0)};
  for (const Alternative& each : value->alternatives) {
    if (each.shape == Shape::nil) continue;
    const size_t place = admit(contents, each);
    words[0] = builder_.select(each.when, builder_.number(double(place + 1)), words[0]);
    words.resize(std::max(words.size(), 1 + each.regs.size()), builder_.undefined(Type::f64));
    for (size_t part = 0; part < each.regs.size(); ++part) {
      Reg reg = each.regs[part];
      if (each.shape == Shape::boolean) reg = builder_.one_or_zero(reg);
      if (each.shape == Shape::choice) reg = place_among(contents.sorts[place], each);
      words[1 + part] = builder_.select(each.when, builder_.convert(reg, Type::f64), words[1 + part]);
    }
  }
  for (size_t i = 0; i < words.size(); ++i) builder_.put(address, builder_.integer(offset + int64_t(i)), words[i]);
}

// Checks that a cell can hold the value, and has any table in it live as long as its holder.
void Heap::keep_alive(const Family& holder, Value value) {
  for (const Alternative& each : value->alternatives) {
    switch (each.shape) {
      case Shape::table: evaluator_.move_to_heap(each, kKeepsFromLoop);
      case Shape::heap: outlives(each.object, holder.depth); break;
      case Shape::text: evaluator_.give_up(kBuildsString);
      case Shape::stale: evaluator_.give_up(kKeepsFromLoop);
      case Shape::closure:
      case Shape::sequence:
      case Shape::body: evaluator_.give_up(kKeepsFunction);
      default: break;
    }
    if (holder.is_kept) keep(each);
  }
}

// The key, if it is a name with a cell of its own.
std::optional<HostValue> Heap::own_cell_name(Family& family, const Alternative& key) {
  if (key.shape == Shape::pooled) learn(family.names_are_entries);
  if (key.shape != Shape::choice) return std::nullopt;
  const std::optional<HostValue> name = values_.known(key);
  if (!name) learn(family.names_are_entries);
  return family.names_are_entries ? std::nullopt : name;
}

Heap::Key Heap::name_key(Family& family, const Alternative& choice, bool adds) {
  constexpr double kUnknown = -1;
  if (adds || family.has_field_keys) {
    for (const HostValue& option : *choice.options)
      if (!option.is_nil()) lessons_.grew |= family.names.try_emplace(option).second;
  }
  const std::map<HostValue, double> ranks = family.ranks();
  const Reg rank = values_.number_for_each(choice, [&](const HostValue& option) {
    const auto found = ranks.find(option);
    return found == ranks.end() ? kUnknown : found->second;
  });
  return {builder_.number(Tables::Key::kName), rank, builder_.number(0)};
}

// One that equals a name is that name.
Heap::Key Heap::field_key(Family& family, const Alternative& pooled, bool adds) {
  if (adds) learn(family.has_field_keys);
  Options names;
  for (const auto& entry : family.names) names.push_back(entry.first);
  const Reg rank = values_.place_of_pooled(pooled.regs[0], names);
  const Reg is_name = builder_.arithmetic(Op::at_most, builder_.integer(0), rank);
  const Reg otherwise = builder_.number(Tables::Key::kPooled);
  const Reg sort = builder_.select(is_name, builder_.number(Tables::Key::kName), otherwise);
  return {sort, builder_.convert(builder_.select(is_name, rank, pooled.regs[0]), Type::f64), builder_.number(0)};
}

Heap::Key Heap::agent_key(Family& family, const Alternative& agent, bool adds) {
  const Values parts = evaluator_.call_helper("key_parts", {values_.one(agent)});
  const auto kind = int(evaluator_.constant(parts[0]).numbers[0]);
  if (adds) lessons_.grew |= family.agent_keys.try_emplace(kind, evaluator_.constant(parts[1]).object).second;
  const auto number = [&](size_t i) { return parts[i]->alternatives[0].regs[0]; };
  return {builder_.number(Tables::Key::kFirstKind + kind), number(3), number(2)};
}

// A copy is not the table that it stands for, which may be a key too.
Heap::Key Heap::table_key(Family& family, const Alternative& table, bool adds) {
  if (family.is_copy || is_copy(table)) evaluator_.give_up(kKeysByOwn);
  if (adds) {
    keep_alive(family, values_.one(table));
    lessons_.grew |= family.table_keys.insert(table.object).second;
  }
  return {builder_.number(Tables::Key::kTable), builder_.convert(table.regs[0], Type::f64), builder_.number(0)};
}

Heap::Key Heap::key_of(Family& family, const Alternative& key, bool adds) {
  const Reg zero = builder_.number(0);
  switch (key.shape) {
    case Shape::boolean:
      if (adds) learn(family.has_boolean_keys);
      return {builder_.number(Tables::Key::kBoolean), builder_.one_or_zero(key.regs[0]), zero};
    case Shape::number:
      if (adds) learn(family.has_number_keys);
      return {builder_.number(Tables::Key::kNumber), key.regs[0], zero};
    case Shape::choice: return name_key(family, key, adds);
    case Shape::pooled: return field_key(family, key, adds);
    case Shape::record: return agent_key(family, key, adds);
    case Shape::heap: return table_key(family, key, adds);
    case Shape::table: evaluator_.move_to_heap(key, kKeysByOwn);
    case Shape::text: evaluator_.give_up(kBuildsString);
    case Shape::stale: evaluator_.give_up(kKeepsFromLoop);
    default: evaluator_.give_up(kKeysByOwn);
  }
}

// The address of a key's cell. Keys from 1 to the length need no call.
Reg Heap::entry(const Alternative& table, const Alternative& given, bool adds) {
  Family& family = family_of(table);
  const Reg address = table.regs[0];
  const Key key = key_of(family, given, adds);
  const Flow::Code by_call = [&] {
    const Reg body = word(address, Tables::kBody);
    if (adds) return Values{values_.number(allocated(call("add_entry", {body, key.sort, key.number, key.slot})))};
    if (family.is_copy)
      return Values{values_.number(call("find_copied", {directory(builder_.integer(0)), body, key.sort, key.number}))};
    return Values{values_.number(call("find_entry", {body, key.sort, key.number}))};
  };
  const Flow::Code in_array = [&] {
    const Reg one = builder_.integer(1);
    const Reg index = builder_.arithmetic(Op::subtract, builder_.convert(key.number, Type::i64), one);
    return Values{values_.number(cell_at(address, index, family.entries.cell_size))};
  };

  Reg inside = builder_.boolean(false);
  if (given.shape == Shape::number) {
    inside = builder_.arithmetic(Op::at_most, builder_.number(1), key.number);
    inside = builder_.both(inside, builder_.arithmetic(Op::at_most, key.number, word(address, Tables::kLength)));
    inside = builder_.both(inside, builder_.arithmetic(Op::equal, builder_.unary(Op::floor, key.number), key.number));
  }
  return evaluator_.flow().branch(inside, in_array, by_call)[0]->alternatives[0].regs[0];
}

Value Heap::get(const Alternative& table, const Alternative& key) {
  Family& family = family_of(table);
  if (const std::optional<HostValue> name = own_cell_name(family, key)) {
    const auto found = family.names.find(*name);
    if (found == family.names.end()) return values_.nil();
    return read(found->second, table.regs[0], family.offset_of(&*name));
  }
  if (key.shape == Shape::nil || !family.has_entries) return values_.nil();
  return read(family.entries, entry(table, key, false), 0);
}

Value Heap::in_memory(Value value) {
  if (std::ranges::count(value->alternatives, Shape::table, &Alternative::shape) == 0) return value;
  const auto moved = [&](const Alternative& each) {
    return Values{each.shape == Shape::table ? evaluator_.as_if_moved(each, kKeepsFromLoop) : values_.one(each)};
  };
  return evaluator_.first(evaluator_.cases(value, moved));
}

void Heap::set(const Alternative& table, const Alternative& key, Value given) {
  const Value value = evaluator_.is_mind() ? in_memory(given) : given;
  Family& family = family_of(table);
  Flow& flow = evaluator_.flow();
  keep_alive(family, value);
  if (family.is_kept && key.shape == Shape::pooled) keep(key);
  evaluator_.note_store(table.object);
  if (const std::optional<HostValue> name = own_cell_name(family, key)) {
    const auto [named, is_new] = family.names.try_emplace(*name);
    lessons_.grew |= is_new;
    if (family.names.size() > kMostNames) evaluator_.give_up("this local table has too many names");
    write(named->second, table.regs[0], family.offset_of(&*name), value);
    return;
  }

  if (key.shape == Shape::nil) evaluator_.fail("table index is nil");
  if (key.shape == Shape::number) {
    const Reg is_nan = builder_.negation(builder_.arithmetic(Op::equal, key.regs[0], key.regs[0]));
    flow.only_if(is_nan, [&] { evaluator_.fail("table index is NaN"); });
  }
  learn(family.has_entries);
  const Flow::Code remove = [&] {
    const Key parts = key_of(family, key, false);
    call("remove_entry", {word(table.regs[0], Tables::kBody), parts.sort, parts.number});
    return Values{};
  };
  const Flow::Code add = [&] {
    const Value present = values_.narrowed(value, "nil", false);
    write(family.entries, entry(table, key, true), 0, present);
    return Values{};
  };
  flow.branch(evaluator_.equal(value, values_.nil()), remove, add, true);
}

Reg Heap::length(const Alternative& table) {
  if (family_of(table).has_holes) evaluator_.give_up("it takes the length of a captured table that has holes");
  return family_of(table).has_entries ? word(table.regs[0], Tables::kLength) : builder_.number(0);
}

std::vector<HostValue> Heap::names(const Alternative& table) {
  const Family& family = family_of(table);
  const bool has_objects = !family.agent_keys.empty() || !family.table_keys.empty();
  if (family.has_boolean_keys || family.has_number_keys || family.has_field_keys || has_objects)
    evaluator_.give_up("it gives a list or a map where the keys must be known before it runs");
  std::vector<HostValue> found;
  for (const auto& entry : family.names) found.push_back(entry.first);
  return found;
}

Values Heap::list_keys(const Alternative& table) {
  Family& family = family_of(table);
  learn(family.has_entries);
  learn(family.names_are_entries);
  const auto is_text = [](const auto& entry) { return entry.first.type == HostType::string; };
  if (family.has_field_keys) evaluator_.give_up("it loops with pairs over keys that come from string fields");
  if (family.lacks_some_keys || !family.table_keys.empty() || !std::ranges::all_of(family.names, is_text))
    evaluator_.give_up("it loops with pairs over keys that have no order");

  made_.push_back(nullptr);
  const Reg body = word(table.regs[0], Tables::kBody);
  const Reg list = allocated(family.is_copy ? call("list_copied", {directory(builder_.integer(0)), body})
                                            : call("list_keys", {body}));
  return {values_.number(list), values_.number(word(list, Tables::kLength))};
}

Value Heap::listed_key(const Alternative& table, Reg list, Reg place) {
  const Family& family = family_of(table);
  const Reg cell = cell_at(list, builder_.convert(place, Type::i64), Tables::kKeyWords);
  const Reg sort = word(cell, 0);
  const Reg number = word(cell, 1);
  const auto is = [&](int wanted) { return builder_.arithmetic(Op::equal, sort, builder_.number(wanted)); };

  std::vector<Alternative> keys;
  if (family.has_boolean_keys) {
    const Reg truth = builder_.arithmetic(Op::equal, number, builder_.number(1));
    keys.push_back({.shape = Shape::boolean, .regs = {truth}, .when = is(Tables::Key::kBoolean)});
  }
  if (family.has_number_keys)
    keys.push_back({.shape = Shape::number, .regs = {number}, .when = is(Tables::Key::kNumber)});
  if (!family.names.empty()) {
    Options& options = names_.emplace_back();
    for (const auto& entry : family.names) options.push_back(entry.first);
    const Reg is_name = is(Tables::Key::kName);
    const Reg rank = builder_.convert(builder_.select(is_name, number, builder_.number(0)), Type::i64);
    keys.push_back({.shape = Shape::choice, .regs = {rank}, .options = &options, .when = is_name});
  }
  for (const auto& [kind, held] : family.agent_keys) {
    const Reg is_of_kind = is(Tables::Key::kFirstKind + kind);
    keys.push_back({.shape = Shape::record, .regs = {word(cell, 2), number}, .object = held, .when = is_of_kind});
  }
  return keys.empty() ? values_.nil() : values_.make(std::move(keys));
}

void Heap::outlives(int number, int depth) {
  Family& family = (*lessons_.families)[number];
  if (depths_mislead || depth >= family.depth || family.is_kept) return;
  family.depth = depth;
  lessons_.grew = true;
}

// Lanes that are still in a loop start each turn together, and any that have left took none of its tables along.
void Heap::free_in_turns(size_t first) {
  const int depth = evaluator_.flow().loop_depth() + 1;
  const auto ends_with_turn = [&](const Family* family) { return family == nullptr || family->depth >= depth; };
  const std::span<const Family*> made = std::span(made_).subspan(first);
  if (made.empty() || !std::ranges::all_of(made, ends_with_turn)) return;

  std::vector<ir::Instruction>& code = builder_.region->code;
  ir::Instruction loop = std::move(code.back());
  SKEIN_ASSERT(loop.op == Op::loop);
  code.pop_back();
  call("release_tables", {call("mark_tables", {})});
  std::vector<ir::Instruction>& turn = loop.regions[0]->code;
  turn.insert(turn.begin(), std::move(code.back()));
  code.back() = std::move(loop);
}

void Heap::free_at_start(ir::Region& body) {
  if (made_.empty()) return;
  builder_.region = &body;
  call("release_tables", {builder_.integer(0)});
  std::rotate(body.code.begin(), body.code.end() - 1, body.code.end());
}

}  // namespace skein::lower
