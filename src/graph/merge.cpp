// First the objects that loading made are matched across the three graphs: by the way to them from the root, and by the
// file and name of a variable that holds them. Then each matched table or variable is merged, entry by entry: what the
// run has left as it was loaded is taken from the edit, and anything else from the run. Objects that the run has made
// are copied in, closures with the source that they had. So is an object of the engine's, such as a coroutine, that
// loading made and the run has used.
#include "graph/merge.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <unordered_map>

#include "graph/codec.h"

namespace skein::graph {
namespace {

const Node* node_of(const Graph& graph, const Value& value) {
  const Ref* ref = std::get_if<Ref>(&value);
  return ref == nullptr ? nullptr : &graph[ref->index];
}

Value content_of(const Graph& graph, const Value& value) {
  const Node* variable = graph.find(value, Form::variable);
  return variable == nullptr ? value : variable->items[0];
}

bool is_thing(const Node* node, std::string_view sort) {
  return node != nullptr && node->form == Form::thing && node->text == sort;
}

uint64_t hash_from(Graph graph, const Value& root) {
  graph.root = root;
  return hash(graph);
}

// Finds entries by keys of any graph.
class Lookup {
 public:
  Lookup(const Graph& graph, const Node& node) : graph_(graph), entries_(graph.sorted_entries(node)) {
    std::erase_if(entries_, [&](const Entry& entry) { return !graph.has_order(entry.key); });
  }

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] Value operator()(const Graph& other, const Value& key) const {
    const auto is_before = [&](const Entry& entry) { return graph_.compare(entry.key, other, key) < 0; };
    const auto found = std::ranges::partition_point(entries_, is_before);
    return found != entries_.end() && graph_.compare(found->key, other, key) == 0 ? found->value : Value();
  }

 private:
  const Graph& graph_;
  std::vector<Entry> entries_;
};

using VariableName = std::pair<std::string, std::string>;  // Its file's, and its own.
using CodePlace = std::pair<std::string, double>;

CodePlace place_of(const Graph& graph, const Node& closure) {
  const Node& source = *graph.find(closure[keys::kSource], Form::source);
  return {std::string(graph.text_of(source.items[0]).value_or("")), std::get<double>(closure[keys::kPlace])};
}

std::vector<const Node*> closures_in(const Graph& graph) {
  std::vector<const Node*> closures;
  const std::vector<bool> is_reached = graph.reachable();
  for (Index index = 0; index < graph.size(); ++index)
    if (is_reached[index] && graph[index].form == Form::closure) closures.push_back(&graph[index]);
  return closures;
}

// What each name stands for in some closures; nil where they do not agree.
std::map<VariableName, Value> variables_of(const Graph& graph, const std::vector<const Node*>& closures) {
  std::map<VariableName, Value> variables;
  for (const Node* closure : closures) {
    const std::string file = place_of(graph, *closure).first;
    for (const Entry& entry : closure->entries) {
      const auto [known, is_new] = variables.try_emplace({file, std::string(*graph.text_of(entry.key))}, entry.value);
      if (!is_new && known->second != entry.value) known->second = {};
    }
  }
  return variables;
}

class Merger {
 public:
  explicit Merger(const Merging& states) : states_(states), merged_(states.edit) {}

  Graph run() {
    match({states_.base.root, states_.run.root, states_.edit.root});
    match_all_below();
    match_by_names();
    match_all_below();

    for (const Triple& triple : matched_) merge(triple);
    while (!pending_.empty()) copy_next();
    return std::move(merged_);
  }

 private:
  struct Triple {
    Value base;
    Value run;
    Value edit;
  };

  // Whether the run may have left a value as it was loaded. A table's entries are looked at on their own.
  [[nodiscard]] bool is_as_loaded(const Value& base, const Value& run) const {
    const Node* was = node_of(states_.base, base);
    const Node* now = node_of(states_.run, run);
    if (was == nullptr || now == nullptr) return was == now && is_same(base, run);
    if (was->form != now->form || was->text != now->text) return false;
    if (now->form == Form::vector) return is_same(*was, *now);
    if (now->form == Form::closure) return place_of(states_.base, *was) == place_of(states_.run, *now);
    if (now->form != Form::thing || now->text == "model") return true;
    return hash_from(states_.base, base) == hash_from(states_.run, run);
  }

  void match(Triple triple) {
    const bool are_variables = states_.run.find(triple.run, Form::variable) != nullptr &&
                               states_.edit.find(triple.edit, Form::variable) != nullptr;
    if (!are_variables)
      triple = {content_of(states_.base, triple.base), content_of(states_.run, triple.run),
                content_of(states_.edit, triple.edit)};
    const Node* now = node_of(states_.run, triple.run);
    const Node* edited = node_of(states_.edit, triple.edit);
    if (now == nullptr || edited == nullptr) return;
    if (counterparts_.contains(std::get<Ref>(triple.run).index)) return;
    const bool is_unchanged = is_as_loaded(triple.base, triple.run);
    if (!is_unchanged && !is_thing(node_of(states_.base, triple.base), now->text)) return;
    const bool has_identity = now->form != Form::text && now->form != Form::source && now->form != Form::vector;
    if (!has_identity || now->form != edited->form || now->text != edited->text) return;

    const Index from = std::get<Ref>(triple.run).index;
    const Ref to = std::get<Ref>(triple.edit);
    if (!taken_.insert(to.index).second) return;
    counterparts_.emplace(from, to);
    if (is_unchanged)
      matched_.push_back(triple);
    else
      pending_.push_back(from);
  }

  void match_all_below() {
    for (; opened_ < matched_.size(); ++opened_) {
      const Triple triple = matched_[opened_];
      const Node& was = *node_of(states_.base, triple.base);
      const Node& now = *node_of(states_.run, triple.run);
      const Node& edited = *node_of(states_.edit, triple.edit);
      const Lookup in_run(states_.run, now);
      const Lookup in_edit(states_.edit, edited);
      const Lookup in_base(states_.base, was);
      for (const Entry& entry : in_base.entries())
        match({entry.value, in_run(states_.base, entry.key), in_edit(states_.base, entry.key)});
      match({was.metatable, now.metatable, edited.metatable});
    }
  }

  void match_by_names() {
    const std::vector<const Node*> loaded = closures_in(states_.base);
    std::set<CodePlace> places;
    for (const Node* closure : loaded) places.insert(place_of(states_.base, *closure));
    std::vector<const Node*> running = closures_in(states_.run);
    std::erase_if(running, [&](const Node* closure) { return !places.contains(place_of(states_.run, *closure)); });

    std::map<VariableName, Value> in_run = variables_of(states_.run, running);
    std::map<VariableName, Value> in_edit = variables_of(states_.edit, closures_in(states_.edit));
    for (const auto& [name, value] : variables_of(states_.base, loaded)) match({value, in_run[name], in_edit[name]});
  }

  [[nodiscard]] bool is_gone(const Node& node) const {
    if (node.form == Form::named) return !states_.has_name(node.text);
    const bool has_no_counterpart = node.form == Form::table && !node.text.empty();
    if (!is_thing(&node, "mind")) return has_no_counterpart;
    const Value agent = states_.agent_now(std::get<Agent>(node[Word("agent")]));
    return !std::holds_alternative<Agent>(agent) || !states_.has_mind(std::get<Agent>(agent).kind);
  }

  // A value of the run, in the merged graph.
  Value brought(const Value& value) {
    if (const auto* agent = std::get_if<Agent>(&value)) return states_.agent_now(*agent);
    const Ref* ref = std::get_if<Ref>(&value);
    if (ref == nullptr) return value;
    if (const auto known = counterparts_.find(ref->index); known != counterparts_.end()) return known->second;
    if (is_gone(states_.run[ref->index])) return {};

    const Ref place{merged_.take_place(), ref->may_be_code};
    counterparts_.emplace(ref->index, place);
    pending_.push_back(ref->index);
    return place;
  }

  // One that has ended has no mind.
  void fail_if_its_mind_is_gone(Node& ticket) const {
    const Node* mind = node_of(states_.run, ticket[Word("mind")]);
    if (mind != nullptr && is_gone(*mind)) ticket.set(Word("status"), Word("failed"));
  }

  void copy_next() {
    const Index from = pending_.back();
    pending_.pop_back();
    Node node = states_.run[from];
    const Index to = counterparts_.at(from).index;
    node.identity = taken_.contains(to) ? states_.edit[to].identity : new_identity();
    const bool was_paused = is_thing(&node, "mind") && node[keys::kStack] != Value();
    if (is_thing(&node, "mind") || is_thing(&node, "ticket")) {
      for (const char* part : {"stack", "wait", "waiters"}) node.set(Word(part), {});
    }
    if (is_thing(&node, "ticket")) fail_if_its_mind_is_gone(node);
    Node::for_each_value(node, [&](Value& value) { value = brought(value); });
    std::erase_if(node.entries, [](const Entry& entry) { return entry.key == Value(); });
    if (was_paused) node.set(keys::kStack, merged_.add({}));
    merged_.set(to, std::make_shared<const Node>(std::move(node)));
  }

  Value merged_value(const Triple& triple) {
    const Ref* ref = std::get_if<Ref>(&triple.run);
    const bool is_elsewhere = ref != nullptr && states_.run[ref->index].form == Form::table &&
                              counterparts_.contains(ref->index) && node_of(states_.edit, triple.edit) != nullptr;
    return is_as_loaded(triple.base, triple.run) && !is_elsewhere ? triple.edit : brought(triple.run);
  }

  void merge(const Triple& triple) {
    const Node& was = *node_of(states_.base, triple.base);
    const Node& now = *node_of(states_.run, triple.run);
    const Node& edited = *node_of(states_.edit, triple.edit);
    Node node{.form = edited.form, .identity = edited.identity, .text = edited.text};
    if (now.form == Form::variable) {
      node.items = {merged_value({was.items[0], now.items[0], edited.items[0]})};
    } else if (now.form == Form::table) {
      merge_entries(was, now, edited, node);
      node.metatable = merged_value({was.metatable, now.metatable, edited.metatable});
    } else if (is_thing(&now, "model")) {
      node.entries = edited.entries;
      node.set(Word("tickets"), brought(now[Word("tickets")]));
    } else {
      return;
    }
    merged_.set(std::get<Ref>(triple.edit).index, std::make_shared<const Node>(std::move(node)));
  }

  // Of two entries with one key, the later counts.
  void merge_entries(const Node& was, const Node& now, const Node& edited, Node& merged) {
    const Lookup in_base(states_.base, was);
    const Lookup in_run(states_.run, now);
    const Lookup in_edit(states_.edit, edited);
    const auto add = [&](const Value& key, const Value& value) {
      if (key != Value() && value != Value()) merged.entries.push_back({key, value});
    };
    for (const Entry& entry : states_.edit.sorted_entries(edited)) {
      const bool is_new = in_base(states_.edit, entry.key) == Value() && in_run(states_.edit, entry.key) == Value();
      if (is_new) add(entry.key, entry.value);
    }
    for (const Entry& entry : states_.run.sorted_entries(now)) {
      const Value value = merged_value({in_base(states_.run, entry.key), entry.value, in_edit(states_.run, entry.key)});
      add(brought(entry.key), value);
    }
  }

  const Merging& states_;
  Graph merged_;
  std::deque<Triple> matched_;
  size_t opened_ = 0;                            // How many of those have had their own values matched.
  std::unordered_map<Index, Ref> counterparts_;  // By place in the run.
  std::set<Index> taken_;                        // Places in the edit.
  std::vector<Index> pending_;                   // Places in the run, of objects that are yet to be copied.
};

}  // namespace

Graph merge(const Merging& states) { return Merger(states).run(); }

}  // namespace skein::graph
