// Reads what the library says that a model has declared.
#include "platform/assert.h"
#include "script/natives.h"

namespace skein::script {
namespace {

RuleInfo::List read_list(const LuaTable& list) {
  if (list.is_nil()) return std::nullopt;
  std::vector<RuleInfo::Entry> entries;
  list.for_each(
      [&](const LuaTable& entry) { entries.push_back({entry["resource"].whole(), entry["per_element"].truth()}); });
  return entries;
}

RuleInfo::Role rule_role_named(std::string_view name) {
  if (name == "module") return RuleInfo::Role::module;
  if (name == "setup") return RuleInfo::Role::setup;
  SKEIN_ASSERT(name == "metric");
  return RuleInfo::Role::metric;
}

RuleInfo::Turns turns_named(std::string_view name) {
  if (name.empty()) return RuleInfo::Turns::none;
  if (name == "id") return RuleInfo::Turns::id;
  if (name == "by field") return RuleInfo::Turns::by_field;
  SKEIN_ASSERT(name == "random");
  return RuleInfo::Turns::random;
}

RuleInfo read_rule(const LuaTable& given, int index) {
  RuleInfo rule{
      .index = index,
      .name = given["name"].text(),
      .role = rule_role_named(given["role"].text()),
      .place = given["place"].place(),
      .kind = given["kind_index"].whole(-1),
      .turns = turns_named(given["turns"].text()),
      .in_setup = given["in_setup"].truth(),
      .shares_draws = given["shares_draws"].truth(),
      .every = given["every"].whole(1),
      .stagger = given["stagger"].truth(),
      .passes = given["passes"].whole(1),
      .reads = read_list(given["reads"]),
      .writes = read_list(given["writes"]),
      .modifies = read_list(given["modifies"]),
  };
  if (const LuaTable compiled = given["compiled"]; !compiled.is_nil()) rule.compiled = compiled.truth();
  if (rule.turns == RuleInfo::Turns::by_field) rule.turn_field = given["turn_field"]["resource"].whole();
  given["creates"].for_each([&](const LuaTable& resource) { rule.creates.push_back(resource.whole()); });
  return rule;
}

protocol::ParamInfo read_param(const LuaTable& given, const LuaTable& values) {
  const std::string name = given["name"].text();
  protocol::ParamInfo param{name, values[name].param(), given["min"].number(), given["max"].number(),
                            given["step"].number()};
  given["choices"].for_each([&](const LuaTable& choice) { param.choices.push_back(choice.param()); });
  param.doc = given["doc"].text();
  if (const LuaTable read_at = given["read_at"]; !read_at.is_nil()) param.read_while_loading = read_at.place();
  return param;
}

}  // namespace

Declarations read_declarations(const LuaTable& declared) {
  Declarations out;
  declared["params"].for_each(
      [&](const LuaTable& param) { out.params.push_back(read_param(param, declared["values"])); });
  declared["rules"].for_each(
      [&](const LuaTable& rule) { out.rules.push_back(read_rule(rule, int(out.rules.size()))); });
  declared["minded_kinds"].for_each([&](const LuaTable& kind) {
    const LuaTable brain = kind["brain"];
    MindInfo& info = out.minds.emplace_back(MindInfo{.kind = kind["index"].whole(), .place = brain["place"].place()});
    if (!brain["compiled"].is_nil()) info.compiled = brain["compiled"].truth();
  });
  return out;
}

}  // namespace skein::script
