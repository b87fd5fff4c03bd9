#include "lower/value.h"

#include <algorithm>
#include <set>

#include "platform/assert.h"

namespace skein::lower {
namespace {

using HostType = HostValue::Type;

// An alternative that could hold the value, with no registers yet.
Alternative shape_of(const HostValue& value) {
  switch (value.type) {
    case HostType::nil: return {Shape::nil};
    case HostType::boolean: return {Shape::boolean};
    case HostType::number: return {Shape::number};
    case HostType::record: return {Shape::record, {}, value.object};
    default: return {Shape::choice};
  }
}

// The place of the group that is like the alternative, which is added if there is none.
size_t find_or_add_group(std::vector<Alternative>& groups, const Alternative& alternative) {
  for (size_t place = 0; place < groups.size(); ++place)
    if (groups[place].is_like(alternative)) return place;
  groups.push_back(alternative);
  return groups.size() - 1;
}

const Alternative* alternative_like(Value value, const Alternative& group) {
  if (value == nullptr) return nullptr;
  for (const Alternative& each : value->alternatives)
    if (each.is_like(group)) return &each;
  return nullptr;
}

// Lua's name for a shape, where the shape alone tells it.
std::string_view plain_type_name(Shape shape) {
  switch (shape) {
    case Shape::nil: return "nil";
    case Shape::boolean: return "boolean";
    case Shape::number: return "number";
    default: return "";
  }
}

}  // namespace

ValueStore::ValueStore(ir::Builder& builder, Captures& captures)
    : builder_(builder), captures_(captures), nil_(make({Alternative{}})) {}

Value ValueStore::make(std::vector<Alternative> alternatives) {
  SKEIN_ASSERT(!alternatives.empty());
  if (alternatives.size() == 1) alternatives[0].when = builder_.boolean(true);
  Reg latest = ir::kNoReg;
  const auto note = [&](Reg reg) {
    if (reg > latest && !builder_.is_global(reg)) latest = reg;
  };
  for (const Alternative& each : alternatives) {
    note(each.when);
    std::ranges::for_each(each.regs, note);
  }
  return &variants_.emplace_back(Variant{.alternatives = std::move(alternatives), .latest = latest});
}

Value ValueStore::one(Alternative alternative) {
  if (alternative.shape == Shape::nil) return nil_;
  if (alternative.shape == Shape::boolean || alternative.shape == Shape::number)
    return of_register(alternative.shape, alternative.regs[0]);
  std::vector<Alternative> alone;
  alone.push_back(std::move(alternative));
  return make(std::move(alone));
}

Value ValueStore::of_register(Shape shape, Reg reg) {
  if (size_t(reg) >= by_register_.size()) by_register_.resize(builder_.next_reg());
  Value& made = by_register_[reg];
  if (made == nullptr) made = make({{shape, {reg}}});
  SKEIN_ASSERT(made->alternatives[0].shape == shape);
  return made;
}

Value ValueStore::only_option(HostValue option) {
  Options& options = options_.emplace_back();
  options.push_back(std::move(option));
  return one({.shape = Shape::choice, .regs = {builder_.integer(0)}, .options = &options});
}

Value ValueStore::string(const std::string& text) {
  Value& made = by_text_[text];
  if (made == nullptr) made = only_option(HostValue::of(text));
  return made;
}

Value ValueStore::constant(const HostValue& value) {
  if (value.type == HostType::boolean) return boolean(value.numbers[0] != 0);
  if (value.type == HostType::string) return string(value.text);
  if (value.type == HostType::other) return only_option(value);
  if (value.type == HostType::table || value.type == HostType::function) {
    if (size_t(value.object) >= by_object_.size()) by_object_.resize(value.object + 1);
    Value& made = by_object_[value.object];
    if (made == nullptr) made = only_option(value);
    return made;
  }
  Alternative made = shape_of(value);
  for (const double part : value.numbers) made.regs.push_back(builder_.number(part));
  return one(made);
}

Value ValueStore::input(const Reading& reading) {
  Alternative made = shape_of(reading.value);
  if (made.shape != Shape::number && made.shape != Shape::record) {
    captures_.pin(reading);
    return constant(reading.value);
  }
  for (size_t part = 0; part < reading.value.numbers.size(); ++part) {
    const Reg input = builder_.input(captures_.follow(reading, part));
    made.regs.push_back(copies_inputs ? builder_.emit(Op::copy, Type::f64, {input}) : input);
  }
  return one(made);
}

Reg ValueStore::look_up(Reg index, const std::vector<Reading>& readings, size_t part) {
  return builder_.load(captures_.follow_all(readings, part), index);
}

// Takes the cheapest way that serves: one constant, the index plus a constant, a chain of selects, or a list.
Reg ValueStore::look_up(Reg index, const Constants& constants) {
  constexpr size_t kLongestChain = 6;
  std::set<double> distinct;
  std::set<double> offsets;
  for (size_t i = 0; i < constants.size(); ++i) {
    if (!constants[i]) continue;
    distinct.insert(*constants[i]);
    offsets.insert(*constants[i] - double(i));
  }
  if (distinct.size() == 1) return builder_.integer(int64_t(*distinct.begin()));
  if (offsets.size() == 1) return builder_.arithmetic(Op::add, index, builder_.number(*offsets.begin()));

  if (constants.size() > kLongestChain) {
    std::vector<Reading> readings;
    for (const std::optional<double>& each : constants) readings.push_back({HostValue::of(each.value_or(0))});
    return builder_.convert(look_up(index, readings, 0), Type::i64);
  }
  Reg result = builder_.undefined(Type::i64);
  for (size_t i = 0; i < constants.size(); ++i) {
    if (!constants[i]) continue;
    const Reg here = builder_.arithmetic(Op::equal, index, builder_.integer(int64_t(i)));
    result = builder_.select(here, builder_.integer(int64_t(*constants[i])), result);
  }
  return result;
}

// One number of whichever of `members` is picked. Whole constants can be computed; all else is read from a list.
Reg ValueStore::pick_part(Reg index, const std::vector<Reading>& readings, const std::vector<size_t>& members,
                          Shape shape, size_t part) {
  const auto is_whole_constant = [&](size_t member) {
    const Reading& reading = readings[member];
    return !reading.is_watched() && builder_.is_whole(builder_.number(reading.value.numbers[part]));
  };
  Reg picked = ir::kNoReg;
  if (shape != Shape::record && std::ranges::all_of(members, is_whole_constant)) {
    Constants constants(readings.size());
    for (const size_t member : members) constants[member] = readings[member].value.numbers[part];
    picked = builder_.convert(look_up(index, constants), Type::f64);
  } else {
    picked = look_up(index, readings, part);
  }
  return shape == Shape::boolean ? builder_.arithmetic(Op::equal, picked, builder_.number(1)) : picked;
}

// Sorts the readings into groups that are alike. The index then picks a group, and within each group a value.
Value ValueStore::pick(Reg index, const std::vector<Reading>& readings, const std::vector<bool>& possible) {
  SKEIN_ASSERT(possible.size() == readings.size());
  std::vector<Alternative> groups;
  std::vector<std::vector<size_t>> members;
  Constants group_of(readings.size());
  for (size_t i = 0; i < readings.size(); ++i) {
    if (!possible[i]) continue;
    Alternative like = shape_of(readings[i].value);
    like.regs.resize(like.shape == Shape::choice ? 1 : readings[i].value.numbers.size());
    const size_t group = find_or_add_group(groups, like);
    members.resize(groups.size());
    members[group].push_back(i);
    group_of[i] = double(group);
  }
  if (groups.empty()) return nil_;

  const Reg picked_group = look_up(index, group_of);
  for (size_t place = 0; place < groups.size(); ++place) {
    Alternative& group = groups[place];
    group.when = builder_.arithmetic(Op::equal, picked_group, builder_.integer(int64_t(place)));
    if (group.shape == Shape::choice) {
      Options& options = options_.emplace_back(readings.size());
      for (const size_t member : members[place]) options[member] = readings[member].value;
      group.regs = {index};
      group.options = &options;
      continue;
    }
    for (size_t part = 0; part < group.regs.size(); ++part)
      group.regs[part] = pick_part(index, readings, members[place], group.shape, part);
  }
  return make(std::move(groups));
}

std::optional<HostValue> ValueStore::known(const Alternative& alternative) const {
  const Shape shape = alternative.shape;
  if (shape == Shape::nil) return HostValue{};
  if (shape == Shape::choice && alternative.options->size() == 1) return alternative.options->front();
  if (shape != Shape::boolean && shape != Shape::number && shape != Shape::choice) return std::nullopt;

  const std::optional<double> value = builder_.known(alternative.regs[0]);
  if (!value) return std::nullopt;
  if (shape == Shape::boolean) return HostValue::truth(*value != 0);
  if (shape == Shape::number) return HostValue::of(*value);
  return (*alternative.options)[size_t(*value)];
}

std::optional<HostValue> ValueStore::known(Value value) const {
  if (value->is_mixed()) return std::nullopt;
  return known(value->alternatives[0]);
}

Reg ValueStore::truth(Value value) {
  Reg untrue = builder_.boolean(false);
  for (const Alternative& each : value->alternatives) {
    if (each.shape == Shape::nil) untrue = builder_.either(untrue, each.when);
    if (each.shape != Shape::boolean) continue;
    const Reg is_false = builder_.both(each.when, builder_.negation(each.regs[0]));
    untrue = builder_.either(untrue, is_false);
  }
  return builder_.negation(untrue);
}

// Where nothing is left the code cannot be reached, and any value will do. So too in the next.
Value ValueStore::narrowed(Value value, std::string_view type, bool is_so) {
  const bool asks_for_plain = type == "nil" || type == "boolean" || type == "number";
  std::vector<Alternative> kept;
  for (const Alternative& each : value->alternatives) {
    const std::string_view name = plain_type_name(each.shape);
    const bool cannot_tell = each.shape == Shape::stale || (name.empty() && !asks_for_plain);
    const bool is_of_type = name == type;
    if (cannot_tell || is_of_type == is_so) kept.push_back(each);
  }
  return kept.empty() ? value : make(std::move(kept));
}

Value ValueStore::narrowed(Value value, bool truth) {
  if (!value->is_mixed() && !value->may_be_absent() && value->alternatives[0].shape != Shape::boolean) return value;
  std::vector<Alternative> kept;
  for (Alternative each : value->alternatives) {
    if (each.shape == Shape::boolean) {
      const bool is_opposite = truth ? builder_.is_false(each.regs[0]) : builder_.is_true(each.regs[0]);
      if (is_opposite) continue;
      each.regs[0] = builder_.boolean(truth);
    } else {
      const bool is_true = each.shape != Shape::nil;
      if (is_true != truth) continue;
    }
    kept.push_back(std::move(each));
  }
  return kept.empty() ? value : make(std::move(kept));
}

// The first's options keep their places, and it is itself the result if the second adds none.
const Options* ValueStore::united(const Options* a, const Options* b) {
  if (a == b || *a == *b) return a;
  std::set<HostValue> present(a->begin(), a->end());
  Options all = *a;
  for (const HostValue& option : *b) {
    if (option.is_nil() || present.contains(option)) continue;
    present.insert(option);
    all.push_back(option);
  }
  return all.size() == a->size() ? a : &options_.emplace_back(std::move(all));
}

// The choice's index among `options`, which hold all of its own.
Reg ValueStore::renumbered(const Alternative& choice, const Options& options) {
  const Options& own = *choice.options;
  const bool same_places = own.size() <= options.size() && std::equal(own.begin(), own.end(), options.begin());
  if (same_places) return choice.regs[0];

  std::map<HostValue, double> places;
  for (size_t i = 0; i < options.size(); ++i) places.try_emplace(options[i], double(i));
  return number_for_each(choice, [&](const HostValue& option) { return places.at(option); });
}

// Only the one, if it is known which is chosen.
ValueStore::Constants ValueStore::numbers_of(const Alternative& choice,
                                             const std::function<double(const HostValue&)>& numbering) const {
  const Options& options = *choice.options;
  Constants numbers(options.size());
  for (size_t i = 0; i < options.size(); ++i)
    if (!options[i].is_nil()) numbers[i] = numbering(options[i]);
  if (const std::optional<double> index = builder_.known(choice.regs[0])) numbers = {numbers[size_t(*index)]};
  return numbers;
}

Reg ValueStore::number_for_each(const Alternative& choice, const std::function<double(const HostValue&)>& numbering) {
  return look_up(choice.regs[0], numbers_of(choice, numbering));
}

Reg ValueStore::fixed_input(double whole) {
  return builder_.convert(builder_.input(captures_.follow({HostValue::of(whole)}, 0)), Type::i64);
}

// How it is done depends on how many there are, and not on what they are.
Reg ValueStore::look_up_inputs(Reg index, const Constants& numbers) {
  constexpr size_t kLongestChain = 6;
  if (numbers.size() > kLongestChain) {
    std::vector<Reading> readings;
    for (const std::optional<double>& each : numbers) readings.push_back({HostValue::of(each.value_or(0))});
    return builder_.convert(look_up(index, readings, 0), Type::i64);
  }
  Reg result = fixed_input(numbers.front().value_or(0));
  for (size_t i = 1; i < numbers.size(); ++i) {
    const Reg here = builder_.arithmetic(Op::equal, index, builder_.integer(int64_t(i)));
    result = builder_.select(here, fixed_input(numbers[i].value_or(0)), result);
  }
  return result;
}

Reg ValueStore::input_for_each(const Alternative& choice, const std::function<double(const HostValue&)>& numbering) {
  return look_up_inputs(choice.regs[0], numbers_of(choice, numbering));
}

Reg ValueStore::pool_number(const Alternative& choice) {
  return input_for_each(choice, [&](const HostValue& option) {
    return option.type == HostType::string ? captures_.host().pool_number(option.text) : -1;
  });
}

// A few are compared in turn. Many are looked up in a list by their numbers.
Reg ValueStore::place_of_pooled(Reg number, const Options& options) {
  constexpr size_t kLongestChain = 24;
  std::map<std::string, int64_t> places;
  for (size_t place = 0; place < options.size(); ++place)
    if (options[place].type == HostType::string) places[options[place].text] = int64_t(place);

  if (places.size() <= kLongestChain) {
    Reg found = builder_.integer(-1);
    for (const auto& [text, place] : places) {
      const Reg is_it = builder_.arithmetic(Op::equal, number, fixed_input(captures_.host().pool_number(text)));
      found = builder_.select(is_it, builder_.integer(place), found);
    }
    return found;
  }
  Constants by_number;
  for (const auto& [text, place] : places) {
    const auto each = size_t(captures_.host().pool_number(text));
    by_number.resize(std::max(by_number.size(), each + 2), -1.0);
    by_number[each] = double(place);
  }
  const Reg past_last = fixed_input(double(by_number.size() - 1));
  const Reg is_listed = builder_.arithmetic(Op::less, number, past_last);
  return look_up_inputs(builder_.select(is_listed, number, past_last), by_number);
}

// A part stays an integer if it is one on some path, and whole on all.
Type ValueStore::type_for_part(const std::vector<const Alternative*>& members, size_t part) const {
  if (members[0]->shape == Shape::boolean) return Type::boolean;
  const auto is_integer = [&](const Alternative* each) { return builder_.type(each->regs[part]) == Type::i64; };
  const auto is_whole = [&](const Alternative* each) { return builder_.is_whole(each->regs[part]); };
  return std::ranges::any_of(members, is_integer) && std::ranges::all_of(members, is_whole) ? Type::i64 : Type::f64;
}

Layout ValueStore::layout(const Values& values) {
  Layout layout;
  std::vector<Alternative>& groups = layout.variant.alternatives;
  std::vector<std::vector<const Alternative*>> members;
  for (const Value value : values) {
    if (value == nullptr) continue;
    for (const Alternative& each : value->alternatives) {
      const size_t place = find_or_add_group(groups, each);
      members.resize(groups.size());
      members[place].push_back(&each);
      if (each.shape == Shape::choice) groups[place].options = united(groups[place].options, each.options);
    }
  }
  for (size_t place = 0; place < groups.size(); ++place) {
    if (layout.variant.is_mixed()) layout.types.push_back(Type::boolean);
    for (size_t part = 0; part < groups[place].regs.size(); ++part)
      layout.types.push_back(type_for_part(members[place], part));
  }
  return layout;
}

void ValueStore::flatten(Value value, const Layout& layout, std::vector<Reg>& into) {
  const size_t start = into.size();
  for (const Alternative& group : layout.variant.alternatives) {
    const Alternative* held = alternative_like(value, group);
    if (layout.variant.is_mixed()) into.push_back(held != nullptr ? held->when : builder_.boolean(false));
    for (size_t part = 0; part < group.regs.size(); ++part) {
      const Type type = layout.types[into.size() - start];
      if (held == nullptr) {
        into.push_back(builder_.undefined(type));
      } else if (group.shape == Shape::choice) {
        into.push_back(renumbered(*held, *group.options));
      } else {
        into.push_back(builder_.convert(held->regs[part], type));
      }
    }
  }
  SKEIN_ASSERT(into.size() - start == layout.types.size());
}

Value ValueStore::rebuild(const Layout& layout, std::span<const Reg> regs) {
  SKEIN_ASSERT(regs.size() == layout.types.size());
  std::vector<Alternative> groups = layout.variant.alternatives;
  for (Alternative& group : groups) {
    if (layout.variant.is_mixed()) {
      group.when = regs.front();
      regs = regs.subspan(1);
    }
    std::copy_n(regs.begin(), group.regs.size(), group.regs.begin());
    regs = regs.subspan(group.regs.size());
  }
  return make(std::move(groups));
}

}  // namespace skein::lower
