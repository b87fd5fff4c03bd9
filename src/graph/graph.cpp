#include "graph/graph.h"

#include <algorithm>
#include <bit>
#include <tuple>

namespace skein::graph {
namespace {

size_t weight_of(const Node* node) { return node == nullptr ? 0 : 1 + node->items.size() + 2 * node->entries.size(); }

bool holds_code(const Node& node) {
  bool found = false;
  Node::for_each_value(node, [&](const Value& value) {
    const Ref* ref = std::get_if<Ref>(&value);
    found = found || (ref != nullptr && ref->may_be_code);
  });
  return found;
}

void set_bit(uint64_t& bits, Index number, bool is_on) {
  bits &= ~(uint64_t{1} << number);
  bits |= uint64_t{is_on ? 1U : 0U} << number;
}

enum class Rank : uint8_t { boolean, number, string, agent, unordered };

Rank rank_of(const Graph& graph, const Value& key) {
  if (std::holds_alternative<bool>(key)) return Rank::boolean;
  if (std::holds_alternative<double>(key)) return Rank::number;
  if (std::holds_alternative<Agent>(key)) return Rank::agent;
  return graph.text_of(key) ? Rank::string : Rank::unordered;
}

}  // namespace

Graph::Owner& Graph::Owner::operator=(const Owner& other) {
  if (this != &other) other.renew();
  renew();
  return *this;
}

const Node* Graph::find(const Value& value, Form form) const {
  const Ref* ref = std::get_if<Ref>(&value);
  const Node* node = ref == nullptr ? nullptr : find(ref->index);
  return node != nullptr && node->form == form ? node : nullptr;
}

std::optional<std::string_view> Graph::text_of(const Value& value) const {
  if (const Word* word = std::get_if<Word>(&value)) return word->text();
  const Node* node = find(value, Form::text);
  if (node == nullptr) return std::nullopt;
  return node->text;
}

void Graph::set(Index index, NodePointer node) {
  while (pages_.size() <= index / kPageSize) pages_.push_back(std::make_shared<Page>());
  size_ = std::max(size_, index + 1);
  std::shared_ptr<Page>& page = pages_[index / kPageSize];
  if (page->owner != owner_.number()) {
    page = std::make_shared<Page>(*page);
    page->owner = owner_.number();
  }
  if (!node) first_empty_ = std::min(first_empty_, index);

  const Index number = index % kPageSize;
  NodePointer& place = page->nodes[number];
  weight_ = weight_ - weight_of(place.get()) + weight_of(node.get());
  node_count_ = node_count_ - (place ? 1 : 0) + (node ? 1 : 0);
  set_bit(page->variables, number, node && node->form == Form::variable);
  set_bit(page->holds_code, number, node && holds_code(*node));
  place = std::move(node);
}

Index Graph::take_place() {
  while (find(first_empty_) != nullptr) ++first_empty_;
  ++first_empty_;
  return first_empty_ - 1;
}

Ref Graph::add(Node node) {
  const Ref ref{take_place(), may_be_code(node.form)};
  if (node.identity == 0) node.identity = new_identity();
  set(ref.index, std::make_shared<const Node>(std::move(node)));
  return ref;
}

Value Graph::add_text(std::string_view text) {
  if (text.size() <= Word::kLongest) return Word(text);
  return add({.form = Form::text, .text = std::string(text)});
}

std::vector<Index> Graph::places_that_differ(const Graph& other) const {
  std::vector<Index> places;
  for (size_t page = 0; page < std::max(pages_.size(), other.pages_.size()); ++page) {
    const bool is_shared = page < pages_.size() && page < other.pages_.size() && pages_[page] == other.pages_[page];
    if (is_shared) continue;
    for (auto index = Index(page * kPageSize); index < (page + 1) * kPageSize; ++index)
      if (find(index) != other.find(index)) places.push_back(index);
  }
  return places;
}

std::vector<bool> Graph::reachable() const {
  std::vector<bool> is_reached(size_);
  std::vector<Index> waiting;
  const auto reach = [&](const Value& value) {
    const Ref* ref = std::get_if<Ref>(&value);
    if (ref == nullptr || is_reached[ref->index]) return;
    is_reached[ref->index] = true;
    waiting.push_back(ref->index);
  };
  reach(root);
  while (!waiting.empty()) {
    const Node& node = (*this)[waiting.back()];
    waiting.pop_back();
    Node::for_each_value(node, reach);
  }
  return is_reached;
}

std::vector<Index> Graph::marked(uint64_t Page::* bits) const {
  std::vector<Index> places;
  for (size_t page = 0; page < pages_.size(); ++page) {
    for (uint64_t left = (*pages_[page]).*bits; left != 0; left &= left - 1)
      places.push_back(Index(page * kPageSize) + std::countr_zero(left));
  }
  return places;
}

std::partial_ordering Graph::compare(const Value& key, const Graph& other, const Value& other_key) const {
  const Rank rank = rank_of(*this, key);
  const Rank other_rank = rank_of(other, other_key);
  if (rank != other_rank) return rank <=> other_rank;
  switch (rank) {
    case Rank::boolean: return std::get<bool>(key) <=> std::get<bool>(other_key);
    case Rank::number: return std::get<double>(key) <=> std::get<double>(other_key);
    case Rank::string: return text_of(key) <=> other.text_of(other_key);
    case Rank::agent: break;
    case Rank::unordered: return std::partial_ordering::unordered;
  }
  const auto& first = std::get<Agent>(key);
  const auto& second = std::get<Agent>(other_key);
  return std::tie(first.kind, first.id) <=> std::tie(second.kind, second.id);
}

std::vector<Entry> Graph::sorted_entries(const Node& node) const {
  std::vector<Entry> entries;
  entries.reserve(node.items.size() + node.entries.size());
  for (size_t i = 0; i < node.items.size(); ++i) entries.push_back({double(i + 1), node.items[i]});
  entries.insert(entries.end(), node.entries.begin(), node.entries.end());
  const auto is_before = [&](const Entry& a, const Entry& b) { return compare(a.key, *this, b.key) < 0; };
  if (!node.entries.empty()) std::ranges::sort(entries, is_before);
  return entries;
}

}  // namespace skein::graph
