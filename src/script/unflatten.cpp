// Takes the orders and waits of a saved state into the engine's store. It may have come from a file, so nothing in it
// is trusted.
#include <algorithm>

#include "script/mind_state.h"
#include "script/saved_code.h"

namespace skein::script {
namespace {

using graph::Form;
using graph::Node;
using graph::Ref;
using graph::Value;
using minds::Condition;
using minds::Status;

class Unflattener {
 public:
  Unflattener(graph::Graph& graph, minds::Minds& minds) : graph_(graph), minds_(minds), store_(minds.store) {}

  void run() {
    Node root = node(graph_.root, Form::thing, "it holds no model");
    Node brains = node(root[parts::kBrains], Form::parts, "it has no minds");
    for (const auto& kind : minds_.world.kinds) kind->index_slots();
    for (const minds::Brain& brain : minds_.brains) {
      if (brain.kind == nullptr) continue;
      const auto is_its = [&](const graph::Entry& entry) { return graph_.text_of(entry.key) == brain.kind->info.name; };
      const auto entry = std::ranges::find_if(brains.entries, is_its);
      if (entry == brains.entries.end()) refuse_state("a kind has no minds");
      Node saved = node(entry->value, Form::parts, "a kind has no minds");
      take_minds(brain, node(saved[parts::kMinds], Form::table, "a kind has no minds"));
      saved.set(parts::kMinds, graph_.add({.form = Form::table}));
      saved.identity = 0;
      entry->value = graph_.add(std::move(saved));
    }
    for (const auto& [who, wait] : waits_) take_wait(who, wait);

    brains.identity = 0;
    root.set(parts::kBrains, graph_.add(std::move(brains)));
    root.set(parts::kHeld, graph_.add({.form = Form::table}));
    root.set(parts::kThawed, graph_.add({.items = std::move(thawed_)}));
    root.set(parts::kConstants, {});
    replace_node(graph_, graph_.root, std::move(root));
  }

 private:
  [[nodiscard]] const Node& node(const Value& value, Form form, const char* otherwise) const {
    const Node* found = graph_.find(value, form);
    if (found == nullptr) refuse_state(otherwise);
    return *found;
  }

  [[nodiscard]] const Node& thing(const Value& value, std::string_view sort) const {
    const Node& found = node(value, Form::thing, "a mind or a ticket is missing");
    if (found.text != sort) refuse_state("a mind or a ticket is missing");
    return found;
  }

  // None, for nil.
  [[nodiscard]] std::vector<Value> list(const Value& value) const {
    return value == Value() ? std::vector<Value>() : node(value, Form::parts, "a mind's list is no list").items;
  }

  static double number(const Value& value) {
    const double* found = std::get_if<double>(&value);
    if (found == nullptr || *found != *found) refuse_state("a priority or a deadline is no number");
    return *found;
  }

  [[nodiscard]] minds::Argument argument(const Value& value) const {
    using Sort = minds::Argument::Sort;
    if (value == Value()) return {};
    if (const auto* truth = std::get_if<bool>(&value)) return {Sort::boolean, {*truth ? 1.0 : 0.0}};
    if (const auto* plain = std::get_if<double>(&value)) return {Sort::number, {*plain}};
    if (const auto* agent = std::get_if<graph::Agent>(&value))
      return {Sort::agent, {double(agent->kind), double(agent->slot), agent->id}};
    if (const auto text = graph_.text_of(value))
      return {Sort::text, {double(minds_.world.strings.intern_for_good(std::string(*text)))}};

    const Node* vector = graph_.find(value, Form::vector);
    if (vector == nullptr || vector->items.size() < 2 || vector->items.size() > 3) return {Sort::of_lua};
    minds::Argument found{vector->items.size() == 2 ? Sort::vec2 : Sort::vec3};
    for (size_t part = 0; part < vector->items.size(); ++part) {
      const double* given = std::get_if<double>(&vector->items[part]);
      found.parts[part] = given != nullptr ? *given : 0;
    }
    return found;
  }

  [[nodiscard]] Status status_of(const Node& saved) const {
    const auto* const name = std::ranges::find(kStatusNames, graph_.text_of(saved[parts::kStatus]).value_or(""));
    if (name == kStatusNames.end()) refuse_state("a ticket has no status");
    return Status(name - kStatusNames.begin());
  }

  // An edited model may have no order of that name, which then has a negative code.
  int32_t add_ticket(const Value& place, minds::Who who, Status status) {
    const Node& saved = thing(place, "ticket");
    const std::vector<std::string>& names = minds_.brains[who.kind].doing->info.names;
    const auto name = std::ranges::find(names, graph_.text_of(saved[parts::kName]).value_or(""));
    minds::Ticket ticket{.priority = number(saved[parts::kPriority]),
                         .mind = who,
                         .code = name == names.end() || name == names.begin() ? -1 : int32_t(name - names.begin()),
                         .status = status,
                         .shown = status,
                         .is_of_lua = true};
    ticket.uses = ticket.is_open() ? 2 : 1;
    if (ticket.is_open()) ticket.argument = argument(saved[parts::kArgument]);
    if (const auto command = graph_.text_of(saved[parts::kCommand]))
      ticket.command = store_.add_command(std::string(*command));
    const int32_t added = store_.tickets.add(ticket);
    if (!numbers_.emplace(std::get<Ref>(place).index, added).second) refuse_state("a ticket is in two places");
    if (!ticket.is_open()) store_.ended_of_lua.push_back(added);

    Node kept{.form = Form::thing, .text = "ticket", .entries = {{parts::kNumber, double(added)}}};
    for (const graph::Word& part : {parts::kName, parts::kPriority, parts::kArgument}) kept.set(part, saved[part]);
    replace_node(graph_, place, std::move(kept));
    thawed_.push_back(place);
    return added;
  }

  void take_queue(minds::Who who, const Value& queue) {
    minds::Mind& mind = store_.minds[who];
    for (const Value& place : list(queue)) {
      const int32_t added = add_ticket(place, who, Status::queued);
      minds::Ticket& ticket = store_.tickets[added];
      if (mind.first == minds::kNothing) {
        mind.first = added;
        ticket.before = added;
      }
      const int32_t last = std::exchange(store_.tickets[mind.first].before, added);
      if (store_.tickets[last].priority < ticket.priority) refuse_state("a queue is out of order");
      ticket.before = last;
      store_.tickets[last].after = added;
      ticket.after = mind.first;
    }
  }

  void take_mind(const minds::Brain& brain, const Value& place) {
    const Node saved = thing(place, "mind");
    const auto* agent = std::get_if<graph::Agent>(&saved[parts::kAgent]);
    const world::Kind& kind = *brain.kind;
    const bool lives = agent != nullptr && agent->kind == kind.index && kind.count() > 0 &&
                       kind.row_of(agent->slot) >= 0 && kind.id(kind.row_of(agent->slot)) == agent->id;
    if (!lives) refuse_state("a mind has no agent");
    const minds::Who who{kind.index, agent->slot};
    if (!store_.minds[who].is_blank()) refuse_state("an agent has two minds");
    take_queue(who, saved[parts::kQueue]);
    if (saved[graph::keys::kStack] == Value()) return;

    minds::Mind& mind = store_.minds[who];
    mind.point = minds::kOnLuaJit;
    mind.wake_at = number(saved[parts::kDeadline]);
    if (saved[parts::kRunning] != Value()) {
      const Status status = status_of(thing(saved[parts::kRunning], "ticket"));
      if (status == Status::queued) refuse_state("an order both runs and waits");
      mind.running = add_ticket(saved[parts::kRunning], who, status);
      ++store_.tickets[mind.running].uses;
    }
    if (saved[parts::kWait] != Value()) waits_.emplace_back(who, saved[parts::kWait]);

    Node kept{.form = Form::thing, .text = "mind"};
    for (const graph::Word& part : {parts::kAgent, parts::kDeferred, graph::keys::kStack}) kept.set(part, saved[part]);
    replace_node(graph_, place, std::move(kept));
    thawed_.push_back(place);
  }

  void take_minds(const minds::Brain& brain, const Node& roll) {
    std::vector<Value> places;
    Node::for_each_value(roll, [&](const Value& group) {
      const Node* objects = graph_.find(group, Form::table);
      if (objects == nullptr) return;
      Node::for_each_value(*objects, [&](const Value& object) {
        if (std::holds_alternative<Ref>(object)) places.push_back(object);
      });
    });
    for (const Value& place : places) take_mind(brain, place);
  }

  // One that is in nobody's queue has ended.
  Condition on_ticket(minds::Who waiter, const Value& place) {
    const Node& saved = thing(place, "ticket");
    const auto known = numbers_.find(std::get<Ref>(place).index);
    if (known != numbers_.end()) return {.number = known->second, .form = Condition::Form::ticket};
    const Status status = status_of(saved) <= Status::running ? Status::failed : status_of(saved);
    return {.number = add_ticket(place, waiter, status), .form = Condition::Form::ticket};
  }

  Condition condition(minds::Who waiter, const Node& saved) {
    if (saved[parts::kTicket] != Value()) return on_ticket(waiter, saved[parts::kTicket]);
    const auto* agent = std::get_if<graph::Agent>(&saved[parts::kAgent]);
    if (agent == nullptr) refuse_state("a mind waits for nothing");
    Condition found{.id = agent->id,
                    .agent = {agent->kind, agent->slot},
                    .number = minds::Watch::kOnlyDeath,
                    .form = Condition::Form::agent};
    if (saved[parts::kField] == Value()) return found;
    for (const world::Field& field : minds_.world.kinds[agent->kind]->fields) {
      const bool can_be_awaited = field.holds_slots() || field.info.element == protocol::Element::boolean;
      if (can_be_awaited && graph_.text_of(saved[parts::kField]) == field.info.name) found.number = field.resource;
    }
    if (found.number == minds::Watch::kOnlyDeath) refuse_state("a mind waits on a field that is not there");
    return found;
  }

  void take_wait(minds::Who who, const Value& place) {
    const Node saved = node(place, Form::parts, "a mind waits for nothing");
    std::vector<Condition> wait;
    if (saved[parts::kAny] != Value()) {
      wait.push_back({.form = Condition::Form::any_of});
      for (const Value& each : list(saved[parts::kAny]))
        wait.push_back(condition(who, node(each, Form::parts, "a mind waits for nothing")));
    } else if (saved[parts::kPending] != Value()) {
      wait.push_back({.form = Condition::Form::all_of});
      for (const Value& each : list(saved[parts::kTickets])) {
        const Condition one = on_ticket(who, each);
        if (store_.tickets[one.number].is_open()) wait.push_back(one);
      }
    } else {
      wait.push_back(condition(who, saved));
      if (wait[0].form != Condition::Form::agent) refuse_state("a mind waits for nothing");
    }
    minds_.begin_wait(who, wait);
  }

  graph::Graph& graph_;
  minds::Minds& minds_;
  minds::Store& store_;
  std::map<graph::Index, int32_t> numbers_;  // Of the tickets, by their places.
  std::vector<std::pair<minds::Who, Value>> waits_;
  std::vector<Value> thawed_;
};

}  // namespace

void unflatten(graph::Graph& graph, minds::Minds& minds) { Unflattener(graph, minds).run(); }

}  // namespace skein::script
