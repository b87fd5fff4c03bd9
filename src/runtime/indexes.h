#pragma once

#include "space/buckets.h"
#include "space/moving_grid.h"
#include "space/neighbour_grid.h"
#include "space/point_tree.h"
#include "world/world.h"

namespace skein::runtime {

/// One kind's indexes. Each is built when first asked for, and again once a rule has changed what it rests on.
/// Within a one-at-a-time rule they follow each change, through `changed`.
/// Threads: any number may ask while the kind does not change.
class Indexes {
 public:
  /// The searches that may each turn from the grids to the tree.
  enum class Use : uint8_t { near_in_turns, nearest };

  Indexes(world::World& world, world::Kind& kind) : world_(world), kind_(kind) {}

  /// The kind must have a place in a space.
  [[nodiscard]] space::Points points() {
    if (kind_.position() == nullptr) return centres();
    const protocol::SpaceInfo& space = world_.spaces[kind_.info.space];
    const auto axis = [&](int i) { return i < space.dimensions ? kind_.columns()[i]->as<double>() : nullptr; };
    return {&space, {axis(0), axis(1), axis(2)}, kind_.ids.as<double>(), kind_.count()};
  }
  /// How far past a seam a point may lie. Only the centre of a cell that is cut short can, and a grid keeps it on the
  /// near side, so a search must reach that much further.
  [[nodiscard]] double overhang() const { return kind_.position() != nullptr ? 0 : overhang_of_cells(); }
  [[nodiscard]] const space::NeighbourGrid& grid() {
    if (grid_stamp_.load(std::memory_order_acquire) != stamp(kind_.position())) build_grid();
    return grid_;
  }
  /// Puts the kind's rows in an order that has neighbours side by side. Nothing else may be using the kind.
  void arrange();

  /// For while agents may move. There is one for each power of two that a radius has been near.
  [[nodiscard]] const space::MovingGrid& moving_grid(double radius);
  /// Whether or not agents may move. Use it only while none of the kind is dying.
  [[nodiscard]] const space::PointTree& tree() {
    if (!tree_is_fresh() || tree_moves_.load(std::memory_order_acquire) != moves_) refresh_tree();
    return tree_;
  }
  /// Calls `search(tree, dead)`, which must fill `finds`, with what PointTree::LeftOut takes for the dead. The tree
  /// then drops those that were met, so that none is met twice; for that, threads take turns while any of the kind is
  /// dying.
  template <class Search>
  void search_tree(const space::PointTree::Finds& finds, Search search) {
    if (kind_.state.dying == 0) {
      search(tree(), nullptr);
      return;
    }
    const std::scoped_lock lock(building_);
    search(tree(), kind_.dead.as<uint8_t>());
    for (const int32_t row : finds.dead) tree_.remove(row);
  }
  /// Says that a search of a grid took longer than one of the tree would, by the time to sift so many rows.
  void note_waste(Use use, double rows);
  /// Whether as much has been wasted as the tree costs to build. It differs from run to run, so no result may.
  [[nodiscard]] bool prefers_tree(Use use) const {
    return waste_[size_t(use)].enough_at.load(std::memory_order_relaxed) == stamp(kind_.position());
  }

  /// A number that has risen by the next call if anyone has moved or been born, or the rows have changed.
  [[nodiscard]] uint64_t moment();
  /// By the row of the cell that each agent stands on.
  [[nodiscard]] const space::Buckets& on(const world::Kind& cells) { return grouping(cells.resource); }
  /// By the slot that a ref field holds.
  [[nodiscard]] const space::Buckets& with(const world::Field& ref) { return grouping(ref.resource); }
  /// Call it after a one-at-a-time rule writes a position or a ref, if the kind is `followed`.
  void changed(const world::Field& field, int32_t row);
  /// Stops asking to hear of changes if no index is left to follow them. Nothing else may be using the kind.
  void begin_tick();

 private:
  static constexpr uint64_t kNever = UINT64_MAX;

  struct Grouping {
    int resource;
    const world::Field* field;
    const world::Kind* cells;  ///< Null where the field is a ref.
    std::atomic<uint64_t> stamp{kNever};
    space::Buckets buckets;
    std::atomic<Grouping*> next{nullptr};
  };
  struct Moving {
    int power;  ///< The exponent of the radii that it serves.
    Moving* next;
    std::atomic<uint64_t> stamp{kNever};
    space::MovingGrid grid;
  };

  struct Waste {
    uint64_t stamp = kNever;
    double rows = 0;
    std::atomic<uint64_t> enough_at{kNever};  ///< The stamp at which it was last enough.
  };

  /// Both versions only rise, so their sum changes whenever either does.
  [[nodiscard]] uint64_t stamp(const world::Field* field) const {
    return kind_.layout_version + (field != nullptr ? field->version : 0);
  }
  [[nodiscard]] bool is_fresh(const Grouping& grouping) const {
    return grouping.stamp.load(std::memory_order_acquire) == stamp(grouping.field);
  }
  [[nodiscard]] bool is_fresh(const Moving& moving) const {
    return moving.stamp.load(std::memory_order_acquire) == stamp(kind_.position());
  }
  [[nodiscard]] bool tree_is_fresh() const {
    return tree_stamp_.load(std::memory_order_acquire) == stamp(kind_.position());
  }
  [[nodiscard]] Grouping* find_grouping(int resource) const;
  [[nodiscard]] Moving* find_moving(int power) const;
  Grouping& add_grouping(int resource);
  space::Points centres();
  [[nodiscard]] double overhang_of_cells() const;
  void follow();
  void build_grid();
  void refresh_tree();
  const space::Buckets& grouping(int resource);
  [[nodiscard]] int32_t bucket_of(const Grouping& grouping, const space::Points& points, int32_t row) const;

  world::World& world_;
  world::Kind& kind_;
  std::recursive_mutex building_;
  space::NeighbourGrid grid_;
  std::atomic<uint64_t> grid_stamp_{kNever};
  uint64_t arranged_stamp_ = kNever;
  std::array<std::vector<double>, 3> centres_;  ///< Of cells, which store no position.
  std::once_flag centres_made_;
  std::deque<Grouping> groupings_;
  std::atomic<Grouping*> first_grouping_{nullptr};  ///< Linked, so that finding one takes no lock.
  std::deque<Moving> moving_;
  std::atomic<Moving*> first_moving_{nullptr};
  uint64_t moves_ = 0;
  space::PointTree tree_;
  std::atomic<uint64_t> tree_stamp_{kNever};
  std::atomic<uint64_t> tree_moves_{0};  ///< How many of the moves it has followed.
  std::vector<int32_t> tree_backlog_;    ///< The rows that have moved since.
  uint64_t grids_dropped_at_ = kNever;   ///< The stamp at which the tree last took over from the moving grids.
  std::array<Waste, 2> waste_;           ///< By Use.
};

}  // namespace skein::runtime
