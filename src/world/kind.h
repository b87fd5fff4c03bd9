#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <vector>

#include "protocol/schema.h"
#include "world/column.h"
#include "world/sifter.h"
#include "world/stop_flag.h"

namespace skein::world {

constexpr int32_t kMaxAgents = 100'000'000;
constexpr int32_t kNoSlot = -1;
constexpr double kFixedPointOne = 65536;

/// The values of `Kind::dead`.
constexpr uint8_t kAlive = 0;
constexpr uint8_t kDying = 1;  ///< It has died in this rule, and its fields may still be read.
constexpr uint8_t kUnreadable = 2;

class Kind;

/// Columns hold raw values: q16 times 65536, an enumeration from 0, a string's number in the pool, and a ref as its
/// target's slot or kNoSlot. A log outlives its agents, so there a ref is an id, or 0.
struct Field {
  Kind& kind;
  protocol::FieldInfo info;
  int resource;                ///< Numbers all of a world's kinds and fields.
  std::deque<Column> columns;  ///< One for each component.
  uint64_t version = 0;        ///< Rises when a rule that may have written it ends.

  [[nodiscard]] bool holds_slots() const;
};

/// A table of agents. An agent keeps its id and its slot for life; its row changes between rules, and nothing that a
/// model can see depends on rows or slots.
/// Threads: one writer or any number of readers.
class Kind {
 public:
  Kind(protocol::KindInfo info, int index, int resource);

  /// What kernels and Lua read, as int32s in this order.
  struct State {
    int32_t count = 0;  ///< Rows, with those that died in this rule.
    int32_t dying = 0;
    int32_t followed = 0;     ///< An index wants to hear of each move and each change of a ref.
    int32_t in_id_order = 1;  ///< Rows are; otherwise `order` lists the slots by id.
    int32_t rows_are_slots = 1;
  };
  enum class Growth : int8_t { fine = 0, past_limit = -1, out_of_memory = -2 };

  protocol::KindInfo info;  ///< Less its fields.
  const int index;
  const int resource;
  std::deque<Field> fields;
  State state;
  State* const state_cell = &state;
  Column ids{Storage::f64, 1, 0};
  Column slots{Storage::i32, 1, 0};
  Buffer dead;         ///< A byte a row: kAlive, kDying or kUnreadable.
  Buffer row_of_slot;  ///< -1 for a free slot. Call `index_slots` first.
  Buffer order;        ///< The slots by id, unless the rows are in that order.
  double next_id = 1;
  double settled_next_id = 1;    ///< What it was when the last rule ended.
  uint64_t members_version = 0;  ///< Rises with births and deaths.
  uint64_t layout_version = 0;   ///< Rises with those, and when rows move.

  /// `initial` has a raw value for each component. Throws std::bad_alloc.
  Field& add_field(protocol::FieldInfo field, int field_resource, std::span<const double> initial);
  /// It is the first field, if there is one.
  [[nodiscard]] const Field* position() const { return position_; }
  [[nodiscard]] int32_t count() const { return state.count; }
  [[nodiscard]] double id(int32_t row) const { return ids.as<double>()[row]; }
  [[nodiscard]] bool is_dead(int32_t row) const { return dead.as<uint8_t>()[row] != kAlive; }
  [[nodiscard]] int32_t slot_of(int32_t row) const { return slots.as<int32_t>()[row]; }
  /// Call `index_slots` first.
  [[nodiscard]] int32_t row_of(int32_t slot) const { return row_of_slot.as<int32_t>()[slot]; }
  /// The row of the agent with the `rank`th lowest id. Call `index_slots` first.
  [[nodiscard]] int32_t row_by_id(int32_t rank) const {
    return state.in_id_order != 0 ? rank : row_of(order.as<int32_t>()[rank]);
  }
  /// More than any slot.
  [[nodiscard]] int32_t slot_count() const { return slot_count_; }
  /// How many rows there is room for. No slot has ever been as high.
  [[nodiscard]] size_t capacity() const { return capacity_; }
  /// The last is the next to be given.
  [[nodiscard]] std::span<const int32_t> free_slots() const { return free_slots_; }
  /// Every field's columns, in order.
  [[nodiscard]] std::span<Column* const> columns() const { return columns_; }

  /// Makes sure that `more` agents can be appended. It may move every column.
  [[nodiscard]] Growth make_room(double more) noexcept;
  /// Adds an agent with its fields' first values, and gives its row. There must be room.
  int32_t append();
  /// Adds so many agents, whose fields the caller must fill, and gives the first one's row. There must be room.
  int32_t append_unfilled(int32_t more);
  /// Marks a row as dead. It stays until `remove_dead`.
  void kill(int32_t row);
  /// Drops the rows of the dead, keeping the order of the rest.
  void remove_dead();
  /// Empties a kind whose agents never die, such as a log. Ids go on rising.
  void clear();
  /// Takes on rows that have been written straight into its ids, slots and order. There must be room for every slot.
  void adopt_rows(const State& rows, std::span<const int32_t> free_slots);
  /// For rows that have changed on a GPU. This takes on their number, and no column can be read until the next has been
  /// called and the column filled. There must be room.
  void count_rows_elsewhere(const State& rows, int32_t slot_count);
  /// What `adopt_rows` does, where the versions have already risen.
  void take_rows_home(std::span<const int32_t> free_slots);
  /// Makes `rows[i]` row i. None may be dead. If it throws Stopped, no row has moved.
  void arrange(std::span<const int32_t> rows, const StopFlag& stop = {});
  /// Brings `row_of_slot` up to date, which `arrange` puts off. Readers may call it.
  void index_slots();

 private:
  [[nodiscard]] int32_t take_slot();
  // These are in deaths.cpp.
  void drop_dead_from_order();
  [[nodiscard]] size_t count_deaths(size_t piece);
  void free_slots_of_dead(size_t begin, size_t end, size_t deaths_before, size_t first_dead);
  [[nodiscard]] bool has_spares();
  void close_up(size_t first_dead);

  const Field* position_ = nullptr;
  std::vector<Column*> columns_;
  std::vector<Column*> moving_;  ///< All that moves with a row: those, the ids and the slots.
  std::vector<int32_t> free_slots_;
  // Room for `remove_dead` to work in.
  std::vector<int32_t> survivors_;
  std::vector<size_t> deaths_before_;  ///< By piece of the rows.
  std::map<size_t, Buffer> spares_;    ///< By the bytes of a row.
  Sifter sifter_;
  int32_t slot_count_ = 0;
  size_t capacity_ = 0;
  std::atomic<bool> slots_indexed_{true};
  std::mutex indexing_;
};

}  // namespace skein::world
