#include "script/mind_state.h"

#include <algorithm>

#include "platform/assert.h"

namespace skein::script {
namespace {

using lower::HostValue;
using lower::Shape;

// Goes through all that a program's minds may hold.
class Cataloguer {
 public:
  Cataloguer(MindProgram& program, lower::Host& host) : program_(program), host_(host) {}

  void add(const lower::Pause& pause) {
    for (const lower::HeldFrame& frame : pause.frames) {
      add(frame);
      for (const lower::Held& value : frame.waiting) add(value);
      for (const lower::Held& value : frame.varargs.value_or(std::vector<lower::Held>())) add(value);
    }
    for (const lower::HeldClosure& closure : pause.closures) add(closure);
    for (const lower::HeldTable& table : pause.tables) {
      for (const auto& [key, value] : table.entries) {
        add(key);
        add(value);
      }
    }
    add(pause.function);
  }

  void add(const lower::Family& family) {
    for (const auto& [name, contents] : family.names) {
      add(name);
      add(contents);
    }
    add(family.entries);
  }

 private:
  void add(const HostValue& value) {
    if (value.object != 0 && !program_.constants.contains(value.object))
      program_.constants[value.object] = host_.constant_number(value);
  }

  void add(const lower::HeldCode& code) {
    add(HostValue{HostValue::Type::function, code.host_function});
    for (const lower::HeldCode::Variable& variable : code.variables) add(variable.value);
  }

  void add(const lower::Held& value) {
    for (const lower::Held::Case& each : value.cases) add(each.shape, each.object, each.options);
  }

  void add(const lower::Contents& contents) {
    for (const lower::Contents::Sort& sort : contents.sorts) add(sort.shape, sort.object, sort.options);
  }

  void add(Shape shape, int object, const lower::Options& options) {
    for (const HostValue& option : options) add(option);
    if (shape == Shape::record && !program_.records.contains(object)) program_.records[object] = record_with(object);
  }

  int index_of(const HostValue& kind) { return int(host_.field(kind.object, "index").numbers[0]); }

  MindProgram::Record record_with(int metatable) {
    using Is = MindProgram::Record::Is;
    if (!host_.field(metatable, "dimensions").is_nil()) return {Is::vector};
    if (!host_.field(metatable, "is_ticket").is_nil()) return {Is::ticket};
    const HostValue field = host_.field(metatable, "field");
    if (field.is_nil()) return {Is::agent, index_of(host_.field(metatable, "kind"))};
    return {Is::window, index_of(host_.field(field.object, "kind")), host_.field(field.object, "name").text,
            int(host_.field(metatable, "level").numbers[0])};
  }

  MindProgram& program_;
  lower::Host& host_;
};

}  // namespace

MindProgram describe_program(const lower::Lowered& lowered, minds::Point first_point) {
  const size_t most = std::max(lowered.pauses.size(), lowered.handlers.size());
  MindProgram program{.first_point = first_point,
                      .point_count = lower::point_of_start(int(most)),
                      .pauses = std::vector<lower::Pause>(lowered.pauses.size()),
                      .families = lowered.families};
  Cataloguer cataloguer(program, lowered.captures->host());
  ir::for_each_region(lowered.kernel.body, [&](const ir::Region& region) {
    for (const ir::Instruction& step : region.code) {
      if (step.point < 0) continue;
      const int number = lower::number_of_point(step.point);
      program.pauses[number] = lowered.pauses[number];
      cataloguer.add(program.pauses[number]);
    }
  });
  for (const lower::Family& family : *lowered.families)
    if (family.is_kept) cataloguer.add(family);
  return program;
}

const MindProgram* program_at(const MindPrograms& programs, minds::Point point) {
  const auto after = std::ranges::upper_bound(programs, point, {}, [](const auto& each) { return each->first_point; });
  return after != programs.begin() && after[-1]->has(point) ? after[-1].get() : nullptr;
}

std::string order_name(const world::Kind& kind, int32_t code) {
  const auto is_doing = [](const world::Field& field) { return field.info.name == "doing"; };
  return code <= minds::kIdle ? "idle" : std::ranges::find_if(kind.fields, is_doing)->info.names[code];
}

graph::Value entry_named(const graph::Graph& graph, const graph::Node& node, std::string_view name) {
  for (const graph::Entry& entry : node.entries)
    if (graph.text_of(entry.key) == name) return entry.value;
  return {};
}

void replace_node(graph::Graph& graph, const graph::Value& place, graph::Node node) {
  const graph::Index index = std::get<graph::Ref>(place).index;
  const graph::Node* before = graph.find(index);
  node.identity = before != nullptr ? before->identity : graph::new_identity();
  graph.set(index, std::make_shared<const graph::Node>(std::move(node)));
}

}  // namespace skein::script
