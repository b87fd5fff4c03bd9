#include "ir/flow.h"

#include <algorithm>

namespace skein::ir {
namespace {

using End = Region::End;

bool same(Value a, Value b) { return a == b || (a != nullptr && b != nullptr && a->alternatives == b->alternatives); }

bool same(const Layout& a, const Layout& b) {
  return a.types == b.types && std::ranges::equal(a.variant.alternatives, b.variant.alternatives, {},
                                                  &Alternative::options, &Alternative::options);
}

}  // namespace

Flow::Slot Flow::new_slot(Slot owner) {
  owners_.push_back(owner);
  return Slot(owners_.size()) - 1;
}

Value Flow::read(const State& state, Slot slot) const {
  const Value value = size_t(slot) < state.size() ? state[slot] : nullptr;
  return value == nullptr && owners_[slot] >= 0 && read(state, owners_[slot]) != nullptr ? values_.nil() : value;
}

void Flow::set(Slot slot, Value value) {
  if (state_.size() <= size_t(slot)) state_.resize(slot + 1);
  state_[slot] = value;
}

Flow::Path Flow::run_in(Region& region, const Code& code) {
  Region* outer = std::exchange(builder_.region, &region);
  Values values;
  try {
    values = code();
  } catch (const Unreachable&) {
    values.clear();
  }
  builder_.region = outer;
  return {&region, std::move(state_), std::move(values)};
}

void Flow::splice(Region& region) { std::ranges::move(region.code, std::back_inserter(builder_.region->code)); }

// Leaves in each path's `args` only the registers on which the paths differ.
Flow::Meeting Flow::meet(std::vector<Path>& paths, Reg first_inner) {
  Meeting meeting;
  std::vector<Values> columns;
  size_t slot_count = 0, value_count = 0;
  for (const Path& path : paths) {
    slot_count = std::max(slot_count, path.state.size());
    value_count = std::max(value_count, path.values.size());
    const size_t sure = std::ranges::find(path.values, true, &Variant::may_be_absent) - path.values.begin();
    meeting.sure_values = std::min(meeting.sure_values, sure);
  }
  const auto is_outer = [&](Reg reg) { return reg < first_inner || builder_.is_global(reg); };
  const auto all_outer = [&](const Alternative& each) {
    return is_outer(each.when) && std::ranges::all_of(each.regs, is_outer);
  };
  state_ = paths[0].state;
  for (Slot slot = 0; size_t(slot) < slot_count; ++slot) {
    const Value first = read(paths[0].state, slot);
    if (std::ranges::all_of(paths, [&](const Path& path) { return same(read(path.state, slot), first); }) &&
        (first == nullptr || std::ranges::all_of(first->alternatives, all_outer)))
      continue;
    meeting.slots.push_back(slot);
    columns.emplace_back();
    for (const Path& path : paths) columns.back().push_back(read(path.state, slot));
  }
  for (size_t i = 0; i < value_count; ++i) {
    columns.emplace_back();
    for (const Path& path : paths) columns.back().push_back(i < path.values.size() ? path.values[i] : values_.nil());
  }
  for (const Values& column : columns) meeting.layouts.push_back(values_.layout(column));

  std::vector<std::vector<Reg>> given(paths.size());
  Region* outer = builder_.region;
  for (size_t p = 0; p < paths.size(); ++p) {
    builder_.region = paths[p].region;
    for (size_t c = 0; c < columns.size(); ++c) values_.flatten(columns[c][p], meeting.layouts[c], given[p]);
  }
  builder_.region = outer;
  for (size_t i = 0; i < given[0].size(); ++i) {
    Reg common = given[0][i];
    for (const std::vector<Reg>& regs : given) {
      if (builder_.is_undefined(common)) common = regs[i];
    }
    const bool agreed = is_outer(common) && std::ranges::all_of(given, [&](const std::vector<Reg>& regs) {
                          return regs[i] == common || builder_.is_undefined(regs[i]);
                        });
    meeting.regs.push_back(agreed ? common : -1);
    for (size_t p = 0; p < paths.size() && !agreed; ++p) paths[p].region->args.push_back(given[p][i]);
  }
  return meeting;
}

std::vector<Reg> Flow::new_results(const Region& path) {
  std::vector<Reg> results;
  for (const Reg arg : path.args) results.push_back(builder_.fresh(builder_.type(arg)));
  return results;
}

Values Flow::resume(Meeting& meeting, const std::vector<Reg>& results) {
  auto result = results.begin();
  for (Reg& reg : meeting.regs)
    if (reg < 0) reg = *result++;
  Values values;
  const Reg* regs = meeting.regs.data();
  for (size_t i = 0; i < meeting.layouts.size(); ++i) {
    const Value value = values_.rebuild(meeting.layouts[i], regs);
    regs += meeting.layouts[i].types.size();
    if (i < meeting.slots.size())
      set(meeting.slots[i], value);
    else
      values.push_back(values.size() < meeting.sure_values ? value : values_.perhaps_absent(value));
  }
  return values;
}

Values Flow::branch(Reg condition, const Code& then, const Code& otherwise, bool rare) {
  if (const std::optional<double> known = builder_.known(condition)) return *known != 0 ? then() : otherwise();
  const Reg first_inner = builder_.next_reg();
  const State before = state_;
  Instruction choice{Op::if_, {}, {condition}, rare ? 1 : 0};
  for (int side = 0; side < 2; ++side) choice.regions.push_back(std::make_unique<Region>());
  const auto guard = [&] {
    *choice.regions[1] = {.end = End::yield};
    builder_.region->code.push_back(std::move(choice));
  };

  // Where one side does not come back, the other goes on in this region, and there is nothing to merge.
  std::vector<Path> paths;
  paths.push_back(run_in(*choice.regions[0], then));
  state_ = before;
  if (choice.regions[0]->end != End::open) {
    guard();
    return otherwise();
  }
  paths.push_back(run_in(*choice.regions[1], otherwise));
  if (choice.regions[1]->end != End::open) {
    std::swap(choice.regions[0], choice.regions[1]);
    Region going_on = std::move(*choice.regions[1]);
    choice.args = {builder_.negation(condition)};
    choice.detail = 0;
    guard();
    splice(going_on);
    state_ = std::move(paths[0].state);
    return paths[0].values;
  }

  Meeting meeting = meet(paths, first_inner);
  Region &first = *choice.regions[0], &second = *choice.regions[1];
  first.end = second.end = End::yield;
  std::vector<Reg> results;
  if (first.code.empty() && second.code.empty()) {
    for (size_t i = 0; i < first.args.size(); ++i)
      results.push_back(builder_.select(condition, first.args[i], second.args[i]));
  } else {
    results = choice.results = new_results(first);
    builder_.region->code.push_back(std::move(choice));
  }
  return resume(meeting, results);
}

// A closure or a text names registers directly, and a loop overwrites those while other lanes go on.
// A table can leave its loop, but the next turn would take it for the one that it makes itself.
Value Flow::out_of_loop(Value value, int depth, Slot first_lost_table) {
  const auto lost = [&](const Alternative& each) {
    return each.shape >= Shape::text || (each.closure != nullptr && each.closure->loop_depth > depth) ||
           (each.shape == Shape::table && each.object >= first_lost_table);
  };
  if (value == nullptr || std::ranges::none_of(value->alternatives, lost)) return value;
  std::vector<Alternative> kept{{.shape = Shape::stale, .when = builder_.boolean(false)}};
  for (const Alternative& each : value->alternatives) {
    if (lost(each))
      kept[0].when = builder_.either(kept[0].when, each.when);
    else
      kept.push_back(each);
  }
  return values_.make(std::move(kept));
}

void Flow::exit(Label label, Values values) {
  Target& target = *std::ranges::find(targets_, label, &Target::label);
  Path path{builder_.region, state_, std::move(values)};
  if (loop_depth_ > target.loop_depth) {
    for (Values* list : {&path.state, &path.values})
      for (Value& value : *list) value = out_of_loop(value, target.loop_depth);
  }
  target.paths.push_back(std::move(path));
  builder_.region->end = End::exit;
  builder_.region->target = label;
}

Values Flow::block(const std::function<Values(Label)>& code, Op op) {
  const Reg first_inner = builder_.next_reg();
  const Label label = ++labels_;
  Instruction block{op, {}, {}, label};
  Region& body = *block.regions.emplace_back(std::make_unique<Region>());
  targets_.push_back({label, loop_depth_});
  run_in(body, [&] {
    Values values = code(label);
    if (is_live()) exit(label, std::move(values));
    return Values{};
  });
  std::vector<Path> paths = std::move(targets_.back().paths);
  targets_.pop_back();

  if (paths.empty()) {
    builder_.region->code.push_back(std::move(block));
    builder_.region->end = End::unreachable;
    throw Unreachable{};
  }
  if (op == Op::block && paths.size() == 1 && paths[0].region == &body) {
    splice(body);
    state_ = std::move(paths[0].state);
    return paths[0].values;
  }
  Meeting meeting = meet(paths, first_inner);
  const std::vector<Reg> results = block.results = new_results(*paths[0].region);
  builder_.region->code.push_back(std::move(block));
  return resume(meeting, results);
}

// Makes the carried variables hold what the end of a turn left in them. True if one had to grow.
bool Flow::widen(std::map<Slot, Layout>& carried, const State& entry, const State& header, Slot first_inner) {
  bool grew = false;
  for (Slot slot = 0; size_t(slot) < state_.size(); ++slot) {
    const Value before = read(header, slot);
    if (before == nullptr || (owners_[slot] >= 0 ? owners_[slot] : slot) >= first_inner) continue;
    if (same(before, get(slot))) continue;
    const Value after = out_of_loop(get(slot), loop_depth_, first_inner);
    set(slot, after);
    Layout wider = values_.layout({before, read(entry, slot), after});
    if (const auto held = carried.find(slot); held != carried.end() && same(held->second, wider)) continue;
    carried[slot] = std::move(wider);
    grew = true;
  }
  return grew;
}

bool Flow::loop(const std::function<void()>& code) {
  constexpr int kMaxTries = 12;
  const State entry = state_;
  const Slot first_inner = Slot(owners_.size());
  std::vector<size_t> path_counts;
  for (const Target& target : targets_) path_counts.push_back(target.paths.size());
  std::map<Slot, Layout> carried;

  for (int tries = 0; tries < kMaxTries; ++tries) {
    Instruction loop{Op::loop};
    Region& body = *loop.regions.emplace_back(std::make_unique<Region>());
    state_ = entry;
    for (const auto& [slot, layout] : carried) {
      for (const Type type : layout.types) body.parameters.push_back(builder_.fresh(type));
      set(slot, values_.rebuild(layout, body.parameters.data() + body.parameters.size() - layout.types.size()));
    }
    const State header = state_;
    ++loop_depth_;
    scouting_ = tries == 0;
    state_ = run_in(body, [&] { return code(), Values{}; }).state;
    scouting_ = false;
    --loop_depth_;
    Region* outer = std::exchange(builder_.region, &body);
    const bool grew = body.end == End::open && widen(carried, entry, header, first_inner);
    builder_.region = outer;
    if (std::exchange(cut_short_, false) || grew) {
      for (size_t i = 0; i < targets_.size(); ++i) targets_[i].paths.resize(path_counts[i]);
      continue;
    }
    for (const auto& [slot, layout] : carried) values_.flatten(read(entry, slot), layout, loop.args);
    if (body.end == End::open) {
      builder_.region = &body;
      for (const auto& [slot, layout] : carried) values_.flatten(get(slot), layout, body.args);
      body.end = End::repeat;
      builder_.region = outer;
    }
    builder_.region->code.push_back(std::move(loop));
    builder_.region->end = End::unreachable;
    return true;
  }
  return false;
}

void Flow::fail(int site, std::vector<Reg> values) {
  Region& region = *builder_.region;
  region.end = End::fail;
  region.target = site;
  region.args = std::move(values);
  throw Unreachable{};
}

}  // namespace skein::ir
