// Many agents at once: columns in and out, births, deaths and orders.
#include <skein.h>

#include <algorithm>
#include <array>

#include "capi/arguments.h"
#include "capi/boundary.h"
#include "capi/direct_column.h"
#include "capi/handles.h"
#include "capi/values.h"

namespace {

using skein::Fault;
using skein::capi::DirectColumn;
using skein::capi::guarded;
using skein::capi::items_of;
using skein::capi::Offer;
using skein::engine::BulkChange;
using skein::engine::Simulation;

// In the order of skein_ticket_state.
constexpr auto kTicketStates = std::to_array<std::string_view>({"queued", "running", "done", "failed", "cancelled"});

Offer direct_offer(skein_simulation& session, const Simulation& simulation, const std::string& name) {
  const std::vector<Offer> offers = session.catalogue(simulation.schema()).select({name});
  if (offers.size() == 1 && offers[0].name == name && DirectColumn::can_be(offers[0])) return offers[0];
  throw Fault(fmt::format("'{}' is not a field or the ids of a kind\nRead it with skein_take_frame.", name));
}

BulkChange::Array array_of(const skein_array& array) {
  if (array.count > 0) GIVEN(array.values);
  BulkChange::Array taken{.field = GIVEN(array.field),
                          .numbers = {skein::capi::number_type(array.type), array.values, array.count}};
  if (array.labels != nullptr) taken.labels = skein::capi::strings_of(array.labels);
  return taken;
}

// An agent may have died since the host chose it, but one that has never lived is the host's mistake.
void check_have_lived(Simulation& simulation, const std::string& kind, std::span<const int64_t> ids) {
  const int64_t next_id = simulation.frame()->kinds[skein::engine::kind_named(*simulation.schema(), kind)].next_id;
  for (const int64_t id : ids) {
    if (id < 1 || id >= next_id) throw Fault(fmt::format("there has never been a {} with id {}", kind, id));
  }
}

}  // namespace

skein_status skein_describe_column(skein_simulation* simulation, const char* name, const skein_column** column,
                                   const size_t** lengths, size_t* depth) {
  return guarded([&] {
    thread_local std::unique_ptr<const DirectColumn> described;
    *GIVEN(column) = nullptr;
    GIVEN(simulation)->read([&](Simulation& lent) {
      described = std::make_unique<const DirectColumn>(lent, direct_offer(*simulation, lent, GIVEN(name)));
    });
    *GIVEN(lengths) = described->shape().data();
    *GIVEN(depth) = described->shape().size();
    *column = &described->column();
  });
}

skein_status skein_copy_column(skein_simulation* simulation, const char* name, skein_type type, void* values,
                               size_t count) {
  return guarded([&] {
    if (count > 0) GIVEN(values);
    GIVEN(simulation)->read([&](Simulation& lent) {
      const DirectColumn direct(lent, direct_offer(*simulation, lent, GIVEN(name)));
      if (std::string_view(direct.column().type) == "string") {
        throw Fault(fmt::format("'{}' holds strings\nRead it with skein_take_frame.", name));
      }
      direct.read({skein::capi::number_type(type), values, count}, nullptr);
    });
  });
}

skein_status skein_set_column(skein_simulation* simulation, const char* kind, const skein_array* values,
                              const int64_t* ids, size_t id_count) {
  return guarded([&] {
    BulkChange change{.verb = BulkChange::Verb::set_column, .kind = GIVEN(kind), .arrays = {array_of(*GIVEN(values))}};
    if (ids != nullptr || id_count > 0) change.ids = items_of(ids, id_count, "ids");
    GIVEN(simulation)->apply(change);
  });
}

skein_status skein_spawn(skein_simulation* simulation, const char* kind, size_t agents, const skein_array* fields,
                         size_t field_count, int64_t* first_id) {
  return guarded([&] {
    *GIVEN(first_id) = 0;
    BulkChange change{.verb = BulkChange::Verb::spawn, .kind = GIVEN(kind), .births = agents};
    for (const skein_array& field : items_of(fields, field_count, "fields")) change.arrays.push_back(array_of(field));
    *first_id = GIVEN(simulation)->apply(change);
  });
}

skein_status skein_kill(skein_simulation* simulation, const char* kind, const int64_t* ids, size_t count) {
  return guarded([&] {
    const BulkChange change{.verb = BulkChange::Verb::kill, .kind = GIVEN(kind), .ids = items_of(ids, count, "ids")};
    GIVEN(simulation)->apply(change);
  });
}

skein_status skein_order(skein_simulation* simulation, const char* kind, const int64_t* ids, size_t count,
                         const char* order, const char* options, int64_t* first_ticket) {
  return guarded([&] {
    *GIVEN(first_ticket) = 0;
    const std::span<const int64_t> whom = items_of(ids, count, "ids");
    GIVEN(simulation)->check_sound();
    simulation->read([&](Simulation& lent) { check_have_lived(lent, GIVEN(kind), whom); });
    const char* const how = options != nullptr ? options : "{}";
    *first_ticket = simulation->give_orders(skein::capi::orders_command(kind, whom, GIVEN(order), how));
  });
}

skein_status skein_ticket_states(skein_simulation* simulation, const int64_t* tickets, size_t count,
                                 skein_ticket_state* states) {
  return guarded([&] {
    const std::string numbers = skein::capi::json_list(items_of(tickets, count, "tickets"));
    std::string names;
    GIVEN(simulation)->read([&](Simulation& lent) { names = lent.call("ticket_states", numbers); });
    const auto state_named = [](const std::string& name) {
      return static_cast<skein_ticket_state>(std::ranges::find(kTicketStates, name) - kTicketStates.begin());
    };
    std::ranges::transform(skein::capi::strings_in(names), items_of(states, count, "states").begin(), state_named);
  });
}

skein_status skein_cancel(skein_simulation* simulation, const int64_t* tickets, size_t count) {
  return guarded([&] {
    const std::string numbers = skein::capi::json_list(items_of(tickets, count, "tickets"));
    GIVEN(simulation)->apply(skein::protocol::Command{.json = fmt::format(R"({{"cancel":{}}})", numbers)});
  });
}

skein_status skein_drain(skein_simulation* simulation, const char* log, skein_frame** frame) {
  return guarded([&] {
    *GIVEN(frame) = nullptr;
    GIVEN(simulation)->drain(GIVEN(log), [&](const auto& present, const skein::run::History& rows) {
      std::vector<Offer> offers = simulation->catalogue(present->schema).select({log});
      *frame = new skein_frame{std::make_unique<const skein::capi::Picture>(std::move(offers), present, rows)};
    });
  });
}
