#include "runtime/maps.h"

#include <algorithm>
#include <limits>

#include "platform/assert.h"

namespace skein::runtime {

Map::Map(const world::Field& blocked, world::StopFlag stop) : blocked_(blocked), stop_(stop) {
  measures_.try_emplace(blocked.resource, blocked);
}

void Map::add_cost(const world::Field& field) { measures_.try_emplace(field.resource, field); }

void Map::add_links(world::World& world, LinkFields fields) {
  SKEIN_ASSERT(!links_);
  links_ = std::make_unique<LinkTable>(world, fields, space::kMostWeight);
}

void Map::note_rise(const world::Field& field, std::optional<int32_t> row) noexcept {
  const auto found = measures_.find(field.resource);
  if (found != measures_.end()) found->second.watch.note_rise(row);
}

std::span<const uint8_t> Map::blocked() const {
  return {blocked_.columns[0].as<uint8_t>(), static_cast<size_t>(blocked_.kind.count())};
}

Map::Guide& Map::guide(int measure, int side) {
  Measure& by = measures_.at(measure);
  Slot& slot = by.by_side.at(side - 1);
  const uint64_t versions = blocked_.version + by.watch.field().version + (links_ ? links_->refresh() : 0);
  if (slot.versions == versions) return *slot.guide;

  const std::scoped_lock lock(slot.updating);
  if (slot.versions != versions) {
    // It is out of its slot meanwhile, so that one whose update is stopped part way is dropped.
    std::unique_ptr<Guide> guide = slot.guide ? std::move(slot.guide) : std::make_unique<Guide>();
    update(*guide, by, side);
    slot.guide = std::move(guide);
    slot.versions = versions;
  }
  return *slot.guide;
}

void Map::update(Guide& guide, Measure& measure, int side) {
  const world::Field& cost = measure.watch.field();
  const bool is_weighed = &cost != &blocked_;
  if (!guide.navigator) guide.navigator.emplace(width(), height(), space::Body{side, is_weighed}, cache_, stop_);

  std::vector<int> tiles;
  measures_.at(blocked_.resource).watch.add_changed_tiles(guide.walls_seen, tiles);
  if (is_weighed) {
    measure.watch.add_changed_tiles(guide.costs_seen, tiles);
    std::ranges::sort(tiles);
    tiles.erase(std::ranges::unique(tiles).begin(), tiles.end());
    find_bad_rows(guide, cost, tiles);
  }
  const auto weight = [&](size_t row) {
    const double number = number_at(cost, row);
    return is_cost(number, space::kMostWeight) ? number : std::numeric_limits<double>::infinity();
  };
  guide.navigator->update({blocked(), weight, links_ ? &links_->links() : nullptr}, tiles);
}

void Map::find_bad_rows(Guide& guide, const world::Field& cost, std::span<const int> tiles) const {
  const space::Terrain& terrain = guide.navigator->layer().terrain();
  const std::span<const uint8_t> walls = blocked();
  for (const int tile : tiles) {
    stop_.check();
    guide.bad_rows.erase(tile);
    terrain.tiling().box(tile).for_each([&](space::Square at) {
      const size_t row = terrain.index(at);
      if (walls[row] == 0 && !is_cost(number_at(cost, row), space::kMostWeight)) guide.bad_rows.try_emplace(tile, row);
    });
  }
}

}  // namespace skein::runtime
