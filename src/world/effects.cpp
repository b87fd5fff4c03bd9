#include "world/effects.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "platform/assert.h"
#include "world/prefetch.h"

namespace skein::world {

EffectLog::Stream& EffectLog::open_anew(Aim aim) {
  SKEIN_ASSERT(aim.resource >= 0 && size_t(aim.component) < kMostComponents);
  const size_t number = number_of(aim);
  if (number >= streams_.size()) streams_.resize(number + 1);
  std::unique_ptr<Stream>& stream = streams_[number];
  if (stream == nullptr) stream = std::make_unique<Stream>(Stream{.aim = aim});
  open_.push_back(stream.get());
  stream->is_open = true;
  return *stream;
}

// It doubles their number until a slab is some megabytes, which is enough to lie in huge pages.
void EffectLog::make_chunks() {
  constexpr size_t kMostAtOnce = 2048;
  const size_t count = std::clamp<size_t>(chunks_.size(), 1, kMostAtOnce);
  Buffer& slab = slabs_.emplace_back();
  slab.reserve(count * sizeof(Chunk));
  for (Chunk& chunk : std::span(slab.as<Chunk>(), count)) chunks_.push_back(&chunk);
}

EffectLog::Chunk* EffectLog::lengthen(Stream& stream, uint32_t bin) {
  if (chunks_used_ == chunks_.size()) make_chunks();
  Chunk* chunk = chunks_[chunks_used_];
  ++chunks_used_;
  // Memory gives a chunk's lines several times as fast together as one by one. A small log is in the cache already.
  constexpr size_t kChunksInCache = 16;
  if (chunks_used_ > kChunksInCache && chunks_used_ < chunks_.size()) prefetch(chunks_[chunks_used_], sizeof(Chunk));
  chunk->next = nullptr;
  chunk->size = 0;

  Chunk*& way_in = stream.last[bin] == nullptr ? stream.first[bin] : stream.last[bin]->next;
  way_in = chunk;
  stream.last[bin] = chunk;
  stream.bins_used |= uint64_t{1} << bin;
  return chunk;
}

void EffectLog::forget(std::span<const double> sources) {
  const auto is_theirs = [&](const auto& record) { return std::ranges::binary_search(sources, record.source); };
  for (Chunk* chunk : std::span(chunks_).first(chunks_used_)) {
    const size_t dropped = std::ranges::remove_if(std::span(chunk->room).first(chunk->size), is_theirs).size();
    chunk->size -= dropped;
    effect_count_ -= dropped;
  }
  std::erase_if(births, is_theirs);
  std::erase_if(orders, is_theirs);
}

void EffectLog::clear() {
  for (Stream* stream : open_) {
    for (uint64_t left = stream->bins_used; left != 0; left &= left - 1) {
      const int bin = std::countr_zero(left);
      stream->first[bin] = nullptr;
      stream->last[bin] = nullptr;
    }
    stream->bins_used = 0;
    stream->is_open = false;
  }
  open_.clear();
  chunks_used_ = 0;
  sites_.clear();
  effect_count_ = 0;
  births.clear();
  numbers.clear();
  orders.clear();
}

std::string growth_cause(const Kind& kind, Kind::Growth growth) {
  SKEIN_ASSERT(growth != Kind::Growth::fine);
  if (growth == Kind::Growth::out_of_memory)
    return fmt::format("there is not enough memory for so many agents of kind '{}'", kind.info.name);
  return fmt::format("too many agents of kind '{}': the limit is {}", kind.info.name, kMaxAgents);
}

}  // namespace skein::world
