// The agenda and the list of orders, for lua/skein/private/minds/. Only `put_order` is for compiled code too.
#include <algorithm>

#include "runtime/calls.h"

namespace skein::runtime {
namespace {

// No run reaches this tick, so an alarm for it need not be kept.
constexpr double kNever = 0x1p53;

void give_mind(Worker* worker, int kind, int idles) noexcept {
  guarded(worker, [&] { worker->runtime.agenda.give_mind(kind, idles != 0); });
}

void add_leader(Worker* worker, int resource) noexcept {
  guarded(worker, [&] { worker->runtime.agenda.chain.add(field_at(worker, resource)); });
}

// slot * kKindRadix + kind, or kNoTurn.
double next_turn(Worker* worker) noexcept {
  const minds::Who who = guarded(worker, minds::Who{}, [&] { return worker->runtime.agenda.next(); });
  if (!who) return kNoTurn;
  return double(who.slot) * kKindRadix + who.kind;
}

void wake(Worker* worker, int kind, int slot) noexcept {
  guarded(worker, [&] { worker->runtime.agenda.wake({kind, slot}); });
}

void set_alarm(Worker* worker, int kind, int slot, double tick) noexcept {
  if (tick < kNever) guarded(worker, [&] { worker->runtime.agenda.set_alarm({kind, slot}, int64_t(tick)); });
}

void watch(Worker* worker, int kind, int slot, int target_kind, int target_slot, int resource) noexcept {
  guarded(worker, [&] { worker->runtime.agenda.watch({kind, slot}, {target_kind, target_slot}, resource); });
}

void wake_watchers(Worker* worker, int kind, int slot, int resource) noexcept {
  guarded(worker, [&] { worker->runtime.agenda.wake_watchers({kind, slot}, resource); });
}

void rerank(Worker* worker, int regroups) noexcept { worker->runtime.agenda.rerank(regroups != 0); }

// The rows that have died in this rule, by id.
const double* dying_rows(Worker* worker, int scratch, int index) noexcept {
  const world::Kind& kind = kind_at(worker, index);
  return listed(worker, scratch, [&](std::vector<double>& list) {
    list.resize(1);
    for (int32_t row = 0; row < kind.count() && std::ssize(list) <= kind.state.dying; ++row)
      if (kind.is_dead(row)) list.push_back(row);
    list[0] = double(list.size() - 1);
    std::ranges::sort(list.begin() + 1, list.end(), {}, [&](double row) { return kind.id(int32_t(row)); });
  });
}

// `source` is 0 where agents take turns, and the part goes straight to the world's list. Gives 0 if there are too many.
int put_order(Worker* worker, double source, double form, double a, double b, double c) noexcept {
  std::vector<world::OrderPart>& parts = source == 0 ? worker->runtime.world.orders : worker->log.orders;
  if (parts.size() >= world::kMaxEffects) return 0;
  return guarded(worker, [&] { parts.push_back({source, form, a, b, c}); });
}

int count_order_parts(Worker* worker) noexcept { return int(worker->runtime.world.orders.size()); }

// Empties the world's list. The parts last until the next call, and have no count before them.
const double* take_order_parts(Worker* worker) noexcept {
  std::swap(worker->runtime.world.orders, worker->taken_orders);
  worker->runtime.world.orders.clear();
  return reinterpret_cast<const double*>(worker->taken_orders.data());
}

}  // namespace

std::vector<Intrinsic> mind_intrinsics() {
  return {
      intrinsic("give_mind", give_mind),
      intrinsic("add_leader", add_leader),
      intrinsic("next_turn", next_turn),
      intrinsic("wake", wake),
      intrinsic("set_alarm", set_alarm),
      intrinsic("watch", watch),
      intrinsic("wake_watchers", wake_watchers),
      intrinsic("rerank", rerank),
      intrinsic("dying_rows", dying_rows),
      intrinsic("put_order", put_order),
      intrinsic("count_order_parts", count_order_parts),
      intrinsic("take_order_parts", take_order_parts),
  };
}

}  // namespace skein::runtime
