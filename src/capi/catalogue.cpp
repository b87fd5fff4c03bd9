#include "capi/catalogue.h"

#include <fmt/core.h>

#include <algorithm>

namespace skein::capi {

using protocol::Role;
using Source = Offer::Source;

Catalogue::Catalogue(const protocol::Schema& schema) : names_{"metrics", "params", "globals"} {
  for (int kind = 0; kind < std::ssize(schema.kinds); ++kind) offer_kind(schema.kinds[kind], kind);

  offer("metrics", "tick", Source::metric_ticks);
  for (int metric = 0; metric < std::ssize(schema.metrics); ++metric) {
    offer("metrics", schema.metrics[metric], Source::metric, -1, metric);
  }
  for (int param = 0; param < std::ssize(schema.params); ++param) {
    offer("params", schema.params[param].name, Source::param, -1, param);
  }
}

void Catalogue::offer_kind(const protocol::KindInfo& info, int kind) {
  names_.push_back(info.name);
  const bool is_log = info.role == Role::log;
  if (is_log) offer(info.name, "tick", Source::log_ticks, kind);
  if (info.role == Role::agents || info.role == Role::cells) offer(info.name, "id", Source::ids, kind);
  if (info.role == Role::cells && info.position < 0) offer(info.name, "pos", Source::centres, kind);

  const Source source = is_log ? Source::log_field : Source::field;
  for (int field = 0; field < std::ssize(info.fields); ++field) {
    offer(info.name, info.fields[field].name, source, kind, field);
  }
}

void Catalogue::offer(const std::string& table, const std::string& column, Source source, int kind, int index) {
  const std::string name = table + "." + column;
  offers_.push_back({table, name, source, kind, index});
  names_.push_back(name);
}

std::vector<Offer> Catalogue::select(const std::vector<std::string>& names) const {
  const auto has = [](const std::vector<std::string>& list, const std::string& name) {
    return std::ranges::find(list, name) != list.end();
  };
  for (const std::string& name : names) {
    if (has(names_, name)) continue;
    const std::string guess = nearest_name(name, names_);
    const std::string hint = guess.empty() ? "" : fmt::format("; did you mean '{}'?", guess);
    throw Fault(fmt::format("the model has no table or column '{}'{}", name, hint));
  }
  std::vector<Offer> chosen;
  std::ranges::copy_if(offers_, std::back_inserter(chosen),
                       [&](const Offer& offer) { return has(names, offer.table) || has(names, offer.name); });
  return chosen;
}

}  // namespace skein::capi
