#pragma once

#include "device/scene.h"
#include "world/binned.h"
#include "world/fitting.h"

// The engine's own work on a GPU. Each struct is a step: the host fills it in and launches it on so many threads, and
// each of those calls `run` with its own number. The comment on a step says what a thread stands for.
namespace skein::device {

// These sort items into groups: see gpu/sorter.cpp. They are in sort_steps.cpp.

constexpr int32_t kNoGroup = -1;
/// How many counts one thread adds up, and how many of those sums the next.
constexpr int kCountsTogether = 16;
constexpr int kSumsTogether = 32;
/// How many of a group are put in order by counting.
constexpr int kRankedTogether = 32;

/// Where items are counted into their groups.
struct Tickets {
  int32_t* counts;    ///< By group.
  int32_t* groups;    ///< By item.
  int32_t* arrivals;  ///< By item: how many came to its group before it.

  void take(int64_t item, int32_t group) const;
};

/// Of some counts.
struct Crowd {
  int32_t sum;
  int32_t fullest;
  int64_t squares;

  void add(const Crowd& other) {
    sum += other.sum;
    fullest = std::max(fullest, other.fullest);
    squares += other.squares;
  }
};

/// Each kCountsTogether counts.
struct SumCounts {
  static constexpr const char* kName = "SumCounts";
  const int32_t* counts;
  Crowd* sums;
  void run(int64_t thread) const;
};

/// Each kSumsTogether sums.
struct SumSums {
  static constexpr const char* kName = "SumSums";
  const Crowd* from;
  int64_t size;
  Crowd* to;
  void run(int64_t thread) const;
};

/// Each kCountsTogether counts, which become the sums of all before them.
struct MakeStarts {
  static constexpr const char* kName = "MakeStarts";
  static constexpr int kMostLevels = 6;
  int32_t* counts;
  std::array<const Crowd*, kMostLevels> sums;  ///< Each level is of the one before. Those past the top are null.
  void run(int64_t thread) const;
};

/// Each item, which goes to its group in the order of arrival.
struct PlaceItems {
  static constexpr const char* kName = "PlaceItems";
  Tickets tickets;
  int32_t* placed;
  void run(int64_t item) const;
};

/// Each item, which takes its place in a run of kRankedTogether: by its key, and then by its own number.
struct RankItems {
  static constexpr const char* kName = "RankItems";
  Tickets tickets;
  const double* keys;
  const int32_t* placed;
  int32_t* sorted;
  void run(int64_t item) const;
};

/// Each place in a group, whose run is merged with the one beside it.
struct MergeRuns {
  static constexpr const char* kName = "MergeRuns";
  Tickets tickets;
  const double* keys;
  const int32_t* from;
  int32_t* to;
  int32_t run_length;
  void run(int64_t place) const;
};

// These make indexes, in index_steps.cpp.

/// Each row.
struct CountIntoCells {
  static constexpr const char* kName = "CountIntoCells";
  space::GridShape shape;
  space::GridShape::Level level;
  space::GridShape::Axes axes;
  Tickets tickets;
  void run(int64_t row) const;
};

/// Each sample.
struct SampleCells {
  static constexpr const char* kName = "SampleCells";
  space::GridShape shape;
  space::GridShape::Axes axes;
  Tickets tickets;
  const int32_t* sorted;
  space::GridShape::Sample* samples;
  void run(int64_t number) const;
};

/// Each row, whose group is the slot in its ref.
struct CountByRef {
  static constexpr const char* kName = "CountByRef";
  const int32_t* refs;
  Tickets tickets;
  void run(int64_t row) const;
};

/// Each row, whose group is the cell that it stands on.
struct CountBySquare {
  static constexpr const char* kName = "CountBySquare";
  space::GridShape::Axes axes;  ///< Null for one that the space lacks.
  space::Point origin;
  std::array<int32_t, 3> squares;
  double side;
  Tickets tickets;
  void run(int64_t row) const;
};

/// Each group, with one more; and each member.
struct WriteMemberLists {
  static constexpr const char* kName = "WriteMemberLists";
  Tickets tickets;
  int32_t groups;
  int32_t members;
  const int32_t* sorted;
  double* lists;
  void run(int64_t thread) const;
};

/// Each place in a list, which is written where its item says.
struct Invert {
  static constexpr const char* kName = "Invert";
  const int32_t* list;
  int32_t* inverse;
  void run(int64_t place) const;
};

/// Each place in a list, whose item is looked up in a table.
struct Translate {
  static constexpr const char* kName = "Translate";
  int32_t* list;
  const int32_t* table;
  void run(int64_t place) const;
};

// These work on whole columns, in column_steps.cpp.

struct Elements {
  void* data;
  world::Storage storage;

  /// Calls `visit` with a pointer to them, of their own type.
  template <class Visit>
  [[gnu::always_inline]] void visit(Visit visit) const {
    switch (storage) {
      case world::Storage::f64: return visit(static_cast<double*>(data));
      case world::Storage::f32: return visit(static_cast<float*>(data));
      case world::Storage::i32: return visit(static_cast<int32_t*>(data));
      case world::Storage::u8: return visit(static_cast<uint8_t*>(data));
    }
  }
};

/// Each new row, which is copied from the old row that `from` names. It moves several columns whose elements are of one
/// size, so that their loads are under way together.
struct GatherRows {
  static constexpr const char* kName = "GatherRows";
  static constexpr int kMostColumns = 6;
  const int32_t* from;
  int32_t element_bytes;
  int32_t stride;
  std::array<const void*, kMostColumns> old_columns;  ///< Those that are not needed are null.
  std::array<void*, kMostColumns> new_columns;
  void run(int64_t row) const;
};

/// Each element.
struct FindChange {
  static constexpr const char* kName = "FindChange";
  Elements before;
  const void* after;
  Report* report;
  void run(int64_t place) const;
};

/// Each of `threads`, which takes every such element.
struct TallyColumn {
  static constexpr const char* kName = "TallyColumn";
  Elements column;
  int32_t count;
  int32_t threads;
  world::binned::Tally* tallies;
  void run(int64_t thread) const;
};

constexpr int kTalliesTogether = 16;

/// Each kTalliesTogether.
struct AddTallies {
  static constexpr const char* kName = "AddTallies";
  const world::binned::Tally* from;
  world::binned::Tally* to;
  void run(int64_t thread) const;
};

/// Each kTalliesTogether.
struct AddShares {
  static constexpr const char* kName = "AddShares";
  const Share* from;
  int64_t size;
  int32_t how;  ///< Anything but the least or the greatest of world::Reduction is a sum.
  Share* to;
  void run(int64_t thread) const;
};

// These commit what a rule has put off, in commit_steps.cpp.

/// Each effect. Its group is its element, if it is on this column.
struct CountEffects {
  static constexpr const char* kName = "CountEffects";
  Effects log;
  int32_t column;
  Tickets tickets;
  void run(int64_t effect) const;
};

/// Each element.
struct ApplyEffects {
  static constexpr const char* kName = "ApplyEffects";
  Effects log;
  const int32_t* start;
  const int32_t* sorted;
  void* elements;
  int32_t stride;
  protocol::Element element;
  bool is_position;
  world::fitting::Coordinate coordinate;
  const uint8_t* dead;
  const double* ids;
  int64_t key;
  Report* report;
  void run(int64_t place) const;
};

/// Each birth. Those of this kind are grouped by ranges of their sources.
struct CountBirths {
  static constexpr const char* kName = "CountBirths";
  Births log;
  int32_t kind;
  double groups_an_id;
  Tickets tickets;
  void run(int64_t birth) const;
};

/// Each newborn, as Kind::append_unfilled.
struct NameNewborn {
  static constexpr const char* kName = "NameNewborn";
  int32_t first_row;
  int32_t slot_count;
  double first_id;
  const int32_t* free_slots;
  double* ids;
  int32_t* slots;
  int32_t* order;
  void run(int64_t number) const;
};

/// Each newborn.
struct FillNewborn {
  static constexpr const char* kName = "FillNewborn";
  Births log;
  const int32_t* sorted;
  int32_t first_row;
  int32_t offset;  ///< Of the column, in a birth's numbers.
  int32_t stride;
  Elements column;
  void run(int64_t number) const;
};

/// Each row.
struct CountLiving {
  static constexpr const char* kName = "CountLiving";
  const uint8_t* dead;
  int32_t* counts;
  void run(int64_t row) const;
};

/// Each row, which is listed as a survivor or else frees its slot.
struct SortOutDead {
  static constexpr const char* kName = "SortOutDead";
  uint8_t* dead;
  const int32_t* living_before;
  const int32_t* slots;
  int32_t* survivors;
  int32_t* freed;
  void run(int64_t row) const;
};

/// Each rank by id.
struct CountHeldSlots {
  static constexpr const char* kName = "CountHeldSlots";
  const int32_t* order;
  const int32_t* row_of_slot;
  int32_t* counts;
  void run(int64_t rank) const;
};

/// Each rank by id.
struct KeepHeldSlots {
  static constexpr const char* kName = "KeepHeldSlots";
  const int32_t* order;
  const int32_t* held_before;
  int32_t* new_order;
  void run(int64_t rank) const;
};

/// Each ref.
struct ClearRefsToDead {
  static constexpr const char* kName = "ClearRefsToDead";
  int32_t* refs;
  const int32_t* row_of_slot;
  void run(int64_t place) const;
};

}  // namespace skein::device
