#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

#include "space/terrain.h"
#include "world/kind.h"

namespace skein::runtime {

/// Finds the tiles in which one field of a map has changed, by comparing it with a copy.
/// Threads: any number may ask while nothing writes the field.
class SquareWatch {
 public:
  /// As `seen`, it asks for every tile.
  static constexpr uint64_t kNothingSeen = 0;

  explicit SquareWatch(const world::Field& field);

  [[nodiscard]] const world::Field& field() const { return field_; }
  /// Says that the version has just risen by one, for a write to this row or with no write. While every rise is
  /// accounted for, the other rows need not be compared.
  void note_rise(std::optional<int32_t> row) noexcept;
  /// Adds the tiles that have changed since `seen` was last given, and moves that on.
  void add_changed_tiles(uint64_t& seen, std::vector<int>& tiles);

 private:
  void look();
  void compare(space::Square first, int length);

  const world::Field& field_;
  int width_;
  space::Tiling tiling_;
  std::mutex mutex_;
  std::vector<std::byte> copy_;  ///< Empty until it is first asked.
  uint64_t version_ = 0;         ///< That of the copy.
  uint64_t looks_ = 0;
  std::vector<uint64_t> changed_at_;  ///< By tile: the look that last found a change.
  std::array<int32_t, 256> written_{};
  size_t writes_ = 0;
  uint64_t rises_ = 0;  ///< Those that are accounted for.
};

}  // namespace skein::runtime
