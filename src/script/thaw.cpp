// Makes, of a compiled mind, the nodes that would have been read from its coroutine had it run on LuaJIT.
//
// A frame is only words. The Pause of its point says which Lua values they stand for, and a kept table's Family does
// the same for that. The source and the outer variables of a function are those of the host's closure that it is, or is
// inside, and the graph has that among its constants.
#include <algorithm>
#include <bit>
#include <unordered_map>

#include "platform/assert.h"
#include "script/mind_state.h"

namespace skein::script {
namespace {

using graph::Form;
using graph::Node;
using graph::Ref;
using graph::Value;
using lower::Held;
using lower::HostValue;
using lower::Shape;
using minds::kNothing;

bool is_nil(const Value& value) { return std::holds_alternative<graph::Nil>(value); }

bool is_in(const MindPrograms& programs, minds::Point point) { return program_at(programs, point) != nullptr; }

minds::Point point_of_deferred(const minds::Store& store, int32_t record) {
  return record == kNothing ? minds::kNoPoint : minds::Point(store.frames[record][minds::DeferredWords::kPoint]);
}

bool is_of(const MindPrograms& programs, const minds::Store& store, const minds::Mind& mind) {
  return is_in(programs, mind.point) || is_in(programs, point_of_deferred(store, mind.deferred));
}

bool is_of(const MindPrograms& programs, const minds::Ticket& ticket) {
  return ticket.argument.sort == minds::Argument::Sort::kept && is_in(programs, minds::Point(ticket.argument.parts[1]));
}

// What minds may share: kept tables, tickets and constants.
class SharedObjects {
 public:
  SharedObjects(graph::Graph& graph, minds::Store& store, const runtime::KeptTables::Image& kept,
                const MindPrograms& programs, const Texts& pool, const world::World& world)
      : graph(graph), store_(store), kept_(kept), programs_(programs), pool_(pool), world_(world) {
    const Node& root = graph[std::get<Ref>(graph.root).index];
    if (const Node* list = graph.find(root[parts::kConstants], Form::parts)) constants_ = list->items;
    for (int32_t table = 1; table < kept.tables.size(); ++table) table_at_[kept.tables[table].address] = table;
  }

  graph::Graph& graph;
  std::vector<Value> thawed;

  Value constant(const MindProgram& program, const HostValue& value) {
    switch (value.type) {
      case HostValue::Type::nil: return {};
      case HostValue::Type::boolean: return value.numbers[0] != 0;
      case HostValue::Type::number: return value.numbers[0];
      case HostValue::Type::string: return text(value.text);
      default: return constants_.at(program.constants.at(value.object) - 1);
    }
  }

  // For the shapes that a table can hold.
  Value value(const MindProgram& program, Shape shape, int object, const lower::Options& options,
              std::span<const double> words) {
    switch (shape) {
      case Shape::boolean: return words[0] != 0;
      case Shape::number: return words[0];
      case Shape::choice: return constant(program, options.at(options.size() == 1 ? 0 : size_t(words[0])));
      case Shape::pooled: return text(pool_.at(int32_t(words[0])));
      case Shape::heap: return table(words[0]);
      default: SKEIN_ASSERT(shape == Shape::record); return record(program.records.at(object), words);
    }
  }

  // Its node is made by `finish`.
  Value table(double address) {
    const int32_t table = table_at_.at(address);
    const auto [entry, is_new] = tables_.try_emplace(table);
    if (!is_new) return entry->second;
    entry->second = {graph.take_place(), family_of(table).is_variable};
    unmade_.push_back(table);
    return entry->second;
  }

  // The node of a table that nothing else can have.
  Node own_table(double address) { return read_table(table_at_.at(address)); }

  Value ticket(int32_t number) {
    const auto [entry, is_new] = tickets_.try_emplace(number);
    if (!is_new) return entry->second;
    minds::Ticket& ticket = store_.tickets[number];
    SKEIN_ASSERT(!ticket.is_of_lua);
    ticket.is_of_lua = true;
    ++ticket.uses;
    if (!ticket.seems_open()) store_.ended_of_lua.push_back(number);

    Node node{.form = Form::thing, .text = "ticket"};
    node.set(parts::kNumber, double(number));
    node.set(parts::kName, text(order_name(*world_.kinds[ticket.mind.kind], ticket.code)));
    node.set(parts::kPriority, ticket.priority);
    const bool is_kept = ticket.argument.sort == minds::Argument::Sort::kept;
    node.set(parts::kArgument, is_kept ? table(ticket.argument.parts[0]) : argument_in(graph, ticket.argument, pool_));
    if (is_kept) ticket.argument = {minds::Argument::Sort::of_lua};
    entry->second = {graph.add(std::move(node)).index, false};
    thawed.emplace_back(entry->second);
    return entry->second;
  }

  void finish() {
    while (!unmade_.empty()) {
      const int32_t table = unmade_.back();
      unmade_.pop_back();
      Node node = read_table(table);
      if (family_of(table).is_variable)
        node = {.form = Form::variable, .items = {node.entries.empty() ? Value() : node.entries[0].value}};
      replace_node(graph, tables_.at(table), std::move(node));
    }
  }

  static void put(Node& table, const Value& key, const Value& value) {
    if (is_nil(value)) return;
    if (key == Value(double(table.items.size() + 1))) return table.items.push_back(value);
    table.entries.push_back({key, value});
  }

  void put_named(const MindProgram& program, Node& table, const HostValue& name, const Value& value) {
    if (name == lower::metatable_key()) table.metatable = value;
    if (name != lower::metatable_key()) put(table, constant(program, name), value);
  }

  Value text(const std::string& letters) {
    if (letters.size() <= graph::Word::kLongest) return graph::Word(letters);
    const auto [entry, is_new] = texts_.try_emplace(letters);
    if (is_new) entry->second = graph.add_text(letters);
    return entry->second;
  }

 private:
  using Key = runtime::TableForm::Key;

  [[nodiscard]] const MindProgram& program_of(int32_t table) const {
    return *program_at(programs_, kept_.tables[table].program);
  }
  [[nodiscard]] const lower::Family& family_of(int32_t table) const {
    return (*program_of(table).families)[kept_.tables[table].family];
  }

  Value record(const MindProgram::Record& sort, std::span<const double> words) {
    using Is = MindProgram::Record::Is;
    if (sort.is == Is::vector) return graph.add({.form = Form::vector, .items = {words.begin(), words.end()}});
    if (sort.is == Is::ticket) return ticket(int32_t(words[0] - runtime::kTicketHandles));
    const graph::Agent agent{sort.kind, int32_t(words[0]), words[1]};
    if (sort.is == Is::agent) return agent;

    Node window{.form = Form::thing, .text = "window"};
    window.set(parts::kAgent, agent);
    window.set(parts::kField, text(sort.field));
    window.set(graph::Word("level"), double(sort.level));
    if (sort.level > 1) window.set(graph::Word("first"), words[2]);
    return graph.add(std::move(window));
  }

  Value cell(const MindProgram& program, const lower::Contents& contents, const double* words) {
    if (words[0] == 0) return {};
    const lower::Contents::Sort& sort = contents.sorts.at(size_t(words[0]) - 1);
    return value(program, sort.shape, sort.object, sort.options, {words + 1, sort.parts.size()});
  }

  Value key_of(const Key& key) {
    if (key.sort == Key::kTable) return table(key.number);
    if (key.sort == Key::kPooled) return text(pool_.at(int32_t(key.number)));
    if (key.sort == Key::kBoolean) return key.number != 0;
    if (key.sort == Key::kNumber) return key.number;
    return graph::Agent{int32_t(key.sort) - Key::kFirstKind, int32_t(key.slot), key.number};
  }

  Node read_table(int32_t table) {
    const MindProgram& program = program_of(table);
    const lower::Family& family = family_of(table);
    Node node{.form = Form::table};
    if (!family.names_are_entries) {
      for (const auto& [name, contents] : family.names)
        put_named(program, node, name, cell(program, contents, kept_.words_of(table) + family.offset_of(&name)));
    }
    if (!family.has_entries) return node;

    const runtime::Entries& entries = *kept_.entries.at(table);
    entries.for_each([&](const Key& key, std::span<const double> words) {
      const Value held = cell(program, family.entries, words.data());
      if (key.sort != Key::kName) return put(node, key_of(key), held);
      put_named(program, node, std::next(family.names.begin(), ptrdiff_t(key.number))->first, held);
    });
    if (entries.length() != node.items.size()) node.border = uint32_t(entries.length());
    return node;
  }

  minds::Store& store_;
  const runtime::KeptTables::Image& kept_;
  const MindPrograms& programs_;
  const Texts& pool_;
  const world::World& world_;
  std::vector<Value> constants_;
  std::unordered_map<double, int32_t> table_at_;
  std::unordered_map<int32_t, Ref> tables_;
  std::unordered_map<int32_t, Ref> tickets_;
  std::unordered_map<std::string, Value> texts_;
  std::vector<int32_t> unmade_;
};

// The closures that one mind's points have given so far, by their identities.
using MadeClosures = std::map<int, Ref>;

// Reads the frame of one point.
class FrameReader {
 public:
  FrameReader(SharedObjects& shared, const MindProgram& program, minds::Point point, const double* frame,
              graph::Agent agent, MadeClosures& earlier)
      : shared_(shared),
        graph_(shared.graph),
        program_(program),
        pause_(*program.pause_at(point)),
        frame_(frame),
        agent_(agent),
        earlier_(earlier) {}

  Value stack() {
    Node made;
    for (const lower::HeldFrame& frame : pause_.frames) made.items.push_back(paused_function(frame));
    made.items.emplace_back(graph_.add({.entries = {{graph::keys::kEngine, graph::Word(pause_.sort)}}}));
    return graph_.add(std::move(made));
  }

  Value deferred_function() { return value_of(pause_.function); }

 private:
  [[nodiscard]] double number(const lower::Word& word) const {
    using From = lower::Word::From;
    if (word.from == From::constant) return word.constant;
    if (word.from != From::frame) return word.from == From::slot ? agent_.slot : agent_.id;
    return word.type == ir::Type::f64 ? frame_[word.place] : double(std::bit_cast<int64_t>(frame_[word.place]));
  }

  [[nodiscard]] const Held::Case* case_of(const Held& held) const {
    const auto found = std::ranges::find_if(held.cases, [&](const Held::Case& each) { return number(each.when) != 0; });
    return found == held.cases.end() ? nullptr : &*found;
  }

  Value value_of(const Held& held) {
    const Held::Case* found = case_of(held);
    if (found == nullptr) return {};
    if (found->shape == Shape::table) return table(found->object);
    if (found->shape == Shape::closure) return closure(found->object);
    std::vector<double> words;
    for (const lower::Word& part : found->parts) words.push_back(number(part));
    return shared_.value(program_, found->shape, found->object, found->options, words);
  }

  Node plain_table(const lower::HeldTable& table) {
    Node node{.form = Form::table};
    for (const auto& [key, held] : table.entries) shared_.put_named(program_, node, key, value_of(held));
    return node;
  }

  // See core/saved_forms.lua.
  Node saved_form(const lower::HeldTable& table) {
    Node node;
    size_t skipped = 0;
    for (const auto& [key, held] : table.entries) {
      if (key.text == "(sort)") {
        node.text = *graph_.text_of(value_of(held));
      } else if (key.text == "(skipped)") {
        skipped = size_t(std::get<double>(value_of(held)));
      } else if (key.text == "(items)") {
        const Held::Case& list = *case_of(held);
        const bool is_kept = list.shape == Shape::heap;
        node.items =
            (is_kept ? shared_.own_table(number(list.parts[0])) : plain_table(pause_.tables[list.object])).items;
      } else {
        node.set(graph::Word(key.text), value_of(held));
      }
    }
    node.items.erase(node.items.begin(), node.items.begin() + ptrdiff_t(skipped));
    node.form = node.text == "parts" ? Form::parts : Form::thing;
    if (node.form == Form::parts) node.text.clear();
    return node;
  }

  Value table(int number) {
    if (const auto known = tables_.find(number); known != tables_.end()) return known->second;
    const lower::HeldTable& held = pause_.tables[number];
    const auto is_sort = [](const auto& entry) { return entry.first.text == "(sort)"; };
    const bool is_saved_form = held.is_saved_form && std::ranges::any_of(held.entries, is_sort);
    const Ref place{graph_.take_place(), is_saved_form};
    tables_[number] = place;
    replace_node(graph_, place, is_saved_form ? saved_form(held) : plain_table(held));
    return place;
  }

  Value shared_variable(const lower::HeldCode::Variable& variable) {
    if (const auto known = variables_.find(variable.identity); known != variables_.end()) return known->second;
    const Ref place{graph_.take_place()};
    variables_[variable.identity] = place;
    replace_node(graph_, place, {.form = Form::variable, .items = {value_of(variable.value)}});
    return place;
  }

  Node code(Form form, const lower::HeldCode& held) {
    using Lives = lower::HeldCode::Variable::Lives;
    const Value function = shared_.constant(program_, {HostValue::Type::function, held.host_function});
    const Node* host = graph_.find(function, Form::closure);
    if (host == nullptr) throw Fault("the run cannot be saved now: a mind is in a function that cannot be saved");
    Node node{.form = form};
    node.set(graph::keys::kSource, (*host)[graph::keys::kSource]);
    node.set(graph::keys::kPlace, double(held.place));
    node.set(graph::keys::kGlobals, (*host)[graph::keys::kGlobals]);
    for (const lower::HeldCode::Variable& variable : held.variables) {
      Value value;
      if (variable.lives == Lives::outside) value = entry_named(graph_, *host, variable.key);
      if (variable.lives == Lives::shared) value = shared_variable(variable);
      if (variable.lives == Lives::here || variable.lives == Lives::boxed) value = value_of(variable.value);
      if (!is_nil(value)) node.entries.push_back({shared_.text(variable.key), value});
    }
    return node;
  }

  // A closure that the handler has deferred may be in its frame too, and is then one object. One that a loop makes is
  // many, so those are told apart by what they have captured.
  Value closure(int number) {
    if (const auto known = closures_.find(number); known != closures_.end()) return known->second;
    const lower::HeldClosure& held = pause_.closures[number];
    const auto earlier = earlier_.find(held.identity);
    const bool has_earlier = earlier != earlier_.end();
    const Ref place = has_earlier && !held.is_of_loop ? earlier->second : Ref{graph_.take_place()};
    closures_[number] = place;
    if (has_earlier && !held.is_of_loop) return place;

    replace_node(graph_, place, code(Form::closure, held));
    if (has_earlier && graph::is_same(graph_[place.index], graph_[earlier->second.index]))
      closures_[number] = earlier->second;
    if (has_earlier) earlier_.erase(earlier);
    if (!held.is_of_loop || !pause_.frames.empty()) earlier_[held.identity] = place;
    return closures_[number];
  }

  Value paused_function(const lower::HeldFrame& frame) {
    Node node = code(Form::parts, frame);
    for (const Held& held : frame.waiting) node.items.push_back(value_of(held));
    if (frame.varargs) {
      Node varargs;
      for (const Held& held : *frame.varargs) varargs.items.push_back(value_of(held));
      node.set(graph::keys::kVarargs, graph_.add(std::move(varargs)));
    }
    return graph_.add(std::move(node));
  }

  SharedObjects& shared_;
  graph::Graph& graph_;
  const MindProgram& program_;
  const lower::Pause& pause_;
  const double* frame_;
  const graph::Agent agent_;
  MadeClosures& earlier_;
  std::map<int, Ref> tables_;
  std::map<int, Ref> closures_;
  std::map<int, Ref> variables_;
};

void thaw_mind(SharedObjects& shared, minds::Store& store, const MindPrograms& programs, graph::Agent agent) {
  minds::Mind& mind = store.minds[{agent.kind, agent.slot}];
  MadeClosures closures;
  const auto reader = [&](minds::Point point, const double* frame) {
    return FrameReader(shared, *program_at(programs, point), point, frame, agent, closures);
  };
  Node node{.form = Form::thing, .text = "mind", .entries = {{parts::kAgent, agent}}};
  if (mind.point != minds::kNoPoint) {
    node.set(graph::keys::kStack,
             reader(mind.point, mind.frame == kNothing ? nullptr : store.frames[mind.frame]).stack());
    if (mind.frame != kNothing) store.frames.remove(std::exchange(mind.frame, kNothing));
  }
  mind.point = minds::kOnLuaJit;

  Node deferred;
  while (mind.deferred != kNothing) {
    const int32_t record = mind.deferred;
    const double* words = store.frames[record];
    deferred.items.push_back(
        reader(point_of_deferred(store, record), words + minds::DeferredWords::kFrame).deferred_function());
    mind.deferred = int32_t(words[minds::DeferredWords::kEarlier]);
    store.frames.remove(record);
  }
  std::ranges::reverse(deferred.items);
  if (!deferred.items.empty()) node.set(parts::kDeferred, shared.graph.add(std::move(deferred)));
  shared.thawed.emplace_back(Ref{shared.graph.add(std::move(node)).index, false});
}

}  // namespace

bool has_minds_of(const minds::Store& store, const MindPrograms& programs, const world::World& world) {
  if (programs.empty()) return false;
  for (const auto& kind : world.kinds) {
    const auto is_theirs = [&](const minds::Mind& mind) { return is_of(programs, store, mind); };
    if (std::ranges::any_of(store.minds.of_kind(kind->index), is_theirs)) return true;
  }
  for (int32_t ticket = 1; ticket < store.tickets.size(); ++ticket)
    if (is_of(programs, store.tickets[ticket])) return true;
  return false;
}

bool thaw(graph::Graph& graph, minds::Store& store, const runtime::KeptTables::Image& kept,
          const MindPrograms& programs, const Texts& texts, world::World& world) {
  if (!has_minds_of(store, programs, world)) return false;
  SharedObjects shared(graph, store, kept, programs, texts, world);
  for (const auto& kind : world.kinds) {
    kind->index_slots();
    const std::span<const minds::Mind> minds = store.minds.of_kind(kind->index);
    for (int32_t slot = 0; slot < std::ssize(minds); ++slot)
      if (is_of(programs, store, minds[slot]))
        thaw_mind(shared, store, programs, {kind->index, slot, kind->id(kind->row_of(slot))});
  }
  for (int32_t ticket = 1; ticket < store.tickets.size(); ++ticket)
    if (is_of(programs, store.tickets[ticket])) shared.ticket(ticket);
  shared.finish();

  Node root = graph[std::get<Ref>(graph.root).index];
  root.set(parts::kThawed, graph.add({.items = std::move(shared.thawed)}));
  replace_node(graph, graph.root, std::move(root));
  return true;
}

graph::Value argument_in(graph::Graph& graph, const minds::Argument& argument, const Texts& texts) {
  using Sort = minds::Argument::Sort;
  const auto& [a, b, c] = argument.parts;
  switch (argument.sort) {
    case Sort::boolean: return a != 0;
    case Sort::number: return a;
    case Sort::vec2: return graph.add({.form = Form::vector, .items = {a, b}});
    case Sort::vec3: return graph.add({.form = Form::vector, .items = {a, b, c}});
    case Sort::agent: return graph::Agent{int32_t(a), int32_t(b), c};
    case Sort::text: return graph.add_text(texts.at(int32_t(a)));
    case Sort::constant: {
      const Node& root = graph[std::get<Ref>(graph.root).index];
      return graph.find(root[parts::kConstants], Form::parts)->items.at(size_t(a) - 1);
    }
    default: return {};
  }
}

}  // namespace skein::script
