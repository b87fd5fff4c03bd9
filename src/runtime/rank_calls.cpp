// Quantiles and the highest few, for lua/skein/private/queries/ranks.lua. The values are a field's, or those that the
// library has put in one of the worker's lists. Neither result depends on the order in which they come.
#include <algorithm>
#include <cmath>
#include <optional>

#include "platform/assert.h"
#include "runtime/calls.h"
#include "space/stoppable_order.h"

namespace skein::runtime {
namespace {

// In a list of scores, each agent has its value and then its row.
constexpr size_t kScoreSize = 2;

// Both of these call `visit(value, row)` for each agent.

auto scores_of_field(Worker* worker, const world::Field& field) {
  SKEIN_ASSERT(field.info.width() == 1);
  return [worker, &field](auto visit) {
    const double scale = field.info.element == protocol::Element::q16 ? 1 / world::kFixedPointOne : 1;
    field.columns[0].visit([&](const auto* values) {
      for (int32_t row = 0; row < field.kind.count(); ++row) {
        if (row % world::StopFlag::kStepsACheck == 0) worker->runtime.world.stop.check();
        if (!field.kind.is_dead(row)) visit(double(values[row]) * scale, row);
      }
    });
  };
}

auto scores_in(const std::vector<double>& list, int count) {
  // It is shorter only if memory has run out, and the run is about to end.
  const size_t end = std::min(list.size(), size_t(count) * kScoreSize);
  return [&list, end](auto visit) {
    for (size_t at = 0; at < end; at += kScoreSize) visit(list[at], int32_t(list[at + 1]));
  };
}

// From the nearer end, as NumPy does it, so that the result never passes the farther.
double between(double low, double high, double share) {
  if (std::isinf(low) || std::isinf(high)) return low + high;
  const double gap = high - low;
  return share < 0.5 ? low + gap * share : high - gap * (1 - share);
}

// The value at place q (n - 1) among the n in order, counting from 0. NaN if any is, or if there are none.
template <class Scores>
double quantile_of(Scores scores, size_t most, double q, const world::StopFlag& stop) {
  SKEIN_ASSERT(q >= 0 && q <= 1);
  std::vector<double> values;
  values.reserve(most);
  scores([&](double value, int32_t /*row*/) { values.push_back(value + 0.0); });  // Makes -0 into 0.
  if (values.empty() || std::ranges::any_of(values, [](double value) { return std::isnan(value); })) return NAN;

  const double place = double(values.size() - 1) * q;
  const double share = place - std::floor(place);
  const auto low = values.begin() + ptrdiff_t(place);
  space::with_stoppable_order(values.size(), stop, std::less<>(),
                              [&](auto less) { std::nth_element(values.begin(), low, values.end(), less); });
  if (share == 0) return *low;
  return between(*low, *std::min_element(low + 1, values.end()), share);
}

struct Contender {
  double value;
  double id;
  int32_t row;
};

// The higher value comes first, NaN after all others, and of two that tie the lower id.
bool comes_before(const Contender& a, const Contender& b) {
  if (a.value > b.value) return true;
  if (a.value < b.value) return false;
  if (std::isnan(a.value) != std::isnan(b.value)) return std::isnan(b.value);
  return a.id < b.id;
}

// Contenders gather until there are well over k, and are then cut back to the best k. The best of those that were cut
// is a bar that later ones must pass, and few do.
template <class Scores>
std::vector<Contender> best_of(Scores scores, const world::Kind& kind, size_t k, const world::StopFlag& stop) {
  constexpr size_t kLeastSlack = 64;
  std::vector<Contender> best;
  std::optional<Contender> bar;
  const auto in_order = [](const Contender& a, const Contender& b) { return comes_before(a, b); };
  const auto cut_back = [&] {
    const auto first_cut = best.begin() + ptrdiff_t(k);
    space::with_stoppable_order(best.size(), stop, in_order,
                                [&](auto less) { std::nth_element(best.begin(), first_cut, best.end(), less); });
    bar = *first_cut;
    best.resize(k);
  };

  scores([&](double value, int32_t row) {
    const Contender next{value, kind.id(row), row};
    if (bar && !comes_before(next, *bar)) return;
    best.push_back(next);
    if (best.size() == 2 * k + kLeastSlack) cut_back();
  });
  if (best.size() > k) cut_back();
  space::with_stoppable_order(best.size(), stop, in_order, [&](auto less) { std::ranges::sort(best, less); });
  return best;
}

void list_rows(const std::vector<Contender>& best, std::vector<double>& list) {
  list.assign(1, double(best.size()));
  for (const Contender& contender : best) list.push_back(contender.row);
}

double quantile_of_field(Worker* worker, int resource, double q) noexcept {
  const world::Field& field = field_at(worker, resource);
  return guarded(worker, 0.0, [&] {
    return quantile_of(scores_of_field(worker, field), field.kind.count(), q, worker->runtime.world.stop);
  });
}

// The rows of up to `k`, the highest first.
const double* top_of_field(Worker* worker, int scratch, int resource, int k) noexcept {
  const world::Field& field = field_at(worker, resource);
  return listed(worker, scratch, [&](auto& list) {
    list_rows(best_of(scores_of_field(worker, field), field.kind, k, worker->runtime.world.stop), list);
  });
}

// Makes this the score that follows the first `count`. Like the next two it gives the list, and so does not count as
// changing the world.
const double* add_score(Worker* worker, int scratch, int count, double value, int row) noexcept {
  return listed(worker, scratch, [&](auto& list) {
    list.resize(size_t(count) * kScoreSize);
    list.push_back(value);
    list.push_back(row);
  });
}

// Turns a list of scores into a list of that one number.
const double* quantile_of_scores(Worker* worker, int scratch, int count, double q) noexcept {
  return listed(worker, scratch, [&](auto& list) {
    const double quantile = quantile_of(scores_in(list, count), count, q, worker->runtime.world.stop);
    list = {1, quantile};
  });
}

// Turns it into the rows of up to `k`.
const double* top_of_scores(Worker* worker, int scratch, int kind, int count, int k) noexcept {
  return listed(worker, scratch, [&](auto& list) {
    list_rows(best_of(scores_in(list, count), kind_at(worker, kind), k, worker->runtime.world.stop), list);
  });
}

}  // namespace

std::vector<Intrinsic> rank_intrinsics() {
  return {
      intrinsic("quantile_of_field", quantile_of_field, Purity::pure),
      intrinsic("top_of_field", top_of_field),
      intrinsic("add_score", add_score),
      intrinsic("quantile_of_scores", quantile_of_scores),
      intrinsic("top_of_scores", top_of_scores),
  };
}

}  // namespace skein::runtime
