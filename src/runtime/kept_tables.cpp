// Garbage is found by marking and sweeping.
//
// Most tables and tickets can never leave the mind that made them, and the compiler knows which. Those are collected
// mind by mind, from that mind's frames, just after one of its steps: the work is spread over the ticks, and what it
// reads is still in the cache. Only what may be given with an order is collected all at once, from the frames of all
// minds and the arguments of their orders.
//
// The marking knows no layouts. Any word that could be the address of a table, as a double or as an integer, or the
// handle of a ticket, is taken for one. A number that only looks so keeps something a while longer, and that shows in
// no result.
#include "runtime/kept_tables.h"

#include <bit>

#include "platform/assert.h"

namespace skein::runtime {
namespace {

constexpr int64_t kWordsOfEntries = sizeof(Entries) / sizeof(double);
constexpr int64_t kWordsOfTicket = sizeof(minds::Ticket) / sizeof(double);

}  // namespace

// Its marks last as long as it does.
class KeptTables::Marker {
 public:
  enum class Opens : bool { own, all };

  Marker(KeptTables& kept, Opens opens) : kept_(kept), opens_(opens) {}
  Marker(const Marker&) = delete;
  ~Marker() {
    for (const int32_t table : kept_.reached_tables_) kept_.tables_[table].is_reached = false;
    for (const int32_t ticket : kept_.reached_tickets_) kept_.holds_[ticket].is_reached = false;
    kept_.reached_tables_.clear();
    kept_.reached_tickets_.clear();
  }

  int64_t words_seen = 0;

  void look_at(double word) {
    ++words_seen;
    const auto bits = std::bit_cast<uint64_t>(word);
    const double number = bits < uint64_t(kTicketHandles) ? double(int64_t(bits)) : word;
    if (!(number >= kept_.least_address_)) return;
    if (number < kTicketHandles) {
      reach_table(uint64_t(number));
    } else if (number < kTicketHandles + double(kept_.holds_.size())) {
      reach_ticket(int32_t(number - kTicketHandles));
    }
  }

  void look_at(const minds::Records& records, int32_t record) {
    for (const double word : std::span(records[record], size_t(records.length(record)))) look_at(word);
  }

  // The list grows meanwhile.
  void open_all() {
    for (size_t opened = 0; opened < kept_.reached_tables_.size(); ++opened) {  // NOLINT(*-loop-convert)
      const int32_t number = kept_.reached_tables_[opened];
      const Table& table = kept_.tables_[number];
      const std::span words(kept_.records_[table.record], size_t(kept_.records_.length(table.record)));
      for (const double word : words.subspan(table.has_entries ? 1 + kHead : 1)) look_at(word);
      words_seen += kWordsOfEntries;
      if (!table.has_entries) continue;
      kept_.entries_[number]->for_each([&](const Key& key, std::span<const double> cell) {
        if (key.sort == Key::kTable) look_at(key.number);
        for (const double word : cell) look_at(word);
      });
    }
  }

 private:
  void reach_table(uint64_t address) {
    const int32_t place = kept_.records_.words().place_of(address);
    if (place < 1) return;
    const double before = kept_.records_.words()[place - 1];
    if (!(before >= 1 && before < kept_.tables_.size())) return;
    Table& table = kept_.tables_[int32_t(before)];
    if (table.record != place - 1 || table.record == minds::kNothing || table.is_reached) return;
    if (table.is_shared && opens_ == Opens::own) return;
    kept_.reached_tables_.push_back(int32_t(before));
    table.is_reached = true;
  }

  void reach_ticket(int32_t ticket) {
    kept_.reached_tickets_.push_back(ticket);
    kept_.holds_[ticket].is_reached = true;
  }

  KeptTables& kept_;
  const Opens opens_;
};

void KeptTables::add_program(minds::Point program, Sharing sharing) {
  SKEIN_ASSERT(size_t(program) >= sharing_.size());
  sharing_.resize(program);
  sharing_.push_back(std::move(sharing));
}

double* KeptTables::make(int words, int cell_size, minds::Point program, int family, minds::Who maker) {
  const bool is_shared = sharing_[program].families[family];
  Belongings& own = belongings_[maker];
  const int32_t record = records_.add(words + 1);
  double* const table = records_[record] + 1;
  const auto address = double(std::bit_cast<int64_t>(table));
  const int32_t number = tables_.add({.address = address,
                                      .record = record,
                                      .program = program,
                                      .family = family,
                                      .has_entries = cell_size > 0,
                                      .is_shared = is_shared});
  records_[record][0] = number;
  least_address_ = std::min(least_address_, address);
  while (entries_.size() <= number) entries_[entries_.append()] = &all_entries_.emplace_back();
  if (!is_shared) tables_[number].next = std::exchange(own.tables, number);
  (is_shared ? shared_allowance_ : own.allowance) -= words + kWordsOfEntries;
  if (cell_size == 0) return table;
  entries_[number]->reset(table, cell_size);
  table[kBody] = -number;
  return table;
}

void KeptTables::hold(int32_t ticket, minds::Point program, minds::Who holder) {
  if (size_t(ticket) >= holds_.size()) holds_.resize(ticket + 1);
  if (sharing_[program].tickets) {
    holds_[ticket] = {.is_shared = true};
    shared_allowance_ -= kWordsOfTicket;
    return;
  }
  Belongings& own = belongings_[holder];
  holds_[ticket] = {.next = std::exchange(own.tickets, ticket)};
  own.allowance -= kWordsOfTicket;
}

void KeptTables::free(int32_t table) {
  constexpr size_t kMostWordsSpare = 256;
  if (tables_[table].has_entries && entries_[table]->words() > kMostWordsSpare) *entries_[table] = {};
  records_.remove(tables_[table].record);
  tables_.remove(table);
}

void KeptTables::collect_own(minds::Minds& minds, const minds::Mind& mind, Belongings& own) {
  const minds::Records& frames = minds.store.frames;
  Marker marker(*this, Marker::Opens::own);
  if (mind.frame != minds::kNothing) marker.look_at(frames, mind.frame);
  for (int32_t record = mind.deferred; record != minds::kNothing;
       record = int32_t(frames[record][minds::DeferredWords::kEarlier]))
    marker.look_at(frames, record);
  marker.open_all();

  for (int32_t* link = &own.tables; *link != minds::kNothing;) {
    Table& table = tables_[*link];
    if (table.is_reached) {
      link = &table.next;
    } else {
      free(std::exchange(*link, table.next));
    }
  }
  for (int32_t* link = &own.tickets; *link != minds::kNothing;) {
    Hold& hold = holds_[*link];
    if (hold.is_reached) {
      link = &hold.next;
    } else {
      minds.release(std::exchange(*link, hold.next));
    }
  }
  own.allowance = marker.words_seen;
}

void KeptTables::collect_shared(minds::Minds& minds) {
  minds::Store& store = minds.store;
  Marker marker(*this, Marker::Opens::all);
  for (int32_t at = 0; at < store.frames.words().size(); ++at) marker.look_at(store.frames.words()[at]);
  for (int32_t ticket = 1; ticket < store.tickets.size(); ++ticket) {
    const minds::Argument& argument = store.tickets[ticket].argument;
    if (argument.sort == minds::Argument::Sort::kept) marker.look_at(argument.parts[0]);
  }
  marker.open_all();

  for (int32_t table = 1; table < tables_.size(); ++table)
    if (tables_[table].is_shared && !tables_[table].is_reached) free(table);
  for (int32_t ticket = 1; ticket < std::ssize(holds_); ++ticket) {
    if (!holds_[ticket].is_shared || holds_[ticket].is_reached) continue;
    holds_[ticket] = {};
    minds.release(ticket);
  }
  shared_allowance_ = std::max(kLeastSharedAllowance, marker.words_seen + store.tickets.size());
}

void KeptTables::collect(minds::Minds& minds, minds::Who who, Growth growth) {
  shared_allowance_ -= growth.shared;
  if (shared_allowance_ < 0) collect_shared(minds);
  if (!belongings_.holds(who)) return;
  Belongings& own = belongings_[who];
  const minds::Mind& mind = minds.store.minds[who];
  own.allowance -= growth.own;
  const bool keeps_nothing = mind.frame == minds::kNothing && mind.deferred == minds::kNothing;
  if (own.allowance < 0 || keeps_nothing) collect_own(minds, mind, own);
}

KeptTables::Image KeptTables::image() {
  imaged_entries_.resize(tables_.size());
  for (int32_t table = 1; table < tables_.size(); ++table) {
    std::shared_ptr<const Entries>& imaged = imaged_entries_[table];
    if (!tables_[table].has_entries) {
      imaged = nullptr;
    } else if (!imaged || !imaged->is_same_as(*entries_[table])) {
      imaged = std::make_shared<const Entries>(*entries_[table]);
    }
  }
  return {records_, tables_, holds_, belongings_, imaged_entries_};
}

void KeptTables::restore(const Image& image) {
  records_ = image.records;
  tables_ = image.tables;
  holds_ = image.holds;
  belongings_ = image.belongings;
  imaged_entries_ = image.entries;
  for (int32_t table = 1; table < std::ssize(image.entries); ++table) {
    if (!image.entries[table]) continue;
    SKEIN_ASSERT(tables_[table].address == double(std::bit_cast<int64_t>(records_[tables_[table].record] + 1)));
    *entries_[table] = *image.entries[table];
    entries_[table]->update_head();
  }
}

}  // namespace skein::runtime
