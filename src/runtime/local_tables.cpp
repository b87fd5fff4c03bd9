// A table's keys from 1 up to its length lie in an array, which a kernel reads and writes for itself. All other keys
// are in a hash table with open addressing. The key after the length is never in the hash table: when the array grows
// to meet keys there, it takes them over. And the array's last cell is never nil. So the length is always a border.
#include "runtime/local_tables.h"

#include <algorithm>
#include <bit>
#include <new>

#include "base/random.h"
#include "platform/assert.h"

namespace skein::runtime {
namespace {

using Key = LocalTables::Key;

constexpr std::array<double, LocalTables::kWidestCell> kNil{};
constexpr size_t kFewestPlaces = 16;

Key number_key(size_t number) { return {Key::kNumber, double(number), 0}; }

}  // namespace

size_t LocalTables::Body::item_of(Key key) const {
  const bool is_in_range = key.sort == Key::kNumber && key.number >= 1 && key.number <= head[kLength];
  if (!is_in_range) return items.size();
  const auto whole = int64_t(key.number);
  return double(whole) == key.number ? size_t(whole - 1) * cell_size : items.size();
}

size_t LocalTables::Body::probe(Key key) const {
  const size_t mask = places.size() - 1;
  const auto bits = std::bit_cast<uint64_t>(key.number + 0.0);  // -0 is the key 0.
  for (size_t at = mix(bits + uint64_t(int64_t(key.sort))) & mask;; at = (at + 1) & mask) {
    if (places[at] == kNowhere) return at;
    const Key& held = others[places[at]].key;
    if (held.number == key.number && held.sort == key.sort) return at;
  }
}

int32_t LocalTables::Body::other_of(Key key) const { return others.empty() ? kNowhere : places[probe(key)]; }

void LocalTables::Body::update_head() {
  head[kItems] = double(std::bit_cast<int64_t>(items.data()));
  head[kLength] = double(length());
}

double* LocalTables::Body::append() {
  const size_t at = items.size();
  for (size_t word = 0; word < cell_size; ++word) items.push_back(0);
  while (!others.empty()) {
    const int32_t next = other_of(number_key(length() + 1));
    if (next == kNowhere || others[next].cell[0] == 0) break;
    Cell& cell = others[next].cell;
    items.insert(items.end(), cell.begin(), cell.begin() + ptrdiff_t(cell_size));
    cell[0] = 0;
  }
  update_head();
  return &items[at];
}

// Drops the entries that are nil, and leaves the hash table at most a quarter full.
void LocalTables::Body::make_room() {
  std::erase_if(others, [](const Entry& entry) { return entry.cell[0] == 0; });
  if (others.size() >= INT32_MAX / 4) throw std::bad_alloc();
  places.assign(std::max(kFewestPlaces, std::bit_ceil(4 * others.size())), kNowhere);
  for (size_t place = 0; place < others.size(); ++place) places[probe(others[place].key)] = int32_t(place);
}

double* LocalTables::Body::add_other(Key key) {
  if (2 * others.size() >= places.size()) make_room();
  int32_t& place = places[probe(key)];
  if (place == kNowhere) {
    others.push_back({{key.sort, key.number + 0.0, key.slot}, {}});
    place = int32_t(others.size() - 1);
  }
  return others[place].cell.data();
}

double* LocalTables::make(int words, int cell_size) {
  SKEIN_ASSERT(words >= (cell_size > 0 ? kHead : 1) && words <= kMostWords && cell_size <= kWidestCell);
  const int32_t made_at = used_;
  if (made_at > INT32_MAX - 2 * kMostWords) throw std::bad_alloc();
  const int room = kMostWords - used_ % kMostWords;
  if (words > room) used_ += room;
  if (size_t(used_ / kMostWords) == chunks_.size()) chunks_.push_back(std::make_unique<Chunk>());
  double* table = chunks_[used_ / kMostWords]->data() + used_ % kMostWords;
  std::fill_n(table, words, 0);
  used_ += words;
  if (cell_size == 0) return table;

  if (bodies_used_ == bodies_.size()) bodies_.emplace_back();
  Body& body = bodies_[bodies_used_];
  body.head = table;
  body.made_at = made_at;
  body.cell_size = cell_size;
  table[kBody] = double(bodies_used_);
  ++bodies_used_;
  clear(int(table[kBody]));
  return table;
}

void LocalTables::clear(int body) {
  SKEIN_ASSERT(size_t(body) < bodies_used_);
  Body& table = bodies_[body];
  table.items.clear();
  table.others.clear();
  table.places.clear();
  table.head[kLength] = 0;
}

void LocalTables::release(int32_t mark) {
  SKEIN_ASSERT(mark <= used_);
  used_ = mark;
  while (bodies_used_ > 0 && bodies_[bodies_used_ - 1].made_at >= mark) --bodies_used_;
}

const double* LocalTables::find(int body, Key key) const {
  SKEIN_ASSERT(size_t(body) < bodies_used_);
  const Body& table = bodies_[body];
  const size_t item = table.item_of(key);
  if (item < table.items.size()) return &table.items[item];
  const int32_t other = table.other_of(key);
  return other == kNowhere ? kNil.data() : table.others[other].cell.data();
}

double* LocalTables::add(int body, Key key) {
  SKEIN_ASSERT(size_t(body) < bodies_used_ && key.number == key.number);
  Body& table = bodies_[body];
  if (key.sort == Key::kNumber && key.number == table.head[kLength] + 1) return table.append();
  const size_t item = table.item_of(key);
  return item < table.items.size() ? &table.items[item] : table.add_other(key);
}

void LocalTables::remove(int body, Key key) {
  SKEIN_ASSERT(size_t(body) < bodies_used_);
  Body& table = bodies_[body];
  std::vector<double>& items = table.items;
  const size_t item = table.item_of(key);
  if (item == items.size()) {
    const int32_t other = table.other_of(key);
    if (other != kNowhere) table.others[other].cell[0] = 0;
    return;
  }
  items[item] = 0;
  while (!items.empty() && items[items.size() - table.cell_size] == 0) items.resize(items.size() - table.cell_size);
  table.update_head();
}

const double* LocalTables::keys(const LocalTables& owner, int body) {
  const double* list = make(kHead, kKeyWords);
  const Body& table = owner.bodies_[body];
  std::vector<Key> found;
  for (size_t item = 0; item < table.length(); ++item)
    if (table.items[item * table.cell_size] != 0) found.push_back(number_key(item + 1));
  for (const Entry& entry : table.others)
    if (entry.cell[0] != 0) found.push_back(entry.key);
  std::ranges::sort(found, {}, [](const Key& key) { return std::pair(key.sort, key.number); });

  Body& made = bodies_[bodies_used_ - 1];
  for (const Key& key : found) made.items.insert(made.items.end(), {key.sort, key.number, key.slot});
  made.update_head();
  return list;
}

}  // namespace skein::runtime
