#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "world/kind.h"

namespace skein::runtime {

class Map;
class Network;

/// A model's maps and networks. They hold only what follows from the world's fields, so there is nothing here to save.
struct Routing {
  Routing();
  Routing(const Routing&) = delete;
  Routing& operator=(const Routing&) = delete;
  ~Routing();

  /// Says why a field's version has just risen by one: for a write to this row, or for none that has not been told of.
  /// It spares a map from looking at every square.
  void note_rise(const world::Field& field, std::optional<int32_t> row) noexcept;

  std::vector<std::unique_ptr<Map>> maps;
  std::vector<std::unique_ptr<Network>> networks;
};

}  // namespace skein::runtime
