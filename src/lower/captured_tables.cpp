// Looking up in the tables that a function has captured. A key that is known is looked up now. For one that is not, all
// that it may find is read now, and the kernel picks among those. Where that would be too much, or the keys are agents,
// the kernel reads a copy of the table (copies.h).
#include <algorithm>
#include <cmath>

#include "lower/evaluator.h"

namespace skein::lower {
namespace {

using How = Captures::How;
using HostType = HostValue::Type;

// Each takes some hundreds of bytes.
constexpr double kMostWatchedEntries = 1 << 17;

}  // namespace

Value Evaluator::import(const Reading& reading) {
  if (lessons_ != nullptr && lessons_->goes_both_ways && reading.value.type == HostType::boolean)
    return values_.boolean(builder_.arithmetic(Op::less, row_, builder_.integer(1)));
  if (manner_ != Manner::eager || reading.value.type != HostType::number) return values_.input(reading);
  captures_.pin(reading);
  return values_.constant(reading.value);
}

bool Evaluator::may_choose_plain_table(const Alternative& choice) {
  return std::ranges::any_of(*choice.options, [&](const HostValue& option) {
    return option.type == HostType::table && metatable_of(option, true).is_nil();
  });
}

bool Evaluator::is_copied(const Alternative& tables) const {
  if (tables.shape != Shape::choice || lessons_ == nullptr || !lessons_->copies) return false;
  return std::ranges::all_of(*tables.options, [&](const HostValue& option) {
    return option.is_nil() || (option.type == HostType::table && lessons_->copies->find(option.object) != nullptr);
  });
}

Value Evaluator::copy_of(const Alternative& tables) {
  if (is_copied(tables)) return heap_->copy_of(tables);
  std::vector<int> names;
  for (const HostValue& option : *tables.options) {
    if (option.is_nil()) continue;
    if (option.type != HostType::table || !metatable_of(option, true).is_nil())
      give_up("it looks an agent or a number up in a captured table that has a metatable");
    names.push_back(option.object);
  }
  if (lessons_ == nullptr) give_up(kTooLarge);
  if (!lessons_->copies) lessons_->copies = std::make_shared<Copies>(captures_.shared_host(), lessons_->families);
  lessons_->copies->add(names);
  throw TryAgain{};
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
    if (range.is_nil() || !metatable_of(table, watch).is_nil()) return index(copy_of(tables), values_.number(key));
    least = std::min(least, range.numbers[0]);
    greatest = std::max(greatest, range.numbers[1]);
  }
  if (least > greatest) return values_.nil();
  const double width = greatest - least + 1;
  if (!(width * double(tables.options->size()) <= kMostWatchedEntries))
    return index(copy_of(tables), values_.number(key));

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

// The string is one of the table's own keys, or it finds nothing.
Value Evaluator::index_host_by_pooled(const Alternative& tables, Reg key, bool watch) {
  const Case look_up = [&](const Alternative& one) {
    const HostValue table = constant(one);
    if (!metatable_of(table, watch).is_nil()) give_up("it looks a string field up in a table that has a metatable");
    captures_.read(How::key_count, table.object, {}, watch);
    Options& names = options_.emplace_back(host_.keys(table.object));
    std::erase_if(names, [](const HostValue& name) { return name.type != HostType::string; });
    std::sort(names.begin(), names.end());
    if (names.empty()) return Values{values_.nil()};

    const Reg place = values_.place_of_pooled(key, names);
    const Alternative name{.shape = Shape::choice, .regs = {place}, .options = &names};
    const Flow::Code found = [&] { return Values{index_host(one, values_.one(name)->alternatives[0], watch)}; };
    return flow_.branch(builder_.arithmetic(Op::at_most, builder_.integer(0), place), found,
                        [&] { return Values{values_.nil()}; });
  };
  return first(cases(values_.one(tables), look_up, Choices::split));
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
  if (key.shape == Shape::record || is_copied(tables)) return index(copy_of(tables), values_.one(key));
  if (key.shape == Shape::pooled) return index_host_by_pooled(tables, key.regs[0], watch);
  if (name || key.shape == Shape::choice) return index_host_by_choice(tables, key, watch);
  if (key.shape == Shape::number) return index_host_by_number(tables, key.regs[0], watch);
  if (key.shape == Shape::text) give_up(kBuildsString);
  if (key.shape != Shape::boolean) give_up("it keys a table by a table or a function that it made");

  const auto with = [&](bool truth) {
    return Values{index(values_.one(tables), values_.boolean(truth), nullptr, watch)};
  };
  return first(flow_.branch(key.regs[0], [&] { return with(true); }, [&] { return with(false); }));
}

}  // namespace skein::lower
