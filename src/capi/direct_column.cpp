#include "capi/direct_column.h"

#include <utility>

#include "platform/assert.h"
#include "protocol/field_parts.h"
#include "protocol/type_name.h"

namespace skein::capi {

using Source = Offer::Source;

bool DirectColumn::can_be(const Offer& offer) { return offer.source == Source::ids || offer.source == Source::field; }

DirectColumn::DirectColumn(engine::Simulation& simulation, Offer offer)
    : columns_(simulation), schema_(simulation.schema()), offer_(std::move(offer)) {
  SKEIN_ASSERT(can_be(offer_));
  column_.name = offer_.name.c_str();
  column_.rows = columns_.count(offer_.kind);
  if (offer_.source == Source::ids) return;

  const protocol::FieldInfo& field = schema_->kinds[offer_.kind].fields[offer_.index];
  for (const int side : protocol::sides_of(field)) shape_.push_back(side);
  for (const std::string& name : field.names) labels_.push_back(name.c_str());
  column_.type = protocol::type_name(field.element);
  column_.components = field.components;
  column_.width = field.width();
  column_.labels = labels_.data();
  column_.label_count = labels_.size();
}

void DirectColumn::read(world::Room room, world::Labels* strings) const {
  columns_.read(offer_.kind, offer_.source == Source::ids ? world::kIdColumn : offer_.index, room, strings);
}

}  // namespace skein::capi
