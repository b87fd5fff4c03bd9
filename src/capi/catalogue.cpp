#include "capi/catalogue.h"

#include <fmt/core.h>

#include <algorithm>

namespace skein::capi {

using protocol::Role;
using Source = Offer::Source;

Catalogue::Catalogue(const protocol::Schema& schema) : names_{"metrics", "params", "globals"} {
  const auto offer = [&](const std::string& table, const std::string& column, Source source, int kind, int index) {
    offers_.push_back({table, table + "." + column, source, kind, index});
    names_.push_back(offers_.back().name);
  };
  for (int kind = 0; const protocol::KindInfo& info : schema.kinds) {
    names_.push_back(info.name);
    const bool is_log = info.role == Role::log;
    if (is_log) offer(info.name, "tick", Source::log_ticks, kind, -1);
    if (info.role == Role::agents || info.role == Role::cells) offer(info.name, "id", Source::ids, kind, -1);
    if (info.role == Role::cells && info.position < 0) offer(info.name, "pos", Source::centres, kind, -1);
    for (int field = 0; const protocol::FieldInfo& about : info.fields) {
      offer(info.name, about.name, is_log ? Source::log_field : Source::field, kind, field++);
    }
    ++kind;
  }
  offer("metrics", "tick", Source::metric_ticks, -1, -1);
  for (int index = 0; const std::string& name : schema.metrics) offer("metrics", name, Source::metric, -1, index++);
  for (int index = 0; const protocol::ParamInfo& param : schema.params) {
    offer("params", param.name, Source::param, -1, index++);
  }
}

std::vector<Offer> Catalogue::select(const std::vector<std::string>& names) const {
  const auto has = [](const std::vector<std::string>& list, const std::string& name) {
    return std::ranges::find(list, name) != list.end();
  };
  for (const std::string& name : names) {
    if (has(names_, name)) continue;
    throw Fault(
        fmt::format("the model has no table or column '{}'; did you mean '{}'?", name, nearest_name(name, names_)));
  }
  std::vector<Offer> chosen;
  std::ranges::copy_if(offers_, std::back_inserter(chosen),
                       [&](const Offer& offer) { return has(names, offer.table) || has(names, offer.name); });
  return chosen;
}

}  // namespace skein::capi
