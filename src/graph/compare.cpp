#include "graph/compare.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "base/fault.h"

namespace skein::graph {
namespace {

constexpr size_t kLongestPath = 200;
const Word kAgent{"agent"};

std::string agent_text(const Side& side, const Agent& agent) {
  const bool is_known = size_t(agent.kind) < side.kinds.size();
  return fmt::format("{}/{}", is_known ? side.kinds[agent.kind] : "?", number_text(agent.id));
}

// Of a closure or a frame: "battle.lua", and with its line "battle.lua:12". Empty for any other node.
std::string source_text(const Graph& graph, const Node& node, bool with_line) {
  const Node* source = graph.find(node[keys::kSource], Form::source);
  const double* place = std::get_if<double>(&node[keys::kPlace]);
  if (node.form == Form::table || source == nullptr || source->items.empty() || place == nullptr) return "";
  std::string name(graph.text_of(source->items[0]).value_or("?"));
  if (!with_line) return name;
  const std::string_view before = std::string_view(source->text).substr(0, *place > 0 ? size_t(*place) : 0);
  return fmt::format("{}:{}", name, std::ranges::count(before, '\n') + 1);
}

std::string text_of(const Side& side, const Value& value);

std::string node_text(const Side& side, const Node& node) {
  if (node.form == Form::closure) return "the function at " + source_text(side.graph, node, true);
  if (node.form == Form::parts && !source_text(side.graph, node, false).empty())
    return "paused at " + source_text(side.graph, node, true);
  if (node.form == Form::thing) return "a " + node.text;
  if (node.form == Form::source) return "its source";
  if (node.form == Form::parts) return node.entries.empty() ? fmt::format("a list of {}", node.items.size()) : "there";
  if (node.form != Form::vector) return node.text.empty() ? "a table" : node.text;

  std::string parts;
  for (const Value& part : node.items) {
    const double* number = std::get_if<double>(&part);
    parts += (parts.empty() ? "" : ", ") + (number != nullptr ? number_text(*number) : "?");
  }
  return fmt::format("vec{}({})", node.items.size(), parts);
}

std::string text_of(const Side& side, const Value& value) {
  if (const auto text = side.graph.text_of(value)) return fmt::format("\"{:.60}\"", *text);
  if (const auto* truth = std::get_if<bool>(&value)) return *truth ? "true" : "false";
  if (const auto* number = std::get_if<double>(&value)) return number_text(*number);
  if (const auto* agent = std::get_if<Agent>(&value)) return agent_text(side, *agent);
  if (const auto* ref = std::get_if<Ref>(&value)) return node_text(side, side.graph[ref->index]);
  return "nil";
}

// Minds and closures are better known by themselves than by the way to them.
std::string path_of_entry(const Side& side, const std::string& path, const Node& owner, const Value& key) {
  const std::optional<std::string_view> word = side.graph.text_of(key);
  const std::string name = word ? std::string(*word) : text_of(side, key);
  const auto* agent = std::get_if<Agent>(&owner[kAgent]);
  if (owner.form == Form::thing && owner.text == "mind" && agent != nullptr)
    return fmt::format("{}/mind/{}", agent_text(side, *agent), name);
  if (owner.form == Form::closure) return fmt::format("{}: {}", source_text(side.graph, owner, false), name);
  if (owner.form == Form::variable || path.size() > kLongestPath) return path;
  return path.empty() ? name : fmt::format("{}/{}", path, name);
}

class Comparison {
 public:
  Comparison(const Side& first, const Side& second, size_t most) : first_(first), second_(second), most_(most) {}

  std::vector<Difference> run() {
    compare(first_.graph.root, second_.graph.root, [] { return std::string(); });
    for (; !waiting_.empty() && found_.size() < most_; waiting_.pop_front()) open(waiting_.front());
    found_.resize(std::min(found_.size(), most_));
    return std::move(found_);
  }

 private:
  struct Pair {
    const Node* first;
    const Node* second;
    std::string path;
  };

  [[nodiscard]] bool look_alike(const Value& a, const Value& b) const {
    const Ref* x = std::get_if<Ref>(&a);
    const Ref* y = std::get_if<Ref>(&b);
    if (std::holds_alternative<Agent>(a) && std::holds_alternative<Agent>(b))
      return text_of(first_, a) == text_of(second_, b);
    if (x == nullptr || y == nullptr) return is_same(a, b);

    const Node& one = first_.graph[x->index];
    const Node& other = second_.graph[y->index];
    if (one.form != other.form) return false;
    if (one.form == Form::vector) return is_same(one, other);
    const bool is_code = one.form == Form::closure || one.form == Form::parts;
    return one.text == other.text && (!is_code || is_same(one[keys::kPlace], other[keys::kPlace]));
  }

  template <class Path>
  void compare(const Value& a, const Value& b, const Path& path) {
    const Ref* x = std::get_if<Ref>(&a);
    const Ref* y = std::get_if<Ref>(&b);
    const bool is_new = x == nullptr || y == nullptr || seen_.emplace(x->index, y->index).second;
    if (!is_new || found_.size() >= most_) return;
    if (!look_alike(a, b)) {
      found_.push_back({path(), text_of(first_, a), text_of(second_, b)});
    } else if (x != nullptr) {
      meet(x->index, y->index, path());
    }
  }

  // For two that look alike, and have not been compared with one another yet.
  void meet(Index ours, Index theirs, const std::string& path) {
    const Form form = first_.graph[ours].form;
    const bool is_object =
        form == Form::table || form == Form::closure || form == Form::variable || form == Form::thing;
    if (is_object) {
      const auto [our_path, is_ours_new] = first_paths_.try_emplace(ours, path);
      const auto [their_path, is_theirs_new] = second_paths_.try_emplace(theirs, path);
      if (!is_ours_new || !is_theirs_new) {
        found_.push_back({path, is_ours_new ? "one of its own" : "the one at " + our_path->second,
                          is_theirs_new ? "one of its own" : "the one at " + their_path->second});
        return;
      }
    }
    waiting_.push_back({&first_.graph[ours], &second_.graph[theirs], path});
  }

  static size_t drop_unordered(const Graph& graph, std::vector<Entry>& entries) {
    return std::erase_if(entries, [&](const Entry& entry) { return !graph.has_order(entry.key); });
  }

  void open(const Pair& pair) {
    std::vector<Entry> ours = first_.graph.sorted_entries(*pair.first);
    std::vector<Entry> theirs = second_.graph.sorted_entries(*pair.second);
    const auto our_others = double(drop_unordered(first_.graph, ours));
    const auto their_others = double(drop_unordered(second_.graph, theirs));
    compare(our_others, their_others, [&] { return pair.path + "/(other keys)"; });

    auto a = ours.begin();
    auto b = theirs.begin();
    while (a != ours.end() || b != theirs.end()) {
      const bool has_first =
          b == theirs.end() || (a != ours.end() && first_.graph.compare(a->key, second_.graph, b->key) <= 0);
      const bool has_second =
          !has_first || (b != theirs.end() && first_.graph.compare(a->key, second_.graph, b->key) == 0);
      const auto path = [&] {
        return has_first ? path_of_entry(first_, pair.path, *pair.first, a->key)
                         : path_of_entry(second_, pair.path, *pair.second, b->key);
      };
      const bool is_hint = pair.first->form == Form::parts && (has_first ? a : b)->key == Value(keys::kHint);
      if (!is_hint) compare(has_first ? a->value : Value(), has_second ? b->value : Value(), path);
      if (has_first) ++a;
      if (has_second) ++b;
    }
    compare(pair.first->metatable, pair.second->metatable, [&] { return pair.path + "/(metatable)"; });
    compare(pair.first->walk, pair.second->walk, [&] { return pair.path + "/(next)"; });
  }

  const Side& first_;
  const Side& second_;
  const size_t most_;
  std::deque<Pair> waiting_;
  std::set<std::pair<Index, Index>> seen_;
  std::map<Index, std::string> first_paths_;  // By which each object was first met, here and in the next.
  std::map<Index, std::string> second_paths_;
  std::vector<Difference> found_;
};

}  // namespace

std::vector<Difference> differences(const Side& first, const Side& second, size_t most) {
  return Comparison(first, second, most).run();
}

std::string path_to(const Side& side, Index index) {
  std::deque<std::pair<Index, std::string>> waiting;
  std::vector<bool> is_met(side.graph.size());
  const auto meet = [&](const Value& value, const std::string& path) {
    const Ref* ref = std::get_if<Ref>(&value);
    if (ref == nullptr || is_met[ref->index]) return;
    is_met[ref->index] = true;
    waiting.emplace_back(ref->index, path);
  };

  meet(side.graph.root, "");
  for (; !waiting.empty(); waiting.pop_front()) {
    const auto& [at, path] = waiting.front();
    if (at == index) return path;
    const Node& node = side.graph[at];
    for (const Entry& entry : side.graph.sorted_entries(node)) {
      meet(entry.key, path);
      if (std::holds_alternative<Ref>(entry.value)) meet(entry.value, path_of_entry(side, path, node, entry.key));
    }
    meet(node.metatable, path);
    meet(node.walk, path);
  }
  return "";
}

}  // namespace skein::graph
