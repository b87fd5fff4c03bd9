// How a kind drops the rows of its dead, on all threads.
//
// The rows are cut into pieces, and each counts its dead. The sum of the counts before a piece then says where its
// survivors go, and where its freed slots are listed. So both keep the order of their rows, however the work is split.
// Who dies is hard to predict. So the loops store every entry, and move the end on only past those that they keep.
#include <algorithm>
#include <array>
#include <cstring>

#include "platform/assert.h"
#include "platform/vectorised.h"
#include "world/kind.h"
#include "world/parallel.h"

namespace skein::world {
namespace {

constexpr size_t kRowsClosedAPiece = 4096;
constexpr size_t kFewestPiecesShared = 8;

SKEIN_VECTORISED size_t count_dead(const uint8_t* life, size_t count) {
  uint32_t dead = 0;
  for (size_t row = 0; row < count; ++row) dead += life[row] != kAlive ? 1 : 0;
  return dead;
}

}  // namespace

// The slots of the dead must have been freed.
void Kind::drop_dead_from_order() {
  const int32_t* rows = row_of_slot.as<int32_t>();
  auto* by_id = order.as<int32_t>();
  sifter_.run(count(), by_id, [=](size_t begin, size_t end, int32_t* to) {
    size_t kept = 0;
    for (const int32_t slot : std::span(by_id + begin, by_id + end)) {
      to[kept] = slot;
      kept += rows[slot] >= 0 ? 1 : 0;
    }
    return kept;
  });
}

// Fills `deaths_before_`, and gives the row of the first who died.
size_t Kind::count_deaths(size_t piece) {
  constexpr size_t kFewestPiecesToCount = 64;
  const uint8_t* life = dead.as<uint8_t>();
  const size_t pieces = (count() + piece - 1) / piece;
  deaths_before_.assign(pieces + 1, 0);
  const auto count_piece = [&](size_t begin, size_t end) {
    deaths_before_[begin / piece + 1] = count_dead(life + begin, end - begin);
  };
  for_pieces(count(), piece, count_piece, kFewestPiecesToCount);

  size_t untouched = 0;
  for (size_t i = 0; i < pieces; ++i) {
    deaths_before_[i + 1] += deaths_before_[i];
    if (deaths_before_[i + 1] == 0) untouched += piece;
  }
  SKEIN_ASSERT(deaths_before_[pieces] == size_t(state.dying));
  return size_t(std::find_if(life + untouched, life + count(), [](uint8_t flag) { return flag != kAlive; }) - life);
}

// For the rows of one piece. It also gives each survivor's slot the row that it is about to have, and lists their
// present rows in `survivors_`. The lists are made apart, since a store past their ends would be in the next piece's.
void Kind::free_slots_of_dead(size_t begin, size_t end, size_t deaths_before, size_t first_dead) {
  std::array<int32_t, kRowsClosedAPiece> freed;   // NOLINT(cppcoreguidelines-pro-type-member-init): filled below
  std::array<int32_t, kRowsClosedAPiece> living;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled below
  auto* life = dead.as<uint8_t>();
  const int32_t* slot_in = slots.as<int32_t>();
  auto* rows = row_of_slot.as<int32_t>();
  const size_t first_new_row = begin - deaths_before;
  size_t deaths = 0;
  size_t survivors = 0;
  for (size_t row = begin; row < end; ++row) {
    const int32_t slot = slot_in[row];
    const int32_t died = life[row] != kAlive ? 1 : 0;
    freed[deaths] = slot;
    living[survivors] = int32_t(row);
    rows[slot] = int32_t(first_new_row + survivors) | -died;  // -1 for the dead.
    deaths += died;
    survivors += 1 - died;
  }

  std::memset(life + begin, kAlive, end - begin);
  const size_t already_free = free_slots_.size() - state.dying;
  std::copy_n(freed.data(), deaths, free_slots_.data() + already_free + deaths_before);
  std::copy_n(living.data(), survivors, survivors_.data() + (first_new_row - first_dead));
}

// Columns whose rows are of one size pass one spare buffer from each to the next.
bool Kind::has_spares() {
  try {
    for (const Column* column : moving_) spares_[column->row_bytes()].reserve(column->bytes_reserved());
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

// Threads cannot share the closing up of a column in place, as each would overwrite what the one before has yet to
// read. So where many rows move they go to other memory, though the rows before the first death must then go too.
void Kind::close_up(size_t first_dead) {
  constexpr size_t kFewestShared = 131072;
  const std::span<const int32_t> survivors(survivors_.data(), count() - state.dying - first_dead);
  const bool many_move = survivors.size() >= kFewestShared && survivors.size() >= first_dead;
  if ((many_move || always_splits()) && has_spares()) {
    for (Column* column : moving_) column->close_up_through(spares_[column->row_bytes()], survivors, first_dead);
  } else {
    for (Column* column : moving_) column->close_up(survivors, first_dead);
  }
}

void Kind::remove_dead() {
  index_slots();
  const size_t piece = piece_size(kRowsClosedAPiece);
  const size_t first_dead = count_deaths(piece);
  free_slots_.resize(free_slots_.size() + state.dying);
  if (survivors_.size() < count() - first_dead) survivors_.resize(count() - first_dead);

  const size_t skipped = first_dead / piece * piece;
  const auto free_piece = [&](size_t begin, size_t end) {
    const size_t deaths_before = deaths_before_[(skipped + begin) / piece];
    free_slots_of_dead(std::max(skipped + begin, first_dead), skipped + end, deaths_before, first_dead);
  };
  for_pieces(count() - skipped, piece, free_piece, kFewestPiecesShared);
  if (state.in_id_order == 0) drop_dead_from_order();
  close_up(first_dead);

  state.count -= state.dying;
  state.dying = 0;
  state.rows_are_slots = 0;
  SKEIN_ASSERT(count() + std::ssize(free_slots_) == slot_count_);
}

}  // namespace skein::world
