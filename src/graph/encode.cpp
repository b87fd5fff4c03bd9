// Nodes are numbered as they are first met, breadth first from the root, and each node's entries are gone through in
// the order of their keys. So the bytes depend on what the graph holds, and not on where.
//
// Keys that are tables or functions have no such order, but a model cannot list them either: it can only look one up
// that it has got in some other way. So such an entry is put off until its key has been met, and goes by that.
#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>
#include <limits>
#include <map>

#include "base/random.h"
#include "graph/codec.h"
#include "graph/tags.h"

namespace skein::graph {
namespace {

// What is left out, or written by value, for a hash. A compiled module gives each order a vector of its own, where
// LuaJIT may give them one between them.
enum class Purpose : uint8_t { storing, hashing };

constexpr uint32_t kUnmet = UINT32_MAX;

class Encoder {
 public:
  Encoder(const Graph& graph, Purpose purpose) : graph_(graph), purpose_(purpose), numbers_(graph.size(), kUnmet) {}

  std::string run() {
    out_ += char(kEncodingVersion);
    value(graph_.root);
    write_all_met();
    while (purpose_ == Purpose::storing && !put_off_.empty()) {
      meet(put_off_.begin()->first);
      write_all_met();
    }
    return std::move(out_);
  }

 private:
  struct Late {
    uint32_t owner;  // Its number.
    Entry entry;
  };

  void write_all_met() {
    while (written_ < met_.size() || !ready_.empty()) {
      if (written_ < met_.size()) {
        ++written_;
        node(graph_[met_[written_ - 1]], uint32_t(written_ - 1));
        continue;
      }
      const Late late = ready_.front();
      ready_.pop_front();
      out_ += char(kLateEntry);
      count(late.owner);
      entry(late.entry);
    }
  }

  // Equal strings and files are one, though a graph may have several nodes for them.
  uint32_t meet(Index index) {
    uint32_t& number = numbers_[index];
    if (number != kUnmet) return number;
    const Node& node = graph_[index];
    number = uint32_t(met_.size());
    if (node.form == Form::text || node.form == Form::source) {
      const std::string_view name = node.items.empty() ? "" : graph_.text_of(node.items[0]).value_or("");
      number = texts_.try_emplace({name, node.text}, number).first->second;
    }
    if (number == met_.size()) met_.push_back(index);
    wake_entries_keyed_by(index);
    return number;
  }

  void wake_entries_keyed_by(Index key) {
    const auto waiting = put_off_.find(key);
    if (waiting == put_off_.end()) return;
    ready_.insert(ready_.end(), waiting->second.begin(), waiting->second.end());
    put_off_.erase(waiting);
  }

  void count(uint64_t number) {
    for (; number >= kMoreGroups; number >>= kBitsInGroup) out_ += char(number | kMoreGroups);
    out_ += char(number);
  }

  void text(std::string_view bytes) {
    count(bytes.size());
    out_ += bytes;
  }

  void tag(Tag tag) { out_ += char(tag); }

  void number(double number) {
    if (!std::signbit(number) && number < 0x1p53 && number == std::floor(number)) {
      tag(Tag::whole);
      count(uint64_t(number));
      return;
    }
    tag(Tag::number);
    const auto bits = std::bit_cast<uint64_t>(std::isnan(number) ? std::numeric_limits<double>::quiet_NaN() : number);
    for (size_t byte = 0; byte < sizeof bits; ++byte) out_ += char(bits >> (8 * byte));
  }

  void reference(Index index) {
    const Node& target = graph_[index];
    if (purpose_ == Purpose::storing || target.form != Form::vector) {
      count(meet(index));
      return;
    }
    if (numbers_[index] == kUnmet) numbers_[index] = uint32_t(met_.size());
    wake_entries_keyed_by(index);
    out_ += char(Form::vector);
    for (const Value& part : target.items) value(part);
  }

  void value(const Value& given) {
    if (const auto* truth = std::get_if<bool>(&given)) {
      tag(*truth ? Tag::true_ : Tag::false_);
    } else if (const auto* real = std::get_if<double>(&given)) {
      number(*real);
    } else if (const auto* word = std::get_if<Word>(&given)) {
      tag(Tag::word);
      text(word->text());
    } else if (const auto* agent = std::get_if<Agent>(&given)) {
      tag(Tag::agent);
      count(agent->kind);
      count(uint64_t(agent->id));
    } else if (const auto* ref = std::get_if<Ref>(&given)) {
      tag(Tag::ref);
      reference(ref->index);
    } else {
      tag(Tag::nil);
    }
  }

  void entry(const Entry& given) {
    value(given.key);
    value(given.value);
  }

  // Gives those that have an order.
  std::vector<Entry> put_off_unordered(std::vector<Entry> entries, uint32_t owner) {
    const auto unordered = std::ranges::find_if(entries, [&](const Entry& e) { return !graph_.has_order(e.key); });
    const auto index_of = [](const Entry& each) { return std::get<Ref>(each.key).index; };
    const auto when_met = [&](const Entry& each) { return std::pair(numbers_[index_of(each)], spelling(each.key)); };
    std::ranges::sort(unordered, entries.end(), {}, when_met);
    for (auto each = unordered; each != entries.end(); ++each) {
      const Index key = index_of(*each);
      put_off_[key].push_back({owner, *each});
      if (numbers_[key] != kUnmet) wake_entries_keyed_by(key);
    }
    entries.erase(unordered, entries.end());
    return entries;
  }

  // For a hash, vectors that were met one after another have one number.
  [[nodiscard]] std::vector<uint64_t> spelling(const Value& key) const {
    std::vector<uint64_t> bits;
    if (const Node* vector = graph_.find(key, Form::vector)) {
      for (const Value& part : vector->items) {
        const double* real = std::get_if<double>(&part);
        bits.push_back(real == nullptr ? 0 : std::bit_cast<uint64_t>(*real));
      }
    }
    return bits;
  }

  void node(const Node& given, uint32_t own_number) {
    out_ += char(given.form);
    text(given.text);
    std::vector<Entry> entries = put_off_unordered(graph_.sorted_entries(given), own_number);
    if (purpose_ == Purpose::hashing && given.form == Form::parts)
      std::erase_if(entries, [](const Entry& each) { return each.key == Value(keys::kHint); });

    // The entries keyed by 1, 2 and so on need no keys.
    const auto first = std::ranges::find(entries, Value(1.0), &Entry::key);
    auto last = first;
    while (last != entries.end() && last->key == Value(double(last - first + 1))) ++last;
    count(last - first);
    for (auto item = first; item != last; ++item) value(item->value);
    entries.erase(first, last);
    count(entries.size());
    for (const Entry& each : entries) entry(each);

    if (given.form != Form::table) return;
    value(given.metatable);
    value(given.walk);
    if (purpose_ == Purpose::storing) count(given.border);
  }

  const Graph& graph_;
  const Purpose purpose_;
  std::string out_;
  std::vector<uint32_t> numbers_;  // By place.
  std::vector<Index> met_;         // By number.
  size_t written_ = 0;
  std::map<std::pair<std::string_view, std::string_view>, uint32_t> texts_;
  std::map<Index, std::vector<Late>> put_off_;  // By key.
  std::deque<Late> ready_;
};

}  // namespace

std::string encode(const Graph& graph) { return Encoder(graph, Purpose::storing).run(); }

uint64_t hash(const Graph& graph) { return hash_text(Encoder(graph, Purpose::hashing).run()); }

}  // namespace skein::graph
