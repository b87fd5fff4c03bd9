// What is said of a mind: when it fails, and when it is asked what it is doing.
#include <fmt/format.h>

#include "script/natives.h"

namespace skein::script {
namespace {

using minds::Condition;

std::string agent_text(const world::World& world, int kind, double id) {
  const protocol::KindInfo& info = world.kinds[kind]->info;
  return info.role == protocol::Role::globals ? "globals" : fmt::format("{}/{}", info.name, int64_t(id));
}

std::string name_of_order(const minds::Minds& minds, int32_t number) {
  const minds::Ticket& ticket = minds.store.tickets[number];
  return minds.brains[ticket.mind.kind].name_of(ticket.code);
}

std::string in_words(const minds::Minds& minds, const Condition& condition) {
  if (condition.form == Condition::Form::ticket)
    return fmt::format("order '{}'", name_of_order(minds, condition.number));
  if (condition.form == Condition::Form::all_of)
    return fmt::format("{} order{}", condition.number, condition.number == 1 ? "" : "s");
  if (condition.form == Condition::Form::any_of) {
    std::vector<std::string> each;
    for (int32_t at = condition.next; at != minds::kNothing; at = minds.store.conditions[at].next)
      each.push_back(in_words(minds, minds.store.conditions[at]));
    return fmt::format("{}", fmt::join(each, " or "));
  }
  const std::string agent = agent_text(minds.world, condition.agent.kind, condition.id);
  if (condition.number == minds::Watch::kOnlyDeath) return "the death of " + agent;
  return agent + "/" + minds.world.field_of(condition.number)->info.name;
}

// The name, from the model's folder, of a file that is shown so.
std::string source_shown_as(const Sources& sources, const std::string& shown) {
  for (const auto& [name, bytes] : sources.files())
    if (sources.shown(name) == shown) return name;
  return shown;
}

// Pushes an OpenOrder: see minds/tickets.lua.
void push_open_order(lua_State* lua, const minds::Minds& minds, int32_t number) {
  const minds::Ticket& ticket = minds.store.tickets[number];
  const LuaTable order = LuaTable::push_new(lua);
  order.set("number", number);
  order.set("name", name_of_order(minds, number));
  order.set("priority", ticket.priority);
  order.set("sort", int(ticket.argument.sort));
  order.set("a", ticket.argument.parts[0]);
  order.set("b", ticket.argument.parts[1]);
  order.set("c", ticket.argument.parts[2]);
}

// Arguments: a kind, a slot and an id. See host/mind_reports.lua.
int mind_report(lua_State* lua, Script& script) {
  const minds::Minds& minds = script.runtime.minds;
  const minds::Who who{int32_t(lua_tointeger(lua, 1)), int32_t(lua_tointeger(lua, 2))};
  const minds::Mind mind = minds.store.minds.holds(who) ? minds.store.minds[who] : minds::Mind{};
  const LuaTable report = LuaTable::push_new(lua);
  report.set("deadline", mind.wake_at);
  report.set("waiting_for", mind.wait == minds::kNothing
                                ? "ticks"
                                : in_words(minds, minds.store.head_of_wait(who, lua_tonumber(lua, 3))));
  lua_pushboolean(lua, mind.point == minds::kOnLuaJit ? 1 : 0);
  report.take("is_on_luajit");

  const LuaTable orders = LuaTable::push_new(lua);
  minds.store.for_each_queued(mind, [&](int32_t ticket) {
    push_open_order(lua, minds, ticket);
    orders.append();
  });
  if (mind.running != minds::kNothing) {
    push_open_order(lua, minds, mind.running);
    orders.take("running");
  }
  report.take("orders");

  const MindProgram* program = program_at(script.mind_programs, mind.point);
  const lower::Pause* pause = program != nullptr ? program->pause_at(mind.point) : nullptr;
  if (pause == nullptr) return 1;
  report.set("source", source_shown_as(script.sources, pause->place.file));
  const LuaTable place = LuaTable::push_new(lua);
  place.set("file", pause->place.file);
  place.set("line", pause->place.line);
  report.take("place");
  return 1;
}

// Results: what the running mind is doing, in words, and whether the run survives a mistake in that.
int culprit_of_turn(lua_State* lua, Script& script) {
  const minds::Culprit culprit = script.runtime.round.turn.culprit();
  push_text(lua, script.runtime.minds.title_of(culprit));
  lua_pushboolean(lua, script.runtime.minds.survives(culprit) ? 1 : 0);
  return 2;
}

// Arguments: the cause of such a mistake, and its place if it has one.
int survive(lua_State* lua, Script& script) {
  const Place place = lua_istable(lua, 2) ? LuaTable(lua, 2).place() : Place{};
  script.survive(script.runtime.round.turn.culprit(), text_at(lua, 1), place);
  return 0;
}

// From a list as `frames` gives one.
int traceback(lua_State* lua, Script& /*script*/) {
  std::vector<lower::Site::Call> calls;
  LuaTable(lua, 1).for_each(
      [&](const LuaTable& frame) { calls.push_back({frame.place(), frame["defined"].whole(), frame["name"].text()}); });
  push_text(lua, lower::traceback_text(calls));
  return 1;
}

}  // namespace

// One command may reach many agents, and one slip may trip them all, so each is warned of once.
void Script::survive(const minds::Culprit& culprit, const std::string& cause, const Place& place) {
  minds::Minds& minds = runtime.minds;
  if (!minds.is_in_wave()) minds.kill_unplaced();
  has_survived = true;
  const bool is_from_outside = culprit.command.serial != 0;
  const std::string line = place.file.empty() ? cause : fmt::format("{}:{}", place.file, place.line);
  if (!warned_of_.insert(is_from_outside ? std::to_string(culprit.command.serial) : line).second) return;

  const std::string reason =
      is_from_outside
          ? fmt::format("The order '{}' came from outside, so the run goes on.",
                        minds.store.command_names[culprit.command.name])
          : "Its mind has on_error = \"fail\", so the run goes on. Later errors at this line are not shown.";
  options.warn(place,
               fmt::format("{} of {} failed in tick {}: {}\n{}", minds.title_of(culprit),
                           agent_text(runtime.world, culprit.kind, culprit.id), int64_t(runtime.tick), cause, reason));
}

void add_mind_natives(Script& script, const LuaTable& module) {
  add_native(script, module, "mind_report", mind_report);
  add_native(script, module, "culprit_of_turn", culprit_of_turn);
  add_native(script, module, "survive", survive);
  add_native(script, module, "traceback", traceback);
}

}  // namespace skein::script
