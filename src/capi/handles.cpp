#include "capi/handles.h"

#include <fmt/core.h>

using skein::capi::Catalogue;
using skein::capi::Picture;

const Catalogue& skein_simulation::catalogue(const std::shared_ptr<const skein::protocol::Schema>& schema) {
  if (schema != catalogued_) {
    catalogue_ = std::make_unique<const Catalogue>(*schema);
    catalogued_ = schema;
  }
  return *catalogue_;
}

std::unique_ptr<const Picture> skein_simulation::take_picture(const std::optional<std::vector<std::string>>& names) {
  std::vector<skein::capi::Offer> offers;
  std::unique_ptr<const Picture> picture;
  const auto choose = [&](const auto& schema) {
    offers = names ? catalogue(schema).select(*names) : catalogue(schema).all();
    return Picture::request_for(offers);
  };
  look(choose, [&](const auto& frame, const skein::run::History& history) {
    picture = std::make_unique<const Picture>(std::move(offers), frame, history);
  });
  return picture;
}

void skein_simulation::record_to(const char* file, int64_t every, int force) {
  if (every < 0) throw skein::Fault(fmt::format("frames are recorded every 0 ticks or more, not every {}", every));
  record({.file = file, .frame_every = every, .replace = force != 0});
}

void skein_simulation::record_as_asked(const skein_options& options) {
  if (options.record != nullptr) record_to(options.record, options.record_every, options.force);
}
