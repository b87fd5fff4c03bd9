// The tables that kernels make. Only the compiler calls these (lower/heap.cpp). Those that add anything give null if
// memory has run out, and a kernel polls before it goes on.
#include <bit>

#include "runtime/calls.h"

namespace skein::runtime {
namespace {

constexpr const double* kNoMemory = nullptr;

const double* make_table(Worker* worker, int words, int cell_size) noexcept {
  return guarded(worker, kNoMemory, [&] { return worker->tables.make(words, cell_size); });
}

Entries& entries_at(Worker* worker, int body) { return body >= 0 ? worker->tables[body] : worker->runtime.kept[body]; }

const double* find_entry(Worker* worker, int body, double sort, double number) noexcept {
  return entries_at(worker, body).find({sort, number, 0});
}

const double* add_entry(Worker* worker, int body, double sort, double number, double slot) noexcept {
  KeptTables::Growth& growth = worker->kept_growth;
  if (body < 0) (worker->runtime.kept.is_shared(body) ? growth.shared : growth.own) += Entries::kWidestCell;
  return guarded(worker, kNoMemory, [&] { return entries_at(worker, body).add({sort, number, slot}); });
}

void remove_entry(Worker* worker, int body, double sort, double number) noexcept {
  entries_at(worker, body).remove({sort, number, 0});
}

// A new table, whose cells are the keys of the entries that `find` gives.
template <class Find>
const double* listed_keys(Worker* worker, Find find) noexcept {
  return guarded(worker, kNoMemory, [&] {
    const double* list = worker->tables.make(Entries::kHead, Entries::kKeyWords);
    worker->tables[int(list[Entries::kBody])].list_keys_of(find());
    return list;
  });
}

const double* list_keys(Worker* worker, int body) noexcept {
  return listed_keys(worker, [&]() -> const Entries& { return entries_at(worker, body); });
}

// Copies of captured tables (lower/copies.h) are in a memory of their own, which all threads read.
const LocalTables& copies_at(double address) { return *std::bit_cast<const LocalTables*>(int64_t(address)); }

const double* find_copied(Worker* /*worker*/, double copies, int body, double sort, double number) noexcept {
  return copies_at(copies)[body].find({sort, number, 0});
}

const double* list_copied(Worker* worker, double copies, int body) noexcept {
  return listed_keys(worker, [&]() -> const Entries& { return copies_at(copies)[body]; });
}

int mark_tables(Worker* worker, LaneMask /*lanes*/) noexcept { return worker->tables.mark(); }

void release_tables(Worker* worker, int mark, LaneMask /*lanes*/) noexcept { worker->tables.release(mark); }

}  // namespace

std::vector<Intrinsic> table_intrinsics() {
  return {
      intrinsic("make_table", make_table),         intrinsic("find_entry", find_entry, Purity::pure),
      intrinsic("add_entry", add_entry),           intrinsic("remove_entry", remove_entry),
      intrinsic("list_keys", list_keys),           intrinsic("find_copied", find_copied, Purity::pure),
      intrinsic("list_copied", list_copied),       intrinsic("mark_tables", mark_tables),
      intrinsic("release_tables", release_tables),
  };
}

}  // namespace skein::runtime
