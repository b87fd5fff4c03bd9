#include "graph/node.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>

#include "platform/assert.h"

namespace skein::graph {
namespace {

bool has_key(const Entry& entry, const Word& key) {
  const Word* word = std::get_if<Word>(&entry.key);
  return word != nullptr && *word == key;
}

}  // namespace

Word::Word(std::string_view text) : size_(uint8_t(text.size())) {
  SKEIN_ASSERT(text.size() <= kLongest);
  std::ranges::copy(text, letters_.begin());
}

const Value& Node::operator[](const Word& key) const {
  static const Value nil;
  const auto found = std::ranges::find_if(entries, [&](const Entry& entry) { return has_key(entry, key); });
  return found == entries.end() ? nil : found->value;
}

void Node::set(const Word& key, const Value& value) {
  std::erase_if(entries, [&](const Entry& entry) { return has_key(entry, key); });
  if (!std::holds_alternative<Nil>(value)) entries.push_back({key, value});
}

uint64_t new_identity() {
  static std::atomic<uint64_t> last{0};
  return last.fetch_add(1, std::memory_order_relaxed) + 1;
}

bool is_same(const Value& a, const Value& b) {
  const double* x = std::get_if<double>(&a);
  const double* y = std::get_if<double>(&b);
  if (x == nullptr || y == nullptr) return a == b;
  return std::bit_cast<uint64_t>(*x) == std::bit_cast<uint64_t>(*y) || (std::isnan(*x) && std::isnan(*y));
}

bool is_same(const Node& a, const Node& b) {
  const auto same_value = [](const Value& x, const Value& y) { return is_same(x, y); };
  const auto same_entry = [](const Entry& x, const Entry& y) {
    return is_same(x.key, y.key) && is_same(x.value, y.value);
  };
  return a.form == b.form && a.border == b.border && a.text == b.text && a.metatable == b.metatable &&
         a.walk == b.walk && std::ranges::equal(a.items, b.items, same_value) &&
         std::ranges::equal(a.entries, b.entries, same_entry);
}

}  // namespace skein::graph
