#include "lower/flow.h"

#include <algorithm>
#include <utility>

#include "platform/assert.h"

namespace skein::lower {
namespace {

using ir::Instruction;
using ir::Region;
using End = Region::End;

bool same(Value a, Value b) {
  if (a == b) return true;
  return a != nullptr && b != nullptr && a->alternatives == b->alternatives;
}

bool same(const Layout& a, const Layout& b) {
  const auto same_options = [](const Alternative& x, const Alternative& y) { return x.options == y.options; };
  return a.types == b.types && std::ranges::equal(a.variant.alternatives, b.variant.alternatives, same_options);
}

// Sends a builder's instructions to another region, while it lives.
class Inside {
 public:
  Inside(ir::Builder& builder, Region& region) : builder_(builder), outer_(builder.region) { builder.region = &region; }
  Inside(const Inside&) = delete;
  ~Inside() { builder_.region = outer_; }

 private:
  ir::Builder& builder_;
  Region* outer_;
};

// Whether a list of results has the one at `i`, as a boolean.
Value is_given(ValueStore& store, const Values& results, size_t i) {
  if (i >= results.size()) return store.boolean(false);
  return results[i]->may_be_absent() ? store.boolean(results[i]->is_given) : store.boolean(true);
}

Region& add_region(Instruction& step) { return *step.regions.emplace_back(std::make_unique<Region>()); }

}  // namespace

Flow::Slot Flow::new_slot(Slot owner) {
  owners_.push_back(owner);
  return Slot(owners_.size()) - 1;
}

Value Flow::read(const State& state, Slot slot) const {
  const Value value = size_t(slot) < state.size() ? state[slot] : nullptr;
  if (value != nullptr) return value;
  const Slot owner = owners_[slot];
  const bool owner_has_value = owner != kNoSlot && read(state, owner) != nullptr;
  return owner_has_value ? values_.nil() : nullptr;
}

void Flow::set(Slot slot, Value value) {
  SKEIN_ASSERT(size_t(slot) < owners_.size());
  if (state_.size() <= size_t(slot)) state_.resize(slot + 1);
  state_[slot] = value;
}

// The path takes the state with it, so the caller must set another.
Flow::Path Flow::run_in(Region& region, const Code& code) {
  const Inside inside(builder_, region);
  Values values;
  try {
    values = code();
  } catch (const Unreachable&) {
    SKEIN_ASSERT(region.end != End::open);
  }
  return {&region, std::move(state_), std::move(values)};
}

void Flow::splice(Region& region) {
  std::vector<Instruction>& code = builder_.region->code;
  if (code.empty()) {
    code = std::move(region.code);
  } else {
    code.insert(code.end(), std::move_iterator(region.code.begin()), std::move_iterator(region.code.end()));
  }
}

// Whether a register was there before the paths parted.
bool Flow::is_outer(Reg reg, Reg first_inner) const { return reg < first_inner || builder_.is_global(reg); }

bool Flow::passes_unchanged(const std::vector<Path>& paths, Slot slot, Reg first_inner) const {
  const Value first = read(paths[0].state, slot);
  const auto agrees = [&](const Path& path) { return same(read(path.state, slot), first); };
  if (!std::ranges::all_of(paths, agrees)) return false;
  return first == nullptr || first->latest < first_inner;
}

// A quick way past the many variables that surely pass unchanged.
Flow::Slot Flow::first_in_doubt(const std::vector<Path>& paths, Slot from, Reg first_inner) const {
  const State& first = paths[0].state;
  size_t shortest = first.size();
  for (const Path& path : paths) shortest = std::min(shortest, path.state.size());

  for (Slot slot = from; size_t(slot) < shortest; ++slot) {
    const Value value = first[slot];
    for (const Path& path : std::span(paths).subspan(1))
      if (path.state[slot] != value) return slot;
    if (value != nullptr ? value->latest >= first_inner : owners_[slot] != kNoSlot) return slot;
  }
  return std::max(from, Slot(shortest));
}

// The outer register that every path gives at one place, if there is one. A path that gives none agrees with any.
Reg Flow::common_reg(const std::vector<std::vector<Reg>>& given, size_t place, Reg first_inner) const {
  Reg common = given[0][place];
  for (const std::vector<Reg>& regs : given) {
    const Reg reg = regs[place];
    if (builder_.is_undefined(common)) common = reg;
    if (reg != common && !builder_.is_undefined(reg)) return ir::kNoReg;
  }
  return is_outer(common, first_inner) ? common : ir::kNoReg;
}

// Each variable that differs among the paths, and each value that they give, gets a layout that can hold it on every
// path. Each path flattens its own into that, and keeps in its `args` only the registers on which the paths differ.
Flow::Meeting Flow::meet(std::vector<Path>& paths, Reg first_inner) {
  SKEIN_ASSERT(!paths.empty());
  Meeting meeting;
  size_t slot_count = 0;
  size_t value_count = 0;
  for (const Path& path : paths) {
    slot_count = std::max(slot_count, path.state.size());
    value_count = std::max(value_count, path.values.size());
    const auto first_unsure = std::ranges::find(path.values, true, &Variant::may_be_absent);
    meeting.sure_values = std::min(meeting.sure_values, size_t(first_unsure - path.values.begin()));
  }

  // A column has one variable, or one value, as it is on each path.
  std::vector<Values> columns;
  state_ = paths[0].state;
  for (Slot slot = first_in_doubt(paths, 0, first_inner); size_t(slot) < slot_count;
       slot = first_in_doubt(paths, slot + 1, first_inner)) {
    if (passes_unchanged(paths, slot, first_inner)) continue;
    meeting.slots.push_back(slot);
    Values& column = columns.emplace_back();
    for (const Path& path : paths) column.push_back(read(path.state, slot));
  }
  for (size_t i = 0; i < value_count; ++i) {
    if (i >= meeting.sure_values) {
      Values& whether_given = columns.emplace_back();
      for (const Path& path : paths) whether_given.push_back(is_given(values_, path.values, i));
    }
    Values& column = columns.emplace_back();
    for (const Path& path : paths) column.push_back(i < path.values.size() ? path.values[i] : values_.nil());
  }
  for (const Values& column : columns) meeting.layouts.push_back(values_.layout(column));

  std::vector<std::vector<Reg>> given(paths.size());
  for (size_t path = 0; path < paths.size(); ++path) {
    const Inside inside(builder_, *paths[path].region);
    for (size_t column = 0; column < columns.size(); ++column)
      values_.flatten(columns[column][path], meeting.layouts[column], given[path]);
  }
  for (size_t place = 0; place < given[0].size(); ++place) {
    const Reg common = common_reg(given, place, first_inner);
    meeting.regs.push_back(common);
    if (common != ir::kNoReg) continue;
    for (size_t path = 0; path < paths.size(); ++path) paths[path].region->args.push_back(given[path][place]);
  }
  return meeting;
}

std::vector<Reg> Flow::new_results(const Region& path) {
  std::vector<Reg> results;
  for (const Reg arg : path.args) results.push_back(builder_.fresh(builder_.type(arg)));
  return results;
}

// Goes on after a meeting, with `results` standing for the registers on which the paths differed.
Values Flow::resume(Meeting& meeting, const std::vector<Reg>& results) {
  size_t results_used = 0;
  for (Reg& reg : meeting.regs) {
    if (reg != ir::kNoReg) continue;
    reg = results[results_used];
    ++results_used;
  }
  SKEIN_ASSERT(results_used == results.size());

  Values values;
  std::span<const Reg> regs = meeting.regs;
  Reg next_is_given = ir::kNoReg;
  for (size_t column = 0; column < meeting.layouts.size(); ++column) {
    const Layout& layout = meeting.layouts[column];
    const Value value = values_.rebuild(layout, regs.first(layout.types.size()));
    regs = regs.subspan(layout.types.size());
    if (column < meeting.slots.size()) {
      set(meeting.slots[column], value);
    } else if (values.size() < meeting.sure_values) {
      values.push_back(value);
    } else if (next_is_given == ir::kNoReg) {
      next_is_given = values_.truth(value);
    } else {
      values.push_back(values_.perhaps_absent(value, next_is_given));
      next_is_given = ir::kNoReg;
    }
  }
  return values;
}

// Appends an `if` whose first side does not come back, with nothing in its second.
void Flow::append_guard(Instruction choice) {
  SKEIN_ASSERT(choice.regions[0]->end != End::open);
  *choice.regions[1] = {.end = End::yield};
  builder_.append(std::move(choice));
}

// Where one side does not come back, the other goes on in this region, and there is nothing to merge.
Values Flow::branch(Reg condition, const Code& then, const Code& otherwise, bool rare) {
  if (builder_.is_true(condition)) return then();
  if (builder_.is_false(condition)) return otherwise();

  const Reg first_inner = builder_.next_reg();
  const State before = state_;
  Instruction choice{.op = Op::if_, .args = {condition}, .rare = rare};
  Region& first = add_region(choice);
  Region& second = add_region(choice);

  std::vector<Path> paths;
  paths.push_back(run_in(first, then));
  state_ = before;
  if (first.end != End::open) {
    append_guard(std::move(choice));
    return otherwise();
  }

  paths.push_back(run_in(second, otherwise));
  if (second.end != End::open) {
    Region going_on = std::move(first);
    std::swap(choice.regions[0], choice.regions[1]);
    choice.args = {builder_.negation(condition)};
    choice.rare = false;
    append_guard(std::move(choice));
    splice(going_on);
    state_ = std::move(paths[0].state);
    return paths[0].values;
  }

  Meeting meeting = meet(paths, first_inner);
  first.end = End::yield;
  second.end = End::yield;
  std::vector<Reg> results;
  if (first.code.empty() && second.code.empty()) {
    for (size_t i = 0; i < first.args.size(); ++i)
      results.push_back(builder_.select(condition, first.args[i], second.args[i]));
  } else {
    results = new_results(first);
    choice.results = results;
    builder_.append(std::move(choice));
  }
  return resume(meeting, results);
}

void Flow::only_if(Reg condition, const std::function<void()>& then) {
  const Code with_no_values = [&] {
    then();
    return Values{};
  };
  branch(condition, with_no_values, [] { return Values{}; });
}

// Makes stale whatever cannot outlive the loops deeper than `depth`.
// A closure or a text names registers directly, and a loop overwrites those while other lanes go on.
// A table can leave its loop, but the next turn would take it for the one that it makes itself.
Value Flow::out_of_loop(Value value, int depth, Slot first_lost_table) {
  const auto is_lost = [&](const Alternative& each) {
    if (each.closure != nullptr) return each.closure->loop_depth > depth;
    if (each.shape == Shape::table) return each.object >= first_lost_table;
    return each.is_vague();
  };
  if (value == nullptr || std::ranges::none_of(value->alternatives, is_lost)) return value;

  std::vector<Alternative> kept{{.shape = Shape::stale, .when = builder_.boolean(false)}};
  for (const Alternative& each : value->alternatives) {
    if (is_lost(each)) {
      kept[0].when = builder_.either(kept[0].when, each.when);
      if (each.shape == Shape::table) lost_tables_.insert(each.object);
    } else {
      kept.push_back(each);
    }
  }
  return values_.perhaps_absent(values_.make(std::move(kept)), value->is_given);
}

void Flow::note_outliving(Value value, int depth, std::set<Slot>& tables_seen) const {
  if (value == nullptr || !on_outliving) return;
  for (const Alternative& each : value->alternatives) {
    if (each.shape == Shape::heap) on_outliving(each.object, depth);
    if (each.shape != Shape::table || !tables_seen.insert(each.object).second) continue;
    for (Slot slot = each.object; size_t(slot) < state_.size(); ++slot)
      if (owners_[slot] == each.object) note_outliving(state_[slot], depth, tables_seen);
  }
}

void Flow::abandon(Label label) {
  state_.clear();
  exit(label);
  throw Unreachable{};
}

void Flow::exit(Label label, Values values) {
  const auto target = std::ranges::find(targets_, label, &Target::label);
  SKEIN_ASSERT(target != targets_.end());
  Path path{builder_.region, state_, std::move(values)};
  if (loop_depth_ > target->loop_depth) {
    std::set<Slot> tables_seen;
    for (const Value value : path.values) note_outliving(value, target->loop_depth, tables_seen);
    for (Slot slot = 0; size_t(slot) < state_.size(); ++slot) {
      const bool is_outer = made_with(slot) < first_slots_[target->loop_depth];
      if (is_outer) note_outliving(state_[slot], target->loop_depth, tables_seen);
    }
    for (Value& value : path.state) value = out_of_loop(value, target->loop_depth);
    for (Value& value : path.values) value = out_of_loop(value, target->loop_depth);
  }
  target->paths.push_back(std::move(path));
  builder_.region->end = End::exit;
  builder_.region->label = label;
}

Values Flow::block(const std::function<Values(Label)>& code, Op op) {
  const Reg first_inner = builder_.next_reg();
  ++labels_;
  const Label label = labels_;
  Instruction block{.op = op, .label = label};
  Region& body = add_region(block);

  targets_.push_back({label, loop_depth_});
  run_in(body, [&] {
    Values values = code(label);
    if (is_live()) exit(label, std::move(values));
    return Values{};
  });
  std::vector<Path> paths = std::move(targets_.back().paths);
  targets_.pop_back();

  if (paths.empty()) {
    builder_.append(std::move(block));
    builder_.region->end = End::unreachable;
    throw Unreachable{};
  }
  // Most inlined calls return only at their end, and need no block.
  if (op == Op::block && paths.size() == 1 && paths[0].region == &body) {
    splice(body);
    state_ = std::move(paths[0].state);
    return paths[0].values;
  }
  Meeting meeting = meet(paths, first_inner);
  const std::vector<Reg> results = new_results(*paths[0].region);
  block.results = results;
  builder_.append(std::move(block));
  return resume(meeting, results);
}

// Gives the loop's region a parameter for each register of the carried variables, and makes the variables those.
void Flow::take_parameters(const Carried& carried, Region& body) {
  for (const auto& [slot, layout] : carried) {
    for (const Type type : layout.types) body.parameters.push_back(builder_.fresh(type));
    set(slot, values_.rebuild(layout, std::span(body.parameters).last(layout.types.size())));
  }
}

// Makes the carried variables able to hold what the end of a turn left in them. True if one had to grow.
// `entry` is the state before the loop, and `header` the state as the turn began.
bool Flow::widen(Carried& carried, const State& entry, const State& header, Slot first_inner) {
  bool grew = false;
  for (Slot slot = 0; size_t(slot) < state_.size(); ++slot) {
    const Value before = read(header, slot);
    if (before == nullptr || made_with(slot) >= first_inner || same(before, get(slot))) continue;

    std::set<Slot> tables_seen;
    note_outliving(get(slot), loop_depth_, tables_seen);
    const Value after = out_of_loop(get(slot), loop_depth_, first_inner);
    set(slot, after);
    Layout wider = values_.layout({before, read(entry, slot), after});
    const auto held = carried.find(slot);
    if (held != carried.end() && same(held->second, wider)) continue;
    carried[slot] = std::move(wider);
    grew = true;
  }
  return grew;
}

bool Flow::cuts_loop_short() {
  cut_short_ = scouting_;
  return scouting_;
}

// The first try carries no variable. Each try that ends with a variable that its layout cannot hold widens the layout
// and is thrown away, along with the exits that it made. The try that widens nothing is the loop.
bool Flow::loop(const std::function<void()>& code) {
  constexpr int kMaxTries = 12;
  const State entry = state_;
  const Slot first_inner = Slot(owners_.size());
  std::vector<size_t> exits_before;
  for (const Target& target : targets_) exits_before.push_back(target.paths.size());
  const Code turn = [&] {
    code();
    return Values{};
  };

  Carried carried;
  for (int tries = 0; tries < kMaxTries; ++tries) {
    Instruction loop{.op = Op::loop};
    Region& body = add_region(loop);
    state_ = entry;
    take_parameters(carried, body);
    const State header = state_;

    ++loop_depth_;
    first_slots_.push_back(first_inner);
    scouting_ = tries == 0;
    state_ = run_in(body, turn).state;
    scouting_ = false;
    first_slots_.pop_back();
    --loop_depth_;

    const bool comes_round = body.end == End::open;
    bool try_again = cut_short_;
    cut_short_ = false;
    if (comes_round) {
      const Inside inside(builder_, body);
      try_again |= widen(carried, entry, header, first_inner);
    }
    if (try_again) {
      for (size_t i = 0; i < targets_.size(); ++i) targets_[i].paths.resize(exits_before[i]);
      continue;
    }

    for (const auto& [slot, layout] : carried) values_.flatten(read(entry, slot), layout, loop.args);
    if (comes_round) {
      const Inside inside(builder_, body);
      for (const auto& [slot, layout] : carried) values_.flatten(get(slot), layout, body.args);
      body.end = End::repeat;
    }
    builder_.append(std::move(loop));
    builder_.region->end = End::unreachable;
    return true;
  }
  return false;
}

void Flow::end_in_failure(int site, std::vector<Reg> values) {
  Region& region = *builder_.region;
  region.end = End::fail;
  region.site = site;
  region.args = std::move(values);
}

void Flow::fail(int site, std::vector<Reg> values) {
  end_in_failure(site, std::move(values));
  throw Unreachable{};
}

}  // namespace skein::lower
