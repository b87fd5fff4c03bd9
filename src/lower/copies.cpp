// Copying takes two passes. A survey goes through the tables breadth first. It puts each that is new in the family of
// those that stand in the same place, and widens the families until they allow for every key and value. Only then is
// the layout known, and the second pass can write the words.
#include "lower/copies.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "platform/assert.h"

namespace skein::lower {
namespace {

using HostType = HostValue::Type;
using Tables = runtime::LocalTables;

constexpr size_t kMostNamedCells = 32;     // A table with more names is a dictionary, and no record.
constexpr size_t kMostInnerFamilies = 48;  // A chain of tables would otherwise have one for each link.
constexpr size_t kFewTables = 4096;
constexpr int kNoKind = -1;

double address_of(const void* memory) { return double(std::bit_cast<int64_t>(memory)); }

bool is_name(const HostValue& key) {
  return key.type != HostType::boolean && key.type != HostType::number && key.type != HostType::record;
}

// Whether its keys from 1 up go on without a gap, so that it has only one border.
bool is_sequence(std::span<const Host::Entry> entries) {
  double count = 0;
  double greatest = 0;
  for (const Host::Entry& entry : entries) {
    if (entry.key.type != HostType::number) continue;
    const double key = entry.key.numbers[0];
    if (key < 1 || key != std::floor(key)) continue;
    ++count;
    greatest = std::max(greatest, key);
  }
  return count == greatest;
}

}  // namespace

Copies::Copies(std::shared_ptr<Host> host, std::shared_ptr<Families> families)
    : host_(std::move(host)), families_(std::move(families)) {}

void Copies::learn(bool& fact) {
  grew_ |= !fact;
  fact = true;
}

int Copies::new_family() {
  families_->push_back({.depth = 0, .is_copy = true});
  grew_ = true;
  return int(families_->size()) - 1;
}

int Copies::family_within(int family, const HostValue& name) {
  const auto found = inner_families_.find({family, name});
  if (found != inner_families_.end()) return found->second;
  if (inner_families_.size() == kMostInnerFamilies) return family;
  return inner_families_[{family, name}] = new_family();
}

int Copies::kind_of(const HostValue& record) {
  const auto [entry, is_new] = kinds_.try_emplace(record.object, kNoKind);
  if (!is_new) return entry->second;
  const HostValue kind = host_->field(record.object, "kind");
  if (!kind.is_nil()) entry->second = int(host_->field(kind.object, "index").numbers[0]);
  return entry->second;
}

bool Copies::is_plain_table(const HostValue& value) {
  return value.type == HostType::table && host_->metatable(value.object).is_nil();
}

// Null for a key that is left out.
Contents* Copies::contents_for(Family& family, const HostValue& key) {
  if (is_name(key)) {
    const auto [named, is_new] = family.names.try_emplace(key);
    grew_ |= is_new;
    if (family.names.size() > kMostNamedCells) learn(family.names_are_entries);
    if (!family.names_are_entries) return &named->second;
  } else if (key.type == HostType::record) {
    if (kind_of(key) == kNoKind) {
      learn(family.lacks_some_keys);
      return nullptr;
    }
    grew_ |= family.agent_keys.try_emplace(kind_of(key), key.object).second;
  } else {
    learn(key.type == HostType::number ? family.has_number_keys : family.has_boolean_keys);
  }
  learn(family.has_entries);
  return &family.entries;
}

// A table that is new joins `tables`.
void Copies::admit(Contents& contents, const HostValue& value, int holder, const HostValue& name,
                   std::vector<int>& tables) {
  if (is_plain_table(value)) {
    if (!tables_.contains(value.object)) {
      tables_.emplace(value.object, Table{family_within(holder, name)});
      tables.push_back(value.object);
    }
    contents.admit(Shape::heap, tables_.at(value.object).family, {Type::i64}, grew_);
  } else if (value.type == HostType::boolean) {
    contents.admit(Shape::boolean, 0, {Type::boolean}, grew_);
  } else if (value.type == HostType::number) {
    contents.admit(Shape::number, 0, {Type::f64}, grew_);
  } else if (value.type == HostType::record) {
    contents.admit(Shape::record, value.object, std::vector(value.numbers.size(), Type::f64), grew_);
  } else {
    const size_t sort = contents.admit(Shape::choice, 0, {Type::i64}, grew_);
    contents.sorts[sort].admit(value, grew_);
  }
}

void Copies::survey_one(int table, std::vector<int>& tables) {
  const int number = tables_.at(table).family;
  Family& family = (*families_)[number];
  const std::vector<Host::Entry> entries = host_->entries(table);
  entries_read_ += entries.size();
  if (!is_sequence(entries)) learn(family.has_holes);
  for (const auto& [key, value] : entries) {
    Contents* contents = contents_for(family, key);
    if (contents != nullptr) admit(*contents, value, number, contents == &family.entries ? HostValue{} : key, tables);
  }
}

// Appends the new tables that they lead to.
void Copies::survey(std::vector<int>& tables) {
  for (size_t next = 0; next < tables.size(); ++next) survey_one(tables[next], tables);
}

const Copies::Root* Copies::find(int table) const {
  const auto found = roots_.find(table);
  return found == roots_.end() ? nullptr : &found->second;
}

void Copies::add(std::span<const int> tables) {
  std::vector<int> unseen;
  const int family = new_family();
  for (const int table : tables) {
    const auto [entry, is_new] = tables_.try_emplace(table, Table{family});
    if (is_new) unseen.push_back(table);
    roots_.try_emplace(table, Root{entry->second.family, int(roots_.size()) + 1});
  }
  survey(unseen);
}

// Once names are entries, what they hold belongs among the entries' contents.
void Copies::catch_up() {
  const auto has_changed = [](const Family& family) { return family.is_copy && family.names_are_entries; };
  while (layouts_changed_ < size_t(std::ranges::count_if(*families_, has_changed))) {
    layouts_changed_ = std::ranges::count_if(*families_, has_changed);
    std::vector<int> all;
    for (const auto& entry : tables_) all.push_back(entry.first);
    std::ranges::sort(all);
    survey(all);
  }
}

const Copies::Names& Copies::names_of(int number) {
  const auto [entry, is_new] = names_.try_emplace(number);
  if (!is_new) return entry->second;
  const Family& family = (*families_)[number];
  entry->second = family.ranks();
  if (family.names_are_entries) return entry->second;
  for (auto& [name, offset] : entry->second) offset = family.offset_of(&name);
  return entry->second;
}

// Null for a key that is left out.
double* Copies::cell_for(const Table& table, const HostValue& key, Contents*& contents) {
  Family& family = (*families_)[table.family];
  contents = contents_for(family, key);
  if (contents == nullptr) return nullptr;
  if (contents != &family.entries) return table.words + int(names_of(table.family).at(key));

  const auto add = [&](Key parts) { return memory_[int(table.words[Tables::kBody])].add(parts); };
  if (is_name(key)) return add({Key::kName, names_of(table.family).at(key), 0});
  if (key.type == HostType::record)
    return add({double(Key::kFirstKind + kind_of(key)), key.numbers[1], key.numbers[0]});
  return add({double(key.type == HostType::number ? Key::kNumber : Key::kBoolean), key.numbers[0], 0});
}

void Copies::write_cell(double* cell, Contents& contents, const HostValue& value) {
  const auto tag = [&](Shape shape, int object) {
    const size_t sort = contents.admit(shape, object, {}, grew_);
    cell[0] = double(sort + 1);
    return sort;
  };
  if (is_plain_table(value)) {
    const Table& table = tables_.at(value.object);
    tag(Shape::heap, table.family);
    cell[1] = address_of(table.words);
  } else if (is_name(value)) {
    cell[1] = contents.sorts[tag(Shape::choice, 0)].places.at(value);
  } else {
    const Shape plain = value.type == HostType::number ? Shape::number : Shape::boolean;
    tag(value.type == HostType::record ? Shape::record : plain, value.object);
    std::ranges::copy(value.numbers, cell + 1);
  }
}

// All get their memory first, since they may lead to each other.
void Copies::write_tables(std::span<const int> tables) {
  for (const int name : tables) {
    Table& table = tables_.at(name);
    const Family& family = (*families_)[table.family];
    const int words = std::max(family.offset_of(), 1);
    if (table.words == nullptr) table.words = memory_.make(words, family.has_entries ? family.entries.cell_size : 0);
    if (family.has_entries) memory_[int(table.words[Tables::kBody])].clear();
    std::fill(table.words + (family.has_entries ? Tables::kHead : 0), table.words + words, 0);
  }
  grew_ = false;
  for (const int name : tables) {
    for (const auto& [key, value] : host_->entries(name)) {
      Contents* contents = nullptr;
      double* cell = cell_for(tables_.at(name), key, contents);
      if (cell != nullptr) write_cell(cell, *contents, value);
    }
    if (!host_->seal(name)) unsealed_.push_back(name);
  }
  SKEIN_ASSERT(!grew_);
}

double Copies::write() {
  std::vector<int> all;
  for (const auto& entry : tables_) all.push_back(entry.first);
  std::ranges::sort(all);
  write_tables(all);
  tables_at_first_ = tables_.size();

  directory_.assign(roots_.size() + 1, address_of(&memory_));
  for (const auto& [table, root] : roots_) directory_[root.place] = address_of(tables_.at(table).words);
  return address_of(directory_.data());
}

// A table that nothing leads to any more keeps its copy, until there may be as many of those as of the rest.
bool Copies::refresh(std::span<const int> changed) {
  std::vector<int> tables = std::exchange(unsealed_, {});
  std::ranges::copy_if(changed, std::back_inserter(tables), [&](int table) { return tables_.contains(table); });
  std::ranges::sort(tables);
  tables.erase(std::unique(tables.begin(), tables.end()), tables.end());
  if (!std::ranges::all_of(tables, [&](int table) { return host_->metatable(table).is_nil(); })) return false;

  grew_ = false;
  entries_read_ = 0;
  survey(tables);
  if (grew_ || tables_.size() > 2 * tables_at_first_ + kFewTables) return false;
  write_tables(tables);
  return true;
}

}  // namespace skein::lower
