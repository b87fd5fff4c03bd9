#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "protocol/frame.h"

namespace skein::serve {

/// Beyond these, a kind is thinned.
inline constexpr size_t kMostAgentsSent = 250'000;
inline constexpr size_t kMostCellsSent = size_t{1} << 22U;
inline constexpr int kMostCellsAcross = 4096;

/// Each part of a frame is padded, so that the page can read the next in place as an array of doubles.
[[nodiscard]] constexpr size_t padded_size(size_t bytes) {
  return (bytes + sizeof(double) - 1) / sizeof(double) * sizeof(double);
}

/// One field, or the ids, in the narrowest numbers that will draw it.
struct Column {
  uint64_t serial = 0;  ///< Equal serials mean equal contents.
  int kind = 0;
  int field = -1;
  std::string_view type;  ///< "u8", "u32", "f32" or "f64"
  size_t length = 0;
  std::string bytes;  ///< Of `padded_size`.
  std::vector<std::string> strings;
};

/// One in how many agents is sent, a power of two; for cells, one in how many along each axis.
/// Agents are chosen by a hash of the id, so the same ones are seen in every frame. `whole` keeps all agents.
[[nodiscard]] int stride_of(const protocol::KindInfo& kind, size_t count, bool whole);

/// Packs each column of one run once, however many viewers want it, and not again until it changes.
class ColumnCache {
 public:
  /// The frame must hold the column. Field -1 is the ids.
  [[nodiscard]] std::shared_ptr<const Column> get(const protocol::Frame& frame, int kind, int field, bool whole);

 private:
  struct Slot {
    std::shared_ptr<const void> source;     // Held, so that its address cannot be reused for other contents.
    std::shared_ptr<const void> chosen_by;  // The ids, if the column was thinned by them.
    std::shared_ptr<const Column> column;
  };
  std::map<std::tuple<int, int, bool>, Slot> slots_;
  uint64_t serial_ = 0;
};

}  // namespace skein::serve
