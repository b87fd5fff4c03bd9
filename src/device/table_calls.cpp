// The tables that kernels make, as in runtime/table_calls.cpp. Their entries are the very code that the CPU has.
#include "device/heap.h"
#include "runtime/entries.h"

namespace skein::device {

/// The table's words come straight after it.
struct Table {
  Table* older;
  runtime::Entries* entries;  ///< Null if it has none.
};

namespace {

using runtime::Entries;

// A table names its entries by how many words into the heap they are.
Entries& entries_at(Heap& heap, int32_t body) {
  return *reinterpret_cast<Entries*>(reinterpret_cast<double*>(&heap) + body);
}

[[gnu::noinline]] double* make_table(Heap& heap, int32_t words, int32_t cell_size) {
  auto* table = new (::operator new(sizeof(Table) + words * sizeof(double))) Table{heap.newest_table, nullptr};
  heap.newest_table = table;
  ++heap.tables;
  auto* head = reinterpret_cast<double*>(table + 1);
  for (int32_t word = 0; word < words; ++word) head[word] = 0;
  if (cell_size == 0) return head;

  table->entries = new Entries;
  table->entries->reset(head, cell_size);
  head[Entries::kBody] = double(reinterpret_cast<double*>(table->entries) - reinterpret_cast<double*>(&heap));
  return head;
}

[[gnu::noinline]] void release_tables(Heap& heap, int32_t mark) {
  for (; heap.tables > mark; --heap.tables) {
    Table* table = heap.newest_table;
    heap.newest_table = table->older;
    delete table->entries;
    ::operator delete(table);
  }
}

}  // namespace

SKEIN_CALL const double* skein_call_make_table(Worker* worker, int32_t words, int32_t cell_size) {
  return make_table(heap_of(worker), words, cell_size);
}

SKEIN_CALL const double* skein_call_find_entry(Worker* worker, int32_t body, double sort, double number) {
  return entries_at(*worker->heap, body).find({sort, number, 0});
}

SKEIN_CALL const double* skein_call_add_entry(Worker* worker, int32_t body, double sort, double number, double slot) {
  return entries_at(*worker->heap, body).add({sort, number, slot});
}

SKEIN_CALL void skein_call_remove_entry(Worker* worker, int32_t body, double sort, double number) {
  entries_at(*worker->heap, body).remove({sort, number, 0});
}

SKEIN_CALL const double* skein_call_list_keys(Worker* worker, int32_t body) {
  Heap& heap = *worker->heap;
  const double* list = make_table(heap, Entries::kHead, Entries::kKeyWords);
  entries_at(heap, int32_t(list[Entries::kBody])).list_keys_of(entries_at(heap, body));
  return list;
}

SKEIN_CALL int32_t skein_call_mark_tables(Worker* worker, uint32_t /*lanes*/) {
  return worker->heap == nullptr ? 0 : worker->heap->tables;
}

SKEIN_CALL void skein_call_release_tables(Worker* worker, int32_t mark, uint32_t /*lanes*/) {
  if (worker->heap != nullptr) release_tables(*worker->heap, mark);
}

}  // namespace skein::device
