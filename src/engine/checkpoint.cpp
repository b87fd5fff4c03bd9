#include "engine/checkpoint.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "engine/frame_to_world.h"
#include "engine/simulation.h"
#include "graph/codec.h"
#include "graph/compare.h"

namespace skein::engine {
namespace {

using graph::Form;
using graph::Node;
using graph::Value;
using graph::Word;

// The entries of the root.
const Word kTick{"tick"};
const Word kSeed{"seed"};
const Word kFirstSeed{"first seed"};
const Word kStopped{"stopped"};
const Word kFinished{"finished"};
const Word kParams{"params"};
const Word kMetrics{"metrics"};
const Word kAlarms{"alarms"};
const Word kWatches{"watches"};
const Word kNewborn{"newborn"};
const Word kLua{"lua"};

class Writer {
 public:
  Writer(graph::Graph& graph, world::World& world) : graph_(graph), world_(world) {}

  Value params(const protocol::Schema& schema, std::span<const protocol::ParamValue> values) {
    Node node;
    for (size_t i = 0; i < values.size(); ++i) {
      Value value;
      if (const auto* number = std::get_if<double>(&values[i])) value = *number;
      if (const auto* truth = std::get_if<bool>(&values[i])) value = *truth;
      if (const auto* text = std::get_if<std::string>(&values[i])) value = graph_.add_text(*text);
      node.entries.push_back({graph_.add_text(schema.params[i].name), value});
    }
    return graph_.add(std::move(node));
  }

  Value metrics(const protocol::Schema& schema, std::span<const std::optional<double>> values) {
    Node node;
    for (size_t i = 0; i < values.size(); ++i) {
      if (const std::optional<double>& value = values[i])
        node.entries.push_back({graph_.add_text(schema.metrics[i]), *value});
    }
    return graph_.add(std::move(node));
  }

  Value alarms(std::vector<minds::Appointments::Alarm> alarms) {
    std::ranges::sort(alarms, {},
                      [](const auto& alarm) { return std::tuple(alarm.mind.kind, alarm.mind.slot, alarm.tick); });
    Node node;
    for (size_t i = 0; i < alarms.size(); ++i) {
      const bool is_earliest = i == 0 || alarms[i - 1].mind != alarms[i].mind;
      if (is_earliest) node.entries.push_back({agent(alarms[i].mind), double(alarms[i].tick)});
    }
    return graph_.add(std::move(node));
  }

  // Three items for each: the mind, the agent that it watches, and the field's name or false.
  Value watches(std::vector<minds::Watch> watches) {
    std::ranges::sort(watches, {}, [&](const minds::Watch& watch) {
      return std::tuple(watch.mind.kind, agent(watch.mind).id, watch.target.kind, agent(watch.target).id,
                        watch.resource);
    });
    Node node;
    for (const minds::Watch& watch : watches) {
      const bool has_field = watch.resource != minds::Watch::kOnlyDeath;
      node.items.emplace_back(agent(watch.mind));
      node.items.emplace_back(agent(watch.target));
      node.items.push_back(has_field ? graph_.add_text(world_.field_of(watch.resource)->info.name) : false);
    }
    return graph_.add(std::move(node));
  }

  Value numbers(std::span<const double> values) { return graph_.add({.items = {values.begin(), values.end()}}); }

 private:
  [[nodiscard]] graph::Agent agent(minds::Who who) const {
    const world::Kind& kind = *world_.kinds[who.kind];
    return {who.kind, who.slot, kind.id(kind.row_of(who.slot))};
  }

  graph::Graph& graph_;
  world::World& world_;
};

class Reader {
 public:
  Reader(const graph::Graph& graph, world::World& world, const minds::Agenda& agenda)
      : graph_(graph), world_(world), agenda_(agenda), root_(parts(graph.root, "its root")) {}

  [[nodiscard]] const Value& operator[](const Word& key) const { return root_[key]; }

  [[nodiscard]] static int64_t tick(const Value& value) {
    const double* number = std::get_if<double>(&value);
    if (number == nullptr || !(*number >= 0 && *number < 0x1p53)) wrong("a tick");
    return int64_t(*number);
  }

  [[nodiscard]] uint64_t seed(const Word& key) const {
    const std::string_view text = graph_.text_of(root_[key]).value_or("");
    uint64_t number = 0;
    if (std::from_chars(text.begin(), text.end(), number).ec != std::errc()) wrong("a seed");
    return number;
  }

  [[nodiscard]] std::vector<protocol::ParamValue> params(const protocol::Schema& schema) const {
    std::vector<protocol::ParamValue> values;
    for (const protocol::ParamInfo& param : schema.params) {
      const Value value = named(kParams, param.name);
      protocol::ParamValue& found = values.emplace_back(param.initial);
      if (const auto* number = std::get_if<double>(&value)) found = *number;
      if (const auto* truth = std::get_if<bool>(&value)) found = *truth;
      if (const auto text = graph_.text_of(value)) found = std::string(*text);
      if (found.index() != param.initial.index()) wrong("a param");
    }
    return values;
  }

  [[nodiscard]] std::vector<std::optional<double>> metrics(const protocol::Schema& schema) const {
    std::vector<std::optional<double>> values;
    for (const std::string& name : schema.metrics) {
      const Value value = named(kMetrics, name);
      const double* number = std::get_if<double>(&value);
      values.push_back(number == nullptr ? std::nullopt : std::optional(*number));
    }
    return values;
  }

  [[nodiscard]] minds::Appointments appointments() const {
    minds::Appointments found;
    for (const graph::Entry& alarm : parts(root_[kAlarms], "its alarms").entries)
      found.alarms.push_back({mind(alarm.key), tick(alarm.value)});
    const std::vector<Value>& watches = parts(root_[kWatches], "its watches").items;
    for (size_t i = 0; i + 2 < watches.size(); i += 3) {
      const minds::Who target = living(watches[i + 1]);
      found.watches.push_back({mind(watches[i]), target, resource(target, watches[i + 2])});
    }
    for (const Value& id : parts(root_[kNewborn], "its newborn").items) found.first_newborn.push_back(double(tick(id)));
    if (found.first_newborn.size() != agenda_.kind_count()) wrong("its newborn");
    return found;
  }

 private:
  [[noreturn]] static void wrong(std::string_view what) {
    throw Fault(fmt::format("the checkpoint is damaged: {} is wrong", what));
  }

  [[nodiscard]] const Node& parts(const Value& value, std::string_view what) const {
    const Node* node = graph_.find(value, Form::parts);
    if (node == nullptr) wrong(what);
    return *node;
  }

  [[nodiscard]] Value named(const Word& group, std::string_view name) const {
    for (const graph::Entry& entry : parts(root_[group], group.text()).entries)
      if (graph_.text_of(entry.key) == name) return entry.value;
    return {};
  }

  [[nodiscard]] minds::Who living(const Value& value) const {
    const auto* agent = std::get_if<graph::Agent>(&value);
    if (agent == nullptr) wrong("an agent");
    const world::Kind& kind = *world_.kinds[agent->kind];
    if (kind.count() == 0 || kind.id(kind.row_of(agent->slot)) != agent->id) wrong("an agent");
    return {agent->kind, agent->slot};
  }

  [[nodiscard]] minds::Who mind(const Value& value) const {
    const minds::Who who = living(value);
    if (!agenda_.has_mind(who.kind)) wrong("a mind");
    return who;
  }

  [[nodiscard]] int resource(minds::Who target, const Value& name) const {
    if (name == Value(false)) return minds::Watch::kOnlyDeath;
    for (const world::Field& field : world_.kinds[target.kind]->fields) {
      const bool can_be_watched = field.holds_slots() || field.info.element == protocol::Element::boolean;
      if (can_be_watched && graph_.text_of(name) == field.info.name) return field.resource;
    }
    wrong("a field");
  }

  const graph::Graph& graph_;
  world::World& world_;
  const minds::Agenda& agenda_;
  const Node& root_;
};

std::vector<std::string> kind_names(const protocol::Schema& schema) {
  std::vector<std::string> names;
  for (const protocol::KindInfo& kind : schema.kinds) names.push_back(kind.name);
  return names;
}

}  // namespace

Checkpoint::Checkpoint(const Standing& standing, uint64_t first_seed, const protocol::Schema& schema,
                       world::World& world)
    : graph_(script::flatten(standing.lua, world)) {
  for (const auto& kind : world.kinds) kind->index_slots();
  Writer writer(graph_, world);
  const std::vector<graph::Entry> entries{{kTick, double(standing.tick)},
                                          {kSeed, graph_.add_text(std::to_string(standing.seed))},
                                          {kFirstSeed, graph_.add_text(std::to_string(first_seed))},
                                          {kStopped, standing.stopped},
                                          {kFinished, standing.has_last_metrics},
                                          {kParams, writer.params(schema, standing.params)},
                                          {kMetrics, writer.metrics(schema, standing.metrics)},
                                          {kAlarms, writer.alarms(standing.appointments.alarms)},
                                          {kWatches, writer.watches(standing.appointments.watches)},
                                          {kNewborn, writer.numbers(standing.appointments.first_newborn)},
                                          {kLua, graph_.root}};
  graph_.root = graph_.add({.entries = entries});
}

std::string Checkpoint::bytes() const { return graph::encode(graph_); }

uint64_t Checkpoint::hash() const { return graph::hash(graph_); }

Standing read_checkpoint(std::string_view bytes, uint64_t first_seed, const protocol::Schema& schema,
                         world::World& world, const minds::Agenda& agenda) {
  const auto slot_of = [&](int32_t kind, double id) {
    if (size_t(kind) >= world.kinds.size()) throw Fault("the checkpoint is damaged: an agent is of no kind");
    return slot_by_id(*world.kinds[kind], id);
  };
  const graph::Graph graph = graph::decode(bytes, slot_of);
  const Reader root(graph, world, agenda);
  if (root.seed(kFirstSeed) != first_seed) throw Fault("the checkpoint is of a run that began with another seed");

  Standing standing{.tick = Reader::tick(root[kTick]),
                    .seed = root.seed(kSeed),
                    .stopped = root[kStopped] == Value(true),
                    .has_last_metrics = root[kFinished] == Value(true),
                    .params = root.params(schema),
                    .metrics = root.metrics(schema),
                    .appointments = root.appointments(),
                    .lua = {graph}};
  standing.lua.graph.root = root[kLua];
  return standing;
}

std::vector<Difference> differences(const protocol::Schema& first_schema, std::string_view first,
                                    const protocol::Schema& second_schema, std::string_view second, size_t most) {
  const auto no_slot = [](int32_t /*kind*/, double /*id*/) { return 0; };
  const graph::Graph first_graph = graph::decode(first, no_slot);
  const graph::Graph second_graph = graph::decode(second, no_slot);
  const std::vector<std::string> first_kinds = kind_names(first_schema);
  const std::vector<std::string> second_kinds = kind_names(second_schema);
  std::vector<Difference> found;
  for (graph::Difference& each : graph::differences({first_graph, first_kinds}, {second_graph, second_kinds}, most))
    found.push_back({std::move(each.where), std::move(each.first), std::move(each.second)});
  return found;
}

}  // namespace skein::engine
