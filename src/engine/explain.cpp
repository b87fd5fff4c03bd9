#include <fmt/format.h>

#include <algorithm>

#include "engine/plan.h"

namespace skein::engine {
namespace {

using script::RuleInfo;

std::string manner_of(const world::World& world, const RuleInfo& rule) {
  std::string text = rule.kind < 0 ? "once" : "each " + world.kinds[rule.kind]->info.name;
  if (rule.kind >= 0)
    text += rule.all_at_once()                  ? ", all at once"
            : rule.turns == RuleInfo::Turns::id ? ", in turn by id"
                                                : ", in random turns";
  if (rule.every > 1) text += fmt::format(", every {} ticks{}", rule.every, rule.stagger ? ", staggered" : "");
  if (rule.passes != 1)
    text += rule.passes == RuleInfo::kUntilStable ? ", until stable" : fmt::format(", {} passes", rule.passes);
  return text;
}

std::string verdict_on(const Rule& rule) {
  if (rule.info.compiled == false) return "not compiled: it says compiled = false";
  if (rule.analysis() != nullptr) return rule.is_compiled() ? "compiled" : "not compiled: compiling is off";
  return fmt::format("not compiled: {} ({}:{})", rule.obstacle().reason, rule.obstacle().place.file,
                     rule.obstacle().place.line);
}

std::vector<std::string> access_of(const world::World& world, const Rule& rule) {
  std::map<std::string, std::vector<std::string>> lists;
  for (const int resource : rule.info.creates) lists["creates"].push_back(world.name_of(resource));
  for (const Touch& touch : rule.analysis() != nullptr ? rule.analysis()->touches() : std::span<const Touch>{}) {
    const std::string name = world.name_of(touch.resource);
    const bool log = world.kind_of(touch.resource).info.role == protocol::Role::log;
    if ((touch.bits & runtime::kBirth) != 0) lists[log ? "adds to" : "spawns"].push_back(name);
    if ((touch.bits & runtime::kOrder) != 0) lists["orders"].push_back(name);
    if ((touch.bits & runtime::kDeath) != 0) lists["kills"].push_back(name);
    if (world.field_of(touch.resource) == nullptr || std::ranges::count(rule.info.creates, touch.resource) > 0)
      continue;
    const bool reads = (touch.bits & (runtime::kReadOwn | runtime::kRead | runtime::kEffect)) != 0;
    const bool whole = (touch.bits & (runtime::kRead | runtime::kWrite | runtime::kEffect)) != 0;
    const char* verb = (touch.bits & runtime::kChangesField) == 0 ? "reads" : reads ? "modifies" : "writes";
    lists[verb].push_back(name + (whole ? " (whole column)" : " (per element)"));
  }
  std::vector<std::string> lines;
  if (rule.analysis() == nullptr) lines.emplace_back("may read and write anything");
  for (const char* verb : {"reads", "writes", "modifies", "creates", "spawns", "kills", "orders", "adds to"})
    if (lists.contains(verb)) lines.push_back(fmt::format("{} {}", verb, fmt::join(lists[verb], ", ")));
  return lines;
}

std::string in_quotes(std::string_view text) {
  std::string out = "\"";
  for (const char c : text) out += c == '\n' ? "\\l" : c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return out + '"';
}

std::string name_of(const Rule& rule) {
  return rule.info.role == RuleInfo::Role::setup ? "setup " + rule.info.name : rule.info.name;
}

std::string section(const world::World& world, const std::string& title, const Plan& plan, bool graphviz) {
  if (plan.rules().empty()) return "";
  const schedule::TaskGraph graph = graph_of(plan.rules());
  std::string out = graphviz ? fmt::format("  subgraph cluster_{0} {{\n    label = \"{0}\";\n", title) : title + "\n";
  for (size_t job = 0; const Rule* rule : plan.rules()) {
    std::vector<std::string> lines = access_of(world, *rule), waits;
    for (const size_t earlier : graph.waits_for(job++)) waits.push_back(name_of(*plan.rules()[earlier]));
    lines.insert(lines.begin(), verdict_on(*rule));
    const std::string head = fmt::format("{}: {}", name_of(*rule), manner_of(world, rule->info));
    if (graphviz) {
      out += fmt::format("    {} [label = {}];\n", in_quotes(name_of(*rule)),
                         in_quotes(fmt::format("{}\n{}\n", head, fmt::join(lines, "\n"))));
      for (const std::string& earlier : waits)
        out += fmt::format("    {} -> {};\n", in_quotes(earlier), in_quotes(name_of(*rule)));
    } else {
      lines.push_back(waits.empty() ? "waits for nothing" : fmt::format("waits for {}", fmt::join(waits, ", ")));
      out += fmt::format("  {} ({}:{})\n    {}\n", head, rule->info.place.file, rule->info.place.line,
                         fmt::join(lines, "\n    "));
    }
  }
  return graphviz ? out + "  }\n" : out;
}

}  // namespace

std::string explain(const world::World& world, const Plan& setup, const Plan& tick, bool graphviz) {
  const std::string body = section(world, "setup", setup, graphviz) + section(world, "tick", tick, graphviz);
  return graphviz ? "digraph model {\n  node [shape = box];\n" + body + "}\n" : body;
}

}  // namespace skein::engine
