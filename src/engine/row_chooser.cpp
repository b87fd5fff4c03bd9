#include "engine/row_chooser.h"

#include <array>
#include <numeric>

#include "base/random.h"
#include "platform/assert.h"
#include "world/parallel.h"

namespace skein::engine {

void RowChooser::list_everyone(bool by_id) {
  constexpr size_t kPiece = 32768;
  world::Kind& kind = *kind_;
  const bool as_rows_lie = !by_id || kind.state.in_id_order != 0;
  if (!as_rows_lie) kind.index_slots();
  if (rows_.size() < size_t(kind.count())) rows_.resize(kind.count());
  world::for_pieces(kind.count(), kPiece, [&](size_t begin, size_t end) {
    if (as_rows_lie) {
      std::iota(rows_.data() + begin, rows_.data() + end, int32_t(begin));
    } else {
      for (size_t rank = begin; rank < end; ++rank) rows_[rank] = kind.row_by_id(int32_t(rank));
    }
  });
}

// A staggered agent acts when the tick and its id add up to a multiple of `every`. Gives how many do.
size_t RowChooser::keep_those_due(int64_t tick) {
  const double* ids = kind_->ids.as<double>();
  const int32_t* rows = rows_.data();
  const auto every = uint64_t(rule_.every);
  const bool power_of_two = (every & (every - 1)) == 0;
  return sifter_.run(kind_->count(), rows_.data(), [=](size_t begin, size_t end, int32_t* to) {
    size_t kept = 0;
    for (const int32_t row : std::span(rows + begin, rows + end)) {
      const auto turn = uint64_t(tick + int64_t(ids[row]));
      const uint64_t phase = power_of_two ? turn & (every - 1) : turn % every;
      to[kept] = row;  // Always store: a branch here would mispredict.
      kept += phase == 0 ? 1 : 0;
    }
    return kept;
  });
}

// Fisher and Yates's shuffle. The high word of 64 random bits times `left` is a number below `left`.
// Draws do not depend on the list, so a batch of them comes first, and their places are fetched together.
void RowChooser::shuffle(size_t count, int64_t key) {
  constexpr int64_t kNobody = -1;  // The draws belong to no agent's stream.
  constexpr size_t kBatch = 64;
  int32_t* const rows = rows_.data();
  std::array<size_t, kBatch> chosen{};
  for (size_t left = count; left > 1;) {
    stop_.check();
    const size_t batch = std::min(kBatch, left - 1);
    for (size_t i = 0; i < batch; ++i) {
      const __uint128_t bits = draw_bits(key, kNobody, int64_t(left - i));
      chosen[i] = size_t((bits * (left - i)) >> 64);
      __builtin_prefetch(rows + chosen[i]);
    }
    for (size_t i = 0; i < batch; ++i) std::swap(rows[left - i - 1], rows[chosen[i]]);
    left -= batch;
  }
}

void RowChooser::sort_by_field(size_t count) {
  const auto field = std::ranges::find(kind_->fields, rule_.turn_field, &world::Field::resource);
  SKEIN_ASSERT(field != kind_->fields.end());
  field_order_.sort({rows_.data(), count}, field->columns[0], stop_);
}

Rows RowChooser::choose(int64_t tick, int64_t key, bool by_id) {
  if (kind_ == nullptr) return {};
  const bool ordered = by_id || !rule_.all_at_once();
  if (!ordered && !rule_.stagger) return {nullptr, size_t(kind_->count())};

  list_everyone(ordered);
  const size_t count = rule_.stagger ? keep_those_due(tick) : size_t(kind_->count());
  if (rule_.turns == script::RuleInfo::Turns::random) shuffle(count, key);
  if (rule_.turns == script::RuleInfo::Turns::by_field) sort_by_field(count);
  return {rows_.data(), count};
}

}  // namespace skein::engine
