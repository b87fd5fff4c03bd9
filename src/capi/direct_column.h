#pragma once

#include <skein.h>

#include <vector>

#include "capi/catalogue.h"
#include "engine/columns.h"

namespace skein::capi {

/// A field or the ids of a kind, which can be read straight from the world, with no frame.
/// Lifetime: `column` points into it and into the simulation's schema. It reads only while that simulation is lent.
class DirectColumn {
 public:
  [[nodiscard]] static bool can_be(const Offer& offer);

  DirectColumn(engine::Simulation& simulation, Offer offer);
  DirectColumn(const DirectColumn&) = delete;
  DirectColumn& operator=(const DirectColumn&) = delete;

  /// It has no values, and labels only for an enumeration.
  [[nodiscard]] const skein_column& column() const { return column_; }
  [[nodiscard]] const std::vector<size_t>& shape() const { return shape_; }
  /// As world::read_column.
  void read(world::Room room, world::Labels* strings) const;

 private:
  engine::Columns columns_;
  std::shared_ptr<const protocol::Schema> schema_;
  Offer offer_;
  std::vector<const char*> labels_;
  std::vector<size_t> shape_;
  skein_column column_{.type = "id", .components = 1, .width = 1};
};

}  // namespace skein::capi
