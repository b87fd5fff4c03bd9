#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// What Lua's state is made of, as plain data. docs/recording-format.md says what the parts of each node mean.
namespace skein::graph {

/// The place of a node in its graph.
using Index = uint32_t;

/// A string that is short enough to need no node.
class Word {
 public:
  static constexpr size_t kLongest = 15;

  explicit Word(std::string_view text);
  [[nodiscard]] std::string_view text() const { return {letters_.data(), size_}; }
  bool operator==(const Word&) const = default;

 private:
  std::array<char, kLongest> letters_{};
  uint8_t size_;
};

struct Agent {
  int32_t kind = 0;
  int32_t slot = 0;  ///< In the world that goes with the graph. Any will do for one of the dead.
  double id = 0;

  bool operator==(const Agent&) const = default;
};

struct Ref {
  Index index = 0;
  /// False if the node is surely none that a restore may have to replace by another: a closure, a variable, a
  /// coroutine, or parts that hold one. It spares searching a model's data for them.
  bool may_be_code = true;

  bool operator==(const Ref& other) const { return index == other.index; }
};

using Nil = std::monostate;
using Value = std::variant<Nil, bool, double, Word, Agent, Ref>;

struct Entry {
  Value key;
  Value value;
};

/// The numbers are stored.
enum class Form : uint8_t {
  text = 0,      ///< A long string, in `text`.
  source = 1,    ///< A file of Lua, in `text`. Its items are its name, and whether it is of Skein's library.
  parts = 2,     ///< A record or a list that belongs to the one node that holds it. Its items may be nil.
  vector = 3,    ///< Its items are its numbers.
  table = 4,     ///< `text` is its name, if it is one of the engine's that a model may add to.
  closure = 5,   ///< Its entries are the variables that it has captured, and where its source is.
  variable = 6,  ///< One that closures share and assign to. It has one item.
  thing = 7,     ///< An object of the engine's, such as a mind or a ticket. `text` is its sort, and the rest its parts.
  named = 8,     ///< A function or a table of the engine's that never changes. `text` is its name.
  obstacle = 9,  ///< Something that cannot be saved. `text` says why, and its items are a file and a line.
};

struct Node {
  Form form = Form::parts;
  /// Of a table with holes: what `#` gave, which its entries do not settle. Otherwise 0.
  uint32_t border = 0;
  /// Nodes that stand for one object, at different times, have the same.
  uint64_t identity = 0;
  std::string text;
  std::vector<Value> items;    ///< By the keys 1, 2, and so on. A table's next keys may be among its entries.
  std::vector<Entry> entries;  ///< In no order.
  Value metatable;
  Value walk;  ///< Of a table: how far `next` has got in it.

  /// Nil if it has no such entry.
  [[nodiscard]] const Value& operator[](const Word& key) const;
  /// Nil takes the entry away.
  void set(const Word& key, const Value& value);

  template <class Self, class Visit>
  static void for_each_value(Self& node, Visit visit) {
    for (auto& item : node.items) visit(item);
    for (auto& entry : node.entries) {
      visit(entry.key);
      visit(entry.value);
    }
    visit(node.metatable);
    visit(node.walk);
  }
};

/// One that no other object in the process has.
[[nodiscard]] uint64_t new_identity();

/// To the bit, where NaNs are all alike.
[[nodiscard]] bool is_same(const Value& a, const Value& b);
/// Whether they hold the same values in the same places.
[[nodiscard]] bool is_same(const Node& a, const Node& b);

/// The keys that the engine gives to the entries of closures and of frames. No variable has such a name.
namespace keys {
inline const Word kSource{"(source)"};
inline const Word kPlace{"(place)"};  ///< In the source: of the end of a function's parameters, or of a call site.
inline const Word kGlobals{"(globals)"};
inline const Word kVarargs{"(...)"};
inline const Word kEngine{"(engine)"};  ///< Of a frame of the engine's own: its sort.
inline const Word kHint{"(hint)"};      ///< Of parts: what two equal runs need not agree on.
inline const Word kStack{"stack"};      ///< Of a mind or a coroutine: its frames, the outermost first.
}  // namespace keys

}  // namespace skein::graph
