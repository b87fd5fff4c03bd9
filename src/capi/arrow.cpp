// The tables of a run or of a recording, for Arrow.
#include <skein.h>

#include <algorithm>

#include "capi/arguments.h"
#include "capi/arrow_table.h"
#include "capi/boundary.h"
#include "capi/direct_column.h"
#include "capi/handles.h"
#include "run/export.h"

namespace skein::capi {
namespace {

using run::History;
using Source = Offer::Source;

std::vector<Offer> offers_of_table(const Catalogue& catalogue, const std::string& table) {
  std::vector<Offer> offers = catalogue.select({table});
  if (!offers.empty() && offers[0].table != table) {
    throw Fault(fmt::format("'{}' is a column; its table is '{}'", table, offers[0].table));
  }
  return offers;
}

std::string field_of(const Offer& offer) { return offer.name.substr(offer.table.size() + 1); }

void add_pictured(ArrowTable& table, const Offer& offer, const Picture& picture) {
  const skein_column& column = picture.column(offer.name);
  table.add(field_of(offer), column, picture.shape(offer.name), [&](world::Room room) {
    world::with_number_type(room.type, [&]<class T>(T /*zero*/) {
      const auto narrow = [](double number) { return static_cast<T>(number); };
      std::transform(column.values, column.values + room.count, static_cast<T*>(room.data), narrow);
    });
    return std::vector<std::string>();
  });
}

void add_direct(ArrowTable& table, const Offer& offer, engine::Simulation& simulation) {
  const DirectColumn direct(simulation, offer);
  table.add(field_of(offer), direct.column(), direct.shape(), [&](world::Room room) {
    world::Labels strings;
    direct.read(room, &strings);
    return strings.texts();
  });
}

bool has_past(const std::vector<Offer>& offers) {
  return !offers.empty() && (offers[0].source == Source::log_ticks || offers[0].source == Source::metric_ticks);
}

ArrowTable table_of_run(skein_simulation& session, const std::string& name) {
  ArrowTable table;
  std::vector<Offer> offers;
  session.read([&](engine::Simulation& simulation) {
    offers = offers_of_table(session.catalogue(simulation.schema()), name);
    if (has_past(offers)) return;
    for (const Offer& offer : offers) {
      if (DirectColumn::can_be(offer)) {
        add_direct(table, offer, simulation);
      } else {
        add_pictured(table, offer, Picture({offer}, simulation.frame(), {simulation.schema(), History::Keeps::all}));
      }
    }
  });
  if (!has_past(offers)) return table;

  const std::unique_ptr<const Picture> picture = session.take_picture(std::vector{name});
  for (const Offer& offer : offers) add_pictured(table, offer, *picture);
  return table;
}

ArrowTable table_of_recording(const record::Recording& recording, const std::string& name, int64_t tick) {
  const std::vector<Offer> offers = offers_of_table(Catalogue(*recording.schema()), name);
  History history(recording.schema(), History::Keeps::all);
  std::shared_ptr<const protocol::Frame> frame =
      std::make_shared<const protocol::Frame>(protocol::Frame{.schema = recording.schema()});
  if (!has_past(offers)) {
    if (tick != -1) run::check_has_frame(recording, tick);
    frame = recording.frame(tick == -1 ? recording.last_tick() : tick);
  } else if (const int log = offers[0].kind; log >= 0) {
    recording.for_each_logged(log, [&](const protocol::Frame& rows) { history.add_rows(rows, log); });
  } else {
    recording.for_each_metrics([&](const protocol::Frame& metrics) { history.add_metrics(metrics); });
  }

  const Picture picture(offers, frame, history);
  ArrowTable table;
  for (const Offer& offer : offers) add_pictured(table, offer, picture);
  return table;
}

}  // namespace
}  // namespace skein::capi

using skein::capi::ArrowTable;
using skein::capi::export_stream;
using skein::capi::guarded;

skein_status skein_arrow(skein_simulation* simulation, const char* table, ArrowArrayStream* stream) {
  return guarded([&] {
    ArrowTable made = skein::capi::table_of_run(*GIVEN(simulation), GIVEN(table));
    export_stream(std::make_shared<const ArrowTable>(std::move(made)), GIVEN(stream));
  });
}

skein_status skein_recording_arrow(const char* file, const char* table, int64_t tick, ArrowArrayStream* stream) {
  return guarded([&] {
    ArrowTable made = skein::capi::table_of_recording(skein::record::Recording(GIVEN(file)), GIVEN(table), tick);
    export_stream(std::make_shared<const ArrowTable>(std::move(made)), GIVEN(stream));
  });
}

skein_status skein_copy_arrow(const ArrowArrayStream* stream, ArrowArrayStream* copy) {
  return guarded([&] {
    std::shared_ptr<const ArrowTable> table = skein::capi::table_of(*GIVEN(stream));
    if (!table) throw skein::Fault("this stream is not one of Skein's, or has been released");
    export_stream(std::move(table), GIVEN(copy));
  });
}
