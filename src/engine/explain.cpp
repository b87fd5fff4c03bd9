#include <fmt/format.h>

#include <algorithm>

#include "engine/explain_gpu.h"
#include "engine/minds.h"
#include "engine/obstacles.h"
#include "engine/plan.h"

namespace skein::engine {
namespace {

using script::RuleInfo;

std::string turns_of(const world::World& world, const RuleInfo& rule) {
  switch (rule.turns) {
    case RuleInfo::Turns::none: return "all at once";
    case RuleInfo::Turns::id: return "in turn by id";
    case RuleInfo::Turns::by_field: return "in turn by " + world.name_of(rule.turn_field);
    default: return "in random turns";
  }
}

std::string manner_of(const world::World& world, const RuleInfo& rule) {
  std::string text = "once";
  if (rule.kind >= 0) text = fmt::format("each {}, {}", world.kinds[rule.kind]->info.name, turns_of(world, rule));
  if (rule.every > 1) text += fmt::format(", every {} ticks{}", rule.every, rule.stagger ? ", staggered" : "");
  if (rule.passes == RuleInfo::kUntilStable) text += ", until stable";
  if (rule.passes > 1) text += fmt::format(", {} passes", rule.passes);
  return text;
}

std::vector<std::string> verdict_on(const Rule& rule) {
  const Analysis& analysis = rule.analysis();
  if (rule.info.compiled == false) return {"not compiled: it says compiled = false"};
  if (analysis.kernel() != nullptr && !analysis.is_compiled()) return {"not compiled: compiling is off"};

  const std::vector<lower::NotCompiled> obstacles = analysis.survey();
  if (analysis.kernel() != nullptr && obstacles.empty()) return {"compiled"};
  const lower::NotCompiled& first = analysis.kernel() != nullptr ? obstacles.front() : analysis.obstacle();
  const char* verdict = "not compiled: ";
  if (analysis.kernel() != nullptr)
    verdict = analysis.knows_all_touches() ? "compiled for now, but not if " : "compiled, until ";
  std::vector<std::string> lines = further_lines(first, obstacles);
  for (std::string& line : lines) line.insert(0, "  ");
  lines.insert(lines.begin(), verdict + with_place(first));
  return lines;
}

const char* verb_for_field(int bits) {
  if ((bits & runtime::kChangesField) == 0) return "reads";
  const bool reads = (bits & (runtime::kReadOwn | runtime::kRead | runtime::kEffect)) != 0;
  return reads ? "modifies" : "writes";
}

std::vector<std::string> access_of(const world::World& world, const Rule& rule) {
  const CompiledRule* kernel = rule.analysis().kernel();
  const std::span<const Touch> touches = kernel != nullptr ? kernel->touches() : std::span<const Touch>{};
  std::map<std::string, std::vector<std::string>> by_verb;
  for (const int resource : rule.info.creates) by_verb["creates"].push_back(world.name_of(resource));
  for (const Touch& touch : touches) {
    const std::string name = world.name_of(touch.resource);
    const bool log = world.kind_of(touch.resource).info.role == protocol::Role::log;
    if ((touch.bits & runtime::kBirth) != 0) by_verb[log ? "adds to" : "spawns"].push_back(name);
    if ((touch.bits & runtime::kOrder) != 0) by_verb["orders"].push_back(name);
    if ((touch.bits & runtime::kDeath) != 0) by_verb["kills"].push_back(name);

    const bool created = std::ranges::count(rule.info.creates, touch.resource) > 0;
    if (world.field_of(touch.resource) == nullptr || created) continue;
    const bool whole = (touch.bits & (runtime::kRead | runtime::kWrite | runtime::kEffect)) != 0;
    by_verb[verb_for_field(touch.bits)].push_back(name + (whole ? " (whole column)" : " (per element)"));
  }

  std::vector<std::string> lines;
  if (kernel == nullptr) lines.emplace_back("may read and write anything");
  for (const char* verb : {"reads", "writes", "modifies", "creates", "spawns", "kills", "orders", "adds to"})
    if (by_verb.contains(verb)) lines.push_back(fmt::format("{} {}", verb, fmt::join(by_verb[verb], ", ")));
  if (kernel != nullptr && kernel->is_cut()) lines.emplace_back("may read and write anything where it is not compiled");
  return lines;
}

// As Graphviz reads a string. Its lines are set flush left.
std::string in_quotes(std::string_view text) {
  std::string out = "\"";
  for (const char c : text) {
    if (c == '\n') {
      out += "\\l";
      continue;
    }
    if (c == '"' || c == '\\') out += '\\';
    out += c;
  }
  return out + '"';
}

std::string name_of(const Rule& rule) {
  if (rule.info.role == RuleInfo::Role::metric) return "metric " + rule.info.name;
  return rule.info.role == RuleInfo::Role::setup ? "setup " + rule.info.name : rule.info.name;
}

std::string section(const world::World& world, const std::string& title, const Plan& plan, const GpuExplanation& gpu,
                    bool graphviz) {
  const std::span<Rule* const> rules = plan.rules();
  if (rules.empty()) return "";
  const schedule::TaskGraph graph = graph_of(rules);
  std::string out = graphviz ? fmt::format("  subgraph cluster_{0} {{\n    label = \"{0}\";\n", title) : title + "\n";
  for (size_t job = 0; job < rules.size(); ++job) {
    const Rule& rule = *rules[job];
    const std::string head = fmt::format("{}: {}", name_of(rule), manner_of(world, rule.info));
    std::vector<std::string> lines = verdict_on(rule);
    std::ranges::copy(gpu.lines_for(rule), std::back_inserter(lines));
    std::ranges::copy(access_of(world, rule), std::back_inserter(lines));
    std::vector<std::string> waits;
    for (const size_t earlier : graph.waits_for(job)) waits.push_back(name_of(*rules[earlier]));

    if (graphviz) {
      const std::string node = in_quotes(name_of(rule));
      const std::string label = in_quotes(fmt::format("{}\n{}\n", head, fmt::join(lines, "\n")));
      out += fmt::format("    {} [label = {}];\n", node, label);
      for (const std::string& earlier : waits) out += fmt::format("    {} -> {};\n", in_quotes(earlier), node);
    } else {
      const Place& place = rule.info.place;
      lines.push_back(waits.empty() ? "waits for nothing" : fmt::format("waits for {}", fmt::join(waits, ", ")));
      out += fmt::format("  {} ({}:{})\n    {}\n", head, place.file, place.line, fmt::join(lines, "\n    "));
    }
  }
  return graphviz ? out + "  }\n" : out;
}

std::vector<std::string> verdicts_on(Context& context, const script::MindInfo& mind) {
  if (mind.compiled == false) return {"not compiled: it says compiled = false"};
  if (!context.options.compile) return {"not compiled: compiling is off"};
  const MindCompiler& compiler = context.minds->compiler;
  std::vector<std::string> lines;
  for (const int32_t code : compiler.codes_of(mind.kind)) {
    const std::string title = context.runtime.minds.title_of({.kind = mind.kind, .code = code});
    const std::vector<lower::NotCompiled> obstacles = compiler.survey(mind.kind, code);
    lines.push_back(title + (obstacles.empty() ? ": compiled" : ": not compiled: " + with_place(obstacles.front())));
    if (obstacles.empty()) continue;
    for (const std::string& line : further_lines(obstacles.front(), obstacles)) lines.push_back("  " + line);
  }
  return lines;
}

std::string section_on_minds(Context& context, const GpuExplanation& gpu, bool graphviz) {
  const std::vector<script::MindInfo>& infos = context.minds->compiler.infos();
  if (infos.empty()) return "";
  std::string out = graphviz ? "  subgraph cluster_minds {\n    label = \"minds\";\n" : "minds\n";
  for (const script::MindInfo& mind : infos) {
    const minds::Brain& brain = context.runtime.minds.brains[mind.kind];
    const std::string& name = brain.kind->info.name;
    const std::string head = fmt::format("{}: {}", name, brain.at_once ? "all at once" : "one at a time");
    const std::vector<std::string> lines = verdicts_on(context, mind);
    if (graphviz) {
      const std::string label = in_quotes(fmt::format("{}\n{}\n", head, fmt::join(lines, "\n")));
      out += fmt::format("    {} [label = {}];\n", in_quotes("the mind of " + name), label);
    } else {
      out += fmt::format("  {} ({}:{})\n", head, mind.place.file, mind.place.line);
      for (const std::string& line : lines) out += "    " + line + "\n";
    }
  }
  if (graphviz) return out + "  }\n";
  for (const std::string& line : gpu.lines_for_minds()) out += "  " + line + "\n";
  return out;
}

}  // namespace

std::string explain(Context& context, const Plan& setup, const Plan& tick, const Plan& metrics, bool graphviz) {
  const world::World& world = context.world();
  const GpuExplanation gpu(context, tick, metrics);
  const std::string body = section(world, "setup", setup, gpu, graphviz) + section_on_minds(context, gpu, graphviz) +
                           section(world, "tick", tick, gpu, graphviz) +
                           section(world, "metrics", metrics, gpu, graphviz);
  return graphviz ? "digraph model {\n  node [shape = box];\n" + body + "}\n" : body;
}

}  // namespace skein::engine
