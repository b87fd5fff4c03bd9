// A table's keys from 1 up to its length lie in an array, which a kernel reads and writes for itself. All other keys
// are in a hash table with open addressing. The key after the length is never in the hash table: when the array grows
// to meet keys there, it takes them over. And the array's last cell is never nil. So the length is always a border.
#include "runtime/entries.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>

#include "base/random.h"
#include "platform/assert.h"

namespace skein::runtime {
namespace {

using Key = TableForm::Key;

constexpr std::array<double, TableForm::kWidestCell> kNil{};
constexpr size_t kFewestPlaces = 16;

Key number_key(size_t number) { return {Key::kNumber, double(number), 0}; }

}  // namespace

size_t Entries::item_of(Key key) const {
  const bool is_in_range = key.sort == Key::kNumber && key.number >= 1 && key.number <= head_[kLength];
  if (!is_in_range) return items_.size();
  const auto whole = int64_t(key.number);
  return double(whole) == key.number ? size_t(whole - 1) * cell_size_ : items_.size();
}

size_t Entries::probe(Key key) const {
  const size_t mask = places_.size() - 1;
  const auto bits = std::bit_cast<uint64_t>(key.number + 0.0);  // -0 is the key 0.
  for (size_t at = mix(bits + uint64_t(int64_t(key.sort))) & mask;; at = (at + 1) & mask) {
    if (places_[at] == kNowhere) return at;
    const Key& held = others_[places_[at]].key;
    if (held.number == key.number && held.sort == key.sort) return at;
  }
}

int32_t Entries::other_of(Key key) const { return others_.empty() ? kNowhere : places_[probe(key)]; }

void Entries::update_head() {
  head_[kItems] = double(std::bit_cast<int64_t>(items_.data()));
  head_[kLength] = double(length());
}

bool Entries::is_same_as(const Entries& other) const {
  const auto have_same_bits = [](const auto& a, const auto& b) {
    return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), std::span(a).size_bytes()) == 0);
  };
  return head_ == other.head_ && cell_size_ == other.cell_size_ && have_same_bits(items_, other.items_) &&
         have_same_bits(others_, other.others_);
}

double* Entries::append() {
  const size_t at = items_.size();
  for (size_t word = 0; word < cell_size_; ++word) items_.push_back(0);
  while (!others_.empty()) {
    const int32_t next = other_of(number_key(length() + 1));
    if (next == kNowhere || others_[next].cell[0] == 0) break;
    Cell& cell = others_[next].cell;
    items_.insert(items_.end(), cell.begin(), cell.begin() + ptrdiff_t(cell_size_));
    cell[0] = 0;
  }
  update_head();
  return &items_[at];
}

// Drops the entries that are nil, and leaves the hash table at most a quarter full.
void Entries::make_room() {
  std::erase_if(others_, [](const Entry& entry) { return entry.cell[0] == 0; });
  if (others_.size() >= INT32_MAX / 4) throw std::bad_alloc();
  places_.assign(std::max(kFewestPlaces, std::bit_ceil(4 * others_.size())), kNowhere);
  for (size_t place = 0; place < others_.size(); ++place) places_[probe(others_[place].key)] = int32_t(place);
}

double* Entries::add_other(Key key) {
  if (2 * others_.size() >= places_.size()) make_room();
  int32_t& place = places_[probe(key)];
  if (place == kNowhere) {
    others_.push_back({{key.sort, key.number + 0.0, key.slot}, {}});
    place = int32_t(others_.size() - 1);
  }
  return others_[place].cell.data();
}

void Entries::reset(double* head, int cell_size) {
  SKEIN_ASSERT(cell_size > 0 && cell_size <= kWidestCell);
  head_ = head;
  cell_size_ = cell_size;
  clear();
}

void Entries::clear() {
  items_.clear();
  others_.clear();
  places_.clear();
  head_[kLength] = 0;
}

const double* Entries::find(Key key) const {
  const size_t item = item_of(key);
  if (item < items_.size()) return &items_[item];
  const int32_t other = other_of(key);
  return other == kNowhere ? kNil.data() : others_[other].cell.data();
}

double* Entries::add(Key key) {
  SKEIN_ASSERT(key.number == key.number);
  if (key.sort == Key::kNumber && key.number == head_[kLength] + 1) return append();
  const size_t item = item_of(key);
  return item < items_.size() ? &items_[item] : add_other(key);
}

void Entries::remove(Key key) {
  const size_t item = item_of(key);
  if (item == items_.size()) {
    const int32_t other = other_of(key);
    if (other != kNowhere) others_[other].cell[0] = 0;
    return;
  }
  items_[item] = 0;
  while (!items_.empty() && items_[items_.size() - cell_size_] == 0) items_.resize(items_.size() - cell_size_);
  update_head();
}

void Entries::list_keys_of(const Entries& other) {
  SKEIN_ASSERT(cell_size_ == kKeyWords);
  std::vector<Key> found;
  other.for_each([&](const Key& key, std::span<const double> /*cell*/) { found.push_back(key); });
  const auto place = [](const Key& key) { return std::pair(key.sort, key.number); };
#ifdef SKEIN_ON_GPU
  // A GPU has no stack for recursion.
  std::ranges::make_heap(found, {}, place);
  std::ranges::sort_heap(found, {}, place);
#else
  std::ranges::sort(found, {}, place);
#endif
  for (const Key& key : found) items_.insert(items_.end(), {key.sort, key.number, key.slot});
  update_head();
}

}  // namespace skein::runtime
