// Garbage is found by marking and sweeping, from the minds' frames and the arguments of their orders.
//
// The marking knows no layouts. Any word that could be the address of a table, as a double or as an integer, or the
// handle of a ticket, is taken for one. A number that only looks so keeps something a while longer, and that shows in
// no result.
#include "runtime/kept_tables.h"

#include <bit>

#include "platform/assert.h"

namespace skein::runtime {

class KeptTables::Marker {
 public:
  Marker(KeptTables& kept, const minds::Store& store) : is_ticket_reached(store.tickets.size()), kept_(kept) {}

  std::vector<bool> is_ticket_reached;
  size_t words_seen = 0;

  void look_at(double word) {
    ++words_seen;
    if (word >= kTicketHandles && word < kTicketHandles + double(is_ticket_reached.size())) {
      is_ticket_reached[size_t(word - kTicketHandles)] = true;
    } else if (word >= kLeastAddress && word < kTicketHandles) {
      reach(uint64_t(word));
    } else if (word != 0 && std::bit_cast<uint64_t>(word) < uint64_t(kTicketHandles)) {
      reach(std::bit_cast<uint64_t>(word));
    }
  }

  void open_all() {
    while (!waiting_.empty()) {
      const int32_t number = waiting_.back();
      waiting_.pop_back();
      const Table& table = kept_.tables_[number];
      const std::span words(kept_.records_[table.record], size_t(kept_.records_.length(table.record)));
      for (const double word : words.subspan(table.has_entries ? 1 + kHead : 1)) look_at(word);
      if (!table.has_entries) continue;
      kept_.entries_[number]->for_each([&](const Key& key, std::span<const double> cell) {
        if (key.sort == Key::kTable) look_at(key.number);
        for (const double word : cell) look_at(word);
      });
    }
  }

 private:
  static constexpr double kLeastAddress = 4096;

  void reach(uint64_t address) {
    const int32_t place = kept_.records_.words().place_of(address);
    if (place < 1) return;
    const double before = kept_.records_.words()[place - 1];
    if (!(before >= 1 && before < kept_.tables_.size())) return;
    Table& table = kept_.tables_[int32_t(before)];
    if (table.record != place - 1 || table.record == minds::kNothing || table.is_reached) return;
    table.is_reached = true;
    waiting_.push_back(int32_t(before));
  }

  KeptTables& kept_;
  std::vector<int32_t> waiting_;
};

double* KeptTables::make(int words, int cell_size, minds::Point program, int family) {
  const int32_t record = records_.add(words + 1);
  double* const table = records_[record] + 1;
  const int32_t number = tables_.add({.address = double(std::bit_cast<int64_t>(table)),
                                      .record = record,
                                      .program = program,
                                      .family = family,
                                      .has_entries = cell_size > 0});
  records_[record][0] = number;
  while (entries_.size() <= number) entries_[entries_.append()] = &all_entries_.emplace_back();
  added += words + sizeof(Entries) / sizeof(double);
  if (cell_size == 0) return table;
  entries_[number]->reset(table, cell_size);
  table[kBody] = -number;
  return table;
}

void KeptTables::free(int32_t table) {
  constexpr size_t kMostWordsSpare = 256;
  if (entries_[table]->words() > kMostWordsSpare) *entries_[table] = {};
  records_.remove(tables_[table].record);
  tables_.remove(table);
}

void KeptTables::collect(minds::Minds& minds) {
  minds::Store& store = minds.store;
  Marker marker(*this, store);
  for (int32_t at = 0; at < store.frames.words().size(); ++at) marker.look_at(store.frames.words()[at]);
  for (int32_t ticket = 1; ticket < store.tickets.size(); ++ticket) {
    const minds::Argument& argument = store.tickets[ticket].argument;
    if (argument.sort == minds::Argument::Sort::kept) marker.look_at(argument.parts[0]);
  }
  marker.open_all();

  for (int32_t table = 1; table < tables_.size(); ++table) {
    if (tables_[table].record != minds::kNothing && !tables_[table].is_reached) free(table);
    tables_[table].is_reached = false;
  }
  for (int32_t ticket = 1; ticket < store.tickets.size(); ++ticket) {
    if (!store.tickets[ticket].is_held || marker.is_ticket_reached[ticket]) continue;
    store.tickets[ticket].is_held = false;
    minds.release(ticket);
  }
  added = 0;
  allowance_ = std::max(kLeastAllowance, marker.words_seen + store.tickets.size());
}

KeptTables::Image KeptTables::image() const {
  Image made{records_, tables_};
  for (int32_t table = 1; table < tables_.size(); ++table)
    if (tables_[table].has_entries) made.entries.emplace_hint(made.entries.end(), table, *entries_[table]);
  return made;
}

void KeptTables::restore(const Image& image) {
  records_ = image.records;
  tables_ = image.tables;
  for (const auto& [table, entries] : image.entries) {
    SKEIN_ASSERT(tables_[table].address == double(std::bit_cast<int64_t>(records_[tables_[table].record] + 1)));
    *entries_[table] = entries;
    entries_[table]->update_head();
  }
}

}  // namespace skein::runtime
