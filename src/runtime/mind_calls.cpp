// The agenda and the list of orders, for lua/skein/private/minds/. Only `put_order` is for compiled code too.
#include <algorithm>

#include "runtime/intrinsics.h"

namespace skein::runtime {
namespace {

constexpr double kKinds = 1024, kNever = 0x1p53;
constexpr std::array kEmptyList{0.0};

template <class Body>
void with_agenda(Worker* worker, Body body) noexcept {
  guarded(worker, 0, [&] { return body(worker->runtime.agenda), 0; });
}

void give_mind(Worker* worker, int kind, int idles) noexcept {
  with_agenda(worker, [&](minds::Agenda& agenda) { agenda.give_mind(kind, idles != 0); });
}

void add_leader(Worker* worker, int resource) noexcept {
  with_agenda(worker, [&](minds::Agenda& agenda) { agenda.chain.add(*worker->runtime.world.field_of(resource)); });
}

// slot * kKinds + kind, or -1.
double next_turn(Worker* worker) noexcept {
  const minds::Who who = guarded(worker, minds::Who{}, [&] { return worker->runtime.agenda.next(); });
  return who ? who.slot * kKinds + who.kind : -1;
}

void wake(Worker* worker, int kind, int slot) noexcept {
  with_agenda(worker, [&](minds::Agenda& agenda) { agenda.wake({kind, slot}); });
}

void set_alarm(Worker* worker, int kind, int slot, double tick) noexcept {
  if (tick < kNever) with_agenda(worker, [&](minds::Agenda& agenda) { agenda.set_alarm({kind, slot}, int64_t(tick)); });
}

void watch(Worker* worker, int kind, int slot, int target_kind, int target_slot, int resource) noexcept {
  with_agenda(worker, [&](minds::Agenda& agenda) { agenda.watch({kind, slot}, {target_kind, target_slot}, resource); });
}

void wake_watchers(Worker* worker, int kind, int slot, int resource) noexcept {
  with_agenda(worker, [&](minds::Agenda& agenda) { agenda.wake_watchers({kind, slot}, resource); });
}

void rerank(Worker* worker, int regroups) noexcept { worker->runtime.agenda.rerank(regroups != 0); }

// The rows that have died in this rule, by id, after their number.
const double* dying_rows(Worker* worker, int scratch, int index) noexcept {
  return guarded(worker, kEmptyList.data(), [&]() -> const double* {
    const world::Kind& kind = *worker->runtime.world.kinds[index];
    std::vector<double>& list = worker->scratch(scratch);
    list.resize(1);
    for (int32_t row = 0; row < kind.count() && std::ssize(list) <= kind.state.dying; ++row)
      if (kind.is_dead(row)) list.push_back(row);
    list[0] = double(list.size() - 1);
    std::ranges::sort(list.begin() + 1, list.end(), {}, [&](double row) { return kind.id(int32_t(row)); });
    return list.data();
  });
}

// `source` is 0 where agents take turns, and the part goes straight to the world's list. Gives 0 if there are too many.
int put_order(Worker* worker, double source, double form, double a, double b, double c) noexcept {
  std::vector<world::OrderPart>& parts = source == 0 ? worker->runtime.world.orders : worker->log.orders;
  if (parts.size() >= world::kMaxEffects) return 0;
  return guarded(worker, 0, [&] { return parts.push_back({source, form, a, b, c}), 1; });
}

int count_order_parts(Worker* worker) noexcept { return int(worker->runtime.world.orders.size()); }

// Empties the world's list. The parts last until the next call.
const double* take_order_parts(Worker* worker) noexcept {
  std::swap(worker->runtime.world.orders, worker->taken_orders);
  worker->runtime.world.orders.clear();
  return reinterpret_cast<const double*>(worker->taken_orders.data());
}

}  // namespace

std::vector<Intrinsic> mind_intrinsics() {
  return {
      intrinsic("give_mind", "v:ii", give_mind),
      intrinsic("add_leader", "v:i", add_leader),
      intrinsic("next_turn", "d:", next_turn),
      intrinsic("wake", "v:ii", wake),
      intrinsic("set_alarm", "v:iid", set_alarm),
      intrinsic("watch", "v:iiiii", watch),
      intrinsic("wake_watchers", "v:iii", wake_watchers),
      intrinsic("rerank", "v:i", rerank),
      intrinsic("dying_rows", "p:ii", dying_rows),
      intrinsic("put_order", "i:ddddd", put_order),
      intrinsic("count_order_parts", "i:", count_order_parts),
      intrinsic("take_order_parts", "p:", take_order_parts),
  };
}

}  // namespace skein::runtime
