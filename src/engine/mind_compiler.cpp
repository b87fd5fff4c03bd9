#include "engine/mind_compiler.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/timeline.h"
#include "engine/obstacles.h"
#include "kernels/launcher.h"

namespace skein::engine {
namespace {

// For one handler, over all its variants and all that it has captured. Past this, compiling costs more than it saves.
constexpr int kMostKernelsAHandler = 24;

// The families of the tables that are given with orders, and of all that those can lead to.
std::set<int> given_families(const lower::Lowered& lowered) {
  std::set<int> given;
  std::vector<int> waiting;
  for (const lower::Handler& handler : lowered.handlers) waiting.push_back(handler.family);
  const auto add_held = [&](const lower::Contents& contents) {
    for (const lower::Contents::Sort& sort : contents.sorts)
      if (sort.shape == lower::Shape::heap) waiting.push_back(sort.object);
  };
  while (!waiting.empty()) {
    const int number = waiting.back();
    waiting.pop_back();
    if (number < 0 || !given.insert(number).second) continue;
    const lower::Family& family = (*lowered.families)[number];
    add_held(family.entries);
    waiting.insert(waiting.end(), family.table_keys.begin(), family.table_keys.end());
    for (const auto& [name, contents] : family.names) add_held(contents);
  }
  return given;
}

runtime::KeptTables::Sharing sharing_of(const script::MindProgram& program, const std::set<int>& given) {
  const auto is_ticket = [&](const lower::Contents::Sort& sort) {
    const auto record = program.records.find(sort.object);
    return sort.shape == lower::Shape::record && record != program.records.end() &&
           record->second.is == script::MindProgram::Record::Is::ticket;
  };
  runtime::KeptTables::Sharing sharing{std::vector<bool>(program.families->size())};
  for (const int number : given) {
    const lower::Family& family = (*program.families)[number];
    sharing.families[number] = true;
    sharing.tickets |= std::ranges::any_of(family.entries.sorts, is_ticket);
    for (const auto& [name, contents] : family.names) sharing.tickets |= std::ranges::any_of(contents.sorts, is_ticket);
  }
  return sharing;
}

bool keeps_things(const ir::Kernel& kernel) {
  const auto calls = [&](std::string_view name) {
    return std::ranges::count(kernel.symbols, ir::Symbol(&runtime::intrinsic_named(name))) > 0;
  };
  return calls("make_kept") || calls("hold_ticket");
}

void find_kinds(CompiledMinds& made, const std::set<int>& given) {
  for (size_t number = 0; number < made.lowered.handlers.size(); ++number) {
    const lower::HostValue index =
        made.lowered.captures->host().field(made.lowered.handlers[number].kind.object, "index");
    const auto kind = int(index.numbers[0]);
    made.kinds.insert(kind);
    const auto is_given = [&](int family) { return given.contains(family); };
    if (std::ranges::any_of(made.lowered.families_written[number], is_given)) made.kinds_changing.insert(kind);
  }
}

// A handler that is looked through is given any plain thing, and most of those it is never meant to take.
bool may_be_of_wrong_argument(const lower::NotCompiled& obstacle) {
  return obstacle.reason.starts_with("it keys a table by a vec") ||
         obstacle.reason == "it is too large once its calls are inlined";
}

}  // namespace

const script::MindInfo& MindCompiler::info_of(int kind) const {
  return *std::ranges::find(infos_, kind, &script::MindInfo::kind);
}

std::vector<int32_t> MindCompiler::codes_of(int kind) const {
  const minds::Brain& brain = context_.runtime.minds.brains[kind];
  std::vector<int32_t> codes;
  for (int32_t code = brain.idles ? minds::kIdle : 1; code < std::ssize(brain.doing->info.names); ++code)
    codes.push_back(code);
  return codes;
}

lower::Request MindCompiler::request(int kind, minds::Variant variant) const {
  return context_.script.request(kind, variant);
}

std::string MindCompiler::title_of(int kind, int32_t code) const {
  const std::string handler = context_.runtime.minds.title_of({.kind = kind, .code = code});
  return fmt::format("{} of {}", handler, context_.world().kinds[kind]->info.name);
}

Place MindCompiler::place_of(int kind, const lower::NotCompiled& obstacle) const {
  return obstacle.place.file.empty() ? info_of(kind).place : obstacle.place;
}

void MindCompiler::refuse(int kind, int32_t code, const lower::NotCompiled& obstacle) const {
  throw Fault(fmt::format("{} cannot be compiled: {}", title_of(kind, code), obstacle.reason),
              place_of(kind, obstacle));
}

// It names only the first obstacle, since looking for the rest may take many times as long as compiling.
void MindCompiler::warn(int kind, int32_t code, const lower::NotCompiled& obstacle) {
  const bool is_news = warned_of_.emplace(kind, code).second;
  if (!is_news) return;
  std::string text = fmt::format("{} is not compiled: {}", title_of(kind, code), obstacle.reason);
  for (const std::string& line : further_lines(obstacle, {})) text += '\n' + line;
  context_.warnings.add(place_of(kind, obstacle), text);
}

std::vector<lower::NotCompiled> MindCompiler::survey(int kind, int32_t code) const {
  const auto sort = code == minds::kIdle ? minds::Argument::Sort::nil : minds::Argument::Sort::of_lua;
  std::vector<lower::NotCompiled> found = lower::survey(request(kind, {code, sort}), false);
  if (code != minds::kIdle) std::erase_if(found, may_be_of_wrong_argument);
  return found;
}

void MindCompiler::begin(std::vector<script::MindInfo> infos) {
  const Clock::time_point start = Clock::now();
  infos_ = std::move(infos);
  for (const script::MindInfo& info : infos_) {
    for (const int32_t code : codes_of(info.kind)) {
      if (context_.runtime.minds.brains[info.kind].at_once) {
        if (const std::optional<lower::CapturedWrite> write = context_.script.find_captured_write(info.kind, code))
          throw Fault("this mind assigns to " + write->what +
                          "\nMinds act all at once here, so only 'me' may be assigned to.\n"
                          "Keep it in sk.globals and use sk.add, or take away at_once.",
                      write->place);
      }
      if (info.compiled != true) continue;
      const std::vector<lower::NotCompiled> obstacles = survey(info.kind, code);
      if (!obstacles.empty()) refuse(info.kind, code, obstacles.front());
    }
  }
  context_.compile_ms += ms_since(start);
}

// Throws NotCompiled.
minds::Point MindCompiler::compile(int kind, minds::Variant variant) {
  const Timeline::Span span("compiling");
  int& count = kernels_made_[{kind, variant.code}];
  ++count;
  if (count > kMostKernelsAHandler && info_of(kind).compiled != true)
    throw lower::NotCompiled{"what it is given, or has captured, keeps changing its shape"};

  const auto made = std::make_shared<CompiledMinds>(CompiledMinds{.lowered = lower::lower(request(kind, variant))});
  made->code = context_.code_for(made->lowered.kernel, kTargetOfMinds);
  if (made->code.run == nullptr) {
    context_.warn_of_missing_kernel(title_of(kind, variant.code), info_of(kind).place);
    return minds::kOnLuaJit;
  }
  const auto first_point = minds::Point(by_point_.size());
  made->program = std::make_shared<const script::MindProgram>(script::describe_program(made->lowered, first_point));
  made->symbols = kernels::bind_symbols(made->lowered.kernel, context_.runtime, *made->lowered.captures);
  for (const auto& [resource, touch] : made->lowered.touched) made->touches.push_back({resource, touch.bits});
  made->kind = kind;
  made->variant = variant;
  made->epoch = context_.script.epoch();
  made->keeps_things = keeps_things(made->lowered.kernel);
  const std::set<int> given = given_families(made->lowered);
  find_kinds(*made, given);
  context_.runtime.kept.add_program(first_point, sharing_of(*made->program, given));

  by_point_.resize(first_point + made->program->point_count, made);
  kernels_.push_back(made);
  context_.script.mind_programs.push_back(made->program);
  return first_point + lower::point_of_start(0);
}

void MindCompiler::settle(int kind, minds::Variant variant) {
  if (variant.code < minds::kIdle) throw Fault("the saved state is damaged: a mind has an order that its kind lacks");
  const Clock::time_point start = Clock::now();
  minds::Point point = minds::kOnLuaJit;
  try {
    if (context_.options.compile && info_of(kind).compiled != false) point = compile(kind, variant);
  } catch (const lower::NotCompiled& obstacle) {
    if (info_of(kind).compiled == true) refuse(kind, variant.code, obstacle);
    warn(kind, variant.code, obstacle);
  }
  minds::Brain& brain = context_.runtime.minds.brains[kind];
  brain.set_start(variant, point);
  brain.total_ms -= ms_since(start);
  context_.compile_ms += ms_since(start);
}

// It is kept, since a runner may still know it by its address.
void MindCompiler::retire(CompiledMinds& kernel) {
  const script::MindProgram& program = *kernel.program;
  retired_.push_back(by_point_[program.first_point]);
  std::fill_n(by_point_.begin() + program.first_point, program.point_count, nullptr);
  std::erase(kernels_, retired_.back());
  context_.runtime.minds.brains[kernel.kind].set_start(kernel.variant, minds::kNoPoint);
  if (kernel.has_run) context_.add_touches(kernel.touches);
  may_have_thawed_ = true;
  context_.script.thaw({kernel.program});
}

bool MindCompiler::refresh(CompiledMinds& kernel) {
  if (kernel.epoch == context_.script.epoch()) return true;
  kernel.epoch = context_.script.epoch();
  if (kernel.lowered.captures->refresh()) return true;
  retire(kernel);
  return false;
}

void MindCompiler::after_restore() {
  script::MindPrograms gone;
  for (const auto& program : context_.script.mind_programs)
    if (at(program->first_point) == nullptr) gone.push_back(program);
  may_have_thawed_ = true;
  context_.script.thaw(gone);
}

std::vector<Touch> MindCompiler::take_touches() {
  std::vector<Touch> touches;
  for (const auto& kernel : kernels_)
    if (std::exchange(kernel->has_run, false)) std::ranges::copy(kernel->touches, std::back_inserter(touches));
  return touches;
}

// Going from LuaJIT to a kernel means reading again all that it has captured, which costs as much as many steps. So
// where a good part of a kind's work needs LuaJIT, the rest stays there too.
void MindCompiler::weigh_starts() {
  constexpr int64_t kFewestWeighed = 256;
  constexpr int64_t kStepsASwitchCosts = 16;
  for (const script::MindInfo& info : infos_) {
    minds::Brain& brain = context_.runtime.minds.brains[info.kind];
    if (brain.other_starts > 0) needs_luajit_.insert(info.kind);
    if (brain.compiled_starts + brain.other_starts < kFewestWeighed) continue;
    const bool may_prefer = info.compiled != true && !brain.at_once;
    brain.prefers_luajit = may_prefer && brain.other_starts * kStepsASwitchCosts > brain.compiled_starts;
    brain.compiled_starts = 0;
    brain.other_starts = 0;
  }
}

std::vector<protocol::MindStats> MindCompiler::stats() const {
  std::vector<protocol::MindStats> all;
  for (const script::MindInfo& info : infos_) {
    const minds::Brain& brain = context_.runtime.minds.brains[info.kind];
    const bool is_compiled = context_.options.compile && info.compiled != false && !needs_luajit_.contains(info.kind);
    all.push_back({info.kind, is_compiled, std::max(brain.total_ms, 0.0)});
  }
  return all;
}

}  // namespace skein::engine
