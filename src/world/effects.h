#pragma once

#include <array>
#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "world/world.h"

namespace skein::world {

/// The most effects, and the most numbers of births, that one thread may hold for one module.
constexpr size_t kMaxEffects = size_t{1} << 25;
constexpr size_t kMaxBirthNumbers = size_t{1} << 27;

/// A change to another agent, put off until the module ends.
struct Effect {
  enum class Op : uint8_t { add, keep_min, keep_max, claim, kill };
  double source;       ///< The id of the agent that caused it.
  double value;        ///< For a claim, the claimant's slot.
  int32_t row;         ///< For an array, the place of the item among those of all the rows.
  uint32_t call : 29;  ///< From `EffectLog::begin_call`.
  Op op : 3;
};

/// What effects are aimed at: one column of a field, or for kills a kind.
struct Aim {
  int resource;
  int component;
};

/// Rows are dealt out to bins in blocks. So two bins share no row, nor a line of the cache, and the rows of one bin fit
/// in a core's own cache.
namespace bins {

constexpr int kBits = 6;
constexpr int kCount = 1 << kBits;
constexpr int kBlockBits = 9;
constexpr uint32_t kBlockRows = 1U << kBlockBits;

/// Each round of blocks starts one bin later than the last. Otherwise a bin's blocks would lie a power of two apart,
/// and fight over the same lines of the cache.
constexpr uint32_t of(uint32_t row) {
  const uint32_t block = row >> kBlockBits;
  return (block + (block >> kBits)) % kCount;
}

/// The first row of a bin's block in one round.
constexpr uint32_t first_row(uint32_t bin, uint32_t round) {
  return (round * kCount + (bin - round) % kCount) * kBlockRows;
}

/// Numbers the rows of one bin from 0.
constexpr uint32_t place_of(uint32_t row) { return (row >> (kBlockBits + kBits)) * kBlockRows + row % kBlockRows; }

/// More than any place, among so many rows.
constexpr size_t places_for(uint32_t rows) { return size_t{place_of(rows)} + kBlockRows; }

}  // namespace bins

/// What one thread's agents have put off until their module ends. It keeps its memory when it is cleared.
/// Order:    effects are kept by their aim and by the bin of their row. Within a bin they stay as they were added.
/// Failure:  whatever adds to it may throw std::bad_alloc.
class EffectLog {
 public:
  struct Birth {
    double source;
    Kind* kind;
    size_t at;  ///< Where its columns' elements start in `numbers`.
    const EffectLog* log;
  };

  /// Bins are made of these and share one store of them, so memory goes by the number of effects, wherever they fall.
  struct Chunk {
    static constexpr size_t kCapacity = 256;

    Chunk* next;
    size_t size;
    std::array<Effect, kCapacity> room;

    [[nodiscard]] std::span<const Effect> effects() const { return {room.data(), size}; }
  };

  /// The effects that have one aim.
  struct Stream {
    Aim aim;
    bool is_open = false;
    uint64_t bins_used = 0;                   ///< A bit for each.
    std::array<Chunk*, bins::kCount> last{};  ///< Null for a bin that is not used, here and in `first`.
    std::array<Chunk*, bins::kCount> first{};
  };

  std::vector<Birth> births;
  std::vector<double> numbers;
  std::vector<OrderPart> orders;

  /// Numbers a call of the model's, which several agents may make together. The numbers rise, so they give the order of
  /// each agent's effects. `site` is where the model made it, as its executor numbers such places.
  [[nodiscard]] uint32_t begin_call(int32_t site) {
    sites_.push_back(site);
    return uint32_t(sites_.size() - 1);
  }
  /// The stream lasts until `clear`.
  [[nodiscard]] Stream& open(Aim aim) {
    Stream* stream = find(aim);
    return stream != nullptr ? *stream : open_anew(aim);
  }
  void add(Stream& stream, uint32_t call, Effect::Op op, double source, int32_t row, double value) {
    const uint32_t bin = bins::of(uint32_t(row));
    Chunk* chunk = stream.last[bin];
    if (chunk == nullptr || chunk->size == Chunk::kCapacity) chunk = lengthen(stream, bin);
    // No processor follows so many streams of writes by itself.
    __builtin_prefetch(&chunk->room[(chunk->size + kAhead) % Chunk::kCapacity], 1);
    Effect& effect = chunk->room[chunk->size];
    ++chunk->size;
    effect.source = source;
    effect.value = value;
    effect.row = row;
    effect.call = call;
    effect.op = op;
    ++effect_count_;
  }

  [[nodiscard]] size_t effect_count() const { return effect_count_; }
  [[nodiscard]] int32_t site_of(const Effect& effect) const { return sites_[effect.call]; }
  /// Those that are open.
  [[nodiscard]] std::span<Stream* const> streams() const { return open_; }
  /// Null unless it is open.
  [[nodiscard]] Stream* find(Aim aim) const {
    const size_t number = number_of(aim);
    Stream* stream = number < streams_.size() ? streams_[number].get() : nullptr;
    return stream != nullptr && stream->is_open ? stream : nullptr;
  }

  /// Drops all that the agents with these ids have put off. The ids ascend.
  void forget(std::span<const double> sources);
  void clear();

 private:
  static constexpr size_t kMostComponents = 3;
  static constexpr size_t kAhead = 8;  ///< How many effects early their memory is asked for.

  static size_t number_of(Aim aim) { return size_t(aim.resource) * kMostComponents + size_t(aim.component); }
  Stream& open_anew(Aim aim);
  void make_chunks();
  Chunk* lengthen(Stream& stream, uint32_t bin);

  std::vector<std::unique_ptr<Stream>> streams_;  ///< By `number_of`.
  std::vector<Stream*> open_;
  std::deque<Buffer> slabs_;  ///< The memory of the chunks.
  std::vector<Chunk*> chunks_;
  size_t chunks_used_ = 0;
  std::vector<int32_t> sites_;  ///< By call.
  size_t effect_count_ = 0;
};

/// Why a kind could not grow.
[[nodiscard]] std::string growth_cause(const Kind& kind, Kind::Growth growth);

}  // namespace skein::world
