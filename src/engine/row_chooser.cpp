#include "engine/row_chooser.h"

#include <numeric>

#include "base/random.h"

namespace skein::engine {

void RowChooser::list_everyone(bool by_id) {
  world::Kind& kind = *kind_;
  rows_.resize(kind.count());
  if (!by_id || kind.state.in_id_order != 0) {
    std::iota(rows_.begin(), rows_.end(), 0);
    return;
  }
  kind.index_slots();
  for (int32_t rank = 0; rank < kind.count(); ++rank) rows_[rank] = kind.row_by_id(rank);
}

// A staggered agent acts when the tick and its id add up to a multiple of `every`.
void RowChooser::keep_those_due(int64_t tick) {
  const world::Kind& kind = *kind_;
  const auto every = uint64_t(rule_.every);
  const bool power_of_two = (every & (every - 1)) == 0;
  int32_t* kept = rows_.data();
  for (const int32_t row : rows_) {
    const auto turn = uint64_t(tick + int64_t(kind.id(row)));
    const uint64_t phase = power_of_two ? turn & (every - 1) : turn % every;
    *kept = row;  // Always store: a branch here would mispredict.
    kept += phase == 0 ? 1 : 0;
  }
  rows_.resize(kept - rows_.data());
}

// Fisher and Yates's shuffle. The high word of 64 random bits times `left` is a number below `left`.
void RowChooser::shuffle(int64_t key) {
  constexpr int64_t kNobody = -1;  // The draws belong to no agent's stream.
  for (size_t left = rows_.size(); left > 1; --left) {
    if (left % world::StopFlag::kStepsACheck == 0) stop_.check();
    const __uint128_t bits = draw_bits(key, kNobody, int64_t(left));
    const auto chosen = size_t((bits * left) >> 64);
    std::swap(rows_[left - 1], rows_[chosen]);
  }
}

Rows RowChooser::choose(int64_t tick, int64_t key, bool by_id) {
  if (kind_ == nullptr) return {};
  const bool ordered = by_id || !rule_.all_at_once();
  if (!ordered && !rule_.stagger) return {nullptr, size_t(kind_->count())};

  list_everyone(ordered);
  if (rule_.stagger) keep_those_due(tick);
  if (rule_.turns == script::RuleInfo::Turns::random) shuffle(key);
  return {rows_.data(), rows_.size()};
}

}  // namespace skein::engine
