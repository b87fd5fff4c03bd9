// Joins the engine's store to what Lua has of each mind and ticket. Nothing that a number or a slot decides may show.
#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "script/mind_state.h"

namespace skein::script {
namespace {

using graph::Form;
using graph::Node;
using graph::Ref;
using graph::Value;
using minds::Condition;
using minds::kNothing;

class Flattener {
 public:
  Flattener(graph::Graph& graph, const minds::Store& store, const Texts& texts, world::World& world)
      : graph_(graph), store_(store), texts_(texts), world_(world), root_(node_at(graph.root)) {}

  void run() {
    Node brains = node_at(root_[parts::kBrains]);
    for (const graph::Entry& brain : brains.entries) take_roll(node_at(brain.value)[parts::kMinds]);
    take_roll(root_[parts::kHeld]);
    if (const Node* thawed = graph_.find(root_[parts::kThawed], Form::parts))
      for (const Value& thing : thawed->items) take(thing);
    number_open_tickets();

    for (const auto& kind : world_.kinds) {
      const auto is_its = [&](const graph::Entry& entry) { return graph_.text_of(entry.key) == kind->info.name; };
      const auto entry = std::ranges::find_if(brains.entries, is_its);
      if (entry == brains.entries.end()) continue;
      Node brain = node_at(entry->value);
      brain.set(parts::kMinds, minds_of(*kind));
      entry->value = add_anew(std::move(brain));
    }
    for (const auto& [number, place] : tickets_) replace_node(graph_, place, ticket_node(number, place));

    root_.set(parts::kBrains, add_anew(std::move(brains)));
    for (const graph::Word& own : {parts::kHeld, parts::kConstants, parts::kThawed}) root_.set(own, {});
    replace_node(graph_, graph_.root, std::move(root_));
  }

 private:
  // A kind's minds stand in groups of so many ids.
  static constexpr double kGroup = 32;

  [[nodiscard]] const Node& node_at(const Value& value) const { return graph_[std::get<Ref>(value).index]; }

  Value add_anew(Node node) {
    node.identity = 0;
    return graph_.add(std::move(node));
  }

  void take(const Value& object) {
    const Node* thing = graph_.find(object, Form::thing);
    if (thing == nullptr) return;
    if (thing->text == "ticket") {
      tickets_[int32_t(std::get<double>((*thing)[parts::kNumber]))] = object;
    } else {
      const auto& agent = std::get<graph::Agent>((*thing)[parts::kAgent]);
      of_lua_[{agent.kind, agent.slot}] = thing;
    }
  }

  void take_roll(const Value& roll) {
    Node::for_each_value(node_at(roll), [&](const Value& group) {
      if (const Node* objects = graph_.find(group, Form::table))
        Node::for_each_value(*objects, [&](const Value& object) { take(object); });
    });
  }

  template <class Visit>
  void for_each_mind(world::Kind& kind, Visit visit) {
    const std::span<const minds::Mind> minds = store_.minds.of_kind(kind.index);
    kind.index_slots();
    for (int32_t rank = 0; rank < kind.count() && !minds.empty(); ++rank) {
      const int32_t row = kind.row_by_id(rank);
      const int32_t slot = kind.slot_of(row);
      if (slot < std::ssize(minds) && !minds[slot].is_blank())
        visit(graph::Agent{kind.index, slot, kind.id(row)}, minds[slot]);
    }
  }

  // By kind, by id and by their place in the queue.
  void number_open_tickets() {
    for (const auto& kind : world_.kinds) {
      for_each_mind(*kind, [&](const graph::Agent& /*agent*/, const minds::Mind& mind) {
        ranks_.emplace(mind.running, ranks_.size());
        store_.for_each_queued(mind, [&](int32_t ticket) { ranks_.emplace(ticket, ranks_.size()); });
      });
    }
  }

  Value ticket(int32_t number) {
    const auto [entry, is_new] = tickets_.try_emplace(number);
    if (is_new) entry->second = Ref{graph_.take_place(), false};
    return entry->second;
  }

  Node ticket_node(int32_t number, const Value& place) {
    const minds::Ticket& ticket = store_.tickets[number];
    const Node* of_lua = graph_.find(place, Form::thing);
    const Value own_name = of_lua != nullptr ? (*of_lua)[parts::kName] : Value();
    Node node{.form = Form::thing, .text = "ticket"};
    node.set(parts::kName,
             of_lua != nullptr ? own_name : graph_.add_text(order_name(*world_.kinds[ticket.mind.kind], ticket.code)));
    node.set(parts::kPriority, ticket.priority);
    node.set(parts::kStatus, graph::Word(kStatusNames[size_t(ticket.status)]));
    if (!ticket.is_open()) return node;

    node.set(parts::kMind, minds_.at(ticket.mind));
    node.set(parts::kArgument,
             of_lua != nullptr ? (*of_lua)[parts::kArgument] : argument_in(graph_, ticket.argument, texts_));
    if (ticket.command.serial != 0)
      node.set(parts::kCommand, graph_.add_text(store_.command_names[ticket.command.name]));
    return node;
  }

  // A mind still runs, or waits for, one that has ended until its next turn. Lua's object may have let go of it by
  // then, so it is never written as the ticket that a model holds.
  Value ticket_of_mind(int32_t number) {
    if (store_.tickets[number].is_open()) return ticket(number);
    const auto held = tickets_.find(number);
    return Ref{graph_.add(ticket_node(number, held == tickets_.end() ? Value() : held->second)).index, false};
  }

  Value one_condition(const Condition& condition) {
    Node node;
    if (condition.form == Condition::Form::ticket)
      return graph_.add({.entries = {{parts::kTicket, ticket_of_mind(condition.number)}}});
    node.set(parts::kAgent, graph::Agent{condition.agent.kind, condition.agent.slot, condition.id});
    if (condition.number != minds::Watch::kOnlyDeath)
      node.set(parts::kField, graph_.add_text(world_.field_of(condition.number)->info.name));
    return graph_.add(std::move(node));
  }

  Value wait_of(const graph::Agent& agent) {
    const Condition head = store_.head_of_wait({agent.kind, agent.slot}, agent.id);
    if (head.form == Condition::Form::agent) return one_condition(head);
    Node list;
    std::vector<int32_t> open;
    for (int32_t at = head.next; at != kNothing; at = store_.conditions[at].next) {
      const Condition& condition = store_.conditions[at];
      if (head.form == Condition::Form::any_of) list.items.push_back(one_condition(condition));
      if (head.form == Condition::Form::all_of && store_.tickets[condition.number].is_open())
        open.push_back(condition.number);
    }
    if (head.form == Condition::Form::any_of)
      return graph_.add({.entries = {{parts::kAny, graph_.add(std::move(list))}}});

    std::ranges::sort(open, {}, [&](int32_t number) { return ranks_.at(number); });
    for (const int32_t number : open) list.items.push_back(ticket(number));
    Node node{.entries = {{parts::kPending, double(open.size())}}};
    if (!open.empty()) node.set(parts::kTickets, graph_.add(std::move(list)));
    return graph_.add(std::move(node));
  }

  Value mind_node(const graph::Agent& agent, const minds::Mind& mind) {
    Node node{.form = Form::thing, .text = "mind", .entries = {{parts::kAgent, agent}}};
    if (mind.running != kNothing) node.set(parts::kRunning, ticket_of_mind(mind.running));
    Node queue;
    store_.for_each_queued(mind, [&](int32_t number) { queue.items.push_back(ticket(number)); });
    if (!queue.items.empty()) node.set(parts::kQueue, graph_.add(std::move(queue)));
    if (mind.point != minds::kNoPoint) {
      const Node& of_lua = *of_lua_.at({agent.kind, agent.slot});
      node.set(graph::keys::kStack, of_lua[graph::keys::kStack]);
      node.set(parts::kDeferred, of_lua[parts::kDeferred]);
      node.set(parts::kDeadline, mind.wake_at);
    }
    if (mind.wait != kNothing) node.set(parts::kWait, wait_of(agent));
    return minds_[{agent.kind, agent.slot}] = Ref{graph_.add(std::move(node)).index, false};
  }

  Value minds_of(world::Kind& kind) {
    std::map<double, Node> groups;
    for_each_mind(kind, [&](const graph::Agent& agent, const minds::Mind& mind) {
      groups[std::floor(agent.id / kGroup)].entries.push_back({agent.id, mind_node(agent, mind)});
    });
    Node roll{.form = Form::table};
    for (auto& [number, group] : groups) {
      group.form = Form::table;
      roll.entries.push_back({number, graph_.add(std::move(group))});
    }
    return graph_.add(std::move(roll));
  }

  graph::Graph& graph_;
  const minds::Store& store_;
  const Texts& texts_;
  world::World& world_;
  Node root_;
  std::map<minds::Who, const Node*> of_lua_;
  std::map<minds::Who, Value> minds_;
  std::map<int32_t, Value> tickets_;
  std::unordered_map<int32_t, size_t> ranks_;
};

}  // namespace

graph::Graph flatten(const LuaState& state, world::World& world) {
  graph::Graph graph = state.graph;
  if (!state.minds) return graph;
  minds::Store store = state.minds->store;
  thaw(graph, store, state.minds->kept, state.minds->programs, *state.minds->texts, world);
  Flattener(graph, store, *state.minds->texts, world).run();
  return graph;
}

}  // namespace skein::script
