#include "ir/value.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace skein::ir {
namespace {

using HostType = HostValue::Type;
using Reading = Captures::Reading;

Alternative shape_of(const HostValue& value) {
  switch (value.type) {
    case HostType::nil: return {Shape::nil};
    case HostType::boolean: return {Shape::boolean};
    case HostType::number: return {Shape::number};
    case HostType::record: return {Shape::record, {}, value.object};
    default: return {Shape::choice};
  }
}

}  // namespace

ValueStore::ValueStore(Builder& builder, Captures& captures) : builder_(builder), captures_(captures), nil_(one({})) {}

Value ValueStore::make(std::vector<Alternative> alternatives) {
  if (alternatives.size() == 1) alternatives[0].when = builder_.boolean(true);
  return &variants_.emplace_back(Variant{std::move(alternatives)});
}

Value ValueStore::constant(const HostValue& value) {
  Alternative made = shape_of(value);
  if (made.shape == Shape::boolean) return boolean(value.numbers[0] != 0);
  if (made.shape == Shape::choice)
    return one({Shape::choice, {builder_.integer(0)}, 0, &options_.emplace_back(1, value)});
  for (const double part : value.numbers) made.regs.push_back(builder_.number(part));
  return one(made);
}

Value ValueStore::input(const Reading& reading) {
  Alternative made = shape_of(reading.value);
  if (made.shape != Shape::number && made.shape != Shape::record) {
    captures_.pin(reading);
    return constant(reading.value);
  }
  for (size_t part = 0; part < reading.value.numbers.size(); ++part)
    made.regs.push_back(builder_.global(Op::input, Type::f64, captures_.follow(reading, part)));
  return one(made);
}

Reg ValueStore::look_up(Reg index, const std::vector<Reading>& readings, size_t part) {
  const Reg list = builder_.global(Op::input, Type::i64, captures_.follow_all(readings, part));
  return builder_.load(list, index, Memory::f64, kConstantMemory);
}

// NaN marks an entry that is never picked. The others are whole.
Reg ValueStore::look_up(Reg index, const std::vector<double>& constants) {
  constexpr size_t kLongestChain = 6;
  std::set<double> offsets, distinct;
  for (size_t i = 0; i < constants.size(); ++i) {
    if (std::isnan(constants[i])) continue;
    offsets.insert(constants[i] - double(i));
    distinct.insert(constants[i]);
  }
  if (distinct.size() == 1) return builder_.integer(int64_t(*distinct.begin()));
  if (offsets.size() == 1) return builder_.arithmetic(Op::add, index, builder_.number(*offsets.begin()));
  if (constants.size() > kLongestChain) {
    std::vector<Reading> readings;
    for (const double each : constants) readings.push_back({HostValue::of(std::isnan(each) ? 0 : each)});
    return builder_.convert(look_up(index, readings, 0), Type::i64);
  }
  Reg result = builder_.global(Op::undefined, Type::i64);
  for (size_t i = 0; i < constants.size(); ++i) {
    if (std::isnan(constants[i])) continue;
    const Reg here = builder_.arithmetic(Op::equal, index, builder_.integer(int64_t(i)));
    result = builder_.select(here, builder_.integer(int64_t(constants[i])), result);
  }
  return result;
}

Value ValueStore::pick(Reg index, const std::vector<Reading>& readings, const std::vector<bool>& possible) {
  std::vector<Alternative> groups;
  std::vector<double> group_of(readings.size(), NAN);
  for (size_t i = 0; i < readings.size(); ++i) {
    if (!possible[i]) continue;
    Alternative like = shape_of(readings[i].value);
    like.regs.resize(like.shape == Shape::choice ? 1 : readings[i].value.numbers.size());
    const auto found = std::ranges::find_if(groups, [&](const Alternative& group) { return group.is_like(like); });
    group_of[i] = double(found - groups.begin());
    if (found == groups.end()) groups.push_back(like);
  }
  if (groups.empty()) return nil_;
  const Reg picked_group = look_up(index, group_of);
  for (size_t g = 0; g < groups.size(); ++g) {
    Alternative& group = groups[g];
    group.when = builder_.arithmetic(Op::equal, picked_group, builder_.integer(int64_t(g)));
    if (group.shape == Shape::choice) {
      Options& options = options_.emplace_back(readings.size());
      for (size_t i = 0; i < readings.size(); ++i)
        if (group_of[i] == double(g)) options[i] = readings[i].value;
      group.regs = {index};
      group.options = &options;
      continue;
    }
    for (size_t part = 0; part < group.regs.size(); ++part) {
      std::vector<double> constants(readings.size(), NAN);
      bool whole = group.shape != Shape::record;
      for (size_t i = 0; i < readings.size() && whole; ++i) {
        if (group_of[i] != double(g)) continue;
        constants[i] = readings[i].value.numbers[part];
        whole = readings[i].id < 0 && builder_.is_whole(builder_.number(constants[i]));
      }
      Reg reg = whole ? builder_.convert(look_up(index, constants), Type::f64) : look_up(index, readings, part);
      if (group.shape == Shape::boolean) reg = builder_.arithmetic(Op::equal, reg, builder_.number(1));
      group.regs[part] = reg;
    }
  }
  return make(std::move(groups));
}

std::optional<HostValue> ValueStore::known(const Alternative& alternative) const {
  if (alternative.shape == Shape::nil) return HostValue{};
  const std::optional<double> value = alternative.regs.empty() ? std::nullopt : builder_.known(alternative.regs[0]);
  if (alternative.shape == Shape::choice && alternative.options->size() == 1) return alternative.options->front();
  if (!value) return std::nullopt;
  if (alternative.shape == Shape::boolean) return HostValue::truth(*value != 0);
  if (alternative.shape == Shape::number) return HostValue::of(*value);
  if (alternative.shape == Shape::choice) return (*alternative.options)[size_t(*value)];
  return std::nullopt;
}

Reg ValueStore::truth(Value value) {
  Reg untrue = builder_.boolean(false);
  for (const Alternative& each : value->alternatives) {
    if (each.shape == Shape::nil) untrue = builder_.either(untrue, each.when);
    if (each.shape == Shape::boolean)
      untrue = builder_.either(untrue, builder_.both(each.when, builder_.negation(each.regs[0])));
  }
  return builder_.negation(untrue);
}

Value ValueStore::narrowed(Value value, std::string_view type, bool is_so) {
  const auto plain_name = [](Shape shape) -> std::string_view {
    return shape == Shape::nil ? "nil" : shape == Shape::boolean ? "boolean" : shape == Shape::number ? "number" : "";
  };
  const bool plain = type == "nil" || type == "boolean" || type == "number";
  std::vector<Alternative> kept;
  for (const Alternative& each : value->alternatives) {
    const std::string_view name = plain_name(each.shape);
    const bool unknown = each.shape == Shape::stale || (name.empty() && !plain);
    if (unknown || (name == type) == is_so) kept.push_back(each);
  }
  return kept.empty() ? value : make(std::move(kept));
}

Value ValueStore::narrowed(Value value, bool truth) {
  std::vector<Alternative> kept;
  for (Alternative each : value->alternatives) {
    if (each.shape == Shape::boolean) {
      if (builder_.known(each.regs[0]) == (truth ? 0 : 1)) continue;
      each.regs[0] = builder_.boolean(truth);
    } else if ((each.shape != Shape::nil) != truth) {
      continue;
    }
    kept.push_back(std::move(each));
  }
  return kept.empty() ? value : make(std::move(kept));
}

const Options* ValueStore::united(const Options* a, const Options* b) {
  if (a == b) return a;
  std::set<HostValue> present(a->begin(), a->end());
  Options all = *a;
  for (const HostValue& option : *b)
    if (!option.is_nil() && present.insert(option).second) all.push_back(option);
  return all.size() == a->size() ? a : &options_.emplace_back(std::move(all));
}

Reg ValueStore::renumbered(const Alternative& choice, const Options& options) {
  const Options& from = *choice.options;
  if (from.size() <= options.size() && std::equal(from.begin(), from.end(), options.begin())) return choice.regs[0];
  std::map<HostValue, double> places;
  for (size_t i = 0; i < options.size(); ++i) places.try_emplace(options[i], double(i));
  std::vector<double> numbers;
  for (const HostValue& option : from) numbers.push_back(option.is_nil() ? NAN : places.at(option));
  if (const std::optional<double> index = builder_.known(choice.regs[0])) numbers = {numbers[size_t(*index)]};
  return look_up(choice.regs[0], numbers);
}

Layout ValueStore::layout(const Values& values) {
  Layout layout;
  std::vector<Alternative>& groups = layout.variant.alternatives;
  std::vector<std::vector<const Alternative*>> members;
  for (const Value value : values) {
    if (value == nullptr) continue;
    for (const Alternative& each : value->alternatives) {
      const size_t g = std::ranges::find_if(groups, [&](auto& group) { return group.is_like(each); }) - groups.begin();
      if (g == groups.size()) groups.push_back(each), members.emplace_back();
      if (each.shape == Shape::choice) groups[g].options = united(groups[g].options, each.options);
      members[g].push_back(&each);
    }
  }
  for (size_t g = 0; g < groups.size(); ++g) {
    if (groups.size() > 1) layout.types.push_back(Type::boolean);
    for (size_t part = 0; part < groups[g].regs.size(); ++part) {
      const auto integer = [&](const Alternative* each) { return builder_.type(each->regs[part]) == Type::i64; };
      const auto whole = [&](const Alternative* each) { return builder_.is_whole(each->regs[part]); };
      const bool integers = std::ranges::any_of(members[g], integer) && std::ranges::all_of(members[g], whole);
      layout.types.push_back(groups[g].shape == Shape::boolean ? Type::boolean : integers ? Type::i64 : Type::f64);
    }
  }
  return layout;
}

void ValueStore::flatten(Value value, const Layout& layout, std::vector<Reg>& into) {
  const Type* type = layout.types.data();
  for (const Alternative& group : layout.variant.alternatives) {
    const Alternative* held = nullptr;
    for (size_t i = 0; value != nullptr && i < value->alternatives.size(); ++i)
      if (value->alternatives[i].is_like(group)) held = &value->alternatives[i];
    if (layout.variant.alternatives.size() > 1) {
      into.push_back(held != nullptr ? held->when : builder_.boolean(false));
      ++type;
    }
    for (size_t part = 0; part < group.regs.size(); ++part, ++type) {
      if (held == nullptr)
        into.push_back(builder_.global(Op::undefined, *type));
      else if (group.shape == Shape::choice)
        into.push_back(renumbered(*held, *group.options));
      else
        into.push_back(builder_.convert(held->regs[part], *type));
    }
  }
}

Value ValueStore::rebuild(const Layout& layout, const Reg* regs) {
  std::vector<Alternative> groups = layout.variant.alternatives;
  for (Alternative& group : groups) {
    if (groups.size() > 1) group.when = *regs++;
    for (Reg& part : group.regs) part = *regs++;
  }
  return make(std::move(groups));
}

}  // namespace skein::ir
