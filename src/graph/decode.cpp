#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "base/fault.h"
#include "graph/codec.h"
#include "graph/tags.h"

namespace skein::graph {
namespace {

[[noreturn]] void damaged(std::string_view how) { throw Fault(fmt::format("the checkpoint is damaged: {}", how)); }

class Decoder {
 public:
  Decoder(std::string_view bytes, const SlotFinder& slot_of) : rest_(bytes), slot_of_(slot_of) {}

  Graph run() {
    if (byte() != kEncodingVersion) throw Fault("this checkpoint is from a later release of Skein");
    Graph graph;
    graph.root = value();
    while (!rest_.empty()) record();

    link(graph.root);
    for (Node& node : nodes_) Node::for_each_value(node, [&](Value& each) { link(each); });
    for (Node& node : nodes_) graph.add(std::move(node));
    return graph;
  }

 private:
  std::string_view take(size_t size) {
    if (size > rest_.size()) damaged("it ends too soon");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  uint8_t byte() { return uint8_t(take(1)[0]); }

  uint64_t count(uint64_t most) {
    constexpr int kMostBits = 56;
    uint64_t number = 0;
    uint8_t group = kMoreGroups;
    for (int shift = 0; shift < kMostBits && group >= kMoreGroups; shift += kBitsInGroup) {
      group = byte();
      number |= uint64_t(group % kMoreGroups) << shift;
    }
    if (group >= kMoreGroups || number > most) damaged("a number in it is too large");
    return number;
  }

  double whole() { return double(count(uint64_t{1} << 53)); }

  double number() {
    uint64_t bits = 0;
    for (size_t i = 0; i < sizeof bits; ++i) bits |= uint64_t{byte()} << (8 * i);
    const auto real = std::bit_cast<double>(bits);
    return std::isnan(real) ? NAN : real;
  }

  Agent agent() {
    const auto kind = int32_t(count(INT32_MAX));
    const double id = whole();
    return {kind, slot_of_(kind, id), id};
  }

  Value value() {
    switch (Tag(byte())) {
      case Tag::nil: return {};
      case Tag::false_: return false;
      case Tag::true_: return true;
      case Tag::whole: return whole();
      case Tag::number: return number();
      case Tag::word: return Word(take(count(Word::kLongest)));
      case Tag::agent: return agent();
      case Tag::ref: return Ref{Index(count(INT32_MAX))};
    }
    damaged("it has a value of no known type");
  }

  Entry entry() {
    const Value key = value();
    const double* real = std::get_if<double>(&key);
    if (std::holds_alternative<Nil>(key) || (real != nullptr && std::isnan(*real))) damaged("a key is nil or NaN");
    return {key, value()};
  }

  void record() {
    const uint8_t form = byte();
    if (form == kLateEntry) {
      const uint64_t owner = count(INT32_MAX);
      if (owner >= nodes_.size()) damaged("an entry belongs to nothing");
      nodes_[owner].entries.push_back(entry());
      return;
    }
    if (form >= uint8_t(Form::obstacle)) damaged("it has an object of no known form");

    Node& node = nodes_.emplace_back(Node{.form = Form(form)});
    node.text = take(count(rest_.size()));
    for (uint64_t left = count(rest_.size()); left > 0; --left) node.items.push_back(value());
    for (uint64_t left = count(rest_.size()); left > 0; --left) node.entries.push_back(entry());
    if (node.form == Form::variable && node.items.size() != 1) damaged("a variable has no one value");
    if (node.form != Form::table) return;
    node.metatable = value();
    node.walk = value();
    node.border = uint32_t(count(INT32_MAX));
  }

  void link(Value& value) const {
    Ref* ref = std::get_if<Ref>(&value);
    if (ref == nullptr) return;
    if (ref->index >= nodes_.size()) damaged("it refers to an object that it lacks");
    ref->may_be_code = may_be_code(nodes_[ref->index].form);
  }

  std::string_view rest_;
  const SlotFinder& slot_of_;
  std::vector<Node> nodes_;
};

}  // namespace

Graph decode(std::string_view bytes, const SlotFinder& slot_of) { return Decoder(bytes, slot_of).run(); }

}  // namespace skein::graph
