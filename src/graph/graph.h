#pragma once

#include <atomic>
#include <compare>
#include <memory>
#include <optional>

#include "graph/node.h"

namespace skein::graph {

/// Nodes that refer to one another by their places, and a root. Some places are empty, and some nodes may be garbage.
/// A copy shares all its nodes, in pages, so making and comparing copies costs little more than what has changed.
/// Threads: copies may be used side by side.
class Graph {
 public:
  using NodePointer = std::shared_ptr<const Node>;

  Value root;

  /// More than any place that has a node.
  [[nodiscard]] Index size() const { return size_; }
  /// How many nodes it has, and how many values are in them.
  [[nodiscard]] size_t node_count() const { return node_count_; }
  [[nodiscard]] size_t weight() const { return weight_; }

  /// Null for an empty place.
  [[nodiscard]] const Node* find(Index index) const {
    return index < size_ ? pages_[index / kPageSize]->nodes[index % kPageSize].get() : nullptr;
  }
  [[nodiscard]] const Node& operator[](Index index) const { return *find(index); }
  /// Null unless the value refers to a node of that form.
  [[nodiscard]] const Node* find(const Value& value, Form form) const;
  /// Nothing unless the value is a string.
  [[nodiscard]] std::optional<std::string_view> text_of(const Value& value) const;

  /// Null empties the place.
  void set(Index index, NodePointer node);
  /// An empty place, which the caller must fill before any is emptied.
  [[nodiscard]] Index take_place();
  /// Gives it an empty place, and an identity unless it has one.
  Ref add(Node node);
  /// A string, which is added if it needs a node.
  [[nodiscard]] Value add_text(std::string_view text);

  /// The places at which the two do not have the very same node, ascending.
  [[nodiscard]] std::vector<Index> places_that_differ(const Graph& other) const;
  /// For each place, whether the root leads to it.
  [[nodiscard]] std::vector<bool> reachable() const;
  [[nodiscard]] std::vector<Index> variables() const { return marked(&Page::variables); }
  /// Those with a Ref that may be code.
  [[nodiscard]] std::vector<Index> holders_of_code() const { return marked(&Page::holds_code); }

  /// All of a node's items and entries. Those keyed by booleans, numbers, strings and agents come first, in the order
  /// of `pairs`; those keyed by other nodes follow in no order.
  [[nodiscard]] std::vector<Entry> sorted_entries(const Node& node) const;
  /// Whether a key has a place in that order.
  [[nodiscard]] bool has_order(const Value& key) const { return !std::holds_alternative<Ref>(key) || text_of(key); }
  /// That order, between a key of this graph and one of another.
  [[nodiscard]] std::partial_ordering compare(const Value& key, const Graph& other, const Value& other_key) const;

 private:
  static constexpr Index kPageSize = 64;

  struct Page {
    std::array<NodePointer, kPageSize> nodes;
    uint64_t owner = 0;      ///< The one graph that may change it.
    uint64_t variables = 0;  ///< This and the next have a bit for each node.
    uint64_t holds_code = 0;
  };

  /// A number that no other graph has. Copying gives both sides a new one, so neither owns the pages that they share.
  class Owner {
   public:
    Owner() = default;
    Owner(const Owner& other) { other.renew(); }
    Owner& operator=(const Owner& other);
    ~Owner() = default;

    [[nodiscard]] uint64_t number() const { return number_.load(std::memory_order_relaxed); }

   private:
    void renew() const { number_.store(new_identity(), std::memory_order_relaxed); }

    mutable std::atomic<uint64_t> number_{new_identity()};
  };

  [[nodiscard]] std::vector<Index> marked(uint64_t Page::* bits) const;

  Owner owner_;
  std::vector<std::shared_ptr<Page>> pages_;  ///< One that another owns is copied before it is changed.
  Index size_ = 0;
  Index first_empty_ = 0;  ///< Every place before it is taken.
  size_t node_count_ = 0;
  size_t weight_ = 0;
};

/// What a Ref to a node of this form says of it.
[[nodiscard]] inline bool may_be_code(Form form) {
  return form == Form::closure || form == Form::variable || form == Form::thing || form == Form::parts;
}

}  // namespace skein::graph
