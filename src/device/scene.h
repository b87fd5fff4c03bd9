#pragma once

#include <span>

#include "space/grid_shape.h"
#include "world/effects.h"
#include "world/reduce.h"

// What the host tells a rule's threads, and what they tell it. Every address here is on the GPU.
namespace skein::device {

/// One total over a kind: its place in the kernel, and the bits of the values from outside that it uses.
struct TotalName {
  static constexpr int kMostKeys = 16;

  int64_t label;
  std::array<int64_t, kMostKeys> keys;
};

/// A thread that lacks something says so and quits. The host then provides it, and launches everyone again.
struct Want {
  enum What : int32_t {
    nothing,
    grid,          ///< Of the kind `numbers[0]`.
    member_lists,  ///< Of that kind, by the resource `numbers[1]`.
    walls,         ///< Of the map `numbers[0]`.
    field_total,   ///< The resource, the component and the world::Reduction.
    total,         ///< Of a function. How it is taken, over how many, and whether it is a sum with care.
    more_memory,   ///< For lists and tables.
    more_effects,
    more_births
  };
  using Numbers = std::array<int32_t, 3>;

  int32_t what;
  Numbers numbers;
  // These are for a total.
  TotalName name;
  int32_t row;   ///< Of the agent that came to it.
  int32_t rank;  ///< Where that was in the total that is being shared out, if one is.
};

/// It is zeros at the start of a pass.
struct Report {
  static constexpr int kMostWarnings = 16;
  // The parts of `stuck`, from the highest: how long the agent had looped, how early its row is, and its site.
  static constexpr int kRowBits = 27;
  static constexpr int kSiteBits = 30;

  int32_t must_stop;   ///< Set by a thread that gives up, and by the host.
  int32_t has_failed;  ///< Only the CPU can say how, or finish the pass.
  int32_t any_died;
  int32_t ends_run;
  int32_t any_changed;
  int32_t has_value;
  double value;  ///< A metric's.
  uint64_t stuck;
  uint64_t effects;
  uint64_t births;
  uint64_t birth_numbers;
  std::array<int32_t, kMostWarnings> warnings;  ///< Sites, counted from 1.
  Want want;
};

/// One kind's neighbour grid.
struct Grid {
  struct Level {
    const int32_t* start;  ///< Of each cell in `rows`.
    const int32_t* rows;   ///< Null stands for 0, 1, 2 and so on.
  };

  int32_t kind;
  space::GridShape shape;
  std::array<Level, space::GridShape::kMaxLevels> levels;
  space::GridShape::Axes axes;
  const double* ids;
  double overhang;  ///< See runtime::Indexes.
};

/// As runtime::MemberLists. A group's list is at its start plus its own number; the one after the last is empty.
struct MemberLists {
  int32_t kind;
  int32_t resource;
  int32_t groups;
  const int32_t* start;
  const double* lists;
};

struct Walls {
  int32_t map;
  int32_t width;
  int32_t height;
  std::span<const uint8_t> blocked;
};

struct FieldTotal {
  Want::Numbers name;
  double value;
};

/// One thread's part of a total of a function, or several threads'.
struct Share {
  std::array<double, 3> total;
  double passed;
  int32_t threads;
  int32_t shapes;      ///< A bit for each number of components that a value has had.
  int32_t witness;     ///< The greatest rank that had a value, counted from 1; or 0.
  int32_t is_rounded;  ///< Whether a sum may depend on its order.
};

struct Total {
  enum State : int32_t {
    known,
    shared,         ///< Every thread is now the same agent, and takes a share of this total.
    passed_through  ///< They are on their way to another, which they come to at `rank` of this one.
  };

  TotalName name;
  State state;
  int32_t rank;                  ///< Once it is known: of an agent that had a value, or else past the last.
  std::array<double, 4> answer;  ///< x, y and z, and how many passed the test.
};

struct Effects {
  uint64_t room;
  double* sources;
  double* values;
  int32_t* places;
  int32_t* aims;

  /// What is in `aims`: the column that an effect is on, and then two bits for its world::Effect::Op.
  static constexpr int kOpBits = 2;
  static constexpr int32_t column(int resource, int component) { return resource * 4 + component; }
};

struct Births {
  uint64_t room;
  uint64_t room_for_numbers;
  double* sources;
  int32_t* kinds;
  int32_t* firsts;  ///< In `numbers`.
  double* numbers;
};

/// A kind to which the rule may give birth.
struct Cradle {
  int32_t kind;
  std::span<const double> first_values;
};

/// A kind whose agents it may kill.
struct Grave {
  int32_t resource;
  uint8_t* dead;
};

struct Scene {
  Report* report;
  std::span<const Grid> grids;
  std::span<const MemberLists> member_lists;
  std::span<const Walls> walls;
  std::span<const FieldTotal> field_totals;
  std::span<const Total> totals;
  std::span<const Cradle> cradles;
  std::span<const Grave> graves;
  Effects effects;
  Births births;

  std::byte* heaps;  ///< One for each thread.
  uint64_t heap_bytes;

  // These are for a total that is shared out. Otherwise the first is 0.
  int32_t sharers;
  Share* shares;                  ///< By thread.
  std::array<double*, 3> values;  ///< By rank, for those components that are wanted.
};

/// What is the same for every launch of a rule's kernel.
struct RuleLaunch {
  Scene scene;
  int64_t key;
  int32_t first_row;  ///< Where a total is shared out, it is every thread's.
  int32_t stagger;    ///< If above 1, an agent acts when the tick and its id add up to a multiple of this.
  int64_t tick;
  const double* ids;
};

/// Runs a rule's kernel, for one agent a thread. Its `words` are the address of each symbol, and then the inputs.
struct RunRule {
  static constexpr const char* kName = "RunRule";
  static constexpr size_t kMostWords = 192;

  RuleLaunch launch;
  std::array<uint64_t, kMostWords> words;

  void run(int64_t thread) const;
};

/// The same where there are more words than a launch can carry.
struct RunWideRule {
  static constexpr const char* kName = "RunWideRule";

  RuleLaunch launch;
  const uint64_t* words;

  void run(int64_t thread) const;
};

}  // namespace skein::device
